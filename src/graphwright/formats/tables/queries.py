"""A table of questions about links: each row leaves an end or the relation blank."""

from pathlib import Path

from graphwright.errors import InputError
from graphwright.formats.options import ReadOptions
from graphwright.formats.tables import delimited, headers
from graphwright.formats.tables.assemble import id_cells, relation_header
from graphwright.formats.tables.directions import direction_column
from graphwright.graph.data import USUAL_RELATIONS


def read_queries(path: Path) -> dict[int, dict[str, str | None]]:
    """By 0-based row."""
    table = delimited.read_table(path, ReadOptions())
    source, target = headers.find_either_end(table.headers)
    if not source and not target:
        raise InputError(f"{path} needs the columns source and target. It has: {', '.join(table.headers[:12])}.")
    direction, _ = direction_column(table)
    others = [header for header in table.headers if header != direction]
    wanted = source, target, relation_header(table, ReadOptions()) or headers.find(others, *USUAL_RELATIONS)
    columns = [id_cells(table, header).to_list() if header else [None] * len(table.frame) for header in wanted]
    queries = {
        number: {"source": first, "target": second, "relation": relation}
        for number, first, second, relation in zip(table.row_numbers, *columns, strict=True)
    }
    if not queries:
        raise InputError(f"{path} has a header but no queries.")
    for number, query in queries.items():
        if query["source"] is None and query["target"] is None:
            raise InputError(f"{path}: row {number + 1} below the header has neither a source nor a target.")
    return queries
