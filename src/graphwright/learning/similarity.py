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
        scores = np.where(eligible, queries[block] @ vectors.T, np.float32(-np.inf))
        for row_scores, columns in zip(scores, top_columns(scores, count), strict=True):
            ranked = columns[np.lexsort((columns, -row_scores[columns]))]
            yield [(int(row), float(row_scores[row])) for row in ranked if eligible[row]]
