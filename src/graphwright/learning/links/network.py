"""The small network that mixes a pair's features into the chance that it is a link.

It learns from links that were hidden on purpose. Links that the graph really lacks look just the same but are
labelled false, so even a certain link is labelled true only part of the time. The loss allows for that.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graphwright.learning.array_cache import Arrays
from graphwright.learning.matrices import Dense, Mask
from graphwright.progress import progress

HIDDEN_SHARE = 0.1
MISSING_PER_KNOWN = 1 / 9  # confidence assumes that a tenth of all real links are missing
_LABELLED = HIDDEN_SHARE / (HIDDEN_SHARE + MISSING_PER_KNOWN)

_WIDTHS = 128, 64
_BATCH = 1024
_EPOCHS = 8
_MOST_STEPS = 10_000
_RATE = 5e-3
_DECAY = 0.1


def sigmoid(logits: Dense) -> Dense:
    chances: Dense = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return chances


@dataclass(frozen=True)
class Network:
    arrays: Arrays

    def logits(self, features: Dense) -> Dense:
        """Log-odds of a link in a graph from which nothing was hidden on purpose."""
        layers = [(self.arrays[f"weights{k}"], self.arrays[f"biases{k}"]) for k in range(len(_WIDTHS) + 1)]
        output = _forward(layers, self.standardised(features))[-1][:, 0]
        return output + np.float32(np.log(1 - _LABELLED))

    def standardised(self, features: Dense) -> Dense:
        inputs: Dense = (np.arcsinh(features / self.arrays["scale"]) - self.arrays["mean"]) / self.arrays["spread"]
        return inputs.clip(-8, 8)


def fit(features: Dense, labels: Mask, weights: Dense, random: np.random.Generator) -> Network:
    """Overwrites `features`, which can be large."""
    network = Network(_scaling(features[:: len(features) // 100_000 + 1]))
    for start in range(0, len(features), 1 << 14):
        features[start : start + (1 << 14)] = network.standardised(features[start : start + (1 << 14)])
    weights = weights / weights.mean()
    layers = [
        (random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32), np.zeros(outputs, dtype=np.float32))
        for inputs, outputs in pairwise((features.shape[1], *_WIDTHS, 1))
    ]
    layers[-1][0][:] = 0
    layers[-1][1][:] = np.log(np.average(labels, weights=weights) / _LABELLED + 1e-9)
    parameters = [array for layer in layers for array in layer]
    means, squares = ([np.zeros_like(array) for array in parameters] for _ in range(2))
    steps = min(_MOST_STEPS, _EPOCHS * len(features) // _BATCH + 1)
    with progress("Learning to rank", steps, "steps") as bar:
        for step in range(1, steps + 1):
            batch = random.integers(len(features), size=_BATCH)
            gradients = _gradients(layers, features[batch], labels[batch], weights[batch])
            rate = _RATE * min(10 * step / steps, 1 - (step - 1) / steps) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for array, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):  # AdamW
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient**2 - square)
                array -= rate * (mean / (np.sqrt(square) + 1e-8) + (_DECAY * array if array.ndim == 2 else 0))
                if step % 64 == 0:  # numbers that decay to the denormal range slow the processor severalfold
                    for values in (array, mean, square):
                        values[np.abs(values) < 1e-20] = 0
            bar.update()
    for depth, (layer_weights, biases) in enumerate(layers):
        network.arrays.update({f"weights{depth}": layer_weights, f"biases{depth}": biases})
    return network


def _scaling(sample: Dense) -> Arrays:
    """Counts and shares have long tails, so each feature goes through arcsinh at its own typical size."""
    scale = np.array([np.median(np.abs(column[column != 0])) if column.any() else 1 for column in sample.T], np.float32)
    squashed = np.arcsinh(sample / scale.clip(1e-9))
    return {"scale": scale.clip(1e-9), "mean": squashed.mean(axis=0), "spread": squashed.std(axis=0) + np.float32(0.05)}


def _forward(layers: list[tuple[Dense, Dense]], inputs: Dense) -> list[Dense]:
    activations = [inputs]
    for depth, (weights, biases) in enumerate(layers, start=1):
        output = activations[-1] @ weights
        output += biases
        activations.append(np.maximum(output, 0, out=output) if depth < len(layers) else output)
    return activations


def _gradients(layers: list[tuple[Dense, Dense]], inputs: Dense, labels: Mask, weights: Dense) -> list[Dense]:
    """Of the log loss of P(labelled true) = _LABELLED * sigmoid(output)."""
    *activations, output = _forward(layers, inputs)
    real = sigmoid(output[:, 0])
    slope = np.where(labels, real - 1, _LABELLED * real * (1 - real) / (1 - _LABELLED * real))
    error = (slope * weights / len(inputs)).astype(np.float32)[:, None]
    gradients: list[Dense] = []
    for depth in reversed(range(len(layers))):
        gradients[:0] = activations[depth].T @ error, error.sum(axis=0)
        if depth:
            error = np.dot(error, layers[depth][0].T)
            error *= activations[depth] > 0
    return gradients
