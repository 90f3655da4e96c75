"""Paths and flow between two nodes."""

from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from graphwright.errors import InputError
from graphwright.graph.selection import known_relation, link_rows, network_of
from graphwright.graph.values import whole
from graphwright.operations.base import Arguments, Node
from graphwright.operations.findings import Finding, counted, finding, shown
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace


class PathArguments(Arguments):
    source: Node
    target: Node
    report: Literal["path", "exists", "flow"] = "path"
    weight: str | None = Field(None, description="A link attribute")
    relation: str | None = None
    either_way: bool = False


@operation("find_path", "Find the shortest path, or the maximum flow.")
def find_path(workspace: Workspace, arguments: PathArguments) -> Finding:
    graph, weight = workspace.graph.snapshot(), arguments.weight or None
    source, target = graph.names.find(arguments.source), graph.names.find(arguments.target)
    relation = known_relation(graph, arguments.relation or None)
    network = network_of(graph, relation, weight, not arguments.either_way)
    ends = f"from {graph.label(source)} to {graph.label(target)}"
    how = (
        ends
        + f" over {relation} links" * bool(relation)
        + ", in either direction" * (arguments.either_way and graph.directed)
    )
    if arguments.report == "flow":
        if source == target:
            raise InputError("A flow needs two different nodes.")
        flow = whole(network.maximum_flow(source, target))
        reading = f"find the maximum flow {how}, with each link carrying {f'its {weight}' if weight else 1}"
        return finding(graph, [reading], f"The maximum flow is {shown(flow)}.", value=flow, about=[source, target])
    nodes, length = network.shortest_path(source, target)
    between = (graph.links.between(*pair, network.directed) for pair in pairwise(nodes))
    used = (graph.links.take(np.intersect1d(rows, link_rows(graph, relation))) for rows in between)
    way = " -> ".join(map(graph.label, nodes))
    if arguments.report == "exists":
        statement = f"Yes: {way}." if nodes else f"No, there is no path {ends}."
        return finding(graph, [f"see if there is a path {how}"], statement, value=bool(nodes), about=nodes, links=used)
    reading = f"find the shortest path {how}, by {weight or 'the number of links'}"
    if not nodes:
        return finding(graph, [reading], f"The graph holds no answer: there is no path {ends}.")
    total = f", with a total {weight} of {shown(whole(length))}" if weight else ""
    statement = f"{way}: {counted(len(nodes) - 1, 'link')}{total}."
    return finding(graph, [reading], statement, nodes=nodes, value=whole(length), links=used)
