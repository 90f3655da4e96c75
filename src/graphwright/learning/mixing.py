"""Weighing several scores against each other by how well they pick the right answer."""

from typing import Any

import numpy as np
from scipy import optimize, special

from graphwright.graph.data import Indices
from graphwright.learning.matrices import Dense


def fit_weights(scores: Dense, right: Indices, prior: Dense, pull: float, signed: bool = False) -> Dense:
    """`scores` is by case, option and signal. The weights of a softmax over the options, drawn towards `prior`."""
    chosen = scores[np.arange(len(right)), right].sum(axis=0)
    flat = scores.reshape(-1, len(prior))

    def loss(weights: Any) -> tuple[float, Any]:
        logits = (flat @ weights.astype(np.float32)).reshape(scores.shape[:2])
        totals, away = special.logsumexp(logits, axis=1), weights - prior
        expected = np.exp(logits - totals[:, None]).ravel() @ flat
        return float(
            totals.sum(dtype=float) - chosen @ weights + pull * away @ away / 2
        ), expected - chosen + pull * away

    if not len(right):
        return prior
    bounds = None if signed else [(0, None)] * len(prior)
    found = optimize.minimize(
        loss, prior.astype(float), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 100}
    )
    return np.asarray(found.x, dtype=np.float32)
