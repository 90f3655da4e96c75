"""Nearest nodes by cosine."""

import threading
from typing import TYPE_CHECKING

from graphwright.array_cache import ArrayCache
from graphwright.learning.matrices import Dense, Mask, filled_rows
from graphwright.learning.ranking import Found, scan

if TYPE_CHECKING:
    from graphwright.learning.vector_index import VectorIndex

MOST_ALWAYS_SCANNED = 50_000
QUERIES_FOR_AN_INDEX = 100  # so that a few searches never wait for one
_DEEPEST_INDEXED = 1000


class Neighbours:
    """Scans all vectors, unless they are many and often searched. A row of zeros has no text, and never matches."""

    def __init__(self, vectors: Dense, cache: ArrayCache) -> None:
        self.vectors, self._cache, self.filled = vectors, cache, filled_rows(vectors)
        self._asked, self._lock = 0, threading.Lock()
        self._index: VectorIndex | None = None

    def nearest(self, queries: Dense, count: int, among: Mask | None = None) -> Found:
        if among is not None and not among.all():  # the index cannot leave rows out
            return scan(queries, self.vectors, count, self.filled & among)
        if count > _DEEPEST_INDEXED or (index := self._index_after(len(queries))) is None:
            return scan(queries, self.vectors, count, self.filled)
        return index.nearest(queries, count)

    def _index_after(self, queries: int) -> VectorIndex | None:
        with self._lock:
            self._asked += queries
            if not self._index and self._asked >= QUERIES_FOR_AN_INDEX and self.filled.sum() > MOST_ALWAYS_SCANNED:
                from graphwright.learning.vector_index import VectorIndex

                self._index = VectorIndex(self.vectors, self._cache)
            return self._index
