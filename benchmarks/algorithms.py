"""seconds on a million undirected links among 200,000 nodes, beside NetworkX. Each side starts from the two columns of
links, so its time includes building its own graph; in brackets is the time once that is built. graphwright is timed
below its tools, at `Network`. Results are checked to agree.
Betweenness is estimated from the same sample of sources, and communities are compared by modularity.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from benchmarks.harness import figure, table, timed, times
from benchmarks.synthetic import random_links
from graphwright.graph import centrality
from graphwright.graph.algorithms import Network
from graphwright.graph.data import Links

NODES = 200_000
PAIR = 1, 2


class Job(NamedTuple):
    name: str
    ours: Callable[[Network], Any]
    theirs: Callable[[nx.Graph], Any]
    agree: Callable[[Any, Any], bool]
    weighted: bool = False


def close(ours: np.ndarray, theirs: dict) -> bool:
    return np.allclose(ours, list(theirs.values()), rtol=1e-3, atol=1e-7)


def jobs(graph: nx.Graph, sources: list[int]) -> list[Job]:
    def in_proportion(ours: np.ndarray, theirs: dict) -> bool:
        return close(ours * sum(theirs.values()) / ours.sum(), theirs)

    def as_modular(ours: np.ndarray, theirs: list) -> bool:
        groups = np.split(np.argsort(ours), np.bincount(ours).cumsum()[:-1])
        return (
            nx.community.modularity(graph, [set(each.tolist()) for each in groups])
            > nx.community.modularity(graph, theirs) - 0.01
        )

    return [
        Job(
            "Shortest path",
            lambda n: n.shortest_path(*PAIR)[1],
            lambda g: nx.shortest_path_length(g, *PAIR),
            np.isclose,
        ),
        Job(
            "Lightest path",
            lambda n: n.shortest_path(*PAIR)[1],
            lambda g: nx.bidirectional_dijkstra(g, *PAIR)[0],
            np.isclose,
            True,
        ),
        Job(
            "Maximum flow",
            lambda n: n.maximum_flow(*PAIR),
            lambda g: nx.maximum_flow_value(g, *PAIR, "weight"),
            np.isclose,
            True,
        ),
        Job("Components", lambda n: n.components().max() + 1, nx.number_connected_components, np.isclose),
        Job("PageRank", centrality.pagerank, lambda g: nx.pagerank(g, tol=1e-10 / NODES, max_iter=1000), close),
        Job("Clustering", centrality.clustering, nx.clustering, close),
        Job(
            "Betweenness",
            centrality.betweenness,
            lambda g: nx.betweenness_centrality_subset(g, sources, g),
            in_proportion,
        ),
        Job("Communities", Network.communities, lambda g: nx.community.louvain_communities(g, seed=0), as_modular),
    ]


def measure(data: Path, scratch: Path) -> str:
    sources, targets = random_links(NODES)
    weights = np.random.default_rng(0).integers(1, 100, len(sources)).astype(float)

    def network(weighted: bool) -> Network:
        return Network(NODES, Links(sources, targets), False, weights if weighted else None)

    def build(weighted: bool) -> nx.Graph:
        graph, columns = nx.empty_graph(NODES), [each.tolist() for each in (sources, targets, weights)[: 2 + weighted]]
        (graph.add_weighted_edges_from if weighted else graph.add_edges_from)(zip(*columns, strict=True))
        return graph

    built, rows = {weighted: timed(build, weighted) for weighted in (False, True)}, []
    Network(2, Links(sources[:0], targets[:0]), False).communities()  # imports
    for job in jobs(built[False].result, centrality.betweenness_sources(network(False)).tolist()):
        own, (building, graph) = network(job.weighted), built[job.weighted]
        first, again, peer = timed(job.ours, own), timed(job.ours, own), timed(job.theirs, graph)
        assert job.agree(first.result, peer.result), job.name
        pairs = (first.seconds, again.seconds), (building + peer.seconds, peer.seconds)
        ratios = (times(theirs / ours) for ours, theirs in zip(*pairs, strict=True))
        rows.append([job.name, *("{} ({})".format(*map(figure, pair)) for pair in pairs), "{} ({})".format(*ratios)])
    return table(["Work", "graphwright", "NetworkX", "Ratio"], rows)
