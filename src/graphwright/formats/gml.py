"""GML, through NetworkX's parser."""

import re
from pathlib import Path
from typing import IO, Any

import networkx as nx

from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts
from graphwright.formats.source import read_text
from graphwright.graph.data import Attributes, GraphData
from graphwright.graph.values import as_text, plain

_KEY = re.compile(r"[A-Za-z][0-9A-Za-z_]*")
_STRING_OR_COMMENT = re.compile(r'"[^"]*"|#[^\r\n]*')


def read(path: Path, options: ReadOptions) -> GraphData:
    # The parser takes only ASCII, strings of one line, and parallel links if it is told to expect them.
    text = _STRING_OR_COMMENT.sub(
        lambda match: "" if match[0][0] == "#" else _escaped(match[0], "[^ -~]"),
        re.sub(r"\r\n?", "\n", read_text(path, options.encoding)),
    )
    text = re.sub(r"(?m)^(.*?\bgraph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    try:
        graph: Any = nx.parse_gml(text, label="id")
    except nx.NetworkXError as error:
        raise ValueError(error) from error
    except (TypeError, AttributeError, IndexError) as error:
        raise ValueError("a node or an edge is malformed") from error
    parts = Parts()
    parts.directed, parts.attributes = graph.is_directed(), dict(graph.graph)
    for node, attributes in graph.nodes(data=True):
        parts.add_node(str(node), attributes)
    for source, target, attributes in graph.edges(data=True):
        parts.add_link(str(source), str(target), attributes, parts.directed)
    return parts.build(parts.labels_as_ids())


def write(data: GraphData, file: IO[bytes]) -> None:
    """Written here because NetworkX's writer refuses a whole graph for one name or value that GML cannot hold."""
    lines = [
        f"graph [\n  directed {int(data.directed)}{_entries(data.attributes, 'directed', 'multigraph', 'node', 'edge')}"
    ]
    if data.has_parallel_links():
        lines.append("  multigraph 1")
    for row, (_, attributes) in enumerate(data.nodes):
        lines.append(
            f"  node [ id {row} label {_value(data.nodes.id_strings[row])}{_entries(attributes, 'id', 'label')} ]"
        )
    for (source, target), link in zip(data.links.pairs(), data.each_link(), strict=True):
        lines.append(
            f"  edge [ source {source} target {target}{_entries(link.attributes, 'source', 'target', 'key')} ]"
        )
    file.write("\n".join([*lines, "]\n"]).encode("ascii"))


def _entries(attributes: Attributes, *reserved: str) -> str:
    return "".join(
        f" {name} {_value(item)}"
        for name, value in attributes.items()
        if _KEY.fullmatch(str(name)) and name not in reserved
        for item in (value if isinstance(value, list) and len(value) > 1 else [value])
    )


def _value(value: Any) -> str:
    match value := plain(value):
        case int():
            return str(int(value))
        case float():
            text = repr(value).upper()
            return "+INF" if text == "INF" else re.sub(r"^(-?\d+)E", r"\1.E", text)
        case dict():
            return f"[{_entries(value)} ]"
    return '"{}"'.format(_escaped(as_text(value), '[^ -~]|["&]'))


def _escaped(text: str, pattern: str) -> str:
    return re.sub(pattern, lambda match: f"&#{ord(match[0])};", text)
