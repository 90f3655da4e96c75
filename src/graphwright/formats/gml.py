"""GML. It is parsed here because NetworkX reads `1e-07` as 1, and refuses much that igraph and yEd write."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts
from graphwright.formats.source import read_with_plain_newlines
from graphwright.graph.data import Attributes, GraphData
from graphwright.graph.values import as_text, items_of, plain
from graphwright.progress import note

_KEY = re.compile(r"[A-Za-z][0-9A-Za-z_]*")
_ENTRY = re.compile(
    r"""(?:\s|\#[^\r\n]*)*+
    (?: (?P<key>[^\W\d][\w.]*+) (?:\s|\#[^\r\n]*)*+ (?: (?P<open>\[) | "(?P<text>[^"]*)" | (?P<bare>[^\s\[\]"]+) )
      | (?P<close>\]) | (?P<end>\Z) | (?P<other>\S+) )""",
    re.VERBOSE,
)
_LIST_START = "_networkx_list_start"  # how NetworkX writes a list of one value


def read(path: Path, options: ReadOptions) -> GraphData:
    text = read_with_plain_newlines(path, options.encoding)
    graphs = _lists(_entries_of(_ENTRY.finditer(text), "end"), "graph")
    if not graphs:
        raise ValueError("it has no graph")
    if len(graphs) > 1:
        note(f"{path} holds {len(graphs)} graphs, and only the first was read.")
    graph, parts = graphs[0], Parts()
    parts.directed = str(graph.pop("directed", 0)).lower() in ("1", "true")
    for node in _lists(graph, "node"):
        parts.add_node(_id(node, "id"), node)
    for link in _lists(graph, "edge"):
        source, target = _id(link, "source"), _id(link, "target")
        if unknown := [end for end in (source, target) if end not in parts.nodes]:
            raise ValueError(f"an edge has the end {unknown[0]}, which is no node's id")
        if graph.get("multigraph") and type(link.get("key")) is int:
            del link["key"]
        parts.add_link(source, target, link, parts.directed)
    parts.attributes = {name: value for name, value in graph.items() if name != "multigraph"}
    return parts.build(parts.labels_as_ids())


def _entries_of(matches: Iterator[re.Match[str]], closing: str) -> Attributes:
    """Up to the `closing` token. The values of a key that repeats become a list."""
    entries: dict[str, list[Any]] = {}
    while (match := next(matches)).lastgroup != closing:
        if match.lastgroup == "end":
            raise ValueError("it is cut short")
        if match["key"] is None:
            line = match.string.count("\n", 0, match.end()) + 1
            raise ValueError(f"line {line}: {match[0].split()[-1][:30]!r} is out of place")
        value = _entries_of(matches, "close") if match["open"] else _scalar(match)
        entries.setdefault(match["key"], []).append(value)
    return {
        key: values[1:] if values[0] == _LIST_START else values if len(values) > 1 else values[0]
        for key, values in entries.items()
    }


def _scalar(match: re.Match[str]) -> object:
    if (bare := match["bare"]) is None:
        return re.sub(r"&#(\d{1,6});|&#?\w+;", _character, match["text"])
    if re.fullmatch(r"[-+]?[0-9]{1,100}", bare):
        return int(bare)
    is_real = re.fullmatch(r"(?i)[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf(inity)?|nan)", bare)
    return float(bare) if is_real else bare


def _character(entity: re.Match[str]) -> str:
    """HTML would replace the number of a control character."""
    return chr(int(entity[1])) if entity[1] else html.unescape(entity[0])


def _lists(entries: Attributes, key: str) -> list[Attributes]:
    found = items_of(entries.pop(key, None))
    if not all(isinstance(each, dict) for each in found):
        raise ValueError(f"each {key} must be a list in square brackets")
    return found


def _id(entries: Attributes, key: str) -> str:
    if not isinstance(value := entries.pop(key, None), int | str):
        raise ValueError(f"a node or an edge needs one {key}")
    return str(value)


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
            return "+INF" if text == "INF" else re.sub(r"^(-?\d+)E", r"\1.0E", text)
        case dict():
            return f"[{_entries(value)} ]"
    return '"{}"'.format(_escaped(as_text(value), '[^ -~]|["&]'))


def _escaped(text: str, pattern: str) -> str:
    return re.sub(pattern, lambda match: f"&#{ord(match[0])};", text)
