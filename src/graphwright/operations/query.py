"""Answering a SQL query."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PlainSerializer

from graphwright.graph.measures import MEASURES
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import readable
from graphwright.operations.base import MOST_RESULTS, Arguments, Node, Result
from graphwright.operations.display import table_as_html
from graphwright.operations.findings import guessed_links
from graphwright.operations.quoting import MOST_CITATIONS, Citation, citations_of, has_quotes
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

SECONDS, GIGABYTES = 30.0, 4.0
_AS_IN_JSON = (str, int, bool, type(None))


def _as_json(rows: list[list[Any]]) -> list[list[Any]]:
    return [[cell if type(cell) in _AS_IN_JSON else readable(cell) for cell in row] for row in rows]


Rows = Annotated[list[list[Any]], PlainSerializer(_as_json, when_used="json")]


class QueryArguments(Arguments):
    sql: str
    timeout: float = Field(SECONDS, gt=0)
    max_rows: int = Field(MOST_RESULTS, ge=1, le=1_000_000_000)
    memory: float = Field(GIGABYTES, gt=0)


class QueryResult(Result):
    columns: list[str]
    rows: Rows
    nodes: list[Node]  # that the rows are about
    notes: list[str] = Field([], exclude_if=lambda notes: not notes)
    citations: list[Citation] = Field([], exclude_if=lambda citations: not citations)
    naming: list[int] = Field([], exclude=True, repr=False)  # the places of the columns with ids, keys or names

    def to_pandas(self) -> pd.DataFrame:
        from graphwright.formats.frames import frame_of

        return frame_of(self.columns, self.by_column())

    def by_column(self) -> list[Sequence[Any]]:
        return list(zip(*self.rows, strict=True)) or [() for _ in self.columns]

    def _repr_html_(self) -> str:
        return table_as_html(self.columns, self.rows, self.notes)


@operation(
    "query",
    "Run one DuckDB SELECT on the graph's tables. Tables of nodes also have the columns _id, name, "
    f"{', '.join(MEASURES)}; tables of links have source_name and target_name. "
    "Also: degree(_id, 'relation', 'weight'); similarity(_id, 'text'); "
    "FROM reach('Ada', hops, 'relation', 'out'|'in'|'both') gives id, name, hops.",
)
def query(workspace: Workspace, arguments: QueryArguments) -> QueryResult:
    return query_snapshot(workspace, workspace.graph.snapshot(), arguments)


def query_snapshot(workspace: Workspace, graph: Snapshot, arguments: QueryArguments) -> QueryResult:
    from graphwright.queries.process import Limits
    from graphwright.queries.run import run

    limits = Limits(arguments.timeout, arguments.max_rows, arguments.memory)
    found = run(graph, arguments.sql, limits, partial(_similarity, workspace, graph), has_quotes(graph))
    guessed = guessed_links(graph) if found.reads_links else ""
    return QueryResult.model_construct(  # checking a million rows would take longer than finding them
        columns=found.columns,
        rows=list(map(list, found.rows)),
        nodes=list(map(graph.nodes.ids.__getitem__, found.nodes)),
        notes=[*found.notes, f"The graph has {guessed}."] if guessed else found.notes,
        citations=citations_of(graph, [graph.links.take(np.array(found.links[:MOST_CITATIONS], dtype=np.int64))]),
        naming=found.naming,
    )


def answer_in_rows(result: QueryResult) -> tuple[list[Any], Any, list[Any]]:
    """The nodes that are the answer, its value, and the nodes that it is about.

    Columns with ids or names make their nodes the answer. One other column is the value.
    """
    nodes = result.nodes if result.naming else []
    others = [cells for place, cells in enumerate(result.by_column()) if place not in result.naming or not nodes]
    if len(others) != 1 or not others[0]:
        return nodes, None, result.nodes
    is_one = len(set(map(repr, others[0]))) == 1
    return nodes, others[0][0] if is_one else None if nodes else list(others[0]), result.nodes


def _similarity(workspace: Workspace, graph: Snapshot, text: str) -> NDArray[Any]:
    vectors = workspace.vectors(graph)
    cosines = vectors @ workspace.embedder.embed([text], queries=True)[0]
    return np.where(vectors.any(axis=1), np.round(cosines.astype(float), 6), np.nan)
