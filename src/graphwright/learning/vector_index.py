"""An approximate index of unit vectors: clusters of 4-bit codes in Faiss, whose best hits are scored exactly."""

from typing import Any

import faiss
import numpy as np

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.files import fingerprint
from graphwright.learning.matrices import Dense, filled_rows
from graphwright.learning.ranking import Found, best_of, scan
from graphwright.progress import progress

RECALL = 0.97  # of the best ten, for a sample of the vectors themselves
_TRIAL_QUERIES = 256
_TRAINING_VECTORS = 50  # for each cluster
_ADDED_AT_ONCE = 1 << 16
_HITS_AT_ONCE = 1 << 15
_FEWEST_PROBES = 16


class VectorIndex:
    """It searches as widely as it must to reach `RECALL`, and scans everything where the vectors have no clusters."""

    def __init__(self, vectors: Dense, cache: ArrayCache) -> None:
        self._vectors, self._filled = vectors, filled_rows(vectors)
        key = fingerprint(faiss.__version__, str(vectors.shape), np.ascontiguousarray(vectors).data.cast("B"))
        stored = cache.remember("indexes", key, self._build)
        self._index, self._probes = faiss.deserialize_index(stored["index"]), int(stored["probes"])

    def nearest(self, queries: Dense, count: int) -> Found:
        if not self._probes:
            return scan(queries, self._vectors, count, self._filled)
        return self._search(self._index, self._probes, queries, count)

    def _search(self, index: Any, probes: int, queries: Dense, count: int) -> Found:
        depth, parts = 2 * count + 20 + probes // 4, []
        settings = faiss.SearchParametersIVF()
        settings.nprobe = int(probes * max(1, count / 11) ** 0.5)
        size = max(1, _HITS_AT_ONCE // depth)
        with progress("Searching", len(queries), "queries", shown=len(queries) > size) as bar:
            for start in range(0, len(queries), size):
                block = queries[start : start + size]
                hits = index.search(_even(block), depth, params=settings)[1]  # -1 where there are too few
                scores = np.array([self._vectors[own] @ query for own, query in zip(hits, block, strict=True)])
                parts.append(best_of(np.where(hits >= 0, scores, np.float32(-np.inf)), count, hits))
                bar.update(len(block))
        return Found.stacked(parts)

    def _build(self) -> Arrays:
        random, rows = np.random.default_rng(0), np.flatnonzero(self._filled)
        clusters, shuffled = 2 * int(len(rows) ** 0.5), random.permutation(rows)
        sample = _even(self._vectors[shuffled[: _TRAINING_VECTORS * clusters]])
        with progress("Indexing", len(rows), "vectors") as bar:
            width = sample.shape[1]
            index: Any = faiss.index_factory(width, f"IVF{clusters},PQ{width // 2}x4fs", faiss.METRIC_INNER_PRODUCT)
            index.cp.niter, index.cp.spherical, index.cp.min_points_per_centroid = 8, True, 1
            index.train(sample)
            for start in range(0, len(rows), _ADDED_AT_ONCE):
                added = rows[start : start + _ADDED_AT_ONCE]
                index.add_with_ids(_even(self._vectors[added]), added)
                bar.update(len(added))
        probes = self._probes_for(index, self._vectors[shuffled[-_TRIAL_QUERIES:]])
        return {"index": faiss.serialize_index(index), "probes": np.array(probes)}

    def _probes_for(self, index: Any, queries: Dense) -> int:
        """The fewest clusters to search for `RECALL`, or 0 if all are too few. The first hit is the query itself."""
        bar, probes = scan(queries, self._vectors, 11, self._filled).scores[:, -1:] - 1e-5, _FEWEST_PROBES
        while (self._search(index, probes, queries, 11).scores[:, 1:] >= bar).mean() < RECALL:
            if probes >= index.nlist:
                return 0
            probes = min(index.nlist, probes * 4 // 3)
        return probes


def _even(vectors: Dense) -> Dense:
    """A code stands for two dimensions."""
    return np.pad(vectors, ((0, 0), (0, 1))) if vectors.shape[1] % 2 else vectors
