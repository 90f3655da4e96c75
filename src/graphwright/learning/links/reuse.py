"""Recognising a graph after a few edits, so that what was learned from it still serves."""

import zlib
from collections.abc import Callable, Sequence

import numpy as np

from graphwright.files import fingerprint
from graphwright.learning.array_cache import ArrayCache, Arrays
from graphwright.learning.matrices import Sparse

_SKETCH = 512
_SHARED_ENOUGH = 0.95


class Lineage:
    """A graph as a MinHash sketch of its links. A link's hash covers its ends' ids and texts."""

    def __init__(self, links: Sparse, nodes: Sequence[str], setting: str, cache: ArrayCache) -> None:
        hashes = np.array([zlib.crc32(node.encode(errors="replace")) for node in nodes], dtype=np.uint64)
        sources, targets = links.nonzero()
        mixed = (hashes[sources] << np.uint64(32) | hashes[targets]) * np.uint64(0x9E3779B97F4A7C15)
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
