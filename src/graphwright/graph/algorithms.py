"""Paths, flow, pieces, cycles and matching. Nodes and links are given and returned as rows."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import rustworkx as rx
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from graphwright.errors import InputError
from graphwright.graph.data import Indices, Links

Numbers = NDArray[np.float64]

MOST_WORK = 2_000_000_000  # nodes times links: about half a minute for a search from every node
_MOST_NODES_TO_PAIR = 5000
_DISTANCES_AT_ONCE = 1 << 22


class Network:
    """`weights` has a number for each link: its length for paths, its capacity for flow, and else its strength."""

    def __init__(self, size: int, links: Links, directed: bool, weights: Numbers | None = None) -> None:
        self.size, self.directed, self.weighted, self._links = size, directed, weights is not None, links
        self._weights = np.ones(len(links)) if weights is None else np.array(weights, dtype=float)

    @cached_property
    def strengths(self) -> Any:
        """The matrix in which parallel links add up."""
        sources, targets, weights = self._both_ways()
        return sparse.csr_array((weights, (sources, targets)), shape=(self.size, self.size))

    @cached_property
    def lengths(self) -> Any:
        """The matrix in which the shortest of parallel links counts. A stored zero is a link of no length."""
        sources, targets, weights = self._both_ways()
        if self.strengths.nnz == len(weights):
            return self.strengths
        order = np.argsort(weights, kind="stable")
        kept = order[np.unique((sources.astype(np.int64) * self.size + targets)[order], return_index=True)[1]]
        return sparse.csr_array((weights[kept], (sources[kept], targets[kept])), shape=(self.size, self.size))

    @cached_property
    def ties(self) -> Any:
        """A 1 for each two different nodes that are linked, whichever way."""
        sources, targets, _ = self._both_ways()
        other = sources != targets
        cells = sparse.csr_array((other[other], (sources[other], targets[other])), shape=(self.size, self.size))
        return (cells + cells.T).astype(float)

    def rustworkx(self, directed: bool) -> Any:
        """Without loops and parallel links."""
        cells = (self.lengths if directed else sparse.triu(self.ties)).tocoo()
        graph: Any = rx.PyDiGraph() if directed else rx.PyGraph()
        graph.add_nodes_from(range(self.size))
        pairs = zip(cells.row.tolist(), cells.col.tolist(), strict=True)
        graph.add_edges_from_no_data([pair for pair in pairs if pair[0] != pair[1]])
        return graph

    def shortest_path(self, source: int, target: int) -> tuple[list[int], float]:
        """The nodes on the way, or none, and its length."""
        if self.weighted:
            _, before = csgraph.dijkstra(self.lengths, indices=[source], min_only=True, return_predecessors=True)[:2]
        else:
            _, before = csgraph.breadth_first_order(self.strengths, source)
        nodes = [target]
        while before[nodes[-1]] >= 0:
            nodes.append(int(before[nodes[-1]]))
        if nodes[-1] != source:
            return [], np.inf
        return nodes[::-1], float(
            self.lengths[nodes[1:], nodes[:-1]].sum() if self.weighted and nodes[1:] else len(nodes) - 1
        )

    def distances(self, what: str, inwards: bool = False) -> Iterator[Numbers]:
        """From every node to all others, or from all others to it, some rows at a time."""
        if self.size * len(self._links) > MOST_WORK or self.size**2 > MOST_WORK:
            raise InputError(f"{what} is limited to graphs whose nodes times links or nodes are at most {MOST_WORK:,}.")
        lengths = self.lengths.T.tocsr() if inwards else self.lengths
        for rows in np.array_split(np.arange(self.size), 1 + self.size**2 // _DISTANCES_AT_ONCE):
            yield csgraph.dijkstra(lengths, indices=rows)

    def maximum_flow(self, source: int, target: int) -> float:
        capacities = self.strengths
        if (capacities.data % 1 == 0).all() and capacities.sum() < 2**31:  # all that SciPy takes
            return float(csgraph.maximum_flow(capacities.astype(np.int32), source, target).flow_value)
        import networkx as nx

        graph: Any = nx.from_scipy_sparse_array(capacities, create_using=nx.DiGraph)
        return float(nx.maximum_flow_value(graph, source, target, "weight"))

    def components(self, strong: bool = False) -> Indices:
        return largest_first(csgraph.connected_components(self.strengths, connection="strong" if strong else "weak")[1])

    def communities(self) -> Indices:
        """By the Leiden method, ignoring direction. The same graph gives the same groups."""
        from graspologic_native import leiden_csr

        if not self._weights.any():
            return np.arange(self.size)
        both = sparse.csr_array(self.strengths + self.strengths.T)
        groups = leiden_csr(both.indptr.astype(np.int64), both.indices.astype(np.int32), both.data, self.size, seed=0)[
            1
        ]
        return largest_first(np.array([groups[row] for row in range(self.size)]))

    def cycle(self) -> list[int]:
        """The nodes of one cycle, in order. Two undirected links between the same nodes are no cycle."""
        sources, targets, _ = self._both_ways()
        if self.directed:
            pieces = self.components(strong=True)
            closing = np.flatnonzero(pieces[sources] == pieces[targets])
            way_back = self
        else:  # any link that a spanning forest lacks closes a cycle in it
            forest = csgraph.minimum_spanning_tree(self.ties).tocoo()
            way_back = Network(
                self.size, Links(forest.row.astype(np.int64), forest.col.astype(np.int64)), directed=False
            )
            closing = np.flatnonzero(way_back.ties[sources, targets] == 0) if len(sources) else sources
        return way_back.shortest_path(int(targets[closing[0]]), int(sources[closing[0]]))[0] if len(closing) else []

    def order(self) -> list[int]:
        """Every node, each before those it links to. The graph must be directed and have no cycle."""
        return list(rx.topological_sort(self.rustworkx(directed=True)))

    def matching(self) -> list[tuple[int, int]]:
        """As many links as can be chosen with no node in two."""
        graph = self.rustworkx(directed=False)
        if (sides := rx.two_color(graph)) is not None:
            left = np.array(sorted(row for row, side in sides.items() if side == sides[0]))
            partners = csgraph.maximum_bipartite_matching(self.ties[left], perm_type="column")
            return [(int(row), int(partner)) for row, partner in zip(left, partners, strict=True) if partner >= 0]
        if self.size > _MOST_NODES_TO_PAIR:
            raise InputError(f"Matching is limited to {_MOST_NODES_TO_PAIR:,} nodes, unless the graph has two sides.")
        return sorted((min(pair), max(pair)) for pair in rx.max_weight_matching(graph, max_cardinality=True))

    def cut_nodes(self) -> list[int]:
        return sorted(rx.articulation_points(self.rustworkx(directed=False)))

    def diameter(self) -> float:
        return max(float(rows[np.isfinite(rows)].max(initial=0)) for rows in self.distances("The diameter"))

    def density(self) -> float:
        cells = self.lengths.tocoo()
        return float((cells.row != cells.col).sum() / max(self.size * (self.size - 1), 1))

    def triangles(self) -> int:
        return round(float(self.triangles_at().sum()) / 3)

    def triangles_at(self) -> Numbers:
        """Each link is led towards the busier end, so that a hub costs no more than its links."""
        rank, cells = np.argsort(np.argsort(np.diff(self.ties.indptr), kind="stable")), self.ties.tocoo()
        up = rank[cells.row] < rank[cells.col]
        rising = sparse.csr_array((cells.data[up], (cells.row[up], cells.col[up])), shape=cells.shape)
        by_ends, by_middle = (rising @ rising) * rising, (rising.T @ rising) * rising
        return np.asarray(by_ends.sum(axis=0) + by_ends.sum(axis=1) + by_middle.sum(axis=1), dtype=float)

    def _both_ways(self) -> tuple[Any, Any, Numbers]:
        sources, targets = self._links.sources.astype(np.int32), self._links.targets.astype(np.int32)
        back = np.flatnonzero(sources != targets) if not self.directed else sources[:0]
        return (
            np.append(sources, targets[back]),
            np.append(targets, sources[back]),
            np.append(self._weights, self._weights[back]),
        )


def largest_first(groups: NDArray[Any]) -> Indices:
    """The same groups, numbered from 0 by size."""
    return np.asarray(np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups])
