"""Writing DOT."""

import re
from typing import IO

from graphwright.formats.dot.labels import LABELS
from graphwright.graph.data import Attributes, GraphData
from graphwright.graph.values import as_text, plain


def write(data: GraphData, file: IO[bytes]) -> None:
    ids = list(map(_quoted, data.nodes.id_strings))
    lines = [
        "digraph {" if data.directed else "graph {",
        *([f"  graph{_list(data.attributes)};"] if data.attributes else []),
    ]
    lines += [f"  {ids[row]}{_list(attributes)};" for row, (_, attributes) in enumerate(data.nodes)]
    for (source, target), link in zip(data.links.pairs(), data.each_link(), strict=True):
        lines.append(f"  {ids[source]} {'->' if data.directed else '--'} {ids[target]}{_list(link.attributes)};")
    file.write("\n".join([*lines, "}\n"]).encode(errors="replace"))


def _list(attributes: Attributes) -> str:
    def spelled(name: str, value: object) -> str:
        bare = not isinstance(plain(value), str) and re.fullmatch(r"-?\d+(\.\d+)?", as_text(value))
        return as_text(value) if bare else _quoted(as_text(value), is_label=name in LABELS)

    entries = ", ".join(f"{_quoted(str(name))}={spelled(name, value)}" for name, value in attributes.items())
    return entries and f" [{entries}]"


def _quoted(text: str, is_label: bool = False) -> str:
    """Graphviz keeps a backslash before a letter as it is, except in a label."""
    return '"{}"'.format(re.sub(r'["\\]' if is_label else r'"|\\(?![A-Za-z])', r"\\\g<0>", text))
