"""Training examples: a tenth of the links is hidden at a time, and every feature is computed without them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from graphwright.graph.data import Indices
from graphwright.learning.links import network
from graphwright.learning.links.features import Candidates
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.network import HIDDEN_SHARE, Examples, Network
from graphwright.learning.matrices import Dense, Mask, Sparse, row_sums
from graphwright.progress import progress

_FOLDS = round(1 / HIDDEN_SHARE)
_QUESTIONS = 4000, 20_000  # that lost an answer, over all folds
_CELLS = 4e8  # questions times nodes, which with the next sets the number between those bounds
_QUESTIONS_A_PAIR = 4  # of features, whose interplay is what the network learns
_FEWEST_UNCHANGED = 100  # questions; with fewer, a gap that only looks like a missing link is seldom met
_QUESTIONS_TO_CALIBRATE = 600
_EASY_SHARE = 0.2  # of the false answers that no signal puts in front, which stand in for the rest

Examine = Callable[[Sparse, Indices], Iterator[Candidates]]


class Fold(NamedTuple):
    shown: Sparse
    hidden: Sparse

    def holds(self, rows: Indices, targets: Indices) -> Mask:
        return np.asarray(self.hidden[rows, targets]) > 0 if len(rows) else np.zeros(0, dtype=bool)


def folds(links: Sparse, layout: Layout, random: np.random.Generator) -> Iterator[Fold]:
    """Each link is hidden in one fold, from both its ends."""
    rows, targets = (part.astype(np.int64) for part in links.nonzero())
    once = layout.canonical(rows, targets)[0] == rows
    rows, targets = rows[once], targets[once]
    fold_of = random.permutation(len(rows)) % _FOLDS
    for number in range(_FOLDS):
        hidden = layout.matrix(rows[fold_of == number], targets[fold_of == number])
        shown = links - links * hidden
        shown.eliminate_zeros()
        yield Fold(shown, hidden)


def train(links: Sparse, layout: Layout, askable: Mask, examine: Examine, width: int, seed: int) -> Network:
    """`examine` gives the candidates for some questions in the graph that it is shown, with `width` features."""
    random = np.random.default_rng(seed)
    examples, fold = draw_examples(links, layout, askable, examine, width, random)
    fitted = network.fit(examples, random)
    del examples
    sample = np.sort(random.permutation(np.flatnonzero(row_sums(fold.shown)))[:_QUESTIONS_TO_CALIBRATE])
    return fitted.calibrated(
        *(np.concatenate([each.features for each in examine(shown, sample)]) for shown in (fold.shown, links))
    )


def draw_examples(
    links: Sparse, layout: Layout, askable: Mask, examine: Examine, width: int, random: np.random.Generator
) -> tuple[Examples, Fold]:
    """The examples of as many folds as the budget allows, and the last of those folds."""
    budget = int(np.clip(min(_CELLS / layout.size, _QUESTIONS_A_PAIR * width**2), *_QUESTIONS))
    features, labels, weights = [], [], []
    with progress(
        "Hiding links to learn from",
        min(budget, links.nnz, _FOLDS * int(np.count_nonzero(row_sums(links)))),
        "questions",
    ) as bar:
        asked = 0
        for fold in folds(links, layout, random):
            rows, weight, count = _questions(fold, askable, min(budget - asked, budget // 2), random)
            for candidates in examine(fold.shown, rows):
                real = fold.holds(candidates.rows, candidates.targets)
                chance = np.where(real | candidates.front, 1, _EASY_SHARE).astype(np.float32)
                kept = random.random(len(real)) < chance
                features.append(candidates.features[kept])
                labels.append(real[kept])
                weights.append((weight[rows.searchsorted(candidates.rows)] / chance)[kept])
            bar.update(count)
            if (asked := asked + count) >= budget:
                break
    stacked = np.empty((sum(map(len, features)), features[0].shape[1]), dtype=np.float32)
    np.concatenate(features, out=stacked)
    return Examples(stacked, np.concatenate(labels), np.concatenate(weights), candidates.structural), fold


def _questions(fold: Fold, askable: Mask, most: int, random: np.random.Generator) -> tuple[Indices, Dense, int]:
    """Questions that lost an answer, and fewer that did not, weighted to stand for all; and the first's number."""
    lost, answered = row_sums(fold.hidden) > 0, row_sums(fold.shown) > 0
    count = min(most, int(lost.sum()))
    groups = (
        (lost, count),
        (~lost & answered & askable, max(count // 3 + 1, _FEWEST_UNCHANGED)),
        (~lost & ~answered & askable, max(count // 6 + 1, _FEWEST_UNCHANGED)),
    )
    drawn = [random.permutation(np.flatnonzero(group))[:size] for group, size in groups]
    weights = [
        np.full(len(rows), group.sum() / max(len(rows), 1)) for rows, (group, _) in zip(drawn, groups, strict=True)
    ]
    order = np.argsort(rows := np.concatenate(drawn))
    return rows[order], (np.concatenate(weights)[order] * count / lost.sum()).astype(np.float32), count
