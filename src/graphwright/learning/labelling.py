"""A small network that gives several yes-or-no labels to a row of features."""

from typing import Any

import numpy as np

from graphwright.array_cache import Arrays
from graphwright.learning.matrices import Dense

_HIDDEN = 256
_EPOCHS = 24
_BATCH = 128
_RATE = 5e-3
_DROPOUT = 0.3


def train(features: Dense, labels: Dense) -> Arrays:
    """One hidden layer beside a linear one, by Adam. A label is NaN where it does not apply."""
    known, labels = np.isfinite(labels).astype(np.float32), np.nan_to_num(labels)
    random = np.random.default_rng(0)
    width, outputs = features.shape[1], labels.shape[1]
    share = ((labels * known).sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)
    weights: Arrays = {
        "inner": 0.1 * random.standard_normal((width, _HIDDEN), dtype=np.float32),
        "outer": np.zeros((_HIDDEN, outputs), dtype=np.float32),
        "direct": np.zeros((width, outputs), dtype=np.float32),
        "bias": np.log(share / (1 - share)).astype(np.float32),
    }
    moments = {name: (np.zeros_like(array), np.zeros_like(array)) for name, array in weights.items()}
    batches = [
        rows
        for _ in range(_EPOCHS)
        for rows in np.array_split(random.permutation(len(labels)), -(-len(labels) // _BATCH))
    ]

    def thinned(values: Any) -> Any:
        return values * (random.random(values.shape, dtype=np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)

    for step, rows in enumerate(batches, 1):
        seen = thinned(features[rows])
        gate = thinned((before := seen @ weights["inner"]) > 0).astype(np.float32)
        hidden = before * gate
        logits = hidden @ weights["outer"] + seen @ weights["direct"] + weights["bias"]
        error = (0.5 + np.tanh(logits / 2) / 2 - labels[rows]) * known[rows] / len(rows)
        gradients = {
            "inner": seen.T @ (error @ weights["outer"].T * gate),
            "outer": hidden.T @ error,
            "direct": seen.T @ error,
            "bias": error.sum(axis=0),
        }
        rate = np.float32(_RATE * min(1, 2 * (1 - step / len(batches))) * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
        for name, gradient in gradients.items():
            first, second = moments[name]
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient * gradient - second)
            weights[name] -= rate * first / (np.sqrt(second) + 1e-4)
    return weights


def log_odds(weights: Arrays, features: Dense) -> Dense:
    hidden = np.maximum(features @ weights["inner"], 0)
    return np.asarray(hidden @ weights["outer"] + features @ weights["direct"] + weights["bias"], dtype=np.float32)
