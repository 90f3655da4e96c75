"""Prediction alignment: a text model and a GNN take turns to learn from each other's sure guesses.

After Zhao et al., "Learning on Large-scale Text-attributed Graphs via Variational Inference" (GLEM, 2023).
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import special
from torch.nn import functional

from graphwright.graph.data import Indices
from graphwright.learning.align.aligner import Aligner
from graphwright.learning.align.inputs import around
from graphwright.learning.align.networks import Pair, step, tensor
from graphwright.learning.align.training import Job, best_round
from graphwright.learning.classes.labels import Labels
from graphwright.learning.classes.stacking import surest
from graphwright.learning.matrices import Dense, Sparse, filled_rows

ROUNDS = 5
_HELD_OUT_SHARE = 0.2
_FEWEST_HELD_OUT = 10
_SURE_SHARE = 0.6
_BATCH, _TUNING_BATCH = 2048, 16
_STEPS = {"text": 150, "gnn": 40}
_TUNING_STEPS = 60
_SMOOTHINGS = 0.4, 0.0  # the first, unless the held-out labels speak against it
_GNN_RATE, _HEAD_RATE, _DECAY = 0.003, 0.03, 0.5


def train_prediction(job: Job, labels: Labels, most_rounds: int) -> tuple[Aligner, list[list[float]], int]:
    """With each round's held-out accuracy of the text model, the GNN and both, and how many labels were held out."""
    held = _held_out(labels.codes, job.random)
    documents, text = job.graph.texts.documents, job.rows[:, : job.vectors.shape[1]]
    written, tuning = filled_rows(text), job.pair.reader.encoder is not None
    optimiser = job.pair.optimiser(_GNN_RATE, _GNN_RATE if tuning else _HEAD_RATE, _DECAY)

    def by_text(rows: Indices) -> Any:
        return job.pair.reader([documents[row] for row in rows] if tuning else [], text[rows])

    def by_gnn(rows: Indices) -> Any:
        nodes, mean = around(job.mean, rows, job.random)
        return job.pair.gnn(job.rows[nodes], mean, len(rows))

    def learn(side: str, model: Callable[[Indices], Any], known: Indices, teacher: Dense | None) -> None:
        rows, codes = labels.rows[known], labels.codes[known]
        guessed = rows[:0] if teacher is None else surest(teacher, _SURE_SHARE, rows)
        guesses = rows[:0] if teacher is None else teacher[guessed].argmax(axis=1)
        # The guesses together count as much as the labels.
        weights = np.append(np.ones(len(rows)), np.full(len(guessed), min(1, len(rows) / max(len(guessed), 1))))
        rows, codes = np.append(rows, guessed), np.append(codes, guesses)
        weights *= written[rows] if side == "text" and written[rows].any() else 1
        slow = tuning and side == "text"
        job.pair.train()
        for batch in _batches(
            weights, _TUNING_BATCH if slow else _BATCH, _TUNING_STEPS if slow else _STEPS[side], job.random
        ):
            unique, again = np.unique(rows[batch], return_inverse=True)
            step(
                optimiser,
                functional.cross_entropy(model(unique)[tensor(again)], tensor(codes[batch]), label_smoothing=0.05),
            )

    def turn(known: Indices, alone: bool) -> tuple[Dense, Dense]:
        learn("text", by_text, known, None if alone else _chances(job.pair.place(job.rows, job.mean)))
        from_text = _chances(job.pair.reader.read(documents, text))
        learn("gnn", by_gnn, known, None if alone else np.where(written[:, None], from_text, 0))
        return from_text, _chances(job.pair.place(job.rows, job.mean))

    def play(number: int) -> list[float]:
        from_text, from_gnn = turn(np.flatnonzero(~held), alone=number == 0)
        verdicts = (
            each[labels.rows[held]].argmax(axis=1)
            for each in (from_text, from_gnn, _together(from_text, from_gnn, written))
        )
        return [float((each == labels.codes[held]).mean()) if held.any() else np.nan for each in verdicts]

    rounds = job.rounds(
        most_rounds if held.any() else min(most_rounds, 2), 2, play, labels.rows.tobytes(), labels.codes.tobytes()
    )
    chances, truth = predict(job.pair, documents, text, job.rows, job.mean), labels.codes[held]

    def right_with(share: float) -> int:
        verdicts = smoothed(chances, job.mean, labels.rows[~held], labels.codes[~held], share)[
            labels.rows[held]
        ].argmax(axis=1)
        return int((verdicts == truth).sum())

    smoothing = np.array([max(_SMOOTHINGS, key=right_with)], dtype=np.float32)
    if held.any() and not tuning:  # the figures are taken, so the held-out labels can now be learned from too
        turn(np.arange(len(held)), alone=best_round(rounds) == 0)
    return job.aligner(smoothing=smoothing), rounds, int(held.sum())


def predict(pair: Pair, documents: list[str], text: Dense, rows: Dense, mean: Sparse) -> Dense:
    return _together(_chances(pair.reader.read(documents, text)), _chances(pair.place(rows, mean)), filled_rows(text))


def smoothed(chances: Dense, mean: Sparse, rows: Indices, codes: Indices, share: float) -> Dense:
    """Mixed with the neighbours' chances and known labels, which neither model reads (Huang et al., C&S, 2021)."""
    known = chances.copy()
    known[rows] = np.eye(chances.shape[1])[codes]
    mixed = chances + share * (mean @ known)
    return np.asarray(mixed / mixed.sum(axis=1, keepdims=True), dtype=np.float32)


def _together(from_text: Dense, from_gnn: Dense, written: Any) -> Dense:
    return np.where(written[:, None], (from_text + from_gnn) / 2, from_gnn)


def _chances(logits: Dense) -> Dense:
    return np.asarray(special.softmax(logits, axis=1), dtype=np.float32)


def _held_out(codes: Indices, random: np.random.Generator) -> Any:
    """A share of each class, which leaves it at least one example."""
    held = np.zeros(len(codes), dtype=bool)
    for code in np.unique(codes):
        own = random.permutation(np.flatnonzero(codes == code))
        held[own[: int(_HELD_OUT_SHARE * len(own))]] = True
    return held & (held.sum() >= _FEWEST_HELD_OUT)


def _batches(weights: Any, size: int, steps: int, random: np.random.Generator) -> Iterator[Indices]:
    """Drawn by weight. A large graph gets enough of them to see most of its labels."""
    steps = max(steps, min(10 * steps, len(weights) // size))
    yield from random.choice(len(weights), (steps, size), p=weights / weights.sum())
