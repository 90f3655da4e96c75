"""Scores for typed links, which treat each (relation, other end) as a fact that a node may have."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.files import fingerprint
from graphwright.graph.data import Indices
from graphwright.learning.links.content import Texts
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.rules import Rules
from graphwright.learning.links.scope import Lead, Scope, Shortlists
from graphwright.learning.links.structure import EASE_NODES, Signal, closest_shares, ease, shares, weights_for
from graphwright.learning.matrices import (
    Dense,
    Sparse,
    binary,
    blocks,
    inverse_power,
    matrix,
    row_sums,
    scaled,
    transposed,
    unit_rows,
)
from graphwright.models.embedding.encoder import unit

NAMED_RELATIONS = 24  # the most used, which the network can tell apart
_MOST_MAPS = 48
_LINKS_FOR_A_MAP = 50
_MOST_TEXTS_A_MAP = 50_000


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

    def leads(self, rows: Indices) -> Iterator[Lead]:
        size, reach = self._layout.size, Shortlists.reach
        slots, sources = np.divmod(rows, size)
        yield Lead(self.rules.answers(sources, slots), 150)
        yield Lead(self._ease_of(rows), 80)
        yield Lead(reach(self._links[rows], self._pairs), 50)
        yield Lead(peers := reach(self._profiles[sources], self._profiles_t), 50)
        for voters in (peers, *([self._texts.nearest[sources]] if self._texts else [])):
            cells = voters.tocoo()
            positions = cells.row.astype(np.int64)
            in_slot = matrix(
                positions, slots[positions] * size + cells.col, (len(rows), self._links.shape[0]), cells.data**2
            )
            yield Lead(reach(in_slot, self._links), 80)

    def signals(self, rows: Indices, scope: Scope) -> Iterator[Signal]:
        texts, sources, slots = self._texts, scope.sources, rows // self._layout.size
        step, dots, without_self = scope.step, scope.dots, scope.without_self
        back, own, askers = self._layout.inverse(slots), self._links[rows], scope.at(self._counts, slots) > 0
        yield from self.rules.signals(scope, slots)
        yield "linked already", scope.dense(binary(self._pairs[sources]))
        if self._layout.directed:
            yield "reverse", scope.dense(self._links[back * self._layout.size + sources])
        yield "fills the slot", scope.at(self._counts, back)
        yield "suits the slot", scope.at(self._fitted["suits"], back)
        # The answer is a fact that the source may have, and the question is one that the target may have.
        backward = dots(weights_for(rows, self._fitted["common"], self._fitted["ease"]), self._common)
        yield "fact EASE backward", backward
        yield "fact EASE", scope.dense(self._ease_of(rows)) + backward
        peers = without_self(step(self._profiles[sources], self._profiles_t)) * askers
        yield "peers' answers", step(shares(peers.copy()), self._links, slots)
        yield "closest peers' answers", step(closest_shares(peers), self._links, slots)
        profile = scope.reach(scaled(own, inverse_power(row_sums(own))), self._profiles)
        yield "like its answers", step(profile, self._profiles_t)
        yield "next to its answers", step(own, self._pairs)
        if texts:
            alike = np.exp(np.float32(12) * dots(texts.vectors[sources], texts.vectors)) * askers
            yield "like texts' answers", step(shares(without_self(alike)), self._links, slots)
            yield "text like its answers", dots(unit(own @ texts.vectors), texts.vectors)
            yield "text nearest its answers", step(own, texts.nearest)
            expected = np.zeros_like(texts.vectors[sources])
            for slot in np.intersect1d(slots, self._fitted["mapped"]):
                expected[slots == slot] = texts.vectors[sources[slots == slot]] @ self._fitted[f"map {slot}"]
            yield "expected text", dots(unit(expected), texts.vectors)

    def uses(self, row: int) -> Dense:
        """How often each node answers the questions of this one's slot."""
        return np.asarray(self._counts[self._layout.inverse(np.array(row // self._layout.size))])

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

    def _ease_of(self, rows: Indices) -> Sparse:
        slots, sources = np.divmod(rows, self._layout.size)
        fact_slots, fact_nodes = np.divmod(self._fitted["common"], self._layout.size)
        positions, facts = np.nonzero(self._layout.inverse(slots)[:, None] == fact_slots)
        scores = (self._common[sources] @ self._fitted["ease"])[positions, facts]
        return matrix(positions, fact_nodes[facts], (len(rows), self._layout.size), scores)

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
            sources = np.flatnonzero(self._counts[slot] * self._texts.present)
            sources = sources[:: len(sources) // _MOST_TEXTS_A_MAP + 1]
            inputs, outputs = (
                self._texts.vectors[sources],
                unit(self._links[slot * size + sources] @ self._texts.vectors),
            )
            ridge = inputs.T @ inputs + np.eye(inputs.shape[1], dtype=np.float32)
            maps[f"map {slot}"] = np.linalg.solve(ridge, inputs.T @ outputs)
        return maps | {"mapped": np.array(mapped, dtype=np.int64)}
