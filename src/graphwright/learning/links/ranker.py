"""Ranking the links that a graph lacks."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.cluster import Cluster
from graphwright.concurrency import in_order
from graphwright.files import fingerprint
from graphwright.graph.data import Indices
from graphwright.learning.links import training
from graphwright.learning.links.content import Content
from graphwright.learning.links.features import Candidates, Features, Options
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.meaning import Meaning
from graphwright.learning.links.network import MISSING_PER_KNOWN, Network
from graphwright.learning.links.prior import Prior
from graphwright.learning.links.reuse import Lineage
from graphwright.learning.links.roles import Roles
from graphwright.learning.links.scope import is_large, question_blocks
from graphwright.learning.links.view import Ranked, View, Wanted
from graphwright.learning.matrices import Dense, Mask, Sparse, matrix
from graphwright.models.runtimes import cores
from graphwright.progress import progress

FEWEST_LINKS_TO_LEARN = 200
_FEWEST_LINKS_TO_ADAPT, _MOST_NODES_TO_ADAPT = 20, 2000  # the prior to the graph
MOST_QUESTIONS_SEARCHED = 8000  # for the best links of a whole graph
_MOST_THREADS = 4  # each holds some sixty dense blocks
_PRIOR_SAMPLE = 128
_CONTENDERS = 10  # of the answers to a question, which are also asked about from their own end
_KEPT = 300  # so that asking again, for a few more, finds the list ready
_LINKS_REHEARSED, _QUESTIONS_REHEARSED, _REHEARSAL_DEPTH = 2000, 600, 1000


class Rehearsal(NamedTuple):
    ranked: Ranked
    hidden: Mask  # the suggestions that were hidden links
    fold_of: Indices
    folds: list[training.Fold]


class Ranker:
    """`links` are learned from. `existing` are never suggested; they include links that a model added."""

    def __init__(
        self,
        links: Sparse,
        existing: Sparse,
        layout: Layout,
        content: Content,
        lineage: Lineage,
        cache: ArrayCache,
        seed: int,
        cluster: Cluster | None = None,
    ) -> None:
        self.links, self.layout, self.content, self.lineage = links, layout, content, lineage
        self._existing, self._cache, self._seed, self._cluster = existing, cache, seed, cluster
        self.roles = Roles(links, layout, content.kinds)
        pairs = layout.pairs(links)
        self._options = Options(
            weighted=bool(pairs.nnz and pairs.data.min() < pairs.data.max()),
            spread_words=bool(content.texts and Meaning.can_spread_words(content.texts, pairs)),
        )
        self.link_count = layout.link_count(links)
        self.learned = self.link_count >= FEWEST_LINKS_TO_LEARN
        # With relations it gains nothing, and in a large graph it would make many questions ten times as costly.
        self._asks_both_ends = not (layout.directed or layout.relations or is_large(layout.size))

    @cached_property
    def view(self) -> View:
        view = self._view(self.links, self._cache)
        if self._existing is self.links:
            return view
        return replace(view, existing=self._existing, roles=self.roles.beside(self._existing))

    def view_of(self, shown: Sparse) -> View:
        return self._view(shown, ArrayCache(enabled=False))

    def answer(self, rows: Indices, count: int, wanted: Wanted | None = None) -> list[Ranked]:
        """The best `count` answers to each question."""
        found = Ranked.joined(list(self._ranked(self.view, np.unique(rows), max(count, _CONTENDERS), wanted)))
        if self._asks_both_ends:
            contenders = np.flatnonzero(np.arange(len(found.rows)) - found.rows.searchsorted(found.rows) < _CONTENDERS)
            found.logits[contenders] = self._from_both_ends(found.take(contenders), self.view).logits
            found = found.take(np.lexsort((-found.logits, found.rows)))
        starts, ends = found.rows.searchsorted(rows), found.rows.searchsorted(rows, side="right")
        return [found.take(np.arange(start, end)[:count]) for start, end in zip(starts, ends, strict=True)]

    def rate(self, rows: Indices, targets: Indices) -> Ranked:
        """These very answers, with the log-odds that `answer` gives to its best."""
        found = Ranked(rows, targets, self.score(rows, targets))
        return self._from_both_ends(found, self.view) if self._asks_both_ends else found

    def overall(self, count: int, asked: Mask, wanted: Wanted | None, key: str) -> Ranked:
        """The best `count` answers to all the `asked` questions together. `key` stands for `wanted` in the cache."""
        depth, rows = max(_KEPT, count), np.flatnonzero(asked & self.roles.askable(wanted.among if wanted else None))
        state = [
            part.tobytes() for each in (self.links, self._existing) for part in (each.indptr, each.indices, each.data)
        ]
        key = fingerprint(key, str((depth, self.layout, self._seed)), self.content.key, rows.tobytes(), *state)
        found = self._cache.remember("best links", key, lambda: self._overall(self.view, rows, depth, wanted)._asdict())
        return Ranked(**found).best(count)

    def score(self, rows: Indices, targets: Indices, view: View | None = None) -> Dense:
        """The log-odds of these very answers, and minus infinity for one that exists or cannot."""
        chosen = self.layout.size * rows + targets
        wanted = Wanted(only=matrix(rows, targets, self.links.shape))
        asked, counts = np.unique(rows, return_counts=True)
        found = Ranked.joined(list(self._ranked(view or self.view, asked, int(counts.max(initial=0)), wanted)))
        known = dict(zip((self.layout.size * found.rows + found.targets).tolist(), found.logits.tolist(), strict=True))
        return np.array([known.get(cell, -np.inf) for cell in chosen.tolist()], dtype=np.float32)

    def rehearse(self) -> Rehearsal:
        """Hide a tenth of the links and list the best suggestions without them, in several folds if links are few."""
        random = np.random.default_rng([self._seed, 1])
        count = _LINKS_REHEARSED // max(self.link_count, 1) + 1
        folds = list(islice(training.folds(self.links, self.layout, random), count))
        asked = self.roles.askable() & (np.diff(self.links.indptr) > 0) if self.learned else self.roles.askable()
        asked[self.layout.forward_slots * self.layout.size :] = False  # the same links, read backwards
        rows = np.sort(random.permutation(np.flatnonzero(asked))[:_QUESTIONS_REHEARSED])
        lists = [self._overall(self.view_of(each.shown), rows, _REHEARSAL_DEPTH, None, False) for each in folds]
        hidden = [fold.holds(ranked.rows, ranked.targets) for fold, ranked in zip(folds, lists, strict=True)]
        fold_of = np.repeat(np.arange(len(folds)), [len(each) for each in hidden])
        return Rehearsal(Ranked.joined(lists), np.concatenate(hidden), fold_of, folds)

    def _view(self, links: Sparse, cache: ArrayCache) -> View:
        return View(Features(links, self.layout, self.content, self._options, cache), links, self.roles, self.layout)

    @cached_property
    def _scorer(self) -> Network | Prior:
        names = next(self._candidates(self.view, np.arange(1))).names

        def learn() -> Arrays:
            askable = self.roles.askable()
            return training.train(self.links, self.layout, askable, self._examine, len(names), self._seed).arrays

        if self.learned:
            return Network(self.lineage.remember("rankers", fingerprint(str(self._seed), *names), learn))
        return self._adapted(Prior(names, self.roles.returned))

    def _adapted(self, prior: Prior) -> Prior:
        askable = self.roles.askable()
        if self.link_count >= _FEWEST_LINKS_TO_ADAPT and self.layout.size <= _MOST_NODES_TO_ADAPT:
            random = np.random.default_rng(self._seed)
            drawn = training.draw_examples(self.links, self.layout, askable, self._examine, len(prior.names), random)
            return prior.fitted(drawn[0])
        asked = np.flatnonzero(askable) if askable.any() else np.arange(1)
        rows = asked[:: len(asked) // _PRIOR_SAMPLE + 1]
        expected = MISSING_PER_KNOWN * max(self.links.nnz, 1) * len(rows) / len(asked)
        return prior.expecting(list(self._candidates(self.view, rows)), expected)

    def _examine(self, shown: Sparse, rows: Indices) -> Iterator[Candidates]:
        return self._candidates(self.view if shown is self.links else self.view_of(shown), rows)

    def _candidates(self, view: View, rows: Indices) -> Iterator[Candidates]:
        return self._in_blocks(view.candidates, question_blocks(rows, self.layout.size))

    def _ranked(self, view: View, rows: Indices, count: int, wanted: Wanted | None) -> Iterator[Ranked]:
        """For each block of questions, the best `count` answers to each, in order."""
        if not len(rows):
            return
        best = partial(view.best, scorer=self._scorer, count=count, wanted=wanted)
        parts = question_blocks(rows, self.layout.size)
        with progress("Ranking links", len(rows), "questions") as bar:
            for part, found in zip(parts, self._in_blocks(best, parts), strict=True):
                bar.update(len(part))
                yield found

    def _in_blocks[Made](self, work: Callable[[Indices], Made], parts: list[Indices]) -> Iterator[Made]:
        yield from map(work, parts[:1])  # alone, because it fits the models that the others share
        if len(parts) > 1:
            with threadpool_limits(1):
                yield from in_order(work, parts[1:], self._cluster or min(cores(), _MOST_THREADS))

    def _overall(self, view: View, rows: Indices, count: int, wanted: Wanted | None, both_ends: bool = True) -> Ranked:
        if len(rows) > MOST_QUESTIONS_SEARCHED:
            rows = np.sort(rows[np.argsort(-view.features.promise()[rows], kind="stable")[:MOST_QUESTIONS_SEARCHED]])
        kept = Ranked.joined([])
        for found in self._ranked(view, rows, min(count, 100 + 2 * count // max(len(rows), 1)), wanted):
            kept = Ranked.joined([kept, found]).best(3 * count)
        if not self.layout.mirrored:
            return kept.best(count)
        canonical_rows, canonical_targets = self.layout.canonical(kept.rows, kept.targets)
        _, firsts = np.unique(canonical_rows * self.layout.size + canonical_targets, return_index=True)
        kept = kept.take(np.sort(firsts)).best(count + count // 2)
        return (self._from_both_ends(kept, view) if both_ends else kept).best(count)

    def _from_both_ends(self, found: Ranked, view: View) -> Ranked:
        """Each end sees a link a little differently, and their mean is better than either."""
        mirrored = self.score(*self.layout.mirror(found.rows, found.targets), view)
        return found._replace(logits=np.where(np.isfinite(mirrored), (found.logits + mirrored) / 2, found.logits))
