"""A graph's links as one matrix, for the learners that ignore direction and relation."""

import numpy as np
from scipy import sparse

from graphwright.graph.data import Links, find_column
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.attributes import as_numbers
from graphwright.learning.matrices import Dense, Sparse, balanced, matrix

_WEIGHTS = ("weight", "strength", "similarity", "rating", "count", "value")


def ties(graph: Snapshot) -> Sparse:
    """Symmetric and weighted, of the links that count as truth, without loops."""

    def build() -> Sparse:
        links = graph.trusted_links
        other = links.sources != links.targets
        once = matrix(links.sources[other], links.targets[other], (len(graph.nodes),) * 2, link_weights(links)[other])
        return sparse.csr_array(once.maximum(once.T))

    return graph.remember("ties", build)


def smoothing(links: Sparse) -> Sparse:
    """Multiplying by it mixes each node with its neighbours, as a GCN's layer does."""
    return balanced(sparse.csr_array(links + sparse.eye_array(links.shape[0], dtype=np.float32)))


def link_weights(links: Links) -> Dense:
    """Weights count by rank, from 0.5 to 1.5, so that their scale does not matter."""
    column = find_column(links.columns, _WEIGHTS)
    values = as_numbers(column, links.columns[column]) if column else np.zeros(0)
    known = np.sort(values[np.isfinite(values)])
    if not len(known) or known[0] == known[-1]:
        return np.ones(len(links), dtype=np.float32)
    order, ranks = np.argsort(values), np.empty(len(values))
    ranks[order] = known.searchsorted(values[order])  # in order, which is many times as quick
    return np.where(np.isfinite(values), 0.5 + ranks / len(known), 1).astype(np.float32)
