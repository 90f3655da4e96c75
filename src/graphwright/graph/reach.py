"""Which nodes lie within some hops of others, by breadth-first search."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from graphwright.graph.data import Indices, Links

Direction = Literal["out", "in", "both"]

_CELLS = 1 << 25  # of the table of who has seen what, for the starts that are searched at once
_FOLLOWED = 1 << 23  # links that are followed at once


class Level(NamedTuple):
    """The nodes that are first reached after so many hops, each with the start that reached it."""

    hops: int
    starts: Indices
    nodes: Indices


def from_each(links: Links, size: int, starts: Indices, direction: Direction, hops: int) -> Iterator[Level]:
    """The distance from each start to every other node that it reaches."""
    at_once = max(1, min(_CELLS // max(size, 1), _FOLLOWED // max(len(links), 1)))
    seen = np.zeros(min(at_once, len(starts)) * size, dtype=bool)
    for first in range(0, len(starts), at_once):
        block = starts[first : first + at_once]
        levels = [np.arange(len(block)) * size + block]  # a cell is a start's place and a node
        while len(levels) <= hops and len(levels[-1]):
            seen[levels[-1]] = True
            owners, nodes = _step(links, direction, *np.divmod(levels[-1], size))
            cells = owners * size + nodes
            levels.append(np.unique(cells[~seen[cells]]))
            yield Level(len(levels) - 1, block[levels[-1] // size], levels[-1] % size)
        seen[np.concatenate(levels)] = False


def from_nearest(links: Links, size: int, starts: Indices, direction: Direction, hops: int) -> Iterator[Level]:
    """The distance to each node from the nearest start other than itself.

    Each node passes on the first two starts that reach it. At least one of those is not the node that it leads to.
    """
    first, passed, is_start = np.full(size, -1), np.zeros(size, dtype=np.int8), np.zeros(size, dtype=bool)
    first[starts], passed[starts], is_start[starts] = starts, 1, True
    owners = nodes = starts
    for hop in range(1, hops + 1):
        owners, nodes = _step(links, direction, owners, nodes)
        new = (passed[nodes] < 2) & (first[nodes] != owners)
        nodes, owners = np.divmod(np.unique(nodes[new] * size + owners[new]), size)
        place = passed[nodes] + np.arange(len(nodes)) - nodes.searchsorted(nodes)  # among the starts that reach it
        if not len(nodes):
            return
        nearest = np.where(is_start[nodes], place == 1, place == 0)
        yield Level(hop, owners[nearest], nodes[nearest])
        first[nodes[place == 0]] = owners[place == 0]
        nodes, owners = nodes[place < 2], owners[place < 2]
        np.add.at(passed, nodes, 1)


def _step(links: Links, direction: Direction, owners: Indices, nodes: Indices) -> tuple[Indices, Indices]:
    """Every node that is one link on from these, with the owner of the one that it was reached from."""
    ways = {"out": [True], "in": [False], "both": [True, False]}[direction]
    found = [links.neighbours(nodes, forwards) for forwards in ways]
    return (
        np.concatenate([np.repeat(owners, counts) for counts, _ in found]),
        np.concatenate([others for _, others in found]),
    )
