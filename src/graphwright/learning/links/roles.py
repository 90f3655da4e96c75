"""Which nodes can be linked at all: a film is never a film's viewer."""

import numpy as np

from graphwright.graph.data import Indices
from graphwright.learning.matrices import Mask, Sparse, row_sums

_LINKS_OF_A_KIND = 4  # fewer do not show what a kind is never linked to
_LINKS_FOR_A_PATTERN = 20  # fewer may fall into two sides by chance


class Roles:
    """Kinds of node that the graph never joins stay apart. Without stated kinds, a two-mode graph shows its own."""

    def __init__(self, links: Sparse, directed: bool, kinds: Indices) -> None:
        self._kinds = kinds if len(np.unique(kinds)) > 1 else _two_modes(links, directed)
        count = int(self._kinds.max(initial=0)) + 2  # the last row and column are for nodes of no kind
        joined = np.zeros((count, count), dtype=bool)
        sources, targets = links.nonzero()
        joined[self._kinds[sources], self._kinds[targets]] = True
        unknown = (
            np.bincount(self._kinds[np.append(sources, targets) if directed else sources] % count, minlength=count)
            < _LINKS_OF_A_KIND
        )
        unknown[-1] = True
        sends, receives = joined.any(axis=1) | unknown, joined.any(axis=0) | unknown
        self._allowed = joined | np.outer(unknown, receives) | np.outer(sends, unknown)

    def allowed(self, sources: Indices) -> Mask:
        """For each source, the nodes that it may link to."""
        allowed: Mask = self._allowed[self._kinds[sources]][:, self._kinds]
        return allowed


def _two_modes(links: Sparse, directed: bool) -> Indices:
    modes = np.full(links.shape[0], -1)
    if links.nnz < _LINKS_FOR_A_PATTERN:
        return modes
    sends = row_sums(links) > 0
    if directed:
        receives = np.bincount(links.indices, minlength=len(modes)) > 0
        return modes if (sends & receives).any() else np.select([sends, receives], [0, 1], -1)
    from scipy.sparse import csgraph

    distance = csgraph.dijkstra(links, indices=[int(row_sums(links).argmax())], unweighted=True)[0]
    reached = np.isfinite(distance)
    sides = np.where(reached, np.nan_to_num(distance, posinf=0) % 2, -1).astype(np.int64)
    sources, targets = links[np.flatnonzero(reached)].nonzero()
    cycles = len(sources) // 2 - reached.sum() + 1  # a tree has two sides, but that means nothing
    return sides if cycles >= _LINKS_FOR_A_PATTERN and (sides[reached][sources] != sides[targets]).all() else modes
