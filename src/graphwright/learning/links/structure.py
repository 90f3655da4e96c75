"""Scores that come from the links alone."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.files import fingerprint
from graphwright.graph.data import Indices
from graphwright.learning.links.scope import Lead, Scope, Shortlists, is_large
from graphwright.learning.matrices import (
    Dense,
    Sparse,
    balanced,
    binary,
    inverse_power,
    look_up,
    row_sums,
    scaled,
    transposed,
    widened,
)

Signal = tuple[str, Dense]

EASE_NODES = 6000  # the most linked-to nodes; the model is a dense square of this side, 144 MB
_FACTORS = 64
_HUB = 300


class Structure:
    """One view of a graph's links."""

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

    def leads(self, sources: Indices) -> Iterator[Lead]:
        yield Lead(near := self._balanced[sources], 100)
        yield Lead(two := Shortlists.reach(near, self._balanced), 300)
        yield Lead(Shortlists.reach(two, self._balanced), 300)
        yield Lead(peers := Shortlists.reach(self.out[sources], self._rare_targets), 50)
        yield Lead(Shortlists.reach(peers * peers, self.out), 100)
        yield Lead(self._ease_of(sources), 100)

    def signals(self, scope: Scope) -> Iterator[Signal]:
        sources, step, without_self = scope.sources, scope.step, scope.without_self
        near, out = self.either[sources], self.out[sources]
        yield "common neighbours", step(near, self.either)
        yield "resource allocation", step(near, self.walk)
        yield "two steps", (two := without_self(step(self._balanced[sources], self._balanced)))
        yield "three steps", (three := step(two, self._balanced))
        yield "four steps", step(three, self._balanced)
        # What the nodes with the most similar targets link to.
        yield "peers' links", step(closest_shares(without_self(step(out, self._rare_targets))), self.out)
        yield from self._model_signals(scope)
        if (weighted := self._balanced_weights) is not None:
            yield "two weighted steps", (two := without_self(step(weighted[sources], weighted)))
            yield "three weighted steps", step(two, weighted)
        if self.directed:
            into = self.into[sources]
            yield "reverse", scope.dense(into)
            yield "out, out", step(out, self.walk_out)
            yield "in, out", step(into, self.walk_out)
            yield "in, in", step(into, self._walk_in)
            yield "out, in", (sharing := without_self(step(out, self._walk_in)))
            yield "out, in, out", step(sharing, self.walk_out)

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

    def _model_signals(self, scope: Scope) -> Iterator[Signal]:
        fitted = self._fitted
        if not is_large(scope.size):
            yield "low rank", scope.dots(fitted["left"][scope.sources], fitted["right"])
        forward = scope.dense(self._ease_of(scope.sources))
        if not self.directed:
            backward = scope.dots(weights_for(scope.sources, fitted["targets"], fitted["ease"]), self._to_targets)
            yield "EASE backward", backward
            forward += backward
        yield "EASE", forward

    def _ease_of(self, sources: Indices) -> Sparse:
        return widened(self._to_targets[sources] @ self._fitted["ease"], self._fitted["targets"], len(self.degree))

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
        if is_large(len(self.degree)):  # a few factors say little of so many nodes, and would cost more than all else
            return {}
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


def weights_for(wanted: Indices, modelled: Indices, weights: Dense) -> Dense:
    """EASE's weights that predict each wanted column, and zeros for one that it leaves out."""
    places, found = look_up(modelled, wanted)
    rows = np.zeros((len(wanted), len(modelled)), dtype=np.float32)
    rows[found] = weights[:, places[found]].T
    return rows


def closest_shares(likeness: Dense) -> Dense:
    """Shares of a vote, in which the fourth power leaves only the very closest a say."""
    return shares(np.square(np.square(likeness / (likeness.max(axis=1, keepdims=True) + 1e-9))))


def shares(weights: Dense) -> Dense:
    """Each row scaled to add up to 1."""
    weights /= weights.sum(axis=1, keepdims=True) + np.float32(1e-12)
    return weights
