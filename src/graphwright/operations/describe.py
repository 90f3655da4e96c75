"""A graph's size and schema."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphwright.graph.data import Columns
from graphwright.graph.values import plain
from graphwright.operations.base import Arguments, Node, Result
from graphwright.operations.workspace import Workspace

_HUBS = 5
_TYPE_NAMES = {"str": "text", "int": "integer", "float": "number", "bool": "boolean"}


class DescribeArguments(Arguments):
    pass


class Hub(Result):
    node: Node
    name: str
    links: int


class Description(Result):
    nodes: int
    edges: int
    directed: bool
    isolated_nodes: int
    unapproved_edges: int
    name: list[str]
    text: list[str]
    node_attributes: dict[str, str]
    edge_attributes: dict[str, str]
    relations: dict[str, int]
    hubs: list[Hub]


def describe(workspace: Workspace, arguments: DescribeArguments) -> Description:
    graph = workspace.graph.snapshot()
    degree = np.bincount(np.append(graph.links.sources, graph.links.targets), minlength=len(graph.nodes))
    hubs = [row for row in np.argsort(-degree, kind="stable")[:_HUBS].tolist() if degree[row]]
    return Description(
        nodes=len(graph.nodes),
        edges=len(graph.links),
        directed=graph.directed,
        isolated_nodes=int((degree == 0).sum()),
        unapproved_edges=len(graph.links) - len(graph.trusted_links),
        name=graph.texts.name_columns,
        text=graph.texts.text_columns,
        node_attributes=_types(graph.nodes.columns),
        edge_attributes=_types(graph.links.columns),
        relations=graph.relation_counts,
        hubs=[Hub(node=graph.nodes.ids[row], name=graph.texts.names[row], links=int(degree[row])) for row in hubs],
    )


def _types(columns: Columns) -> dict[str, str]:
    return {name: _type_of(values) for name, values in columns.items()}


def _type_of(values: Sequence[Any]) -> str:
    examples = dict(zip(map(type, values), values, strict=True)).values()
    names = {type(plain(value)).__name__ for value in examples if value is not None}
    return " or ".join(sorted(_TYPE_NAMES.get(name, name) for name in names))
