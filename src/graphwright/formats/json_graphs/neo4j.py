"""Neo4j's nodes and relationships, wherever they lie in an export by APOC, the Browser or the HTTP interface."""

from collections.abc import Iterator
from typing import Any

from graphwright.formats.parts import Parts
from graphwright.graph.data import KIND, RELATION, Attributes, GraphData
from graphwright.graph.values import items_of

_ENDS = (("start", "end"), ("startNode", "endNode"), ("startNodeElementId", "endNodeElementId"))


def read_records(document: Any) -> GraphData | None:
    """None if the document has no such records. The rows of a query's result may repeat one."""
    records = list(_records(document))
    links = [record for record in records if _ends(record)]
    if not records or (not links and any(_has_other_links(each) for each in items_of(document))):
        return None
    parts = Parts()
    for record in records:
        for node in (record,) if _is_node(record) else filter(_is_node, _ends(record)):
            known = parts.nodes.setdefault(_id(node), {})
            known |= _attributes(node, KIND, labels[0] if len(labels := items_of(node.get("labels"))) == 1 else labels)
    numbered = {record.get("id", record.get("identity", place)): record for place, record in enumerate(links)}
    for link in numbered.values():
        source, target = map(_id, _ends(link))
        parts.add_link(source, target, _attributes(link, RELATION, link.get("label", link.get("type"))), directed=True)
    return parts.build()


def _records(value: Any) -> Iterator[Attributes]:
    if isinstance(value, dict) and (_is_node(value) or _ends(value)):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _records(item)


def _is_node(value: Any) -> bool:
    if not isinstance(value, dict) or not isinstance(value.get("id", value.get("identity")), str | int):
        return False
    described = value.get("type") == "node" or isinstance(value.get("labels"), list)
    return described and value.keys() <= {"type", "id", "identity", "elementId", "labels", "properties"}


def _ends(record: Attributes) -> list[Any]:
    """Empty unless the record is a relationship."""
    is_link = record.get("type") == "relationship" or record.keys() >= {"type", "properties"}
    named = next((pair for pair in _ENDS if record.keys() >= set(pair)), ()) if is_link else ()
    return (
        [record[end] for end in named] if isinstance(record.get("id", record.get("identity")), str | int | None) else []
    )


def _has_other_links(top: Any) -> bool:
    return isinstance(top, dict) and any(top.get(name) for name in ("links", "edges", "relationships"))


def _id(node: Any) -> str:
    found = node.get("id", node.get("identity")) if isinstance(node, dict) else node
    if not isinstance(found, str | int):
        raise ValueError("a relationship has an end without an id")
    return str(found)


def _attributes(record: Attributes, name: str, value: object) -> Attributes:
    """A property never replaces the labels or the type."""
    properties = own if isinstance(own := record.get("properties"), dict) else {}
    if not value:
        return properties
    return {name: value} | {f"{key} (property)" if key == name else key: each for key, each in properties.items()}
