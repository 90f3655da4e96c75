"""Links as a matrix with a row for each question and a column for each answer.

Without relations, a question is a node: "whom does it link to?". With them, it is a slot and a node, where a slot is
a relation read forwards or backwards, and its row is `slot * size + node`.
"""

from dataclasses import dataclass

import numpy as np

from graphwright.graph.data import Indices, Links
from graphwright.learning.adjacency import link_weights
from graphwright.learning.matrices import Dense, Sparse, binary, matrix


@dataclass(frozen=True)
class Layout:
    size: int
    directed: bool
    relations: tuple[str | None, ...] = ()  # empty if links are ranked without regard to their relation

    @property
    def slots(self) -> int:
        return len(self.relations) * (2 if self.directed else 1) or 1

    @property
    def forward_slots(self) -> int:
        """They come first. Any others read the same relations backwards."""
        return len(self.relations) or 1

    @property
    def mirrored(self) -> bool:
        """Whether each link is in the matrix twice, once from each end."""
        return bool(self.relations) or not self.directed

    def link_count(self, links: Sparse) -> int:
        return links.nnz // 2 if self.mirrored else links.nnz

    def inverse(self, slots: Indices) -> Indices:
        return (slots + len(self.relations)) % self.slots

    def mirror(self, rows: Indices, targets: Indices) -> tuple[Indices, Indices]:
        slots, nodes = np.divmod(rows, self.size)
        return self.inverse(slots) * self.size + targets, nodes

    def canonical(self, rows: Indices, targets: Indices) -> tuple[Indices, Indices]:
        """Of a link's two entries, the one in the lower row, which for a directed link reads forwards."""
        if not self.mirrored:
            return rows, targets
        other_rows, other_targets = self.mirror(rows, targets)
        return np.minimum(rows, other_rows), np.where(other_rows < rows, other_targets, targets)

    def matrix(self, rows: Indices, targets: Indices, weights: Dense | None = None) -> Sparse:
        """From one entry for each link."""
        shape = self.slots * self.size, self.size
        once = matrix(rows, targets, shape, weights)
        return (once + matrix(*self.mirror(rows, targets), shape, weights)).tocsr() if self.mirrored else once

    def of(self, links: Links) -> Sparse:
        """Parallel links add up. Loops, and links of a relation that has no slot, are left out."""
        slots = np.zeros(len(links), dtype=np.int64)
        if self.relations:
            codes = {relation: slot for slot, relation in enumerate(self.relations)}
            slots = np.array([codes.get(relation, -1) for relation in links.relations], dtype=np.int64)
        kept = (links.sources != links.targets) & (slots >= 0)
        return self.matrix((slots * self.size + links.sources)[kept], links.targets[kept], link_weights(links)[kept])

    def pairs(self, links: Sparse, forwards_only: bool = False) -> Sparse:
        """Node by node, whatever the relation."""
        if not self.relations:
            return links
        cells = (links[: len(self.relations) * self.size] if forwards_only else links).tocoo()
        rows, targets = cells.row.astype(np.int64), cells.col.astype(np.int64)
        return binary(matrix(rows % self.size, targets, (self.size, self.size)))
