"""The words and two-word phrases that texts share, weighted by TF-IDF."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphwright.learning.matrices import Sparse, unit_rows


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
