"""What GraphRAG and its offspring, such as nano-graphrag and LightRAG, leave in their graphs from a model's replies."""

import re
from dataclasses import replace

from graphwright.graph.data import Columns, GraphData, find_column
from graphwright.graph.naming import USUAL_NAMES

_SEPARATOR = "<SEP>"
_QUOTED = re.compile(r'\s*"(.*)"\s*', re.DOTALL)
_JOINED_BY = {"description": "\n", "keywords": ", "}  # in other attributes, the parts are ids or paths


def without_extraction_marks(data: GraphData) -> GraphData:
    """The ids stay, since the tool's other files use them. They are the names, but for any quotation marks."""
    if "description" not in data.nodes.columns or not data.nodes.columns.keys() & {"entity_type", "source_id"}:
        return data
    columns, names = _tidied(data.nodes.columns), list(map(unquoted, data.nodes.id_strings))
    if not find_column(columns, USUAL_NAMES):
        columns["name"] = names
    links = replace(data.links, columns=_tidied(data.links.columns))
    return replace(data, nodes=replace(data.nodes, columns=columns), links=links)


def unquoted(text: str) -> str:
    return match[1] if (match := _QUOTED.fullmatch(text)) else text


def _tidied(columns: Columns) -> Columns:
    def tidied(name: str, cell: str) -> str | list[str]:
        parts = list(map(unquoted, cell.split(_SEPARATOR)))
        return _JOINED_BY.get(name, "").join(parts) if name in _JOINED_BY or len(parts) == 1 else parts

    return {
        name: [tidied(name, cell) if isinstance(cell, str) else cell for cell in cells]
        for name, cells in columns.items()
    }
