"""The layouts of JSON graphs that differ only in the names of their fields."""

from collections.abc import Mapping
from typing import NamedTuple

from graphwright.graph.data import KIND, RELATION

NESTED = "attributes"  # Graphology's place for attributes, and ours for those named like a structural key


class Dialect(NamedTuple):
    nodes: str
    links: str
    node_fields: Mapping[str, str] = {}  # the file's name for a field, and ours
    link_fields: Mapping[str, str] = {}
    directed: bool = True  # where the file does not say
    nested: tuple[str, ...] = ("properties", NESTED)


NODE_LINK = Dialect("nodes", "edges")  # NetworkX, Graphology, vis.js, Sigma
JSON_GRAPH_FORMAT = Dialect("nodes", "edges", nested=("metadata", *NODE_LINK.nested))
# The first whose two lists the file has is taken.
DIALECTS = (
    # kg-gen, and the MCP memory server
    Dialect("entities", "relations", {"entityType": KIND, "observations": "description"}, {"relationType": RELATION}),
    Dialect("elements", "connections", {"_id": "id", "element type": KIND}, {"connection type": RELATION}),  # Kumu
    Dialect("nodes", "links", directed=False),  # D3, as NetworkX also reads it
    NODE_LINK,
    Dialect("nodes", "relationships", {"caption": "name", "type": KIND}, {"type": RELATION}),  # arrows.app, LangChain
    Dialect(
        "vertices", "edges", {"_id": "id"}, {"_outV": "source", "_inV": "target", "_label": RELATION}
    ),  # GraphSON 1
)
NODE_LISTS = tuple(dict.fromkeys(each.nodes for each in DIALECTS))
LINK_LISTS = (*dict.fromkeys(each.links for each in DIALECTS), "rels", "triples")
