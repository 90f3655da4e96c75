"""Colouring nodes by community or by an attribute, with a legend."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphwright.graph.measures import node_values
from graphwright.graph.selection import network_of
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import is_number, items_of
from graphwright.operations.findings import shown

OTHER = "#9aa3ad"
# After Paul Tol's schemes, which people with the common kinds of colour blindness can tell apart.
_CATEGORIES = (
    "#4477aa",
    "#ee7733",
    "#228833",
    "#cc3377",
    "#33bbee",
    "#ccbb44",
    "#8855bb",
    "#009988",
    "#ee6677",
    "#997755",
)
_QUANTITIES = ("#f0c05a", "#9cc35a", "#3fa88a", "#3a7fa8", "#6a51a3")
_COMMUNITY = "community"


def communities_of(graph: Snapshot) -> Any:
    return graph.remember("communities", lambda: network_of(graph, None, None).communities())


def colourable(graph: Snapshot) -> list[str]:
    """The kind comes first if it tells nodes apart, and else the community."""
    found = {}
    for name, cells in graph.nodes.columns.items():
        values = [shown(item) for cell in cells[:: len(cells) // 2000 + 1] for item in items_of(cell)[:1]]
        if len(set(values)) > 1 and (
            all(map(is_number, (cell for cell in cells[:2000] if cell is not None)))
            or len(set(values)) <= 0.7 * len(values)
        ):
            found[name] = Counter(values).most_common(1)[0][1] / len(values)
    kind = graph.kinds.column if graph.kinds.column in found else None
    return list(dict.fromkeys([*([kind] if kind and found[kind] < 0.9 else []), _COMMUNITY, *found]))


def coloured(graph: Snapshot, by: str) -> tuple[list[str], list[tuple[str, str]]]:
    own = by != _COMMUNITY or by in graph.nodes.columns
    cells: Sequence[Any] = _measured(by, node_values(graph, by)) if own else (communities_of(graph) + 1).tolist()
    values = [next(iter(items_of(cell)), None) for cell in cells]
    known = [value for value in values if value is not None]
    if own and all(map(is_number, known)) and len(set(known)) > len(_QUANTITIES):
        # A very common value counts once, or it would fill several bands.
        if Counter(known).most_common(1)[0][1] > len(known) / len(_QUANTITIES):
            known = list(set(known))
        edges = np.unique(
            np.quantile(np.array(known, dtype=float), np.linspace(0, 1, len(_QUANTITIES) + 1), method="nearest")
        )
        legend = [
            (f"{shown(low)} to {shown(high)}", colour)
            for low, high, colour in zip(edges.tolist(), edges[1:].tolist(), _QUANTITIES, strict=False)
        ]
        colours = [
            OTHER if value is None else _QUANTITIES[int(edges[1:-1].searchsorted(float(value), side="right"))]
            for value in values
        ]
    else:
        names = [None if value is None else shown(value) for value in values]
        common = [
            name for name, count in Counter(filter(None, names)).most_common(len(_CATEGORIES)) if own or count > 1
        ]
        chosen = dict(zip(common, _CATEGORIES, strict=False))
        colours = [chosen.get(name or "", OTHER) for name in names]
        legend = [(name if own else _called(graph, int(name) - 1), colour) for name, colour in chosen.items()]
    return colours, legend + [("other or none" if own else "smaller groups", OTHER)] * (OTHER in colours)


def _measured(name: str, cells: Sequence[Any]) -> Sequence[Any]:
    """Text that spells numbers is coloured by size."""
    from graphwright.learning.attributes import spelled_numbers

    numbers = spelled_numbers(name, cells)
    return cells if numbers is None else numbers


def _called(graph: Snapshot, group: int) -> str:
    degree = np.diff(network_of(graph, None, None).ties.indptr)
    return f"around {graph.label(int(np.argmax(np.where(communities_of(graph) == group, degree, -1))))}"
