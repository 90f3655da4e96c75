"""Each node's surroundings within two hops, as vectors and as exact cosines.

They are the node's row of the smoothing matrix plus half its row of that matrix's square, each at unit length.
"""

from functools import cached_property

import numpy as np

from graphwright.graph.data import Indices
from graphwright.learning.adjacency import smoothing
from graphwright.learning.matrices import Dense, Sparse, blocks, inverse_power, row_sums, unit_rows
from graphwright.models.embedding.encoder import unit

_DIMENSIONS = 256
_FAR = 0.5
_ROWS_AT_ONCE = 1024
_DIMENSIONS_AT_ONCE = 32


class Surroundings:
    def __init__(self, links: Sparse) -> None:
        self._mix, self.linked = smoothing(links), np.diff(links.indptr) > 0

    def vectors(self) -> Dense:
        """By random projection (Chen et al., FastRP, 2019) if the nodes are many."""
        size = len(self.linked)
        if size <= _DIMENSIONS:
            marks = np.eye(size, dtype=np.float32)
        else:
            marks = np.random.default_rng(0).standard_normal((size, _DIMENSIONS), dtype=np.float32)
        near: Dense = self._mix @ marks
        del marks
        far = self._mix @ near
        for start in range(0, size, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            near[rows] = unit(near[rows]) + unit(far[rows]) * _FAR
        near[~self.linked] = 0
        return near

    def estimated_cosines(self, row: int) -> Dense:
        """With every node. Only the lengths are estimated, so the error is relative, and a cosine of 0 stays 0."""
        if not self.linked[row]:
            return np.zeros(len(self.linked), dtype=np.float32)
        near = self._mix @ self._of(np.array([row])).toarray()[0]
        near_scale, far_scale = self._scales
        return np.asarray(near * near_scale + (self._mix @ near) * far_scale, dtype=np.float32)

    def cosines(self, row: int, others: Indices) -> Dense:
        own, result = self._of(np.array([row])).toarray()[0], np.zeros(len(others), dtype=np.float32)
        for block in blocks(np.arange(len(others)), len(own)):  # beside a hub, two hops reach most nodes
            result[block] = self._of(others[block]) @ own
        return result

    def _of(self, rows: Indices) -> Sparse:
        near = self._mix[rows]
        return unit_rows(unit_rows(near) + unit_rows(near @ self._mix) * np.float32(_FAR))

    @cached_property
    def _scales(self) -> tuple[Dense, Dense]:
        """The factors of a node's two rows in its unit vector. The square is too full to form, so it is projected."""
        size, random = len(self.linked), np.random.default_rng(0)
        squares = np.zeros((3, size), dtype=np.float32)
        for _ in range(_DIMENSIONS // _DIMENSIONS_AT_ONCE):
            near = self._mix @ random.standard_normal((size, _DIMENSIONS_AT_ONCE), dtype=np.float32)
            far = self._mix @ near
            squares += [np.einsum("ij,ij->i", *pair) for pair in ((near, near), (near, far), (far, far))]
        near_near, near_far, far_far = (np.asarray(each / _DIMENSIONS, dtype=np.float32) for each in squares)
        cosines = near_far * inverse_power(near_near * far_far, 0.5)
        scale = inverse_power(np.asarray(1 + _FAR**2 + 2 * _FAR * cosines, dtype=np.float32), 0.5)
        return (
            scale * inverse_power(row_sums(self._mix * self._mix), 0.5),
            scale * _FAR * inverse_power(far_far, 0.5),
        )
