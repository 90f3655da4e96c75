"""SQL over a graph."""

from pathlib import Path
from typing import Unpack

from graphwright.api.base import AnyGraph, Settings, workspace_for
from graphwright.files import PathLike
from graphwright.operations import query as querying
from graphwright.operations import spreadsheets
from graphwright.operations.base import MOST_RESULTS


def query(
    graph: AnyGraph,
    sql: str,
    *,
    output: PathLike | None = None,
    force: bool = False,
    timeout: float = querying.SECONDS,
    max_rows: int = MOST_RESULTS,
    memory: float = querying.GIGABYTES,
    **settings: Unpack[Settings],
) -> querying.QueryResult:
    """Run one SELECT on the graph's tables. `output` is a .csv, .tsv or .xlsx file to write the rows to.

    The query is stopped after `timeout` seconds, `max_rows` rows or `memory` gigabytes.
    """
    if path := None if output is None else Path(output).expanduser():
        spreadsheets.check_table(path, force)
    result = querying.query.run(
        workspace_for(graph, **settings), sql=sql, timeout=timeout, max_rows=max_rows, memory=memory
    )
    if path:
        spreadsheets.save_rows(result, path)
    return result
