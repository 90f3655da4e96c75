"""JSON graphs: node-link (NetworkX, D3, Graphology, vis.js) and Cytoscape."""

import json
import re
from collections.abc import Hashable
from pathlib import Path
from typing import IO, Any

from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts
from graphwright.formats.source import read_text, split_lines
from graphwright.formats.tables import headers
from graphwright.graph.data import Attributes, GraphData, NodeId, find_column
from graphwright.graph.values import from_json, tagged

NESTED = "attributes"  # Graphology's place for attributes, and ours for those named like a structural key
_ID_KEYS = ("id", "key", "name", "label")
_ENDS = ("source", "target")


def read(path: Path, options: ReadOptions) -> GraphData:
    document = _document(read_text(path, options.encoding))
    top = (
        {"elements" if _is_cytoscape(document) else "links": document}
        if isinstance(document, list)
        else _object(document, "the file")
    )
    if (elements := _entry(top, "elements")) is not None:
        return _cytoscape(top, elements)
    nodes, links = _entry(top, "nodes"), _entry(top, "links", "edges", "relationships", "rels", "connections")
    if nodes is None and links is None:
        raise ValueError("it has no nodes, links or elements")
    if links is None and isinstance(top.get("adjacency"), list):
        links = _adjacent(_list(nodes, "nodes"), top["adjacency"], top.get("directed") is True)
    if links is None and (
        others := [key for key, value in top.items() if isinstance(value, list) and value and value is not nodes]
    ):
        raise ValueError(f"it has no links or edges. If they are in {others[0]!r}, rename that")
    nodes, links = _list(nodes, "nodes"), _list(links, "links")
    if _is_cytoscape(nodes):
        return _cytoscape(top, {"nodes": nodes, "edges": links})
    parts = Parts()
    stated = _entry(top, "directed")
    kind = _object(top.get("options") or {}, "options").get("type")
    # D3's nodes and links are undirected unless they say otherwise, as NetworkX also reads them.
    usually = kind != "undirected" and not (nodes and find_column(top, ["links"]))
    parts.directed = usually if stated is None else str(stated).lower() in ("true", "1")
    parts.attributes = own if isinstance(own := _entry(top, "graph", NESTED), dict) else {}
    _add_all(parts, nodes, links, options, counted_keys=top.get("multigraph") is True)
    return parts.build()


def _document(text: str) -> Any:
    """Neo4j's APOC writes a node or a relationship on each line."""
    if not re.match(r'\s*\{\s*"type"\s*:\s*"(node|relationship)"', text):
        return from_json(text)
    records = [_object(from_json(line), "a line") for _, line in split_lines(text)]
    types = [record.pop("type", None) for record in records]
    return {
        f"{kind}s": [each for each, own in zip(records, types, strict=True) if own == kind]
        for kind in ("node", "relationship")
    }


def _adjacent(nodes: list[Any], lists: list[Any], directed: bool) -> list[Attributes]:
    """NetworkX's adjacency layout, in which an undirected link is listed at both ends."""
    places = {_id(node): place for place, node in enumerate(nodes)}
    return [
        {name: value for name, value in entry.items() if name != "id"} | {"source": _id(node), "target": _id(entry)}
        for node, entries in zip(nodes, lists, strict=True)
        for entry in (_object(each, "a neighbour") for each in _list(entries, "adjacency"))
        if directed or places.get(_id(entry), len(nodes)) >= places[_id(node)]
    ]


def _entry(document: Attributes, *names: str) -> Any:
    return document.get(find_column(document, names) or "")


def _object(value: Any, what: str) -> Attributes:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object")
    return value


def _list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list | None):
        raise ValueError(f"{what} must be a list")
    return value or []


def _is_cytoscape(items: Any) -> bool:
    return (
        isinstance(items, list)
        and bool(items)
        and isinstance(items[0], dict)
        and isinstance(items[0].get("data"), dict)
        and not items[0].keys() & {"id", *_ENDS}
    )


def _cytoscape(top: Attributes, elements: Any) -> GraphData:
    """Cytoscape's links are directed, unless NetworkX wrote the file and says otherwise."""
    if isinstance(elements, dict):
        nodes, links = _list(_entry(elements, "nodes"), "nodes"), _list(_entry(elements, "edges"), "edges")
    else:
        is_link = [_flattened(each).keys() >= set(_ENDS) for each in _list(elements, "elements")]
        nodes, links = (
            [each for each, link in zip(elements, is_link, strict=True) if link == wanted] for wanted in (False, True)
        )
    parts = Parts()
    parts.directed, parts.attributes = top.get("directed") is not False, _object(top.get("data") or {}, "data")
    _add_all(parts, list(map(_flattened, nodes)), list(map(_flattened, links)), ReadOptions(), counted_keys=False)
    return parts.build()


