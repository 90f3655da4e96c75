"""Textbook graph algorithms, run by igraph. Nodes and links are given and returned as rows."""

import random
import threading
import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import igraph
import numpy as np
from numpy.typing import NDArray

from graphwright.errors import InputError
from graphwright.graph.data import Indices, Links

Numbers = NDArray[np.float64]

MOST_WORK = 2_000_000_000  # nodes times links: about half a minute for a search from every node
_MOST_LINKS_TO_PAIR = 20_000
_ITERATIONS = 1000
_SEEDED = threading.Lock()  # igraph has one random generator for the whole process


class Network:
    """`weights` has a number for each link: its length for paths, its capacity for flow, and else its strength."""

    def __init__(self, size: int, links: Links, directed: bool, weights: Sequence[float] | None = None) -> None:
        self.size, self._links, self._directed = size, links, directed
        self._weights = None if weights is None else [float(weight) for weight in weights]
        self._graph = igraph.Graph(size, np.column_stack([links.sources, links.targets]), directed=directed)

    def shortest_path(self, source: int, target: int) -> tuple[list[int], list[int]] | None:
        """The nodes and the links on the way."""
        with warnings.catch_warnings(action="ignore"):  # igraph warns of a target that it cannot reach
            [links] = self._graph.get_shortest_paths(source, target, weights=self._weights, output="epath")
        nodes = [source]
        for link in links:
            nodes.append(int(self._links.sources[link] + self._links.targets[link]) - nodes[-1])
        return (nodes, links) if nodes[-1] == target else None

    def maximum_flow(self, source: int, target: int) -> float:
        return float(self._graph.maxflow_value(source, target, self._weights))

    def components(self, strong: bool = False) -> Indices:
        return _largest_first(self._graph.connected_components("strong" if strong else "weak").membership)

    def communities(self) -> Indices:
        """By the Leiden method on modularity, ignoring direction. The same graph gives the same groups."""
        graph = self._graph.as_undirected("each") if self._directed else self._graph
        with _SEEDED:
            igraph.set_random_number_generator(random.Random(0))
            try:
                return _largest_first(graph.community_leiden("modularity", weights=self._weights).membership)
            finally:
                igraph.set_random_number_generator(random)

    def cycle(self) -> list[int]:
        """The nodes of one cycle, in order. Two undirected links between the same nodes are no cycle."""
        import networkx as nx

        graph = self._graph if self._directed else self._graph.copy().simplify(loops=False)
        if graph.is_acyclic():
            return []
        if loops := np.flatnonzero(self._links.sources == self._links.targets).tolist():
            return [int(self._links.sources[loops[0]])]
        # What is left of the graph once everything that cannot be on a cycle is pruned.
        if self._directed:
            rows = np.flatnonzero(self.components(strong=True) == 0).tolist()
        else:
            rows = np.flatnonzero(np.array(graph.coreness()) > 1).tolist()
        core: Any = (nx.DiGraph if self._directed else nx.Graph)(graph.induced_subgraph(rows).get_edgelist())
        return [rows[link[0]] for link in nx.find_cycle(core)]

    def order(self) -> list[int]:
        """Every node, each before those it links to. The graph must be directed and have no cycle."""
        return list(self._graph.topological_sorting())

    def matching(self) -> list[tuple[int, int]]:
        """As many links as can be chosen with no node in two."""
        graph = self._undirected
        two_sided, sides = graph.is_bipartite(return_types=True)
        if two_sided:
            partners = graph.maximum_bipartite_matching(sides).matching
            return [(row, partner) for row, partner in enumerate(partners) if row < partner]
        if graph.ecount() > _MOST_LINKS_TO_PAIR:
            raise InputError(f"Matching is limited to {_MOST_LINKS_TO_PAIR:,} links, unless the graph has two sides.")
        import networkx as nx

        return sorted(nx.max_weight_matching(nx.Graph(graph.get_edgelist()), maxcardinality=True))

    def diameter(self) -> float:
        self._check_work("The diameter")
        return float(self._graph.diameter(weights=self._weights))

    def triangles(self) -> int:
        degree = np.array(self._undirected.degree())
        return round(float((self.clustering() * degree * (degree - 1)).sum()) / 6)

    def density(self) -> float:
        return float(self._simple.density()) if self.size > 1 else 0.0

    def cut_nodes(self) -> list[int]:
        return sorted(self._undirected.articulation_points())

    @property
    def betweenness_sample(self) -> int:
        """From how many nodes paths are counted: all, unless the graph is large."""
        return min(self.size, max(32, MOST_WORK // max(len(self._links), 1) // 10))

    def betweenness(self) -> Numbers:
        """The share of shortest paths between other nodes that pass through each node."""
        if self._weights and not all(self._weights):
            raise InputError("Betweenness needs every link's weight to be above zero.")
        sources = np.random.default_rng(0).permutation(self.size)[: self.betweenness_sample].tolist()
        sample = {"sources": sources} if len(sources) < self.size else {}
        graph = self._graph if self._weights else self._simple
        paths = np.array(graph.betweenness(weights=self._weights, **sample)) * self.size / max(len(sources), 1)
        return np.asarray(paths * (1 if self._directed else 2) / max((self.size - 1) * (self.size - 2), 1))

    def closeness(self) -> Numbers:
        """Over the nodes that reach each node, scaled by their share (Wasserman and Faust), as NetworkX has it."""
        self._check_work("Closeness")
        others = np.array(self._graph.neighborhood_size(order=self.size, mode="in")) - 1
        within: Numbers = np.nan_to_num(np.array(self._graph.closeness(mode="in", weights=self._weights)))
        return np.asarray(within * others / max(self.size - 1, 1))

    def pagerank(self) -> Numbers:
        return np.array(self._graph.pagerank(weights=self._weights))

    def eigenvector(self) -> Numbers:
        """By power iteration from equal scores, as NetworkX has it. igraph's solver fails on a graph in pieces."""
        links = Links(self._links.sources, self._links.targets, {"weight": self._weights} if self._weights else {})
        links = links if self._directed else links.with_reverses()
        weights, scores = np.array(links.columns.get("weight", 1.0)), np.ones(self.size)
        for _ in range(_ITERATIONS):
            last, scores = scores, scores + np.bincount(links.targets, weights * scores[links.sources], self.size)
            scores /= np.linalg.norm(scores)
            if np.abs(scores - last).sum() < 1e-10 * self.size:
                break
        return scores

    def clustering(self) -> Numbers:
        return np.array(self._undirected.transitivity_local_undirected(mode="zero"))

    @cached_property
    def _simple(self) -> Any:
        return self._graph.copy().simplify()

    @cached_property
    def _undirected(self) -> Any:
        return self._simple.as_undirected()

    def _check_work(self, what: str) -> None:
        if self.size * len(self._links) > MOST_WORK:
            raise InputError(f"{what} is limited to graphs whose nodes times links are at most {MOST_WORK:,}.")


def _largest_first(membership: Sequence[int]) -> Indices:
    """The same groups, numbered from 0 by size."""
    groups = np.array(membership, dtype=np.int64)
    return np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups]
