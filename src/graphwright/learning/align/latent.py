"""Latent alignment: half of a node's text should land at the node's place, even when the GNN sees none of that text."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from graphwright.graph.data import Indices
from graphwright.learning.adjacency import ties
from graphwright.learning.align.aligner import Aligner
from graphwright.learning.align.inputs import around
from graphwright.learning.align.networks import step, tensor
from graphwright.learning.align.retrieval import PRIOR, Finder
from graphwright.learning.align.training import Job
from graphwright.learning.matrices import Dense, blocks, filled_rows
from graphwright.models.embedding.encoder import unit

ROUNDS = 30
_BATCH, _TUNING_BATCH = 1024, 32
_MOST_A_ROUND, _TUNED_A_ROUND = 16_384, 512
_MOST_TEXTS = 100_000
_MOST_HELD_OUT, _FEWEST_HELD_OUT = 1200, 30
_RATE = 5e-4
_SHARPNESS = 20.0
_NEIGHBOURS = 0.15  # of a text's target goes to the node's neighbours
_HIDDEN_SHARE = 0.7
_FEWEST_WORDS = 8
_MARGIN = 0.005  # by which nodes with text should be found better than without the aligner


class Figures(NamedTuple):
    """Mean reciprocal ranks among all nodes, for the second halves of texts that no part of training saw as queries."""

    held_out: int
    without_text: float
    with_text: float
    plain_without_text: float
    plain_with_text: float


def train_latent(job: Job, most_rounds: int) -> tuple[Aligner, list[list[float]], Figures | None]:
    documents, width = job.graph.texts.documents, job.vectors.shape[1]
    written = job.random.permutation(np.flatnonzero(filled_rows(job.vectors)))[:_MOST_TEXTS]
    halves = [_halves(documents[row]) for row in written]
    vectors = job.scaler.text(job.embedder.embed([half for pair in halves for half in pair], queries=True))
    vectors = vectors.reshape(len(written), 2, width)
    # A text too short to halve would give itself away, so the GNN never sees it.
    shown = vectors * np.array([first != second for first, second in halves])[:, None, None]
    count = min(_MOST_HELD_OUT, len(written) // 3) * (len(written) // 3 >= _FEWEST_HELD_OUT)
    held, hidden = written[:count], np.arange(count) % 2 == 0
    rows = job.rows.copy()
    rows[held, :width] = shown[:count, 0] * ~hidden[:, None]
    asked, asked_vectors = [second for _, second in halves[:count]], vectors[:count, 1]
    optimiser, tuning = job.pair.optimiser(_RATE, _RATE, decay=0.1), job.pair.reader.encoder is not None

    def play(_: int) -> list[float]:
        order = (count + job.random.permutation(len(written) - count))[: _TUNED_A_ROUND if tuning else _MOST_A_ROUND]
        job.pair.train()
        for batch in np.array_split(order, -(-len(order) // (_TUNING_BATCH if tuning else _BATCH))):
            side, seen = job.random.integers(2, size=len(batch)), job.random.random(len(batch)) > _HIDDEN_SHARE
            nodes, mean = around(job.mean, written[batch], job.random)
            inputs = rows[nodes]
            inputs[: len(batch), :width] = shown[batch, 1 - side] * seen[:, None]
            read = job.pair.reader(
                [halves[at][half] for at, half in zip(batch, side, strict=True)], vectors[batch, side]
            )
            step(
                optimiser,
                _loss(read, job.pair.gnn(inputs, mean, len(batch)), mean[: len(batch), : len(batch)].toarray()),
            )
        read, places = unit(job.pair.reader.read(asked, asked_vectors)), unit(job.pair.place(rows, job.mean))
        return [float(_reciprocals(read, places, held)[hidden].mean()) if count else np.nan]

    rounds = job.rounds(most_rounds if count else min(most_rounds, 3), 3, play)
    if not count:
        return job.aligner(mix=PRIOR), rounds, None
    # Every node shows half of its text, or those that are sought would stand out as the short ones.
    texts, headings = list(documents), list(job.graph.texts.headings)
    rows[written[count:], :width] = vectors[count:, 0]
    for number, (row, (first, second)) in enumerate(zip(written, halves, strict=True)):
        blank = number < count and (hidden[number] or first == second)
        texts[row], headings[row] = ("", "") if blank else (first, headings[row])
    text = rows[:, :width]
    finder = Finder(texts, headings, text, job.pair.place(rows, job.mean), ties(job.graph))
    read, fitted = job.pair.reader.read(asked, asked_vectors), count * 2 // 3
    plain = _reciprocals(asked_vectors, np.where(filled_rows(text)[:, None], text, unit(job.mean @ text)), held)

    def mix(first: int) -> Dense:
        bar = _MARGIN + float(plain[:first][~hidden[:first]].mean())
        return finder.fit(asked[:first], asked_vectors[:first], read[:first], held[:first], bar)

    chances = (
        row
        for block in finder.chances(asked[fitted:], asked_vectors[fitted:], read[fitted:], mix(fitted))
        for row in block
    )
    ranks = np.array([_reciprocal(row, node) for row, node in zip(chances, held[fitted:], strict=True)])
    means = (
        float(each[hidden[fitted:] == blank].mean()) for each in (ranks, plain[fitted:]) for blank in (True, False)
    )
    return job.aligner(mix=mix(count)), rounds, Figures(count - fitted, *means)


def _halves(text: str) -> tuple[str, str]:
    words = text.split()
    middle = len(words) // 2
    return (" ".join(words[:middle]), " ".join(words[middle:])) if len(words) >= _FEWEST_WORDS else (text, text)


def _loss(read: torch.Tensor, places: torch.Tensor, neighbours: Dense) -> torch.Tensor:
    """Every text against every place, in both directions."""
    logits = _SHARPNESS * functional.normalize(read) @ functional.normalize(places).T
    targets = np.eye(len(neighbours), dtype=np.float32) + np.float32(_NEIGHBOURS) * neighbours
    shares = tensor(targets / targets.sum(axis=1, keepdims=True))
    return functional.cross_entropy(logits, shares) + functional.cross_entropy(logits.T, shares)


def _reciprocals(queries: Dense, places: Dense, sought: Indices) -> Dense:
    scores = (row for block in blocks(np.arange(len(queries)), len(places) // 16) for row in queries[block] @ places.T)
    return np.array([_reciprocal(row, node) for row, node in zip(scores, sought, strict=True)], dtype=np.float32)


def _reciprocal(scores: Dense, node: int) -> float:
    """Ties, and scores that are no numbers, count against it."""
    return 1 / int((~(scores < scores[node])).sum())
