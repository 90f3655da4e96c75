"""Testing the ranker and the usual methods on links hidden from a graph."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from graphwright.array_cache import ArrayCache
from graphwright.cluster import Cluster
from graphwright.graph.data import Indices
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.links.content import Content
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.network import HIDDEN_SHARE
from graphwright.learning.links.predictor import Predictor
from graphwright.learning.links.scope import Everything, is_large, reach_in
from graphwright.learning.links.view import possible_answers
from graphwright.learning.matrices import (
    Dense,
    Mask,
    Sparse,
    binary,
    blocks,
    entries,
    inverse_power,
    matrix,
    row_sums,
    scaled,
)
from graphwright.learning.ranking import best_of
from graphwright.progress import progress

DEPTH = 100  # a hidden link that is ranked lower counts as not found
MOST_QUESTIONS = 1000
RANKER, POPULARITY, CHANCE = "graphwright", "popularity", "chance"
_RESAMPLES = 1000
_RESTART, _WALK_STEPS = 0.15, 20


class Part(NamedTuple):
    """The hidden links of one relation."""

    hidden: int
    asked: Mask  # which of a trial's reciprocal ranks are theirs


class Trial(NamedTuple):
    """For each method, the reciprocal rank of each hidden link that was asked for."""

    reciprocals: dict[str, np.ndarray]
    questions: Indices  # the question that each of those links answers
    hidden: int
    learned: bool
    relations: dict[str | None, Part]  # empty if links are ranked without regard to their relation


def split(
    graph: Snapshot, times: np.ndarray | None, random: np.random.Generator, tested: Mask | None = None
) -> tuple[Mask, Mask]:
    """The trusted links to hide and to show.

    A tenth of the `tested` ones, or of all, is hidden, at random or the latest, and repeats go together.
    """
    links = graph.trusted_links
    codes: dict[object, int] = {}
    groups = np.array(
        [codes.setdefault(key, len(codes)) for key in zip(links.pairs(graph.directed), links.relations, strict=True)],
        dtype=np.int64,
    )
    eligible = np.arange(len(codes)) if tested is None else np.unique(groups[tested])
    if times is None:
        hide = np.isin(groups, eligible[random.permutation(len(eligible)) < HIDDEN_SHARE * len(eligible)])
        return hide, ~hide
    first_seen = np.full(len(codes), np.inf)
    np.minimum.at(first_seen, groups, np.nan_to_num(times, nan=-np.inf))
    moments = np.unique(first_seen[eligible])
    later = len(eligible) - np.sort(first_seen[eligible]).searchsorted(moments, side="right")
    cutoff = moments[np.argmin(np.where(later > 0, np.abs(later - HIDDEN_SHARE * len(eligible)), np.inf))]
    hide = np.isin(groups, eligible[first_seen[eligible] > cutoff])
    return hide, ~(times > cutoff)  # a later repeat of an earlier link is neither


def run_trial(
    graph: Snapshot, content: Content, hide: Mask, shown: Mask, seed: int, cluster: Cluster | None = None
) -> Trial:
    """Everything is learned anew, from the `shown` links alone."""
    links, random = graph.trusted_links, np.random.default_rng([seed, 2])
    predictor = Predictor(
        replace(graph, links=links.take(np.flatnonzero(shown))), content, ArrayCache(enabled=False), seed, cluster
    )
    ranker, layout = predictor.ranker, predictor.layout
    hidden = binary(layout.of(links.take(np.flatnonzero(hide))))
    hidden = hidden - hidden * binary(ranker.links)
    hidden.eliminate_zeros()
    rows = np.sort(random.permutation(np.flatnonzero(np.diff(hidden.indptr)))[:MOST_QUESTIONS])
    lists: dict[str, list[Indices]] = defaultdict(list)
    lists[RANKER] = [found.targets for found in ranker.answer(rows, DEPTH + int(np.diff(hidden.indptr).max(initial=0)))]
    methods, chance, order = _baselines(predictor), [], random.permutation(layout.size)
    with progress("Ranking with the usual methods", len(rows), "questions") as bar:
        for block in blocks(rows, layout.size):
            possible = possible_answers(block, Everything(block % layout.size, layout.size), ranker.roles, ranker.links)
            depth = DEPTH + int(np.diff(hidden[block].indptr).max())
            # Ties fall at random, and not in the order of the file.
            shuffled = np.roll(order, random.integers(layout.size))
            for name, method in methods.items():
                scores = np.where(possible, method(block), np.float32(-np.inf))[:, shuffled]
                lists[name] += [shuffled[[column for column, _ in best]] for best in best_of(scores, depth).lists()]
            chance += [
                _by_chance(int(count), len(entries(hidden, row)))
                for count, row in zip(possible.sum(axis=1), block, strict=True)
            ]
            bar.update(len(block))
    answers = [entries(hidden, row) for row in rows]
    sizes = [len(each) for each in answers]
    reciprocals = {
        name: np.concatenate([np.empty(0), *map(reciprocal_ranks, each, answers, strict=True)])
        for name, each in lists.items()
    }
    count = layout.link_count(hidden)
    questions = np.repeat(np.arange(len(rows)), sizes)
    reciprocals[CHANCE] = np.repeat(chance, sizes)
    return Trial(reciprocals, questions, count, ranker.learned, _by_relation(layout, hidden, rows[questions]))


def _by_relation(layout: Layout, hidden: Sparse, asked: Indices) -> dict[str | None, Part]:
    """A link is asked for from both of its ends, and both count for its relation."""
    if not (count := len(layout.relations)):
        return {}
    ends = np.bincount(hidden.tocoo().row // layout.size % count, minlength=count)
    return {
        relation: Part(int(ends[slot]) // 2, asked // layout.size % count == slot)
        for slot, relation in enumerate(layout.relations)
        if ends[slot]
    }


def interval(values: np.ndarray, questions: Indices) -> tuple[float, float]:
    """A 95% bootstrap interval for the mean. It draws whole questions, as a node's links go together."""
    totals, sizes = np.bincount(questions, values), np.bincount(questions)
    draws = np.random.default_rng(0).integers(len(sizes), size=(_RESAMPLES, len(sizes)))
    low, high = np.quantile(totals[draws].sum(axis=1) / sizes[draws].sum(axis=1), [0.025, 0.975])
    return float(low), float(high)