def _flattened(element: Any) -> Attributes:
    element = _object(element, "an element")
    classes = {"classes": element["classes"]} if element.get("classes") else {}
    return (
        _object(element.get("position") or {}, "a position")
        | classes
        | _object(_entry(element, "data"), "an element's data")
    )


def _add_all(parts: Parts, nodes: list[Any], links: list[Any], options: ReadOptions, counted_keys: bool) -> None:
    listed: list[NodeId] = []
    for position, entry in enumerate(nodes):
        attributes = dict(entry) if isinstance(entry, dict) else {"id": entry}
        key = find_column(attributes, _ID_KEYS)
        is_id = key is not None and key.lower() in ("id", "key")
        node = _id(position if key is None else attributes.pop(key) if is_id else attributes[key])
        if not is_id and node in parts.nodes:  # D3 tells namesakes apart by position
            node = f"{node} ({position})"
        listed.append(node)
        parts.add_node(node, _unnested(attributes))
    rows = [_link(entry, options, number) for number, entry in enumerate(links, start=1)]
    ends = {end for row in rows for end in row[:2]}
    spelled = {str(node): node for node in listed}
    positions = {spelling: node for place, node in enumerate(listed) for spelling in (place, str(place))}
    by_position = ends <= positions.keys() and not all(end in parts.nodes or str(end) in spelled for end in ends)
    for source, target, attributes in rows:
        if counted_keys and type(attributes.get("key")) is int:
            del attributes["key"]
        directed = attributes.pop("undirected", None) is not True and parts.directed
        pair = (
            positions[end] if by_position else end if end in parts.nodes else spelled.get(str(end), end)
            for end in (source, target)
        )
        parts.add_link(next(pair), next(pair), _unnested(attributes), directed)


def _link(entry: Any, options: ReadOptions, number: int) -> tuple[Any, Any, Attributes]:
    if isinstance(entry, list) and len(entry) == 2:
        return _id(entry[0]), _id(entry[1]), {}
    attributes = dict(_object(entry, "a link"))
    usual = not options.source and not options.target and attributes.keys() >= set(_ENDS)
    if (ends := _ENDS if usual else headers.find_ends([key for key in attributes if key != "id"], options)) is None:
        raise ValueError(f"link {number} has no source and target")
    source, target = _id(attributes.pop(ends[0])), _id(attributes.pop(ends[1]))
    return source, target, attributes


def _id(value: Any) -> Any:
    if isinstance(value, dict) and (key := find_column(value, _ID_KEYS)):  # a running D3 layout puts nodes in links
        return _id(value[key])
    value = tuple(map(_id, value)) if isinstance(value, list) else value
    if value is None or not isinstance(value, Hashable):
        raise ValueError(f"{json.dumps(tagged(value))[:40]} cannot be a node's id")
    return value


def _unnested(attributes: Attributes) -> Attributes:
    nested = [attributes.pop(key) for key in ("properties", NESTED) if isinstance(attributes.get(key), dict)]
    return attributes | {name: value for each in nested for name, value in each.items()}


def _record(structure: Attributes, attributes: Attributes) -> Attributes:
    reserved = {NESTED, "properties", "undirected", "key", "data", *structure}
    clashing = {name: value for name, value in attributes.items() if name in reserved}
    rest = {name: value for name, value in attributes.items() if name not in reserved}
    return structure | rest | ({NESTED: clashing} if clashing else {})


def _records(data: GraphData) -> tuple[list[Attributes], list[Attributes]]:
    nodes = [_record({"id": node}, attributes) for node, attributes in data.nodes]
    return nodes, [_record({"source": source, "target": target}, rest) for source, target, rest in data.each_link()]


def write_node_link(data: GraphData, file: IO[bytes]) -> None:
    nodes, links = _records(data)
    parallel = data.has_parallel_links()
    _dump(
        {"directed": data.directed, "multigraph": parallel, "graph": data.attributes, "nodes": nodes, "edges": links},
        file,
    )


def write_cytoscape(data: GraphData, file: IO[bytes]) -> None:
    nodes, links = ([{"data": record} for record in records] for records in _records(data))
    _dump({"data": data.attributes, "directed": data.directed, "elements": {"nodes": nodes, "edges": links}}, file)


def _dump(document: Attributes, file: IO[bytes]) -> None:
    file.write(json.dumps(tagged(document), ensure_ascii=False).encode(errors="backslashreplace"))
