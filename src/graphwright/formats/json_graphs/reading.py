"""Reading a graph from JSON or JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

from graphwright.formats.json_graphs import neo4j
from graphwright.formats.json_graphs.dialects import Dialect
from graphwright.formats.json_graphs.layouts import Lists, an_object, find_lists
from graphwright.formats.lists.layouts import has_relation_between
from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts, merged
from graphwright.formats.source import read_text, split_lines
from graphwright.formats.tables import headers
from graphwright.graph.data import RELATION, Attributes, GraphData, NodeId, find_column
from graphwright.graph.values import from_json, is_number, items_of, tagged

_TRUE_IDS, _NAMES = ("id", "key", "node_id", "nodeid"), ("name", "label")
_ID_KEYS = (*_TRUE_IDS, *_NAMES)
_ENDS = ("source", "target")
_OF_NEO4J = re.compile(r'"labels"\s*:\s*\[|"type"\s*:\s*"(node|relationship)"')


def read(path: Path, options: ReadOptions) -> GraphData:
    document = _document(text := read_text(path, options.encoding))
    first = next(iter(items_of(document)), None)
    keys = first.keys() if isinstance(first, dict) else set[str]()
    if keys & {"@context", "@graph", "@id", "@type"} or (any("://" in key for key in keys) and '"@' in text):
        from graphwright.formats.rdf.reading import from_text

        return from_text(text, "jsonld")
    if "directed" not in keys and _OF_NEO4J.search(text) and (data := neo4j.read_records(document)):
        return data
    is_one_record = first is document and "entityType" in keys
    return _graph(find_lists([document] if is_one_record else document), options)


def _document(text: str) -> Any:
    """JSON Lines give a list, whatever the file is called."""
    try:
        return from_json(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data" or "\n" in text[: error.pos].strip():
            raise
    records = []
    for number, line in split_lines(text):
        try:
            records.append(from_json(line))
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number + 1}: {error.msg}") from error
    return records


def _graph(lists: Lists, options: ReadOptions) -> GraphData:
    parts, dialect, listed = Parts(), lists.dialect, list[NodeId]()
    parts.directed, parts.attributes = lists.directed, lists.attributes
    entries = lists.links if dialect.nodes == "entities" else _with_named_fields(lists.links)
    rows = [_link(entry, dialect, options, number) for number, entry in enumerate(entries, start=1)]
    ends = {end for row in rows for end in row[:2]}
    repeated: dict[NodeId, list[Attributes]] = {}
    for position, entry in enumerate(lists.nodes):
        attributes = _renamed(entry, dialect.node_fields) if isinstance(entry, dict) else {"id": entry}
        key = find_column(attributes, _ID_KEYS)
        is_id = key is not None and key.lower() in _TRUE_IDS
        node = _id(position if key is None else attributes.pop(key) if is_id else attributes[key])
        attributes = _unnested(attributes, dialect.nested, dialect.node_fields)
        if is_id or node not in parts.nodes:
            parts.add_node(node, attributes)
        elif dialect.nodes == "entities" or node in ends:  # the name is all that identifies it
            repeated.setdefault(node, [parts.nodes[node]]).append(attributes)
        else:  # D3 tells namesakes apart by position
            parts.add_node(node := f"{node} ({position})", attributes)
        listed.append(node)
    parts.nodes |= {node: merged(records) for node, records in repeated.items()}
    meant = _nodes_meant(ends, listed, parts.nodes)
    for source, target, attributes in rows:
        if lists.counted_keys and type(attributes.get("key")) is int:
            del attributes["key"]
        directed = _is_directed(attributes, lists.directed, lists.says_it_once)
        attributes = _unnested(attributes, dialect.nested, dialect.link_fields)
        parts.add_link(meant.get(source, source), meant.get(target, target), attributes, directed)
    return parts.build()


def _with_named_fields(links: list[Any]) -> list[Any]:
    """Rows of three texts may have the relation in the middle or last, as in a text file."""
    rows = [row for row in links if isinstance(row, list)]
    if any(isinstance(end, float) and not end.is_integer() for row in rows for end in row[:2]):
        raise ValueError("its rows hold figures, and not the ends of links")
    if not rows or not all(isinstance(row, list) and list(map(type, row)) == [str] * 3 for row in links):
        return links
    return links if has_relation_between(rows) else [[source, relation, target] for source, target, relation in rows]


def _nodes_meant(ends: set[NodeId], listed: list[NodeId], nodes: dict[NodeId, Attributes]) -> dict[NodeId, NodeId]:
    """Links may name their ends by position, by an id in another type, or by a name that only one node has."""
    spelled = {str(node): node for node in listed}
    meant = {end: spelled[str(end)] for end in ends - nodes.keys() if str(end) in spelled}
    if not (unknown := ends - nodes.keys() - meant.keys()):
        return meant
    positions: dict[NodeId, NodeId] = {each: node for place, node in enumerate(listed) for each in (place, str(place))}
    if ends <= positions.keys():
        return positions
    names = {node: str(each[key]) for node, each in nodes.items() if (key := find_column(each, _NAMES))}
    uses = Counter(names.values())
    return meant | {name: node for node, name in names.items() if name in unknown and uses[name] == 1}


def _is_directed(attributes: Attributes, usually: bool, says_it_once: bool) -> bool:
    """As Graphology, JSON Graph Format and Kumu say it for one link. What says so is then no attribute."""
    if attributes.pop("undirected", None) is True:
        return False
    if not says_it_once and isinstance(attributes.get("directed"), bool):
        return bool(attributes.pop("directed"))
    if not says_it_once and attributes.get("direction") in ("directed", "undirected", "mutual"):
        return bool(attributes.pop("direction") == "directed")
    return usually


def _link(entry: Any, dialect: Dialect, options: ReadOptions, number: int) -> tuple[Any, Any, Attributes]:
    match entry:
        case [source, target]:
            return _id(source), _id(target), {}
        case [source, target, dict() as attributes]:
            return _id(source), _id(target), attributes
        case [source, target, weight] if is_number(weight):
            return _id(source), _id(target), {"weight": weight}
        case [source, str() as relation, target]:
            return _id(source), _id(target), {RELATION: relation}
    attributes = _renamed(an_object(entry, "a link"), dialect.link_fields)
    usual = not options.source and not options.target and attributes.keys() >= set(_ENDS)
    if (ends := _ENDS if usual else headers.find_ends([key for key in attributes if key != "id"], options)) is None:
        raise ValueError(f"link {number} has no source and target")
    return _id(attributes.pop(ends[0])), _id(attributes.pop(ends[1])), attributes


def _id(value: Any) -> Any:
    if isinstance(value, dict) and (key := find_column(value, _ID_KEYS)):  # a running D3 layout puts nodes in links
        return _id(value[key])
    value = tuple(map(_id, value)) if isinstance(value, list) else value
    if value is None or not isinstance(value, Hashable):
        raise ValueError(f"{json.dumps(tagged(value))[:40]} cannot be a node's id")
    return value


def _renamed(record: Attributes, fields: Mapping[str, str]) -> Attributes:
    """A field keeps its name where ours is taken. A list that becomes the description has an item on each line."""
    renamed = dict(record)
    for theirs, ours in fields.items():
        if theirs in renamed and ours not in renamed:
            value = renamed.pop(theirs)
            renamed[ours] = "\n".join(map(str, items_of(value))) or None if ours == "description" else value
    return renamed


def _unnested(attributes: Attributes, places: tuple[str, ...], fields: Mapping[str, str]) -> Attributes:
    if not (nested := [attributes.pop(key) for key in places if isinstance(attributes.get(key), dict)]):
        return attributes
    return _renamed(attributes | {name: value for each in nested for name, value in each.items()}, fields)
