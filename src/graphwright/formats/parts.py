"""Collecting the nodes and links that a parser finds, one by one."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from graphwright.graph.data import Attributes, GraphData, Link, Links, NodeId, to_columns
from graphwright.graph.values import as_text, comparable, items_of
from graphwright.progress import note

MAX_DECLARED_NODES = 10_000_000  # that a file may give by their number alone
MAX_EXPANDED_LINKS = 1_000_000  # beyond one for each character, from statements such as {a b} -> {c d}


class Parts:
    def __init__(self) -> None:
        self.nodes: dict[NodeId, Attributes] = {}
        self.attributes: Attributes = {}
        self.directed = True  # of a graph without links
        self._links: list[Link] = []
        self._directions: list[bool] = []

    def add_node(self, node: NodeId, attributes: Attributes) -> None:
        if self.nodes.setdefault(node, attributes) != attributes:
            raise ValueError(f"two different nodes have the id {node!r}")

    def add_link(self, source: NodeId, target: NodeId, attributes: Attributes, directed: bool) -> None:
        self._links.append(Link(source, target, attributes))
        self._directions.append(directed)

    def labels_as_ids(self) -> dict[NodeId, NodeId]:
        """Where ids only count the nodes off and each label is unique, the label is the real id."""
        labels: dict[NodeId, NodeId] = {
            node: str(each["label"]) for node, each in self.nodes.items() if each.get("label") is not None
        }
        counted = any(list(self.nodes) == [str(first + place) for place in range(len(self.nodes))] for first in (0, 1))
        return labels if counted and len(set(labels.values())) == len(self.nodes) else {}

    def build(self, exact_ids: dict[NodeId, NodeId] | None = None) -> GraphData:
        """`exact_ids` gives the true id of each node that the file had to spell another way."""
        nodes, links = self.nodes, self._links
        directed = any(self._directions) if links else self.directed
        if exact_ids:
            nodes = {exact_ids.get(node, node): attributes for node, attributes in nodes.items()}
            links = [Link(exact_ids.get(u, u), exact_ids.get(v, v), attributes) for u, v, attributes in links]
        data = GraphData.from_rows(nodes, links, directed, self.attributes)
        return (
            replace(data, links=one_way_only(data.links, np.array(self._directions, dtype=bool))) if directed else data
        )


def merged(records: list[Attributes]) -> Attributes:
    """Several records of one node. Descriptions are joined, and other values that differ become a list."""
    result: Attributes = {}
    for name, cells in to_columns(records).items():
        values = list({comparable(item): item for cell in cells for item in items_of(cell)}.values())
        is_one = len(values) == 1 and not any(isinstance(cell, list) for cell in cells)
        result[name] = "\n".join(map(as_text, values)) if name == "description" else values[0] if is_one else values
    return result


def number_in(text: str) -> int | float | None:
    if not re.fullmatch(r"[-+]?([0-9]{1,18}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?", text) or re.match(
        r"0[0-9]", text
    ):
        return None
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def one_way_only(links: Links, one_way: NDArray[np.bool_]) -> Links:
    """In a file that mixes directed and undirected links, each undirected one becomes a link each way."""
    if one_way.all() or not one_way.any():
        return links
    note(f"The graph is directed, so each of its {(~one_way).sum()} undirected links became a link each way.")
    return links.with_reverses(~one_way)
