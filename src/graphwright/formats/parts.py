"""Collecting the nodes and links that a parser finds, one by one."""

from graphwright.graph.data import Attributes, GraphData, Link, NodeId
from graphwright.progress import note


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

    def build(self, exact_ids: dict[NodeId, NodeId] | None = None) -> GraphData:
        """`exact_ids` gives the true id of each node that the file had to spell another way."""
        nodes, links = self.nodes, self._links
        directed = any(self._directions) if links else self.directed
        if directed and not all(self._directions):
            two_way = [link for link, one_way in zip(links, self._directions, strict=True) if not one_way]
            note_two_way(len(two_way))
            links = links + [Link(target, source, rest) for source, target, rest in two_way if source != target]
        if exact_ids:
            nodes = {exact_ids.get(node, node): attributes for node, attributes in nodes.items()}
            links = [Link(exact_ids.get(u, u), exact_ids.get(v, v), attributes) for u, v, attributes in links]
        return GraphData.from_rows(nodes, links, directed, self.attributes)


def note_two_way(count: int) -> None:
    note(f"The graph mixes directed and undirected links; each of the {count} undirected ones became a link each way.")
