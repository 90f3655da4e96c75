"""Ranking passages for a question that may need two of them.

Each of the best passages is paired with the one that covers most of the rest of the question. A pair counts for more
if one of its passages names the other's subject, or if they share a rare name.
"""

from typing import NamedTuple

import numpy as np

from graphwright.array_cache import ArrayCache
from graphwright.graph.data import Indices, taken
from graphwright.learning.matrices import (
    Dense,
    Mask,
    Sparse,
    entries,
    matrix,
    row_sums,
    scaled,
    top_columns,
    transposed,
)
from graphwright.learning.retrieval.bm25 import WordIndex
from graphwright.learning.retrieval.corpus import Corpus
from graphwright.learning.retrieval.words import WORD, phrases_of, terms_in, terms_of, unaccented

_SEEDS, _POOL, _LINKED = 8, 100, 50
# Weights, beside 1 for the share of the question's words that a pair covers.
_MEANING = 0.3
_PARAPHRASE = 0.5  # more for meaning, where the question names no subject
_SUBJECT = 1.0
_REFERENCE, _REFERENCE_BACK = 0.6, 0.3  # from one of the best passages, and to one
_SHARED_NAME = 0.25


class _Question(NamedTuple):
    words: Sparse  # term by passage
    subjects: Sparse  # term by passage, for the terms that name its document's subject
    cosines: Dense
    asked: set[str]  # its terms


class PassageRetriever:
    def __init__(self, corpus: Corpus, vectors: Dense, cache: ArrayCache) -> None:
        self.corpus, self.vectors = corpus, vectors
        self.words = WordIndex(taken(corpus.graph.texts.documents, corpus.rows), cache)
        self._subjects = phrases_of([name for _, name in corpus.subjects])
        size = len(corpus.rows)
        self._name_rarity = _rarity(row_sums(corpus.mentioned_in), size)
        self._references = scaled(corpus.references, None, _rarity(row_sums(transposed(corpus.references)) + 1, size))
        self._referred_by, self._part_of = transposed(self._references), transposed(corpus.parts)

    def best(self, text: str, vector: Dense, count: int, among: Mask) -> list[tuple[int, float]]:
        """Places among the corpus's passages, each with the score of the best pair that it is in."""
        question = self._question(text, vector)
        covered, named = row_sums(transposed(question.words)), row_sums(transposed(question.subjects))
        own = (_MEANING + (0 if named.any() else _PARAPHRASE)) * question.cosines
        alone = own + covered + _SUBJECT * named
        eligible = np.flatnonzero((alone > 0) & among)
        ranked = eligible[_top(alone[eligible], max(_POOL, count))]
        if len(ranked) < 2:
            return [(int(place), float(alone[place])) for place in ranked]
        seeds = ranked[:_SEEDS]
        ties = np.array([self._ties(int(seed), question) for seed in seeds])[:, eligible]
        pool = np.union1d(ranked, eligible[top_columns(ties + np.float32(0.1) * alone[eligible], _LINKED)])
        pairs = ties[:, eligible.searchsorted(pool)] + own[seeds, None] + own[pool]
        pairs += _together(question.words, seeds, pool) + _SUBJECT * _together(question.subjects, seeds, pool)
        pairs[seeds[:, None] == pool] = -np.inf
        scores = pairs.max(axis=0)
        scores[pool.searchsorted(seeds)] = np.maximum(scores[pool.searchsorted(seeds)], pairs.max(axis=1))
        order = np.lexsort((-alone[pool], -scores.round(5)))[:count]
        return list(zip(pool[order].tolist(), scores[order].tolist(), strict=True))

    def _question(self, text: str, vector: Dense) -> _Question:
        terms, size = terms_in(text), len(self.corpus.graph.nodes)
        shares, places = self.words.rarity(terms), {term: place for place, term in enumerate(terms)}
        spelled = unaccented([text]).str.extract_all(WORD)[0].to_list()
        # Somebody who capitalises names does not mean one by words in lower case.
        has_capitals = any(word[0].isupper() and word != "I" for word in spelled[1:])
        cells = {
            (places[term], self.corpus.subjects[row][0])
            for start, length, rows in self._subjects.longest_in(tuple(word.lower() for word in spelled))
            if not (has_capitals and "".join(spelled[start : start + length]).islower())
            for term in terms_in(self.corpus.subjects[rows[0]][1])
            if term in places
            for row in rows
        }
        named, documents = np.array(sorted(cells), dtype=np.int64).reshape(-1, 2).T
        subjects = matrix(named, documents, (len(terms), size), shares[named] / shares.sum()) @ self.corpus.parts
        return _Question(self.words.shares(terms), subjects, self.vectors @ vector, set(terms))

    def _ties(self, seed: int, question: _Question) -> Dense:
        """Of one passage with every other. A name that the question has is no news, so it ties nothing."""
        corpus, names = self.corpus, self.corpus.graph.texts.names
        shared = np.zeros(len(corpus.rows), dtype=np.float32)
        for entity in sorted(entries(corpus.mentions, seed).tolist(), key=self._name_rarity.__getitem__):
            if not question.asked.issuperset(term for word in names[entity].lower().split() for term in terms_of(word)):
                shared[entries(corpus.mentioned_in, entity)] = self._name_rarity[entity]
        onwards = self._references[[seed]] @ corpus.parts
        backwards = self._part_of[[seed]] @ self._referred_by
        referred = (_REFERENCE * onwards).maximum(_REFERENCE_BACK * backwards).toarray()[0]
        ties = np.maximum(referred, _SHARED_NAME * shared)
        return np.where(corpus.owners == corpus.owners[seed], np.float32(0), ties)


def _rarity(uses: Dense, size: int) -> Dense:
    """1 for a name in two passages, falling to 0 for one in all of them."""
    return np.asarray((np.log((size + 1) / uses.clip(2)) / np.log((size + 2) / 2)).clip(0) ** 2, dtype=np.float32)


def _top(scores: Dense, count: int) -> Indices:
    best: Indices = top_columns(scores[None], count)[0]
    return best[np.argsort(-scores[best], kind="stable")]


def _together(shares: Sparse, seeds: Indices, pool: Indices) -> Dense:
    """For each seed and each passage of the pool, every term counts once, in whichever has more of it."""
    first, second = shares[:, seeds].toarray(), shares[:, pool].toarray()
    return np.asarray(np.maximum(first[:, :, None], second[:, None, :]).sum(axis=0))
