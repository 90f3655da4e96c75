"""Small matrix helpers that the learners share."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphwright.array_cache import Arrays
from graphwright.graph.data import Indices

type Dense = NDArray[np.float32]
type Mask = NDArray[np.bool_]
type Sparse = sparse.csr_array[np.float32, tuple[int, int]]

_BLOCK_CELLS = 1 << 21


def matrix(rows: Indices, columns: Indices, shape: tuple[int, int], values: Dense | None = None) -> Sparse:
    """Values at the same place add up."""
    values = np.ones(len(rows), dtype=np.float32) if values is None else values
    cells = sparse.coo_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)
    return sparse.csr_array(cells.astype(np.float32, copy=False))


def filled_rows(vectors: Dense) -> Mask:
    return np.asarray(vectors.any(axis=1))


def binary(source: Sparse) -> Sparse:
    return sparse.csr_array(source.astype(bool).astype(np.float32))


def transposed(source: Sparse) -> Sparse:
    return sparse.csr_array(source.T)


def row_sums(source: Sparse) -> Dense:
    return np.asarray(source.sum(axis=1), dtype=np.float32)


def entries(source: Sparse, row: int) -> Indices:
    """The columns at which a row is filled."""
    return source.indices[source.indptr[row] : source.indptr[row + 1]].astype(np.int64)


def scaled(source: Sparse, rows: Dense | None = None, columns: Dense | None = None) -> Sparse:
    result = source.copy()
    if rows is not None:
        result.data *= np.repeat(rows, np.diff(source.indptr))
    if columns is not None:
        result.data *= columns[source.indices]
    return result


def inverse_power(values: Dense, power: float = 1) -> Dense:
    """`values ** -power`, with zero for zero."""
    return np.power(values, np.float32(-power), out=np.zeros_like(values), where=values > 0)


def balanced(symmetric: Sparse) -> Sparse:
    """Each link divided by the root of both its ends' degrees."""
    scale = inverse_power(row_sums(symmetric), 0.5)
    return scaled(symmetric, scale, scale)


def unit_rows(source: Sparse) -> Sparse:
    return scaled(source, rows=inverse_power(row_sums(source * source), 0.5))


def top_columns(scores: Dense, count: int) -> Indices:
    """For each row, the columns of its `count` highest scores, in no order."""
    if count >= scores.shape[1]:
        return np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    return np.argpartition(np.ascontiguousarray(-scores), count, axis=1)[:, :count].copy()  # a view would keep all


def blocks(rows: Indices, width: int) -> list[Indices]:
    """`rows` in runs, each small enough that a dense matrix of that many rows by `width` takes a few megabytes."""
    size = int(np.clip(_BLOCK_CELLS // max(width, 1), 4, 256))
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def look_up(known: Indices, wanted: Indices) -> tuple[Indices, Mask]:
    """Where each wanted value is among the sorted known ones, and whether it is there."""
    places = known.searchsorted(wanted).clip(max=max(len(known) - 1, 0))
    return places, known[places] == wanted if len(known) else np.zeros(len(wanted), dtype=bool)


def widened(scores: Dense, columns: Indices, width: int) -> Sparse:
    """Scores for some of the columns, in their places among all."""
    starts = np.arange(len(scores) + 1, dtype=np.int32) * len(columns)
    return sparse.csr_array(
        (scores.ravel(), np.tile(columns.astype(np.int32), len(scores)), starts), (len(scores), width)
    )


def pack(name: str, matrix: Sparse) -> Arrays:
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": np.array(matrix.shape)}
    return {f"{name}.{part}": array for part, array in parts.items()}


def unpack(name: str, arrays: Arrays) -> Sparse:
    data, indices, indptr, shape = (arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr", "shape"))
    return sparse.csr_array((data, indices, indptr), shape=(int(shape[0]), int(shape[1])))