def is_ahead(values: np.ndarray, others: np.ndarray, questions: Indices) -> bool:
    """By a paired test that swaps the two at random, question by question. A bootstrap overclaims on a handful."""
    leads = np.bincount(questions, values - others)
    swapped = np.random.default_rng(0).random((_RESAMPLES, len(leads))) < 0.5
    return bool(((swapped * leads).sum(axis=1) <= 0).mean() < 0.025)


def reciprocal_ranks(ranked: Indices, answers: Indices) -> np.ndarray:
    """A question's other hidden answers do not count against each one."""
    right = np.isin(ranked, answers)
    ranks = dict(zip(ranked[right].tolist(), (np.cumsum(~right)[right] + 1).tolist(), strict=True))
    return np.array([1 / rank if (rank := ranks.get(answer, DEPTH + 1)) <= DEPTH else 0 for answer in answers.tolist()])


def _by_chance(possible: int, answers: int) -> float:
    places = max(1, possible - answers + 1)
    return float((1 / np.arange(1, min(places, DEPTH) + 1)).sum() / places)


def _baselines(predictor: Predictor) -> dict[str, Callable[[Indices], Dense]]:
    layout, links, texts = predictor.layout, binary(predictor.ranker.links), predictor.content.texts
    size, pairs = layout.size, layout.pairs(links)
    either = binary(pairs + pairs.T)
    degree = row_sums(either)
    walk, discounted = scaled(either, inverse_power(degree)), scaled(either, inverse_power(np.log(degree.clip(1))))

    def page_rank(rows: Indices) -> Dense:
        start = matrix(np.arange(len(rows)), rows % size, (len(rows), size)) * np.float32(_RESTART)
        scores: Any = start if is_large(size) else start.toarray()
        for _ in range(_WALK_STEPS):
            scores = start + np.float32(1 - _RESTART) * reach_in(size, scores, walk)
        return np.asarray(scores.toarray() if is_large(size) else scores)

    @cache
    def uses(slot: int) -> Dense:
        return np.asarray(links[slot * size : (slot + 1) * size].sum(axis=0), dtype=np.float32)

    def popularity(rows: Indices) -> Dense:
        """How often a node is the answer, within the relation if there is one."""
        return np.array([uses(slot) for slot in (rows // size).tolist()])

    methods: dict[str, Callable[[Indices], Dense]] = {
        "common neighbours": lambda rows: (either[rows % size] @ either).toarray(),
        "Adamic-Adar": lambda rows: (either[rows % size] @ discounted).toarray(),
        "PageRank": page_rank,
    }
    if texts:
        methods["text cosine"] = lambda rows: texts.raw_vectors[rows % size] @ texts.raw_vectors.T
    return methods | {POPULARITY: popularity}
