"""Scores for typed links, which treat each (relation, other end) as a fact that a node may have."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from graphwright.files import fingerprint
from graphwright.graph.data import Indices
from graphwright.learning.array_cache import ArrayCache, Arrays
from graphwright.learning.links.content import Texts
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.rules import Rules
from graphwright.learning.links.structure import EASE_NODES, Signal, closest_shares, ease, shares, without_self
from graphwright.learning.matrices import (
    Dense,
    Sparse,
    binary,
    blocks,
    inverse_power,
    row_sums,
    scaled,
    transposed,
    unit_rows,
)
from graphwright.models.embedding.encoder import unit

NAMED_RELATIONS = 24  # the most used, which the network can tell apart
_MOST_MAPS = 48
_LINKS_FOR_A_MAP = 50


class Facts:
    def __init__(self, links: Sparse, layout: Layout, texts: Texts | None, cache: ArrayCache) -> None:
        self._links, self._layout, self._texts = binary(links), layout, texts
        self.rules = Rules(self._links, layout, cache)
        self._counts = row_sums(self._links).reshape(layout.slots, layout.size)
        self._used = np.flatnonzero(self._counts)
        holders = self._links[self._used]
        rarity = np.log1p(layout.size * inverse_power(row_sums(holders)))
        self._profiles = unit_rows(transposed(scaled(holders, np.sqrt(rarity))))
        self._profiles_t = transposed(self._profiles)
        self._fitted = cache.remember("facts", fingerprint(self.rules.key, texts.key if texts else ""), self._fit)
        self._common = transposed(self._links[self._fitted["common"]])

    def signals(self, rows: Indices) -> Iterator[Signal]:
        size, texts = self._layout.size, self._texts
        slots, sources = np.divmod(rows, size)
        back, own = self._layout.inverse(slots), self._links[rows]
        yield from self.rules.signals(sources, slots)
        yield "fills the slot", self._counts[back]
        yield "suits the slot", self._fitted["suits"][back]
        yield from self._ease_signals(rows)
        peers = without_self((self._profiles[sources] @ self._profiles_t).toarray(), sources) * (
            self._counts[slots] > 0
        )
        yield "peers' answers", self._answers(shares(peers.copy()), slots)
        yield (
            "closest peers' answers",
            self._answers(closest_shares(peers), slots),
        )
        yield "like its answers", scaled(own, inverse_power(row_sums(own))) @ self._profiles @ self._profiles_t
        yield "next to its answers", own @ self._pairs
        if texts:
            alike = np.exp(np.float32(12) * (texts.vectors[sources] @ texts.vectors.T)) * (self._counts[slots] > 0)
            yield "like texts' answers", self._answers(shares(without_self(alike, sources)), slots)
            yield "text like its answers", unit(own @ texts.vectors) @ texts.vectors.T
            yield "text nearest its answers", own @ texts.nearest
            expected = np.zeros_like(texts.vectors[sources])
            for slot in np.intersect1d(slots, self._fitted["mapped"]):
                expected[slots == slot] = texts.vectors[sources[slots == slot]] @ self._fitted[f"map {slot}"]
            yield "expected text", unit(expected) @ texts.vectors.T

    def row_features(self, rows: Indices) -> Iterator[tuple[str, Dense]]:
        slots, sources = np.divmod(rows, self._layout.size)
        totals, askers = self._counts.sum(axis=1), np.count_nonzero(self._counts, axis=1).astype(np.float32)
        yield "answers", self._counts[slots, sources]
        yield "source suits the slot", self._fitted["suits"][slots, sources]
        yield "links of the slot", totals[slots]
        yield "answers a question", (totals / askers.clip(1))[slots]
        yield "questions an answer", (totals / askers.clip(1))[self._layout.inverse(slots)]
        relations = len(self._layout.relations)
        for slot in np.flatnonzero(np.arange(self._layout.slots) % relations < NAMED_RELATIONS):
            yield f"slot {slot} {self._layout.relations[slot % relations]}", (slots == slot).astype(np.float32)

    def promise(self) -> Dense:
        """For each row, a cheap guess at its best missing link."""
        promise = (0.01 * self._fitted["suits"] * (1 + np.log1p(self._counts))).ravel()
        slots, targets = np.divmod(self._fitted["common"], self._layout.size)
        for sources in blocks(np.arange(self._layout.size), len(slots)):
            np.maximum.at(promise, *self.rules.promise(sources))
            scores = self._common[sources] @ self._fitted["ease"] * (self._common[sources].toarray() == 0)
            positions, facts = np.nonzero((scores > 0.05) & (targets != sources[:, None]))
            np.maximum.at(
                promise,
                self._layout.inverse(slots[facts]) * self._layout.size + sources[positions],
                scores[positions, facts],
            )
        return np.asarray(promise, dtype=np.float32)

    @cached_property
    def _pairs(self) -> Sparse:
        pairs = self._layout.pairs(self._links)
        return scaled(pairs, inverse_power(row_sums(pairs), 0.5))

    def _answers(self, votes: Dense, slots: Indices) -> Dense:
        """What the voting nodes have in each row's slot."""
        answers, size = np.empty_like(votes), self._layout.size
        for slot in np.unique(slots):
            answers[slots == slot] = votes[slots == slot] @ self._links[slot * size : (slot + 1) * size]
        return answers

    def _ease_signals(self, rows: Indices) -> Iterator[Signal]:
        """The answer is a fact that the source may have, and the question is one that the target may have."""
        common, weights = self._fitted["common"], self._fitted["ease"]
        slots, sources = np.divmod(rows, self._layout.size)
        fact_slots, fact_nodes = np.divmod(common, self._layout.size)
        forward = np.zeros((len(rows), self._layout.size), dtype=np.float32)
        positions, facts = np.nonzero(self._layout.inverse(slots)[:, None] == fact_slots)
        forward[positions, fact_nodes[facts]] = (self._common[sources] @ weights)[positions, facts]
        backward, modelled = np.zeros_like(forward), np.isin(rows, common)
        backward[modelled] = (self._common @ weights[:, common.searchsorted(rows[modelled])]).T
        yield "fact EASE backward", backward
        yield "fact EASE", forward + backward

    def _fit(self) -> Arrays:
        counts = self._counts.ravel()
        popular = self._used[np.argsort(-counts[self._used], kind="stable")[:EASE_NODES]]
        common = np.sort(popular[counts[popular] > 1])
        fitted: Arrays = {"common": common, "ease": ease(transposed(self._links[common]))}
        return fitted | {"suits": self._fit_suitability()} | self._fit_maps()

    def _fit_suitability(self) -> Dense:
        """How much each node looks like one that has a slot, from its other slots and its text."""
        has = (self._counts.T > 0).astype(np.float32)
        inputs = np.column_stack(
            [has, np.ones(len(has), dtype=np.float32), *([self._texts.vectors] if self._texts else [])]
        )
        precision = np.linalg.inv((inputs.T @ inputs).astype(np.float64) + np.eye(inputs.shape[1]))[
            :, : self._layout.slots
        ]
        weights = -precision / precision.diagonal()
        np.fill_diagonal(weights, 0)
        return np.ascontiguousarray((inputs @ weights.astype(np.float32)).T.clip(0, 1))

    def _fit_maps(self) -> Arrays:
        """For each well-used slot, a ridge regression from a source's text to its answers' text."""
        maps: Arrays = {}
        totals, size = np.count_nonzero(self._counts, axis=1), self._layout.size
        mapped = [slot for slot in np.argsort(-totals)[:_MOST_MAPS] if self._texts and totals[slot] >= _LINKS_FOR_A_MAP]
        for slot in mapped:
            assert self._texts
            sources = np.flatnonzero(self._counts[slot])
            inputs, outputs = (
                self._texts.vectors[sources],
                unit(self._links[slot * size + sources] @ self._texts.vectors),
            )
            ridge = inputs.T @ inputs + np.eye(inputs.shape[1], dtype=np.float32)
            maps[f"map {slot}"] = np.linalg.solve(ridge, inputs.T @ outputs)
        return maps | {"mapped": np.array(mapped, dtype=np.int64)}
