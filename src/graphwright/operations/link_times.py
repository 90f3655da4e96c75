"""When each link was made, by an attribute of links or of nodes."""

import re
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import Indices, find_column, has_any
from graphwright.graph.snapshot import Snapshot

if TYPE_CHECKING:
    from graphwright.learning.links.projection import Projection
    from graphwright.learning.matrices import Mask


def link_times(graph: Snapshot, wanted: str, projection: Projection | None, tested: Mask | None) -> np.ndarray:
    """For the trusted links of the graph, or of its projection. The `tested` ones, or all, must differ in time."""
    if projection:
        walks = projection.walks.rows
        times = np.full(len(projection.graph.trusted_links), np.nan)
        times[: len(walks)] = np.fmax.reduce(_times(graph, wanted, walks.ravel())[walks], axis=1)
    else:
        times = _times(graph, wanted, np.arange(len(graph.trusted_links)) if tested is None else np.flatnonzero(tested))
    compared = times if tested is None else times[tested]
    if len(np.unique(compared[np.isfinite(compared)])) < 2:
        raise InputError(f"All links have the same {wanted}, or none, so they cannot be split by time.")
    return times


def _times(graph: Snapshot, wanted: str, needed: Indices) -> np.ndarray:
    """Each trusted link's own time or, if the `needed` links have none, that of its newer end."""
    links, nodes = graph.trusted_links, graph.nodes
    of_links, of_nodes = find_column(links.columns, [wanted]), find_column(nodes.columns, [wanted])
    if of_links and (not of_nodes or has_any(links.columns[of_links], needed)):
        return np.array([_moment(cell, of_links) for cell in links.columns[of_links]])
    if not of_nodes:
        raise InputError(
            f"No attribute is called {wanted!r}. There are: {', '.join([*links.columns, *nodes.columns]) or 'none'}."
        )
    born = np.array([_moment(cell, of_nodes) for cell in nodes.columns[of_nodes]])
    return np.asarray(np.fmax(born[links.sources], born[links.targets]))


def _moment(cell: Any, column: str) -> float:
    try:
        if isinstance(cell, str) and re.match(r"\d{4}-", cell):
            cell = datetime.fromisoformat(f"{cell}-01" if len(cell) == len("2024-12") else cell)
        if isinstance(cell, date):
            moment = cell if isinstance(cell, datetime) else datetime(cell.year, cell.month, cell.day)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        return np.nan if cell is None else float(cell)
    except TypeError, ValueError:
        raise InputError(f"{column} holds {cell!r}, which is neither a number nor a date such as 2024-12-31.") from None
