"""Scores that come from the links alone."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from graphwright.files import fingerprint
from graphwright.graph.data import Indices
from graphwright.learning.array_cache import ArrayCache, Arrays
from graphwright.learning.matrices import Dense, Sparse, balanced, binary, inverse_power, row_sums, scaled, transposed

Signal = tuple[str, "Dense | Sparse"]

EASE_NODES = 6000  # the most linked-to nodes; the model is a dense square of this side, 144 MB
_FACTORS = 64
_HUB = 300


class Structure:
    """One view of a graph's links. Each signal has a row for each source asked about and a column for every node."""

    def __init__(self, weights: Sparse, directed: bool, cache: ArrayCache, weighted: bool) -> None:
        self.weights, self.directed, self.weighted, self._cache = weights, directed, weighted, cache
        self.out = binary(weights)
        self.into = transposed(self.out) if directed else self.out
        self.either = binary(self.out + self.into) if directed else self.out
        self.out_degree, self.in_degree, self.degree = map(row_sums, (self.out, self.into, self.either))
        self.walk = scaled(self.either, inverse_power(self.degree))
        self.walk_out = scaled(self.out, inverse_power(self.out_degree)) if directed else self.walk
        self._walk_in = scaled(self.into, inverse_power(self.in_degree)) if directed else self.walk
        self._balanced = balanced(self.either)
        self._rare_targets = scaled(self.into, inverse_power(self.in_degree, 0.25), inverse_power(self.out_degree, 0.5))
        self._balanced_weights = balanced((weights + weights.T).tocsr()) if weighted else None

    @cached_property
    def key(self) -> str:
        return fingerprint(str(self.directed), self.out.indptr.tobytes(), self.out.indices.tobytes())

    def signals(self, sources: Indices) -> Iterator[Signal]:
        near, out = self.either[sources], self.out[sources]
        yield "common neighbours", near @ self.either
        yield "resource allocation", near @ self.walk
        two = without_self((self._balanced[sources] @ self._balanced).toarray(), sources)
        yield "two steps", two
        yield "three steps", (three := two @ self._balanced)
        yield "four steps", three @ self._balanced
        # What the nodes with the most similar targets link to.
        peers = without_self((out @ self._rare_targets).toarray(), sources)
        yield "peers' links", closest_shares(peers) @ self.out
        yield from self._model_signals(sources)
        if self._balanced_weights is not None:
            two = without_self((self._balanced_weights[sources] @ self._balanced_weights).toarray(), sources)
            yield "two weighted steps", two
            yield "three weighted steps", two @ self._balanced_weights
        if self.directed:
            into = self.into[sources]
            yield "reverse", into
            yield "out, out", out @ self.walk_out
            yield "in, out", into @ self.walk_out
            yield "in, in", into @ self._walk_in
            yield "out, in", (sharing := without_self((out @ self._walk_in).toarray(), sources))
            yield "out, in, out", sharing @ self.walk_out

    def node_features(self) -> dict[str, Dense]:
        features = {"degree": self.degree, "neighbours' degree": self.walk @ np.log1p(self.degree)}
        if self.directed:
            mutual = row_sums(self.out * self.into) / (self.degree + 1)
            features |= {"out-degree": self.out_degree, "in-degree": self.in_degree, "reciprocity": mutual}
        return features

    def closest(self) -> Dense:
        """For each node, the most that it shares with a node that it is not linked to, leaving hubs aside."""
        through = scaled(self.walk, (self.degree <= _HUB).astype(np.float32))
        through.eliminate_zeros()
        best = np.zeros(len(self.degree), dtype=np.float32)
        for start in range(0, len(best), 2048):
            near = self.either[start : start + 2048]
            reached = near @ through
            shared = (reached - reached * near).tocoo()
            others = shared.row + start != shared.col
            np.maximum.at(best, shared.row[others] + start, shared.data[others])
        return best

    def _model_signals(self, sources: Indices) -> Iterator[Signal]:
        fitted, targets = self._fitted, self._fitted["targets"]
        yield "low rank", fitted["left"][sources] @ fitted["right"].T
        forward = np.zeros((len(sources), len(self.degree)), dtype=np.float32)
        forward[:, targets] = self._to_targets[sources] @ fitted["ease"]
        if not self.directed:
            backward, modelled = np.zeros_like(forward), np.isin(sources, targets)
            backward[modelled] = (self._to_targets @ fitted["ease"][:, targets.searchsorted(sources[modelled])]).T
            yield "EASE backward", backward
            forward += backward
        yield "EASE", forward

    @cached_property
    def _to_targets(self) -> Sparse:
        return self.out[:, self._fitted["targets"]]

    @cached_property
    def _fitted(self) -> Arrays:
        return self._cache.remember("structure", self.key, lambda: self._fit_ease() | self._fit_low_rank())

    def _fit_ease(self) -> Arrays:
        popular = np.argsort(-self.in_degree, kind="stable")[:EASE_NODES]
        targets = np.sort(popular[self.in_degree[popular] > 0])
        return {"targets": targets, "ease": ease(self.out[:, targets])}

    def _fit_low_rank(self) -> Arrays:
        from sklearn.utils.extmath import randomized_svd

        normalised = scaled(self.out, inverse_power(self.out_degree, 0.5), inverse_power(self.in_degree, 0.5))
        rank = int(np.clip(len(self.degree) // 16, 1, _FACTORS))
        left, strengths, right = randomized_svd(normalised, rank, n_iter=3, random_state=0)
        return {
            "left": left * strengths * np.sqrt(self.out_degree)[:, None],
            "right": right.T * np.sqrt(self.in_degree)[:, None],
        }


def ease(known: Sparse) -> Dense:
    """Weights that predict each column from the others: Steck, "Embarrassingly Shallow Autoencoders" (2019)."""
    from scipy import linalg

    gram = (known.T @ known).toarray(order="F")
    gram[np.diag_indices_from(gram)] += 4 * known.nnz / max(1, int(np.count_nonzero(np.diff(known.indptr))))
    weights = linalg.inv(gram, overwrite_a=True, check_finite=False, assume_a="pos").T if len(gram) else gram
    weights /= -weights.diagonal().copy()
    np.fill_diagonal(weights, 0)
    return np.ascontiguousarray(weights)


def without_self(scores: Dense, sources: Indices) -> Dense:
    scores[np.arange(len(sources)), sources] = 0
    return scores


def closest_shares(likeness: Dense) -> Dense:
    """Shares of a vote, in which the fourth power leaves only the very closest a say."""
    return shares(np.square(np.square(likeness / (likeness.max(axis=1, keepdims=True) + 1e-9))))


def shares(weights: Dense) -> Dense:
    """Each row scaled to add up to 1."""
    weights /= weights.sum(axis=1, keepdims=True) + np.float32(1e-12)
    return weights
