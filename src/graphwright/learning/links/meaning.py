"""Scores that come from the nodes' texts, alone and spread along the links."""

from collections.abc import Iterator

import numpy as np

from graphwright.graph.data import Indices
from graphwright.learning.links.content import Texts
from graphwright.learning.links.scope import Lead, Scope, Shortlists
from graphwright.learning.links.structure import Signal, Structure, shares
from graphwright.learning.matrices import (
    Dense,
    Sparse,
    balanced,
    inverse_power,
    row_sums,
    scaled,
    transposed,
    unit_rows,
)
from graphwright.models.embedding.encoder import unit

_SHARPNESS = np.float32(8)  # of the softmax that picks out the most similar texts
_TEXT_LINK_WEIGHT = 0.1  # of a link between similar texts, beside a real one
_MOST_SPREAD_WORDS = 3_000_000
_TOPICS = 128
_LINKS_FOR_METRIC = 100, 50_000


class Meaning:
    def __init__(self, texts: Texts, links: Structure, spread_words: bool) -> None:
        self._texts, self._links = texts, links
        self._vectors = _adapted(texts, links)
        self._around = unit(links.walk @ self._vectors)
        self._one_hop = unit(self._vectors + self._around)
        step = links.walk @ self._one_hop
        self._two_hops = unit(self._one_hop + step + links.walk @ step)
        self._topics = _linked_topics(texts, mixing := balanced(links.either))
        self._topics_one_hop = unit(self._topics + mixing @ self._topics)
        self._spread_words = unit_rows(texts.words + links.walk @ texts.words) if spread_words else None
        self._spread_words_t = None if self._spread_words is None else transposed(self._spread_words)
        self._to_nearest = scaled(texts.nearest, inverse_power(row_sums(texts.nearest)))
        weight = _TEXT_LINK_WEIGHT * texts.nearest.nnz / max(float(texts.nearest.sum()), 1e-9)
        self._both = balanced((links.either + np.float32(weight) * texts.nearest).tocsr())

    @staticmethod
    def can_spread_words(texts: Texts, links: Sparse) -> bool:
        """Whether giving each node its neighbours' words stays sparse."""
        return bool(np.diff(texts.words.indptr) @ np.diff(links.indptr).astype(np.int64) <= _MOST_SPREAD_WORDS)

    def leads(self, sources: Indices) -> Iterator[Lead]:
        texts, reach = self._texts, Shortlists.reach
        yield Lead(near := self._both[sources], 100)
        yield Lead(reach(near, self._both), 200)
        yield Lead(reach(self._to_nearest[sources], self._links.out), 100)
        yield Lead(reach(texts.words[sources], texts.words_t), 50)
        yield Lead(texts.mentions[sources] + texts.mentioned_by[sources], 50)

    def signals(self, scope: Scope) -> Iterator[Signal]:
        texts, links, sources = self._texts, self._links, scope.sources
        step, dots, without_self = scope.step, scope.dots, scope.without_self
        yield "cosine", dots(texts.vectors[sources], texts.vectors)
        yield "words", (words := step(texts.words[sources], texts.words_t))
        yield "phrases", step(texts.phrases[sources], texts.phrases_t)
        yield "text", (text := without_self(dots(self._vectors[sources], self._vectors) + words))
        yield "text over one hop", dots(self._one_hop[sources], self._one_hop)
        yield "text over two hops", dots(self._two_hops[sources], self._two_hops)
        yield "like its neighbours", dots(self._around[sources], self._vectors)
        yield "like their neighbours", dots(self._vectors[sources], self._around)
        if self._spread_words is not None and self._spread_words_t is not None:
            yield "words over one hop", step(self._spread_words[sources], self._spread_words_t)
        alike = shares(without_self(np.exp(_SHARPNESS * text)) * texts.present[sources, None])
        yield "share of likeness", alike
        yield "through like neighbours", step(scope.dense(links.either[sources]) * text.clip(0) ** 2, links.walk)
        yield from self._word_signals(scope)
        yield "linked topics", dots(self._topics[sources], self._topics)
        yield "linked topics over one hop", dots(self._topics_one_hop[sources], self._topics_one_hop)
        yield "links of like texts", step(alike, links.out)
        yield "links of nearest texts", step(self._to_nearest[sources], links.out)
        yield "nearest to its targets", step(links.out[sources], texts.nearest)
        yield "share nearest to its targets", step(links.walk_out[sources], self._to_nearest)
        yield "two steps by link or text", (two := without_self(step(self._both[sources], self._both)))
        yield "three steps by link or text", step(two, self._both)
        yield "mentions", scope.dense(texts.mentions[sources])
        yield "mentioned by", scope.dense(texts.mentioned_by[sources])
        yield "neighbours mention", step(links.walk[sources], texts.mentions)
        yield "links of those it mentions", step(texts.mentions[sources], links.walk)
        if links.directed:
            yield "links into like texts", step(alike, links.into)
            yield "nearest to its sources", step(links.into[sources], texts.nearest)

    def _word_signals(self, scope: Scope) -> Iterator[Signal]:
        texts, sources = self._texts, scope.sources
        own = texts.uses_word[sources]
        yield "rare words", scope.step(scaled(own, columns=texts.word_rarity), texts.word_users)
        yield "has their opening", scope.step(own, texts.openings_t)
        yield "they have its opening", scope.step(texts.openings[sources], texts.word_users)
        nearby = scope.reach(self._links.walk[sources], texts.uses_word)
        yield "neighbours have their opening", scope.step(nearby, texts.openings_t)

    def node_features(self) -> dict[str, Dense]:
        texts = self._texts
        return {
            "crowding": texts.crowding,
            "likeness to neighbours": (self._vectors * self._around).sum(axis=1),
            "word count": np.diff(texts.words.indptr).astype(np.float32),
            "times mentioned": texts.times_mentioned,
            "mentions linked": (row_sums(texts.mentioned_by * self._links.into) + 0.3) / (texts.times_mentioned + 1),
        }


def _adapted(texts: Texts, links: Structure) -> Dense:
    """The vectors in a metric learned from the links: directions in which linked texts differ count for less."""
    sources, targets = links.out.nonzero()
    usable = np.flatnonzero(texts.present[sources] & texts.present[targets])
    fewest, most = _LINKS_FOR_METRIC
    usable = usable[:: len(usable) // most + 1]
    differences = texts.vectors[sources[usable]] - texts.vectors[targets[usable]]
    if len(usable) < fewest or not differences.any():
        return texts.vectors
    variances, directions = np.linalg.eigh(differences.T @ differences / len(usable))
    return unit(texts.vectors @ (directions / np.sqrt(variances.clip(0) + variances.mean() / 2)).astype(np.float32))


def _linked_topics(texts: Texts, mixing: Sparse) -> Dense:
    """The vectors along the directions in which linked texts agree most, by canonical correlation analysis."""
    vectors = texts.vectors
    variances, directions = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    whitening = directions / np.sqrt(variances.clip(0) + variances.mean() + 1e-9)
    agreement, topics = np.linalg.eigh(whitening.T @ (vectors.T @ (mixing @ vectors)) @ whitening)
    strongest = (topics * np.sqrt(agreement.clip(0)))[:, -_TOPICS:]
    return unit(vectors @ (whitening @ strongest).astype(np.float32))
