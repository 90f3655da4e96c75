"""Recognising a graph after a few edits, so that what was learned from it still serves."""

import zlib
from collections.abc import Callable, Iterable
from itertools import cycle

import numpy as np

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.files import fingerprint
from graphwright.graph.data import Nodes
from graphwright.learning.links.layout import Layout
from graphwright.learning.matrices import Sparse

_SKETCH = 512
_SHARED_ENOUGH = 0.95


class Lineage:
    """A graph as a MinHash sketch. A link's hash covers its relation, its weight and all that its ends hold."""

    def __init__(self, links: Sparse, layout: Layout, nodes: Nodes, setting: str, cache: ArrayCache) -> None:
        def hashes(items: Iterable[object]) -> np.ndarray:
            return np.array([zlib.crc32(ascii(item).encode()) for item in items], dtype=np.uint64)

        of_node = hashes(zip(nodes.id_strings, *nodes.columns.values(), strict=True))
        of_slot = hashes(zip(cycle(layout.relations or [""]), np.arange(layout.slots) >= len(layout.relations)))
        cells = links.tocoo()
        slots, sources = np.divmod(cells.row, layout.size)
        details = of_slot[slots] + (4 * cells.data).astype(np.uint64)
        mixed = ((of_node[sources] << np.uint64(32) | of_node[cells.col]) ^ details) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)
        self._sketch = np.sort(mixed)[:_SKETCH]
        self._setting, self._cache = setting, cache

    def remember(self, kind: str, purpose: str, compute: Callable[[], Arrays]) -> Arrays:
        """What was computed for this purpose on nearly this graph, or else what `compute` gives now."""
        prefix = fingerprint(self._setting, purpose)
        for key in self._cache.keys(kind, prefix):
            if (arrays := self._cache.get(kind, key)) and self._resembles(arrays.pop("sketch")):
                return arrays
        arrays = compute()
        self._cache.put(kind, f"{prefix}-{fingerprint(self._sketch.tobytes())}", arrays | {"sketch": self._sketch})
        return arrays

    def _resembles(self, other: np.ndarray) -> bool:
        sample = np.union1d(self._sketch, other)[:_SKETCH]
        return bool((np.isin(sample, self._sketch) & np.isin(sample, other)).mean() >= _SHARED_ENOUGH)
