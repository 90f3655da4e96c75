"""Picking the best of many scores."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphwright.graph.data import Indices
from graphwright.learning.matrices import Dense, Mask, top_columns

_QUERIES_AT_ONCE = 256
_ROWS_AT_ONCE = 1 << 15


class Found(NamedTuple):
    """For each query its best rows, in order. A score of minus infinity marks a place that no row fills."""

    rows: Indices
    scores: Dense

    def lists(self) -> Iterator[list[tuple[int, float]]]:
        for rows, scores in zip(self.rows.tolist(), self.scores.tolist(), strict=True):
            yield [(row, score) for row, score in zip(rows, scores, strict=True) if score > -np.inf]

    @staticmethod
    def stacked(parts: list[Found]) -> Found:
        return Found(np.vstack([part.rows for part in parts]), np.vstack([part.scores for part in parts]))


def best_of(scores: Dense, count: int, rows: Indices | None = None) -> Found:
    """`rows` says what each score is for, if not its column."""
    columns = top_columns(scores, count)
    scores = np.take_along_axis(scores, columns, axis=1)
    rows = columns if rows is None else np.take_along_axis(rows, columns, axis=1)
    order = np.lexsort((rows, -scores))
    return Found(np.take_along_axis(rows, order, axis=1), np.take_along_axis(scores, order, axis=1))


def scan(queries: Dense, vectors: Dense, count: int, eligible: Mask) -> Found:
    """The highest dot products, exactly. The vectors are read once for many queries."""

    def best_for(block: Dense) -> Found:
        parts = []
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            scores = block @ vectors[start : start + _ROWS_AT_ONCE].T
            scores[:, ~eligible[start : start + _ROWS_AT_ONCE]] = -np.inf
            columns = top_columns(scores, count)
            parts.append((start + columns, np.take_along_axis(scores, columns, axis=1)))
        rows, best = map(np.hstack, zip(*parts, strict=True))
        return best_of(best, count, rows)

    return Found.stacked(
        [best_for(queries[at : at + _QUERIES_AT_ONCE]) for at in range(0, len(queries), _QUERIES_AT_ONCE)]
    )
