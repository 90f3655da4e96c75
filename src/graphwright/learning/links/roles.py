"""Which nodes can be linked at all: a film is never a film's viewer."""

from copy import copy

import numpy as np
from scipy import sparse

from graphwright.graph.data import Indices
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.scope import Scope
from graphwright.learning.matrices import Mask, Sparse, matrix, row_sums, transposed

_LINKS_OF_A_KIND = 4  # fewer do not show what a kind is never linked to
_CYCLES_FOR_TWO_SIDES = 8  # each is of even length by chance half the time
_LINKS_FOR_A_PATTERN = 20  # fewer may fall into sides by chance


class Roles:
    """A relation joins only the kinds of node that it has been seen to. Without stated kinds, the links show them.

    Nor does it answer a link the other way, unless it has been seen to.
    """

    def __init__(self, links: Sparse, layout: Layout, kinds: Indices) -> None:
        self._layout, self._size = layout, layout.size
        self.returned = 1.0  # the share of links that have one the other way
        self._reverses: Sparse | None = None
        if layout.directed:
            returned = _returned(links, layout)
            self.returned = len(returned) / max(layout.link_count(links), 1)
            self._one_way = ~np.isin(np.arange(layout.slots) % layout.forward_slots, returned)
            self._reverses = _reverses(links, layout) if self._one_way.any() else None
        self._kinds = kinds if len(np.unique(kinds)) > 1 else _modes(links, layout)
        count = int(self._kinds.max(initial=0)) + 2  # the last is for nodes of no kind
        rows, targets = links.nonzero()
        slots, sources = np.divmod(rows, layout.size)
        joined = np.zeros((layout.slots, count, count), dtype=bool)
        joined[slots, self._kinds[sources], self._kinds[targets]] = True
        ends = sources if layout.mirrored else np.append(sources, targets)
        # With several relations, even one link shows what its relation joins.
        unknown = np.bincount(self._kinds[ends] % count, minlength=count) < (
            1 if layout.relations else _LINKS_OF_A_KIND
        )
        unknown[-1] = True
        sends, receives = joined.any(axis=2) | unknown, joined.any(axis=1) | unknown
        self._allowed = joined | (unknown[:, None] & receives[:, None, :]) | (sends[:, :, None] & unknown)
        if layout.relations:  # a stated kind that has no links at all does not fit these relations
            stated = np.append(np.ones(count - 1, dtype=bool), False) & unknown
            self._allowed &= ~(stated[:, None] | stated)

    def beside(self, existing: Sparse) -> Roles:
        """The same roles, ruling out the reverses of these links."""
        other = copy(self)
        other._reverses = None if self._reverses is None else _reverses(existing, self._layout)
        return other

    def allowed(self, rows: Indices, scope: Scope) -> Mask:
        """For each question, the nodes that may answer it."""
        slots = rows // self._size
        allowed = np.take_along_axis(self._allowed[slots, self._kinds[scope.sources]], scope.at(self._kinds), axis=1)
        if self._reverses is not None:
            reverses = scope.dense(self._reverses[slots // self._layout.forward_slots * self._size + scope.sources]) > 0
            allowed &= ~(reverses & self._one_way[slots, None])
        return allowed

    def answers(self, rows: Indices) -> tuple[list[Mask], Indices]:
        """The possible answers of each group, and each question's group: its slot and its node's kind."""
        slots, sources = np.divmod(rows, self._size)
        groups, group_of = np.unique(np.array([slots, self._kinds[sources]]), axis=1, return_inverse=True)
        return [self._allowed[slot, kind][self._kinds] for slot, kind in groups.T], group_of

    def askable(self, among: Mask | None = None) -> Mask:
        """For each question, whether any node, or any `among` these, may answer it."""
        kinds = self._kinds if among is None else self._kinds[among]
        present = np.isin(np.arange(self._allowed.shape[1]), kinds % self._allowed.shape[1])
        return np.asarray((self._allowed & present).any(axis=2))[:, self._kinds].ravel()


def _reverses(links: Sparse, layout: Layout) -> Sparse:
    """A row for each node in a slot that reads forwards, and then one for each in a slot that reads backwards."""
    pairs = layout.pairs(links, forwards_only=True)
    return sparse.csr_array(sparse.vstack([transposed(pairs), pairs], format="csr"))


def _returned(links: Sparse, layout: Layout) -> Indices:
    """The slot of each directed link that any link answers the other way."""
    rows, targets = links[: layout.forward_slots * layout.size].nonzero()
    slots, sources = np.divmod(rows.astype(np.int64), layout.size)
    return slots[layout.pairs(links, forwards_only=True)[targets, sources] > 0] if len(rows) else slots


def _modes(links: Sparse, layout: Layout) -> Indices:
    """Nodes are of one mode if a chain of shared roles, such as being rated, ties them. -1 is no mode."""
    from scipy.sparse import csgraph

    if links.nnz < _LINKS_FOR_A_PATTERN:
        return np.full(layout.size, -1)
    if not layout.directed and ((sides := _sides(layout.pairs(links))).max() > 0 or not layout.relations):
        return sides
    counts = row_sums(links if layout.mirrored else sparse.vstack([links, transposed(links)], format="csr"))
    roles = matrix(*np.divmod(np.flatnonzero(counts), layout.size), (len(counts) // layout.size, layout.size))
    _, modes = csgraph.connected_components(roles @ roles.T)
    of_node = np.full(layout.size, -1)
    role, node = roles.nonzero()
    of_node[node] = modes[role]
    return of_node


def _sides(links: Sparse) -> Indices:
    """The two sides of an undirected two-mode graph."""
    from scipy.sparse import csgraph

    distance = csgraph.dijkstra(links, indices=[int(row_sums(links).argmax())], unweighted=True)[0]
    reached = np.isfinite(distance)
    sides = np.where(reached, np.nan_to_num(distance, posinf=0) % 2, -1).astype(np.int64)
    sources, targets = links[np.flatnonzero(reached)].nonzero()
    cycles = len(sources) // 2 - reached.sum() + 1  # a tree has two sides, but that means nothing
    two_mode = cycles >= _CYCLES_FOR_TWO_SIDES and (sides[reached][sources] != sides[targets]).all()
    return sides if two_mode else np.full(len(sides), -1)
