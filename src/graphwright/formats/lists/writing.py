"""Writing plain lists of links."""

import re
from collections.abc import Iterator
from typing import IO

from graphwright.formats.parts import number_in
from graphwright.graph.data import GraphData
from graphwright.graph.text_safety import one_line


def write_edge_list(data: GraphData, file: IO[bytes]) -> None:
    """Names with spaces are parted by tabs, which other programs can be told to split at."""
    names = list(map(one_line, data.nodes.id_strings))
    separator = "\t" if any(" " in name for name in names) else " "
    lines = list(_lines(data, [_field(name, separator) for name in names], separator))
    weighted = data.links.columns.keys() & {"weight"}
    remarks = [*([] if data.directed else ["# undirected"]), "# " + separator.join(["source", "target", *weighted])]
    file.write("".join(f"{line}\n" for line in (*remarks, *lines)).encode())


def write_ncol(data: GraphData, file: IO[bytes]) -> None:
    """NCOL has no comments, no quotes and no spaces in names."""
    names: dict[str, None] = {}
    for node in data.nodes.id_strings:
        name = one_line(node).replace(" ", "_") or "_"
        while name in names or (name != node and name in data.nodes.rows):
            name += "_"
        names[name] = None
    file.write("".join(f"{line}\n" for line in _lines(data, list(names), " ")).encode())


def _lines(data: GraphData, names: list[str], separator: str) -> Iterator[str]:
    weights = [number_in(str(weight)) for weight in data.links.columns.get("weight", [None] * len(data.links))]
    for (source, target), weight in zip(data.links.pairs(), weights, strict=True):
        yield separator.join([names[source], names[target], *([] if weight is None else [str(weight)])])


def _field(name: str, separator: str) -> str:
    plain = r'\w[^"{}]*' if separator == "\t" else r"[\w.:@+]+(-\w+)*"
    return name if re.fullmatch(plain, name) else '"{}"'.format(name.replace('"', '""'))
