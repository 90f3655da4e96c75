"""What both ways of aligning share: the graph's data, and rounds that stop on held-out nodes and can resume."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.files import fingerprint
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.adjacency import ties
from graphwright.learning.align.aligner import Aligner, Settings
from graphwright.learning.align.inputs import Scaler, averaging
from graphwright.learning.align.networks import Pair
from graphwright.learning.matrices import Dense
from graphwright.models.embedding.embedder import Embedder
from graphwright.progress import note, progress

_SAVE_SECONDS = 5.0


@dataclass
class Job:
    graph: Snapshot
    vectors: Dense
    embedder: Embedder
    scaler: Scaler
    settings: Settings
    encoder_files: Path | None
    cache: ArrayCache
    seed: int

    def __post_init__(self) -> None:
        self.rows, self.mean = self.scaler.rows(self.graph.nodes, self.vectors), averaging(ties(self.graph))
        self.random = np.random.default_rng(self.seed)
        torch.manual_seed(self.seed)
        self.pair = Pair(self.settings, self.encoder_files)

    def aligner(self, **more: Dense) -> Aligner:
        return Aligner(self.settings, self.pair.arrays() | self.scaler.arrays() | more, self.encoder_files)

    def rounds(self, most: int, patience: int, play: Callable[[int], list[float]], *known: bytes) -> list[list[float]]:
        """The figures of each round. The pair is left as it was after the round whose last figure was highest."""
        inputs = self.settings.model_dump_json(), str(self.seed), self.rows.tobytes(), self.mean.indices.tobytes()
        key, saved_at = fingerprint(*inputs, *known), time.monotonic()
        figures: list[list[float]] = []
        best: Arrays = {}
        if state := self.cache.get("training", key):
            figures, best = (
                state["figures"].tolist(),
                {name.removeprefix("best."): each for name, each in state.items() if name.startswith("best.")},
            )
            self.pair.restore(state)
            note(f"Resuming after round {len(figures)}.")
        with progress("Aligning", most, "rounds") as bar:
            bar.update(len(figures))
            while len(figures) < most and len(figures) - best_round(figures) <= patience:
                figures.append(play(len(figures)))
                best = self.pair.arrays() if best_round(figures) == len(figures) - 1 else best
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    kept = {f"best.{name}": each for name, each in best.items()}
                    self.cache.put("training", key, self.pair.arrays() | kept | {"figures": np.array(figures)})
                    saved_at = time.monotonic()
                bar.update()
        self.cache.drop("training", key)
        self.pair.restore(best)
        return figures


def best_round(figures: list[list[float]]) -> int:
    """With nothing held out the figures are NaN, and the last round counts."""
    scores = [each[-1] for each in figures]
    return len(scores) - 1 if not scores or np.isnan(scores[-1]) else int(np.argmax(scores))
