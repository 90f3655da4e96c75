"""The nodes that a `kind` argument stands for."""

import numpy as np
from numpy.typing import NDArray

from graphwright.graph.names import fold, spelling_among
from graphwright.graph.selection import select
from graphwright.graph.snapshot import Snapshot

ANY = "any"


def of_kind(graph: Snapshot, kind: str) -> NDArray[np.bool_]:
    """`any` is every node, unless the graph has a kind of that name."""
    members = graph.kinds.members
    if (name := spelling_among(kind, members)) is not None:
        return np.isin(np.arange(len(graph.nodes)), members[name])
    chosen = None if fold(kind) == ANY else select(graph, kind, {})  # which says what kinds there are
    return np.ones(len(graph.nodes), dtype=bool) if chosen is None else chosen


def has_kinds(graph: Snapshot) -> bool:
    """Beside a single kind, a node without one is most likely of that kind too."""
    return sum(kind is not None for kind in graph.kinds.groups) > 1
