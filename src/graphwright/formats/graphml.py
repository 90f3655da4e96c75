"""GraphML, including yEd's labels and nested groups."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from graphwright.formats import xml
from graphwright.formats.extraction_marks import without_extraction_marks
from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts
from graphwright.graph.data import Attributes, Columns, GraphData, NodeId, row_of


class _Key(NamedTuple):
    name: str
    kind: str
    drawing: bool


class _Reader:
    def __init__(self) -> None:
        self.parts = Parts()
        self.exact_ids: dict[NodeId, NodeId] = {}
        self.is_ours = False
        self._keys: dict[str, _Key] = {}
        self._defaults: dict[str, Attributes] = {"node": {}, "edge": {}, "graph": {}}

    def key(self, element: xml.Element) -> None:
        key_id = xml.required(element, "id")
        name = xml.exact(element, "name", element.get("attr.name", key_id))
        key = self._keys[key_id] = _Key(name, element.get("attr.type", "string"), "yfiles.type" in element.attrib)
        default = element.find("{*}default")
        if default is not None and default.text:
            for scope, defaults in self._defaults.items():
                if element.get("for", "all") in (scope, "all"):
                    defaults[name] = xml.parse_value(default.text, key.kind, default)

    def node(self, element: xml.Element) -> None:
        node = xml.required(element, "id")
        attributes = self._data(element, "node")
        if labels := element.get("labels"):  # Neo4j's
            attributes.setdefault("labels", labels)
        if (group := next(element.iterancestors("{*}node"), None)) is not None:
            attributes.setdefault("parent", group.get("id"))
        if (exact := xml.exact_id(element)) != node:
            self.exact_ids[node] = exact
        self.parts.add_node(node, attributes)
        element.clear()

    def edge(self, element: xml.Element) -> None:
        attributes = self._data(element, "edge")
        attributes = {name: value for name in ("id", "label") if (value := element.get(name))} | attributes
        stated = element.get("directed")
        directed = _directed(element.getparent()) if stated is None else stated.lower() in ("true", "1")
        self.parts.add_link(xml.required(element, "source"), xml.required(element, "target"), attributes, directed)
        element.clear()

    def graph(self, element: xml.Element) -> None:
        if next(element.iterancestors("{*}graph"), None) is None:
            self.parts.directed, self.is_ours = _directed(element), xml.NAMESPACE in element.nsmap.values()
            self.parts.attributes |= self._data(element, "graph")

    def _data(self, element: xml.Element, scope: str) -> Attributes:
        attributes = dict(self._defaults[scope])
        for data in element.iterchildren("{*}data"):
            key_id = xml.required(data, "key")
            key = self._keys.get(key_id) or _Key(key_id, "string", drawing=False)
            if key.drawing:
                attributes = _drawn(data) | attributes
            else:
                attributes[key.name] = xml.parse_value("".join(map(str, data.itertext())), key.kind, data)
        return attributes


def _directed(graph: xml.Element | None) -> bool:
    return graph is None or graph.get("edgedefault", "directed").lower() != "undirected"


def _drawn(data: xml.Element) -> Attributes:
    """The label and position from yEd's drawing of a node or link."""
    labels = (label.text.strip() for label in data.iter("{*}NodeLabel", "{*}EdgeLabel") if label.text)
    drawn: Attributes = {"label": next(filter(None, labels), None)}
    if (geometry := data.find(".//{*}Geometry")) is not None:
        drawn |= {axis: float(place) for axis in "xy" if (place := geometry.get(axis))}
    return drawn


def read(path: Path, options: ReadOptions) -> GraphData:
    reader = _Reader()
    handlers = {"key": reader.key, "node": reader.node, "edge": reader.edge, "graph": reader.graph}
    has_graph = False
    for element in xml.elements(path, "graphml", [*handlers, "hyperedge"]):
        tag = xml.tag_of(element)
        if tag == "hyperedge":
            raise ValueError(f"line {element.sourceline} has a hyperedge, and only links between two nodes are read")
        if tag in handlers:
            has_graph = has_graph or tag == "graph"
            handlers[tag](element)
    if not has_graph:
        raise ValueError("it has no <graph> element")
    data = reader.parts.build(reader.exact_ids)
    return data if reader.is_ours else without_extraction_marks(data)


def write(data: GraphData, file: IO[bytes]) -> None:
    file.writelines(line.encode() for line in _lines(data))


def _lines(data: GraphData) -> Iterator[str]:
    own: Columns = {str(name): [value] for name, value in data.attributes.items()}
    scopes = {"graph": own, "node": data.nodes.columns, "edge": data.links.columns}
    keys: dict[tuple[str, str], tuple[str, str]] = {}
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:gw="{xml.NAMESPACE}">\n'
    for scope, columns in scopes.items():
        for name, values in columns.items():
            key_id, kind = keys[scope, name] = f"d{len(keys)}", xml.column_type(values)
            named = f"attr.name={xml.quoted(name)}{xml.exact_attribute('name', name)}"
            yield f'  <key id="{key_id}" for="{scope}" {named} attr.type="{kind}"/>\n'

    def cell(value: Any, key_id: str, kind: str) -> str:
        return f'<data key="{key_id}"{xml.exact_attribute("value", value, kind)}>{xml.content(value, kind)}</data>'

    def cells(scope: str, row: int) -> str:
        return "".join(cell(value, *keys[scope, name]) for name, value in row_of(scopes[scope], row).items())

    ids = xml.quoted_ids(data.nodes)
    yield f'  <graph edgedefault="{"directed" if data.directed else "undirected"}">{cells("graph", 0)}\n'
    for row, node in enumerate(data.nodes.ids):
        yield f"    <node id={ids[row]}{xml.exact_attribute('id', node)}>{cells('node', row)}</node>\n"
    for row, (source, target) in enumerate(data.links.pairs()):
        yield f"    <edge source={ids[source]} target={ids[target]}>{cells('edge', row)}</edge>\n"
    yield "  </graph>\n</graphml>\n"
