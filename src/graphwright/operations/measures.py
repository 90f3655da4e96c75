"""A node's attributes, and the measures that are computed from the links and used like attributes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from graphwright.errors import InputError
from graphwright.graph.names import fold
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments
from graphwright.operations.conditions import column_named
from graphwright.operations.findings import whole
from graphwright.operations.selection import network_of, select_links, weights_of

DEGREES = ("degree", "in_degree", "out_degree")
CENTRALITIES = ("pagerank", "betweenness", "closeness", "eigenvector", "clustering")
GROUPINGS = ("community", "component")
MEASURES = (*DEGREES, *CENTRALITIES, *GROUPINGS)


class Measured(Arguments):
    relation: str | None = Field(None, description="For a measure: count only links of this relation.")
    weight: str | None = Field(None, description="For a measure: the link attribute to weigh links by.")


def node_values(
    graph: Snapshot, attribute: str, relation: str | None = None, weight: str | None = None
) -> tuple[str, Sequence[Any]]:
    """What the attribute is called in an answer, and each node's value. The graph's own attributes come first."""
    name = column_named(dict.fromkeys([*graph.nodes.columns, "name", *MEASURES]), attribute, "node")
    if name in graph.nodes.columns and not (name in MEASURES and (relation or weight)):
        return name, graph.nodes.columns[name]
    if fold(name) == "name":
        return name, graph.texts.names
    values = graph.remember(("measure", name, relation, weight), lambda: _measure(graph, name, relation, weight))
    words = name + (f" over {relation}" if relation else "") + (f" by {weight}" if weight else "")
    if name == "betweenness":
        from graphwright.graph.centrality import betweenness_sources

        sample = len(betweenness_sources(network_of(graph, relation, weight)))
        words += f" (estimated from {sample:,} nodes)" * (sample < len(values))
    return words, values


def _measure(graph: Snapshot, name: str, relation: str | None, weight: str | None) -> list[float]:
    if not len(graph.nodes):
        return []
    if name in DEGREES:
        links = select_links(graph, relation)
        weights = np.array(weights_of(links, weight), dtype=float) if weight else None
        out, into = (np.bincount(ends, weights, len(graph.nodes)) for ends in (links.sources, links.targets))
        degrees = out + into if name == "degree" or not graph.directed else out if name == "out_degree" else into
        return list(map(whole, degrees.tolist())) if weight else list(degrees.tolist())
    from graphwright.graph import centrality

    if weight and name in ("clustering", "component"):
        raise InputError(f"{name} takes no weight.")
    network = network_of(graph, relation, weight)
    if name in GROUPINGS:
        return list((1 + (network.communities() if name == "community" else network.components())).tolist())
    return list(np.round(getattr(centrality, name)(network), 12).tolist())  # rounded, so that equals tie
