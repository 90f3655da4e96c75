"""Which attributes of a graph's links hold their relations, and which are free for our marks."""

from typing import NamedTuple

from graphwright.graph.data import RELATION, Columns, find_column, relation_columns
from graphwright.graph.origins import APART, ORIGIN, is_mark, origins_in

MARKS = (ORIGIN, "confidence", "reason")
SAMPLE = 100  # links, where reading them all would slow every edit


class LinkLayout(NamedTuple):
    relation: str
    taken: frozenset[str]  # of the names of our marks, those that the graph has values of its own under

    def name_for(self, mark: str) -> str:
        return APART + mark if mark in self.taken else mark


def layout_of(columns: Columns) -> LinkLayout:
    marks = origins_in(columns)

    def is_taken(name: str) -> bool:
        if APART + name in columns:
            return True
        cells = columns.get(find_column(columns, [name]) or "", ())
        return any(cell is not None and not (marks and is_mark(marks[row])) for row, cell in enumerate(cells))

    # Earlier releases wrote `relation` beside the graph's own column, so the fullest one counts.
    filled = {name: len([cell for cell in columns[name] if cell]) for name in relation_columns(tuple(columns))}
    return LinkLayout(max(filled, key=filled.__getitem__, default=RELATION), frozenset(filter(is_taken, MARKS)))
