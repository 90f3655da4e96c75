"""The classes of node in a graph that has no kinds, as its relations show them."""

from typing import NamedTuple

import numpy as np

from graphwright.graph.data import Indices, distinct
from graphwright.graph.snapshot import Snapshot

_MOST_RELATIONS = 60
_MOST_CLASSES = 16
_OVERLAP = 0.3  # of the smaller of two sets, from which they are taken for one class


class End(NamedTuple):
    relation: str
    side: str  # source or target


class NodeClass(NamedTuple):
    ends: list[End]
    rows: Indices


def classes_of(graph: Snapshot) -> list[NodeClass]:
    """Those who are born somewhere and those who play something are much the same nodes, so they are one class.

    Empty if that does not divide the graph.
    """
    if not graph.directed or len(graph.relation_counts) > _MOST_RELATIONS:
        return []
    classes: list[NodeClass] = []
    for relation in graph.relation_counts:
        links = graph.links.with_relation(relation)
        for side, ends in ("source", graph.links.sources), ("target", graph.links.targets):
            new = NodeClass([End(relation, side)], distinct(ends[links]))
            for other in [each for each in classes if _overlap(each.rows, new.rows) >= _OVERLAP]:
                new = NodeClass([*other.ends, *new.ends], np.union1d(other.rows, new.rows))
                classes = [each for each in classes if each is not other]
            classes.append(new)
    return sorted(classes, key=lambda each: -len(each.ends)) if 1 < len(classes) <= _MOST_CLASSES else []


def _overlap(first: Indices, second: Indices) -> float:
    return len(np.intersect1d(first, second, assume_unique=True)) / min(len(first), len(second))
