"""The words and two-word phrases that texts share, weighted by TF-IDF."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphwright.learning.matrices import Dense, Sparse, inverse_power, matrix, row_sums, scaled, unit_rows

_OPENING = 150  # letters
_FADING = 0.85


class Terms(NamedTuple):
    weights: Sparse  # a row for each text
    vocabulary: list[str]


def shared_terms(texts: Sequence[str], words: int, leave_out: Sequence[str] = ()) -> Terms:
    """Terms of this many words that occur in at least two texts."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

    vectorizer = TfidfVectorizer(
        stop_words=[*ENGLISH_STOP_WORDS, *leave_out], sublinear_tf=True, ngram_range=(words, words), dtype=np.float32
    )
    try:
        weights = sparse.csr_array(vectorizer.fit_transform(texts))
    except ValueError:  # no text has a word
        return Terms(sparse.csr_array(np.zeros((len(texts), 0), dtype=np.float32)), [])
    shared = np.flatnonzero(np.bincount(weights.indices) > 1)
    kept = weights[:, shared]
    # Among a few texts most words are unshared, and leaving them out of the length would make one shared word a match.
    return Terms(unit_rows(kept) if len(texts) > 200 else kept, vectorizer.get_feature_names_out()[shared].tolist())


def opening_terms(texts: Sequence[str], terms: Terms) -> Sparse:
    """Each text's first words, which are often its title. The earlier and rarer weigh more, and they sum to 1."""
    codes = {term: code for code, term in enumerate(terms.vocabulary)}
    rows, columns, places = list[int](), list[int](), list[int]()
    for row, text in enumerate(texts):
        own = dict.fromkeys(codes[word] for word in re.findall(r"\w\w+", text[:_OPENING].lower()) if word in codes)
        rows += [row] * len(own)
        columns += own
        places += range(len(own))
    rarity = np.log((1 + len(texts)) / np.bincount(terms.weights.indices, minlength=len(codes)))
    weights = (_FADING ** np.array(places) * rarity[columns]).astype(np.float32)
    found = matrix(np.array(rows), np.array(columns), terms.weights.shape, weights)
    return scaled(found, inverse_power(row_sums(found)))


class TermIndex:
    """The cosine, by TF-IDF, of any text with each of these. A plural counts as its singular.

    With `pairs`, the terms are pairs of neighbouring words.
    """

    def __init__(self, texts: Sequence[str], pairs: bool = False) -> None:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

        def words(text: str) -> list[str]:
            found = re.findall(r"\w\w+", text.casefold())
            kept = [word.removesuffix("s") for word in found if word not in ENGLISH_STOP_WORDS]
            return list(map(" ".join, pairwise(kept))) if pairs else kept

        self._vectorizer = TfidfVectorizer(analyzer=words, sublinear_tf=True, dtype=np.float32)
        # The added text keeps the vocabulary from being empty.
        self.weights: Sparse = sparse.csr_array(self._vectorizer.fit_transform([*texts, "__ __"])[:-1])

    def of(self, texts: Sequence[str]) -> Sparse:
        return sparse.csr_array(self._vectorizer.transform(texts))

    def scores(self, texts: Sequence[str]) -> Dense:
        return np.asarray((self.weights @ self.of(texts).T).toarray().T, dtype=np.float32)
