"""Writing node-link JSON and Cytoscape's, both as NetworkX reads them."""

import json
from typing import IO

from graphwright.formats.json_graphs.dialects import NESTED
from graphwright.graph.data import Attributes, GraphData
from graphwright.graph.values import tagged


def write_node_link(data: GraphData, file: IO[bytes]) -> None:
    nodes = [_record({"id": node}, attributes) for node, attributes in data.nodes]
    links = [_record({"source": source, "target": target}, rest) for source, target, rest in data.each_link()]
    _dump(_flags(data) | {"graph": data.attributes, "nodes": nodes, "edges": links}, file)


def write_cytoscape(data: GraphData, file: IO[bytes]) -> None:
    """NetworkX knows a node by its `value`, and parallel links by their keys."""
    flags = _flags(data)
    nodes = [{"data": _record({"id": node, "value": node}, attributes)} for node, attributes in data.nodes]
    links = [
        {"data": _record({"source": source, "target": target} | ({"key": row} if flags["multigraph"] else {}), rest)}
        for row, (source, target, rest) in enumerate(data.each_link())
    ]
    _dump(flags | {"data": data.attributes, "elements": {"nodes": nodes, "edges": links}}, file)


def _flags(data: GraphData) -> Attributes:
    return {"directed": data.directed, "multigraph": data.has_parallel_links()}


def _record(structure: Attributes, attributes: Attributes) -> Attributes:
    reserved = {NESTED, "properties", "undirected", "key", "data", *structure}
    clashing = {name: value for name, value in attributes.items() if name in reserved}
    rest = {name: value for name, value in attributes.items() if name not in reserved}
    return structure | rest | ({NESTED: clashing} if clashing else {})


def _dump(document: Attributes, file: IO[bytes]) -> None:
    file.write(json.dumps(tagged(document), ensure_ascii=False).encode(errors="backslashreplace"))
