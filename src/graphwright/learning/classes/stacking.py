"""Classifying from examples: each view scores the classes, and held-out labels weigh the views."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from graphwright.graph.data import Indices
from graphwright.learning.classes.views import View, regress
from graphwright.learning.matrices import Dense, Sparse, inverse_power, row_sums, scaled
from graphwright.learning.mixing import fit_weights
from graphwright.progress import progress

MOST_EXAMPLES = 4000  # that a kernel sees; all labels count as neighbours
_PULL = 0.3
_SIZE_ROUNDS = 5
_SIZE_DOUBT = 100  # nodes' worth of belief that the examples are a fair sample
_GUESSES = 1500
_SURE_SHARE = 0.6


class Fit(NamedTuple):
    chances: Dense  # node by class
    weights: dict[str, float]
    held_out: Indices  # the class that each example would get with its label hidden


class Stack:
    """`hints` are scores by the classes' names, if those say anything. `links` is None to ignore the neighbours."""

    def __init__(
        self, views: Sequence[View], links: Sparse | None, hints: Dense | None, shape: tuple[int, int], seed: int
    ) -> None:
        self._views, self._hints, self._shape, self._random = views, hints, shape, np.random.default_rng(seed)
        self._around = (
            None if links is None or not links.nnz else scaled(links, rows=inverse_power(1 + row_sums(links)))
        )

    def fit(self, rows: Indices, labels: Indices) -> Fit:
        """With few examples, it learns again with its own surest guesses as further ones."""
        with progress("Classifying", 2 * len(self._views), "views") as bar:
            signals = self._signals(rows, labels, rows[:0], labels[:0], bar.update)
            first = self._weighed(signals, rows, labels)
            if len(rows) >= _GUESSES or self._shape[0] < 2 * len(rows) + 50:
                return first
            guessed = surest(first.chances, _SURE_SHARE, rows)
            guessed = self._random.permutation(guessed)[:_GUESSES]
            again = self._signals(rows, labels, guessed, first.chances[guessed].argmax(axis=1), bar.update)
        # The guesses came from the examples, so the examples can no longer tell how far to trust them.
        second = self._weighed(again, rows, labels, first.weights)
        return first._replace(chances=(first.chances + second.chances) / 2)

    def _signals(
        self, rows: Indices, labels: Indices, more: Indices, guesses: Indices, tick: Callable[[], object]
    ) -> dict[str, tuple[float, Dense]]:
        classes = np.eye(self._shape[1], dtype=np.float32)
        # A sample that keeps the rare classes whole.
        place = np.argsort(self._random.random(len(rows)) * np.bincount(labels)[labels] ** 0.5)[:MOST_EXAMPLES]
        seen, targets = np.append(rows[place], more), classes[np.append(labels[place], guesses)]
        signals = {}
        for view in self._views:
            signals[view.name] = view.prior, regress(view, seen, targets)
            tick()
        shares = np.log((np.bincount(labels, minlength=len(classes)) + 1) / len(rows)).astype(np.float32)
        signals["class sizes"] = 0.5, np.broadcast_to(shares, self._shape)
        if self._hints is not None:
            signals["class names"] = 0.2, self._hints
        if self._around is not None:
            known = np.zeros(self._shape, dtype=np.float32)
            known[rows] = classes[labels]
            signals["labels around"] = 2, self._around @ known
        return signals

    def _weighed(
        self,
        signals: dict[str, tuple[float, Dense]],
        rows: Indices,
        labels: Indices,
        fixed: dict[str, float] | None = None,
    ) -> Fit:
        prior = np.array([weight for weight, _ in signals.values()], dtype=np.float32)
        # Hiding a class's only example leaves nothing to find it by.
        telling = np.bincount(labels)[labels] > 1
        held = np.stack([scores[rows[telling]] for _, scores in signals.values()], axis=-1)
        weights = np.array(list(fixed.values())) if fixed else fit_weights(held, labels[telling], prior, _PULL)
        logits: Any = sum(float(weight) * scores for weight, (_, scores) in zip(weights, signals.values(), strict=True))
        return Fit(
            _at_true_sizes(special.softmax(logits, axis=1), rows),
            dict(zip(signals, weights.tolist(), strict=True)),
            logits[rows].argmax(axis=1),
        )


def _at_true_sizes(chances: Dense, examples: Indices) -> Dense:
    """People pick as many examples for a rare class as for a common one. Saerens et al. (2002) undo that."""
    others = np.delete(chances, examples, axis=0)
    among_examples = (chances[examples].sum(axis=0) + 1) / (len(examples) + chances.shape[1])
    factors = np.ones(chances.shape[1], dtype=np.float32)
    for _ in range(_SIZE_ROUNDS):
        shares = (1 / (others @ factors)) @ others * factors + _SIZE_DOUBT * among_examples
        factors = (shares / shares.sum() / among_examples).astype(np.float32)
    return np.asarray(chances * factors / (chances @ factors)[:, None])


def stand_ins(chances: Dense, classes: Indices, count: int, leave_out: Indices) -> Indices:
    """For each of these classes, up to `count` of the nodes that it wins most clearly."""
    rows = surest(chances, 0.5, leave_out)
    return np.concatenate([rows[chances[rows].argmax(axis=1) == kind][:count] for kind in classes])


def surest(chances: Dense, share: float, leave_out: Indices) -> Indices:
    """Of the nodes that each class wins, that share which it wins most clearly."""
    winners, rows = chances.argmax(axis=1), np.setdiff1d(np.arange(len(chances)), leave_out)
    groups = ((kind, rows[winners[rows] == kind]) for kind in range(chances.shape[1]))
    return np.concatenate(
        [own[np.argsort(-chances[own, kind], kind="stable")[: int(np.ceil(share * len(own)))]] for kind, own in groups]
    )
