"""Nearest nodes by cosine."""

from collections.abc import Iterator

import numpy as np

from graphwright.learning.matrices import Dense, blocks, filled_rows, top_columns


def nearest(
    queries: Dense, vectors: Dense, count: int, leave_out: int | None = None
) -> Iterator[list[tuple[int, float]]]:
    """For each query, the best rows of `vectors` with their scores. A row of zeros has no text, and never matches."""
    eligible = filled_rows(vectors)
    if leave_out is not None:
        eligible[leave_out] = False
    for block in blocks(np.arange(len(queries)), len(vectors)):
        yield from best_of(np.where(eligible, queries[block] @ vectors.T, np.float32(-np.inf)), count)


def best_of(scores: Dense, count: int) -> Iterator[list[tuple[int, float]]]:
    """For each row, its best columns with their scores, leaving out those at minus infinity."""
    for own, columns in zip(scores, top_columns(scores, count), strict=True):
        ranked = columns[np.lexsort((columns, -own[columns]))]
        yield [(int(column), float(own[column])) for column in ranked if own[column] > -np.inf]
