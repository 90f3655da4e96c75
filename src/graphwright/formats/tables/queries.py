"""A table of questions about links: each row leaves an end or the relation blank."""

from pathlib import Path

from graphwright.errors import InputError
from graphwright.formats.options import ReadOptions
from graphwright.formats.tables import delimited, headers
from graphwright.formats.tables.assemble import id_cells
from graphwright.graph.data import USUAL_RELATIONS

# In a table of queries, `type` may be Gephi's direction and `label` the expected answer.
_RELATIONS = [name for name in USUAL_RELATIONS if name not in ("type", "label")]


def read_queries(path: Path) -> dict[int, dict[str, str | None]]:
    """By 0-based row."""
    table = delimited.read_table(path, ReadOptions())
    source, target = headers.find(table.headers, "source", "from"), headers.find(table.headers, "target", "to")
    ends = headers.find_ends(table.headers, ReadOptions())
    if ends and source in (None, ends.source) and target in (None, ends.target):
        source, target = ends.source, ends.target
    if not source and not target:
        raise InputError(f"{path} needs the columns source and target. It has: {', '.join(table.headers[:12])}.")
    wanted = source, target, headers.find(table.headers, *_RELATIONS)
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
