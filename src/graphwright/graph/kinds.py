"""The kinds of node, such as people and companies."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from graphwright.graph.data import USUAL_KINDS, Indices, Nodes, find_column
from graphwright.graph.values import as_text, items_of

MOST_KINDS = 1000  # an attribute with more values than this describes nodes, and does not sort them


class Kinds:
    """A node may have no kind or, as in Neo4j, several."""

    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes
        self.column = find_column(nodes.columns, USUAL_KINDS)

    @cached_property
    def members(self) -> dict[str, Indices]:
        """The rows of each kind, in the order in which the kinds appear."""
        found = defaultdict(list)
        for row, cell in enumerate(self._nodes.columns[self.column] if self.column else ()):
            for kind in (cell,) if type(cell) is str else dict.fromkeys(map(as_text, items_of(cell))):
                found[kind].append(row)
        found.pop("", None)
        return (
            {kind: np.array(rows, dtype=np.int64) for kind, rows in found.items()} if len(found) <= MOST_KINDS else {}
        )

    @cached_property
    def codes(self) -> Indices:
        """Each node's main kind as its place in `members`, or -1.

        Of several, the main one is the broadest that still tells nodes apart: a Classic is a Film.
        """
        size, codes = len(self._nodes), np.full(len(self._nodes), -1)
        breadth = [(len(rows) < size, len(rows), kind) for kind, rows in self.members.items()]
        for code in sorted(range(len(breadth)), key=breadth.__getitem__):
            codes[self.members[breadth[code][2]]] = code
        return codes

    @cached_property
    def groups(self) -> dict[str | None, Indices]:
        """The rows by main kind, so that each node is in one group."""
        names: list[str | None] = [None, *self.members]
        ends = np.cumsum(np.bincount(self.codes + 1, minlength=len(names)))
        parts = np.split(np.argsort(self.codes, kind="stable"), ends[:-1])
        return {name: rows for name, rows in zip(names, parts, strict=True) if len(rows)}

    def of(self, row: int) -> str | None:
        return list(self.members)[self.codes[row]] if self.codes[row] >= 0 else None
