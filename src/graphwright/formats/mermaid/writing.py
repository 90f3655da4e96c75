"""Writing a Mermaid flowchart."""

import re
from typing import IO

from graphwright.graph.data import GraphData
from graphwright.graph.text_safety import one_line
from graphwright.graph.texts import NodeTexts
from graphwright.progress import note

_MOST_LINKS, _MOST_CHARACTERS = 500, 50_000  # Mermaid's defaults for maxEdges and maxTextSize
_PLAIN_ID = re.compile(
    r"(?!(?:end|graph|flowchart|subgraph|direction|style|linkStyle|class|classDef|click|call|href|default|interpolate"
    r"|accTitle|accDescr)$|node_)[A-Za-z0-9]\w*",
    re.ASCII,
)


def write(data: GraphData, file: IO[bytes]) -> None:
    ids = [node if _PLAIN_ID.fullmatch(node) else f"node_{row}" for row, node in enumerate(data.nodes.id_strings)]
    names = NodeTexts(data.nodes).names
    lines = ["flowchart LR"]
    lines += [
        f"  {node}" if name == node else f"  {node}[{_quoted(name)}]" for node, name in zip(ids, names, strict=True)
    ]
    arrow = "-->" if data.directed else "---"
    for (source, target), relation in zip(data.links.pairs(), data.links.relations, strict=True):
        lines.append(f"  {ids[source]} {arrow}{f'|{_quoted(relation)}|' if relation else ''} {ids[target]}")
    text = "\n".join([*lines, ""])
    if len(data.links) > _MOST_LINKS or len(text) > _MOST_CHARACTERS:
        note(f"By default, Mermaid draws at most {_MOST_LINKS} links and {_MOST_CHARACTERS:,} characters.")
    file.write(text.encode())


def _quoted(text: str) -> str:
    """Whatever Mermaid would take for HTML, Markdown, mathematics, an icon or a directive becomes an entity."""
    marks = r"""["#&<>`*\\$%|~\[\]]|\b_|_\b|(?<=[a-z]):|^[-+]|(?<=\d)[.)](?=\s)"""
    return '"{}"'.format(re.sub(marks, lambda mark: f"#{ord(mark[0])};", one_line(text)) or " ")
