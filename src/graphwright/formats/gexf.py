"""GEXF, as Gephi writes it."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from graphwright.formats import xml
from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts
from graphwright.graph.data import Attributes, Columns, GraphData, NodeId, row_of
from graphwright.graph.texts import NodeTexts
from graphwright.graph.values import from_json, to_json

_BUILT_IN = {
    "label": "string",
    "weight": "double",
    "kind": "string",
    "start": "string",
    "end": "string",
    "timestamp": "string",
}
_TIMES = ("start", "end", "timestamp")

Declared = dict[str, tuple[str, str, Any]]  # by id: title, type and default


def read(path: Path, options: ReadOptions) -> GraphData:
    parts, exact_ids = Parts(), dict[NodeId, NodeId]()
    links_read = 0
    declared: dict[str, Declared] = {"node": {}, "edge": {}}
    for element in xml.elements(path, "gexf", ["attributes", "node", "edge", "graph"]):
        match xml.tag_of(element):
            case "attributes":
                declared.setdefault(element.get("class", "node"), {}).update(_declarations(element))
            case "node":
                node, attributes = xml.required(element, "id"), _attributes(element, declared["node"])
                parent = next(element.iterancestors("{*}node"), None)
                if group := element.get("pid") if parent is None else parent.get("id"):
                    attributes.setdefault("parent", group)
                if (exact := xml.exact_id(element)) != node:
                    exact_ids[node] = exact
                parts.add_node(node, attributes)
                element.clear()
            case "edge":
                kind = element.get("type") or _default_type(next(element.iterancestors("{*}graph"), element))
                attributes = _attributes(element, declared["edge"])
                if (link_id := element.get("id")) not in (None, str(links_read)):  # a mere counter says nothing
                    attributes.setdefault("id", link_id)
                links_read += 1
                parts.add_link(
                    xml.required(element, "source"), xml.required(element, "target"), attributes, kind == "directed"
                )
                element.clear()
            case "graph":
                parts.directed = _default_type(element) == "directed"
                parts.attributes = (
                    own
                    if isinstance(own := from_json(element.get(f"{{{xml.NAMESPACE}}}attributes", "{}")), dict)
                    else {}
                )
    return parts.build(exact_ids)


def _default_type(graph: xml.Element) -> str:
    return graph.get("defaultedgetype", "undirected")


def _declarations(element: xml.Element) -> Iterator[tuple[str, tuple[str, str, Any]]]:
    for each in element.iterchildren("{*}attribute"):
        key, kind, default = xml.required(each, "id"), each.get("type", "string"), each.findtext("{*}default")
        yield key, (xml.exact(each, "name", each.get("title", key)), kind, default and _value(default, kind, each))


def _value(text: str, kind: str, element: xml.Element) -> Any:
    if kind.startswith("list"):
        items = text[1:-1].split(",") if text.startswith("[") else text.split("|")
        return [
            xml.parse_value(item.strip().strip("\"'"), kind.removeprefix("list"), element) for item in items if item
        ]
    return xml.parse_value(text, kind, element)


def _attributes(element: xml.Element, declared: Declared) -> Attributes:
    attributes = {title: default for title, _, default in declared.values() if default not in (None, "")}
    attributes |= {
        name: xml.parse_value(text, kind, element) for name, kind in _BUILT_IN.items() if (text := element.get(name))
    }
    if element.get(f"{{{xml.NAMESPACE}}}shown-as") == attributes.get("label"):
        attributes.pop("label", None)
    attributes |= _drawing(element)
    over_time: dict[str, list[Attributes]] = {}
    for each in element.iterfind("{*}attvalues/{*}attvalue"):
        key = each.get("for") or xml.required(each, "id")
        title, kind, _ = declared.get(key) or (key, _BUILT_IN.get(key, "string"), None)
        attributes[title] = _value(xml.required(each, "value"), kind, each)
        if times := _times(each):
            over_time.setdefault(f"{title} over time", []).append({"value": attributes[title]} | times)
    if spells := [_times(spell) for spell in element.iterfind("{*}spells/{*}spell")]:
        over_time["spells"] = spells
    return attributes | over_time


def _times(element: xml.Element) -> Attributes:
    return {name: text for name in _TIMES if (text := element.get(name))}


def _drawing(element: xml.Element) -> Attributes:
    drawing: Attributes = {}
    for child in element.iterchildren("{*}position", "{*}size", "{*}thickness", "{*}color"):
        match xml.tag_of(child):
            case "position":
                drawing |= {axis: float(text) for axis in "xyz" if (text := child.get(axis))}
            case "color":
                drawing["color"] = child.get("hex") or "#" + "".join(f"{int(child.get(part, 0)):02x}" for part in "rgb")
            case name:
                drawing[name] = float(xml.required(child, "value"))
    return drawing


def write(data: GraphData, file: IO[bytes]) -> None:
    file.writelines(line.encode() for line in _lines(data))


class _Scope:
    """The attributes of nodes or of links. What GEXF has a place for goes there, so that Gephi shows it."""

    def __init__(self, name: str, columns: Columns) -> None:
        self.name, self._columns = name, columns
        types = {column: xml.column_type(values) for column, values in columns.items()}
        labels = [value for value in columns.get("label", []) if value is not None]
        self._inline = (
            {"label"} if all(value and not xml.exact_attribute("value", value) for value in labels) else set()
        )
        weights = [0.0, *columns.get("weight", [])]
        if name == "edge" and xml.column_type(weights) == "double":
            self._inline.add("weight")
        self._declared = {
            column: (str(number), kind)
            for number, (column, kind) in enumerate(types.items())
            if column not in self._inline
        }

    def declarations(self) -> Iterator[str]:
        yield f'    <attributes class="{self.name}">\n'
        for column, (key, kind) in self._declared.items():
            title = xml.quoted(column) + xml.exact_attribute("name", column)
            yield f'      <attribute id="{key}" title={title} type="{kind}"/>\n'
        yield "    </attributes>\n"

    def element(self, row: int, identity: str, name: str = "") -> str:
        """Gephi shows only labels, so a `name` stands in for a missing one. It is marked, to be dropped on reading."""
        attributes, values = row_of(self._columns, row), ""
        inline = (
            f" label={xml.quoted(name)} gw:shown-as={xml.quoted(name)}" if name and "label" not in attributes else ""
        )
        for column, value in attributes.items():
            if column in self._inline:
                inline += f" {column}={xml.quoted(xml.spelled(value, _BUILT_IN[column]))}"
            else:
                key, kind = self._declared[column]
                spelled = xml.quoted(xml.spelled(value, kind)) + xml.exact_attribute("value", value, kind)
                values += f'<attvalue for="{key}" value={spelled}/>'
        return f"      <{self.name} {identity}{inline}>{values and f'<attvalues>{values}</attvalues>'}</{self.name}>\n"


def _lines(data: GraphData) -> Iterator[str]:
    nodes, links = _Scope("node", data.nodes.columns), _Scope("edge", data.links.columns)
    ids = xml.quoted_ids(data.nodes)
    own = f" gw:attributes={xml.quoted(to_json(data.attributes))}" if data.attributes else ""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:gw="{xml.NAMESPACE}" version="1.2">\n'
    yield f'  <graph defaultedgetype="{"directed" if data.directed else "undirected"}"{own}>\n'
    yield from (*nodes.declarations(), *links.declarations(), "    <nodes>\n")
    for row, (node, name) in enumerate(zip(data.nodes.ids, NodeTexts(data.nodes).given_names, strict=True)):
        yield nodes.element(row, f"id={ids[row]}{xml.exact_attribute('id', node)}", name)
    yield "    </nodes>\n    <edges>\n"
    for row, (source, target) in enumerate(data.links.pairs()):
        yield links.element(row, f'id="{row}" source={ids[source]} target={ids[target]}')
    yield "    </edges>\n  </graph>\n</gexf>\n"
