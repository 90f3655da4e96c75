"""Okapi BM25: Robertson and Zaragoza, "The Probabilistic Relevance Framework" (2009)."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.files import fingerprint
from graphwright.learning.matrices import Dense, Sparse, matrix, pack, row_sums, transposed, unpack
from graphwright.learning.retrieval.words import COMPOUND, terms_of, words_of

_SATURATION, _LENGTH_WEIGHT = 0.9, 0.4  # k1 and b, as Anserini sets them for passages


class WordIndex:
    def __init__(self, texts: Sequence[str], cache: ArrayCache) -> None:
        arrays = cache.remember("words", fingerprint(*texts), lambda: _indexed(texts))
        self._weights = unpack("weights", arrays)  # term by text
        self._codes = {term: code for code, term in enumerate(arrays["terms"].tobytes().decode().split("\n"))}
        self._size = len(texts)

    def rarity(self, terms: Sequence[str]) -> Dense:
        """The inverse document frequency. A term that no text has is the rarest."""
        starts = self._weights.indptr
        uses = np.array([starts[code + 1] - starts[code] if (code := self._code(term)) >= 0 else 0 for term in terms])
        return np.asarray(np.log1p((self._size - uses + 0.5) / (uses + 0.5)), dtype=np.float32)

    def shares(self, terms: Sequence[str]) -> Sparse:
        """Term by text. A column adds up to about 1 for a text of usual length that has each of the terms once."""
        codes, rarity = np.array(list(map(self._code, terms)), dtype=np.int64), self.rarity(terms)
        known = np.flatnonzero(codes >= 0)
        picked = matrix(known, codes[known], (len(terms), self._weights.shape[0]), rarity[known] / rarity.sum())
        return picked @ self._weights

    def has_any(self, terms: Sequence[str]) -> bool:
        return any(term in self._codes for term in terms)

    def _code(self, term: str) -> int:
        return self._codes.get(term, -1)


def _indexed(texts: Sequence[str]) -> Arrays:
    """Each different word is stemmed once."""
    lists = words_of(texts, COMPOUND)
    words = lists.explode(empty_as_null=False)
    distinct = words.unique(maintain_order=True)
    places = words.replace_strict(distinct, pl.int_range(len(distinct), eager=True), return_dtype=pl.Int64)
    rows = np.arange(len(texts)).repeat(lists.list.len().to_numpy())
    codes: dict[str, int] = {}
    pairs = [
        (place, codes.setdefault(term, len(codes))) for place, word in enumerate(distinct) for term in terms_of(word)
    ]
    of_words, terms = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    uses = matrix(rows, places.to_numpy().astype(np.int64), (len(texts), len(distinct)))
    counts = uses @ matrix(of_words, terms, (len(distinct), max(len(codes), 1)))
    lengths = row_sums(counts)
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / max(float(lengths.mean()), 1))
    counts.data *= (_SATURATION + 1) / (counts.data + damping.repeat(np.diff(counts.indptr)))
    return pack("weights", transposed(counts)) | {"terms": np.frombuffer("\n".join(codes).encode(), np.uint8)}
