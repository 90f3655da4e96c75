"""One node with its attributes and links."""

from collections import defaultdict

from pydantic import Field

from graphwright.graph.data import row_of
from graphwright.operations.base import Arguments, Node
from graphwright.operations.findings import Finding, counted, finding, shown, some_names
from graphwright.operations.workspace import Workspace


class InspectArguments(Arguments):
    node: Node = Field(description="The node's id or name.")


def inspect_node(workspace: Workspace, arguments: InspectArguments) -> Finding:
    graph = workspace.graph.snapshot()
    row, links = graph.names.find(arguments.node), graph.links
    neighbours = defaultdict(list)
    for link in links.touching(row).tolist():
        leaves, relation = links.sources[link] == row, links.relations[link] or "linked"
        way = f"{relation} {'->' if leaves else '<-'}" if graph.directed else f"{relation}:"
        neighbours[way].append(int(links.targets[link] if leaves else links.sources[link]))
    entries = [f"{name}: {shown(value)}" for name, value in row_of(graph.nodes.columns, row).items()]
    entries += [f"{way} {some_names(graph, rows, 10)}" for way, rows in neighbours.items()]
    statement = (
        f"{graph.label(row)} has the id {graph.nodes.id_strings[row]} and {counted(len(links.touching(row)), 'link')}."
    )
    return finding(graph, [f"look at {graph.label(row)}"], statement, entries=entries, nodes=[row])
