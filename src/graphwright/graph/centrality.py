"""How central each node is. Each measure is defined and scaled as in NetworkX."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import rustworkx as rx
from scipy import sparse
from scipy.sparse import csgraph, linalg

from graphwright.errors import InputError
from graphwright.graph.algorithms import MOST_WORK, Network, Numbers
from graphwright.graph.data import Indices

_DAMPING = 0.85
_ITERATIONS = 1000
_FEWEST_SOURCES = 16
_KRYLOV_SIZE = 64


def betweenness_sources(network: Network) -> Indices:
    """The nodes from which paths are counted: all, unless the graph is large."""
    work = network.strengths.nnz + network.size
    exact = not network.weighted and network.size * work <= MOST_WORK
    count = network.size if exact else max(_FEWEST_SOURCES, MOST_WORK // 40 // work)
    return np.random.default_rng(0).permutation(network.size)[:count]


def betweenness(network: Network) -> Numbers:
    """The share of the shortest paths between other nodes that pass through each node."""
    size, sources = network.size, betweenness_sources(network)
    if len(sources) == size and not network.weighted:
        return np.array(list(rx.betweenness_centrality(network.rustworkx(network.directed)).values()))
    if not network.lengths.data.all():
        raise InputError("Betweenness needs every link's weight to be above zero.")
    paths = sum((_dependencies(network, source) for source in sources.tolist()), np.zeros(size))
    return np.asarray(paths * size / len(sources) / max((size - 1) * (size - 2), 1))


def _dependencies(network: Network, source: int) -> Numbers:
    """Brandes's two sweeps, each a triangular system once the nodes are in order of distance."""
    links = network.lengths
    distance = csgraph.dijkstra(links, indices=[source], min_only=True)
    order = np.argsort(distance)[: np.isfinite(distance).sum()]
    place, start, end = (
        np.zeros(network.size, dtype=np.int32),
        distance.repeat(np.diff(links.indptr)),
        distance.take(links.indices),
    )
    place[order] = np.arange(len(order))
    tight = np.flatnonzero((start < end) & (start + links.data <= end * (1 + 1e-12)))
    ends = place.repeat(np.diff(links.indptr))[tight], place[links.indices[tight]]
    steps = sparse.csr_array((-np.ones(len(tight)), ends), shape=(len(order),) * 2)
    paths = linalg.spsolve_triangular(steps.T, np.eye(1, len(order))[0], lower=True, unit_diagonal=True)
    onwards = linalg.spsolve_triangular(steps, 1 / paths, lower=False, unit_diagonal=True)
    return np.bincount(order[1:], (onwards * paths - 1)[1:], network.size).astype(float)


def closeness(network: Network) -> Numbers:
    """Over the nodes that reach each node, scaled by their share (Wasserman and Faust)."""
    scores = []
    for rows in network.distances("Closeness", inwards=True):
        others, total = np.isfinite(rows).sum(axis=1) - 1, rows.sum(axis=1, where=np.isfinite(rows))
        scores.append(others**2 / np.where(total > 0, total, np.inf) / max(network.size - 1, 1))
    return np.concatenate(scores)


def pagerank(network: Network) -> Numbers:
    out, into = network.strengths.sum(axis=1), network.strengths.T.tocsr()
    share = np.divide(_DAMPING, out, out=np.zeros(network.size), where=out > 0)

    def step(scores: Numbers) -> Numbers:
        passed = into @ (scores * share)
        return np.asarray(passed + (1 - passed.sum()) / network.size)

    return _iterated(step, np.full(network.size, 1 / network.size))[0]


def eigenvector(network: Network) -> Numbers:
    """By power iteration. Where that is too slow to settle, as on a long chain, ARPACK goes on from its result."""
    into = network.strengths.T.tocsr()
    if not into.data.any():
        return np.full(network.size, network.size**-0.5)
    if network.directed and not network.cycle():
        raise InputError("Eigenvector centrality is not defined where directed links form no cycle. Use pagerank.")
    into = into / into.max()
    scores, settled = _iterated(lambda last: (more := last + into @ last) / np.linalg.norm(more), np.ones(network.size))
    if settled:
        return scores
    solve: Any = partial(linalg.eigs, which="LR") if network.directed else partial(linalg.eigsh, which="LA")
    rounds = max(10, MOST_WORK // (_KRYLOV_SIZE * (into.nnz + _KRYLOV_SIZE * network.size // 8)))
    try:
        vectors = solve(into, 1, v0=scores, ncv=min(network.size, _KRYLOV_SIZE), maxiter=rounds)[1]
    except linalg.ArpackError, TypeError:  # the second for a graph of two nodes
        raise InputError("Eigenvector centrality does not settle on this graph. Use pagerank.") from None
    return np.asarray(np.abs(vectors[:, 0]))


def clustering(network: Network) -> Numbers:
    """The share of a node's neighbours' pairs that are linked, ignoring direction and weight."""
    degree = np.diff(network.ties.indptr).astype(float)
    return np.asarray(2 * network.triangles_at() / np.maximum(degree * (degree - 1), 1))


def _iterated(step: Callable[[Numbers], Numbers], scores: Numbers) -> tuple[Numbers, bool]:
    """The last scores, and whether they have settled."""
    for _ in range(_ITERATIONS):
        last, scores = scores, step(scores)
        if np.abs(scores - last).sum() < 1e-10 * scores.sum():
            return scores, True
    return scores, False
