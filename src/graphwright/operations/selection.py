"""Picking nodes by kind and by attribute."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import USUAL_KINDS, find_column
from graphwright.graph.names import fold
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import as_text

if TYPE_CHECKING:
    from graphwright.learning.matrices import Mask

_SHOWN = 12


def select(graph: Snapshot, kind: str | None, where: Mapping[str, Any]) -> "Mask | None":
    """The nodes of this kind that have all these values, or None if nothing is asked."""
    conditions = list(where.items())
    if kind is not None:
        if (column := find_column(graph.nodes.columns, USUAL_KINDS)) is None:
            raise InputError("The nodes have no kinds. Give them an attribute called kind or type.")
        conditions.append((column, kind))
    masks = [_having(graph, name, value) for name, value in conditions]
    return np.all(masks, axis=0) if masks else None


def _having(graph: Snapshot, name: str, wanted: Any) -> "Mask":
    if (column := find_column(graph.nodes.columns, [name])) is None:
        raise InputError(
            f"No node attribute is called {name!r}. There are: {', '.join(graph.nodes.columns) or 'none'}."
        )

    def spelled(value: Any) -> str:
        return fold(as_text(int(value) if isinstance(value, float) and value.is_integer() else value))

    cells = [cell if isinstance(cell, list) else [] if cell is None else [cell] for cell in graph.nodes.columns[column]]
    target = spelled(wanted)
    mask = np.array([any(spelled(value) == target for value in cell) for cell in cells])
    if not mask.any():
        values = list(dict.fromkeys(as_text(value)[:40] for cell in cells for value in cell))
        more = f" and {len(values) - _SHOWN} more" if len(values) > _SHOWN else ""
        raise InputError(
            f"No node has the {column} {as_text(wanted)!r}. There are: {', '.join(values[:_SHOWN])}{more}."
        )
    return mask
