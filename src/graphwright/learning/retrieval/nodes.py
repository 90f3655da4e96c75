"""Searching a graph's nodes by meaning and by words, since an encoder blurs codes and surnames."""

from collections.abc import Iterator, Sequence

import numpy as np

from graphwright.graph.snapshot import Snapshot
from graphwright.learning.matrices import Dense, Mask, top_columns
from graphwright.learning.retrieval.bm25 import WordIndex
from graphwright.learning.retrieval.words import terms_in
from graphwright.learning.similarity import Neighbours

_WORDS_WEIGHT = 0.5  # of the gap to a cosine of 1, for a node that has all the words
_SHORTLIST = 100  # beyond those asked for
_LONGEST_CODE = 40


def searched_texts(graph: Snapshot) -> list[str]:
    """Each node's text with its id and its short attributes, where a code would be."""
    columns = [cells for name, cells in graph.nodes.columns.items() if name not in graph.texts.text_columns]
    rows = zip(graph.texts.documents, graph.nodes.id_strings, *columns, strict=True)
    return [" ".join([text, *(cell for cell in cells if _is_code(cell))]) for text, *cells in rows]


def _is_code(cell: object) -> bool:
    return isinstance(cell, str) and len(cell) <= _LONGEST_CODE and " " not in cell and not cell.isdecimal()


def by_words_and_meaning(
    words: WordIndex, neighbours: Neighbours, texts: Sequence[str], queries: Dense, count: int, among: Mask
) -> Iterator[list[tuple[int, float]]]:
    """For each text, the best rows. A score is the cosine, raised towards 1 by the share of the words that match."""
    for text, query, nearest in zip(texts, queries, neighbours.nearest(queries, count, among).lists(), strict=True):
        shares = np.asarray(words.shares(terms_in(text)).sum(axis=0)).clip(max=1) * among
        worded = np.flatnonzero(shares)
        rows = np.union1d(worded[top_columns(shares[None, worded], count + _SHORTLIST)[0]], [row for row, _ in nearest])
        rows = rows.astype(np.int64)
        cosines = neighbours.vectors[rows] @ query
        scores = cosines + _WORDS_WEIGHT * shares[rows] * (1 - cosines)
        best = np.argsort(-scores, kind="stable")[:count]
        yield list(zip(rows[best].tolist(), scores[best].tolist(), strict=True))
