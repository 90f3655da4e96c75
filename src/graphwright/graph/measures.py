"""The figures that are computed for each node from the links."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphwright.errors import InputError
from graphwright.graph.selection import bare_links, column_named, network_of, weights_of
from graphwright.graph.snapshot import Snapshot

DEGREES = ("degree", "in_degree", "out_degree")
CENTRALITIES = ("pagerank", "betweenness", "closeness", "eigenvector", "clustering")
GROUPINGS = ("community", "component")
MEASURES = (*DEGREES, *CENTRALITIES, *GROUPINGS)


def measure(graph: Snapshot, name: str, relation: str | None = None, weight: str | None = None) -> NDArray[Any]:
    return graph.remember(("measure", name, relation, weight), lambda: _computed(graph, name, relation, weight))


def node_values(graph: Snapshot, name: str) -> Sequence[Any]:
    """Each node's attribute of this name, or else its measure."""
    name = column_named(dict.fromkeys([*graph.nodes.columns, "name", *MEASURES]), name, "node")
    if name in graph.nodes.columns:
        return graph.nodes.columns[name]
    return graph.texts.captions if name == "name" else list(measure(graph, name).tolist())


def caveat(graph: Snapshot, name: str, relation: str | None = None, weight: str | None = None) -> str:
    """What a reader must know of a measure that is not exact."""
    if name != "betweenness" or not len(graph.nodes):
        return ""
    from graphwright.graph.centrality import betweenness_sources

    sample = len(betweenness_sources(network_of(graph, relation, weight)))
    return f"Betweenness is estimated from {sample:,} nodes." if sample < len(graph.nodes) else ""


def _computed(graph: Snapshot, name: str, relation: str | None, weight: str | None) -> NDArray[Any]:
    if not len(graph.nodes):
        return np.zeros(0)
    if name in DEGREES:
        links, weights = bare_links(graph, relation), weights_of(graph, relation, weight) if weight else None
        out, into = (np.bincount(ends, weights, len(graph.nodes)) for ends in (links.sources, links.targets))
        degrees = out + into if name == "degree" or not graph.directed else out if name == "out_degree" else into
        return _rounded(degrees) if weight else degrees
    from graphwright.graph import centrality

    if weight and name in ("clustering", "component"):
        raise InputError(f"{name} takes no weight.")
    network = network_of(graph, relation, weight)
    if name in GROUPINGS:
        return 1 + (network.communities() if name == "community" else network.components()).astype(np.int64)
    return _rounded(getattr(centrality, name)(network))


def _rounded(figures: NDArray[Any]) -> NDArray[Any]:
    """To 12 digits, so that equals tie. Whole numbers stay exact."""
    places = np.floor(np.log10(np.abs(figures), where=figures != 0, out=np.zeros(len(figures))))
    scale = 10.0 ** np.clip(11 - places, 0, 15)
    return np.asarray(np.round(figures * scale) / scale)
