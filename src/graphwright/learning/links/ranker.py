"""Ranking the links that a graph lacks."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from graphwright.files import fingerprint
from graphwright.graph.data import Indices
from graphwright.learning.array_cache import ArrayCache, Arrays
from graphwright.learning.links import training
from graphwright.learning.links.content import Content
from graphwright.learning.links.features import Candidates, Features
from graphwright.learning.links.meaning import Meaning
from graphwright.learning.links.network import MISSING_PER_KNOWN, Network
from graphwright.learning.links.prior import Prior
from graphwright.learning.links.reuse import Lineage
from graphwright.learning.links.roles import Roles
from graphwright.learning.links.structure import Structure
from graphwright.learning.matrices import Dense, Mask, Sparse, blocks
from graphwright.models.runtimes import cores
from graphwright.progress import progress

FEWEST_LINKS_TO_LEARN = 200
_MOST_THREADS = 8  # each holds some forty dense blocks
_PRIOR_SAMPLE = 128


class Ranked(NamedTuple):
    """Pairs with the log-odds that each is a link."""

    sources: Indices
    targets: Indices
    logits: Dense

    def take(self, rows: Indices) -> "Ranked":
        return Ranked(self.sources[rows], self.targets[rows], self.logits[rows])

    def best(self, count: int) -> "Ranked":
        return self.take(np.argsort(-self.logits, kind="stable")[:count])

    @staticmethod
    def joined(parts: list["Ranked"]) -> "Ranked":
        empty = Ranked(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))
        return Ranked(*(np.concatenate(column) for column in zip(empty, *parts, strict=True)))


class Ranker:
    """Ranks targets for sources. To rank sources for targets, build one on the transposed links.

    `links` are learned from. `existing` are never suggested; they include links that a model added.
    """

    def __init__(
        self,
        links: Sparse,
        existing: Sparse,
        directed: bool,
        content: Content,
        lineage: Lineage,
        cache: ArrayCache,
        seed: int,
    ) -> None:
        self.links, self.directed, self.content, self.lineage = links, directed, content, lineage
        self._existing, self._cache, self._seed = existing, cache, seed
        self._roles = Roles(links, directed, content.kinds)
        self._weighted = bool(links.nnz and links.data.min() < links.data.max())
        self._spread_words = bool(content.texts and Meaning.can_spread_words(content.texts, links))
        self.link_count = links.nnz if directed else links.nnz // 2
        self.learned = self.link_count >= FEWEST_LINKS_TO_LEARN

    def for_sources(self, sources: Indices, count: int) -> list[Ranked]:
        """The best `count` links of each source."""
        asked = np.unique(sources)
        found = Ranked.joined(list(self._ranked(self._features, asked, self._existing, count)))
        starts, ends = found.sources.searchsorted(sources), found.sources.searchsorted(sources, side="right")
        return [found.take(np.arange(start, end)) for start, end in zip(starts, ends, strict=True)]

    def overall(self, count: int) -> Ranked:
        """The best `count` links of the whole graph."""
        depth = max(1000, count)  # so that asking again, for a few more, finds the list ready

        def search() -> Arrays:
            return self._overall(self._features, np.arange(self.content.size), self._existing, depth)._asdict()

        state = (
            part.tobytes() for each in (self.links, self._existing) for part in (each.indptr, each.indices, each.data)
        )
        key = fingerprint(str((depth, self.directed, self._seed)), self.content.key, *state)
        return Ranked(**self._cache.remember("best links", key, search)).best(count)

    def score(self, sources: Indices, targets: Indices) -> Dense:
        """The log-odds of these very pairs."""
        logits = np.empty(len(sources), dtype=np.float32)
        for block in blocks(np.arange(len(sources)), self.content.size):
            chosen = np.zeros((len(block), self.content.size), dtype=bool)
            chosen[np.arange(len(block)), targets[block]] = True
            candidates = self._features.of(
                sources[block], self._possible(sources[block], self._existing), chosen=chosen
            )
            logits[block] = self._scorer.logits(candidates.features)
        return logits

    def may_link(self, source: int, target: int) -> bool:
        return bool(self._roles.allowed(np.array([source]))[0, target])

    def rehearse(self, count: int, most_sources: int) -> tuple[Ranked, training.Fold]:
        """Hide a tenth of the links, and give the best `count` suggestions made without them."""
        random = np.random.default_rng([self._seed, 1])
        fold = training.hide_at_random(self.links, self.directed, random)
        sources = np.sort(random.permutation(self.content.size)[:most_sources])
        return self._overall(self.features_of(fold.shown), sources, fold.shown, count), fold

    def features_of(self, links: Sparse, cache: ArrayCache | None = None) -> Features:
        structure = Structure(links, self.directed, cache or ArrayCache(enabled=False), self._weighted)
        return Features(structure, self.content, self._spread_words)

    @cached_property
    def _features(self) -> Features:
        return self.features_of(self.links, self._cache)

    @cached_property
    def _scorer(self) -> Network | Prior:
        size = self.content.size
        sources = np.arange(size)[:: size // _PRIOR_SAMPLE + 1] if not self.learned else np.arange(1)
        sample = _stacked(list(self._candidates(self._features, sources, self._existing)))
        if not self.learned:
            return Prior.expecting(sample, MISSING_PER_KNOWN * max(self.links.nnz, 1) * len(sources) / size)

        def examine(shown: Sparse, asked: Indices) -> Iterator[Candidates]:
            return self._candidates(self.features_of(shown), asked, shown)

        def learn() -> Arrays:
            return training.train(self.links, self.directed, examine, self._seed).arrays

        return Network(self.lineage.remember("rankers", fingerprint(str(self._seed), *sample.names), learn))

    def _possible(self, sources: Indices, existing: Sparse) -> Mask:
        possible = np.ascontiguousarray(self._roles.allowed(sources))
        possible[existing[sources].nonzero()] = False
        possible[np.arange(len(sources)), sources] = False
        return possible

    def _candidates(
        self, features: Features, sources: Indices, existing: Sparse, at_least: int = 0
    ) -> Iterator[Candidates]:
        def examine(block: Indices) -> Candidates:
            return features.of(block, self._possible(block, existing), at_least)

        first, *rest = blocks(sources, self.content.size) or [sources]
        yield examine(first)  # alone, because it fits the models that the others share
        threads = min(cores(), _MOST_THREADS)
        if rest:
            with ThreadPoolExecutor(threads) as pool, threadpool_limits(1):
                for start in range(0, len(rest), 8 * threads):
                    yield from pool.map(examine, rest[start : start + 8 * threads])

    def _ranked(self, features: Features, sources: Indices, existing: Sparse, count: int) -> Iterator[Ranked]:
        """For each block of sources, the best `count` links of each, in order."""
        scorer = self._scorer
        with progress("Ranking links", len(sources), "nodes") as bar:
            for candidates in self._candidates(features, sources, existing, count):
                found = Ranked(candidates.sources, candidates.targets, scorer.logits(candidates.features))
                order = np.lexsort((-found.logits, found.sources))
                place = np.arange(len(order)) - found.sources.searchsorted(found.sources)
                bar.update(int((place == 0).sum()))
                yield found.take(order[place < count])

    def _overall(self, features: Features, sources: Indices, existing: Sparse, count: int) -> Ranked:
        kept = Ranked.joined([])
        for found in self._ranked(features, sources, existing, min(count, 100 + 2 * count // len(sources))):
            kept = Ranked.joined([kept, found]).best(count if self.directed else 8 * count)
        if self.directed:
            return kept
        # Each end sees an undirected pair a little differently. Its score is the mean of the two views, where a
        # view that fell off the list counts as the last one on it.
        pairs = np.minimum(kept.sources, kept.targets) * self.content.size + np.maximum(kept.sources, kept.targets)
        distinct, inverse, views = np.unique(pairs, return_inverse=True, return_counts=True)
        total = np.bincount(inverse, kept.logits)
        unseen = kept.logits.min() if len(sources) == self.content.size and len(pairs) else total
        logits = (np.where(views == 2, total, total + unseen) / 2).astype(np.float32)
        return Ranked(*np.divmod(distinct, self.content.size), logits).best(count)


def _stacked(parts: list[Candidates]) -> Candidates:
    sources, targets, features = (np.concatenate([part[column] for part in parts]) for column in range(3))
    return Candidates(sources, targets, features, parts[0].names)
