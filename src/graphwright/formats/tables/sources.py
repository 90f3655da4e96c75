"""Which of a graph's nodes and links came from which table of nodes or of links."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from graphwright.formats.tables.joining import LinkRows, NodeRows
from graphwright.formats.tables.table import Table
from graphwright.graph.data import USUAL_KINDS, find_column, relation_columns
from graphwright.graph.source_tables import SourceColumn, SourceTable

Described = Sequence[Sequence[SourceColumn]]


def node_sources(tables: Sequence[Table], nodes: Sequence[NodeRows], columns: Described) -> list[SourceTable]:
    cells = (rows.columns.get(find_column(rows.columns, USUAL_KINDS) or "") for rows in nodes)
    return [
        SourceTable(tables[place].name, tuple(columns[place]), kinds=kinds, dialect=tables[place].dialect)
        for place, kinds in _told_apart(len(tables), cells)
    ]


def link_sources(tables: Sequence[Table], links: Sequence[LinkRows], columns: Described) -> list[SourceTable]:
    cells = (rows.columns.get(next(iter(relation_columns(tuple(rows.columns))), "")) for rows in links)
    return [
        SourceTable(tables[place].name, tuple(columns[place]), relations=relations, dialect=tables[place].dialect)
        for place, relations in _told_apart(len(tables), cells)
    ]


def _told_apart(count: int, labels: Iterable[Sequence[object] | None]) -> Iterator[tuple[int, tuple[str, ...] | None]]:
    """The places of the tables whose rows can be found again: the only table, or one whose labels no other has."""
    if count == 1:
        yield 0, None
        return
    own = [dict.fromkeys(cell if isinstance(cell, str) else "" for cell in cells or [None]) for cells in labels]
    uses = Counter(label for each in own for label in each)
    for place, each in enumerate(own):
        if all(label and uses[label] == 1 for label in each):
            yield place, tuple(each)
