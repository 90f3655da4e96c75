"""Choosing which nodes of a large graph to show, and where to put them."""

import heapq
from typing import Any

import numpy as np

from graphwright.graph.algorithms import Numbers
from graphwright.graph.data import Indices

_GROUPS_SHOWN = 10
_ITERATIONS = 250


def overview(ties: Any, groups: Indices, most: int) -> Indices:
    """The core of each of the largest groups, grown from its hub so that it hangs together."""
    degree, sizes, chosen = np.diff(ties.indptr), np.bincount(groups)[:_GROUPS_SHOWN], []
    for group, quota in enumerate(np.round(most * np.sqrt(sizes) / np.sqrt(sizes).sum())):
        hub = int(np.argmax(np.where(groups == group, degree, -1)))
        waiting, seen, taken = [(0, hub)], {hub}, 0
        while waiting and taken < quota:
            chosen.append(row := heapq.heappop(waiting)[1])
            near = ties.indices[ties.indptr[row] : ties.indptr[row + 1]]
            near = near[groups[near] == group]
            for other in set(near[np.argsort(-degree[near], kind="stable")[:most]].tolist()) - seen:
                seen.add(other)
                heapq.heappush(waiting, (-int(degree[other]), other))
            taken += 1
    rest = np.argsort(-degree, kind="stable")[: 2 * most].tolist()
    return np.array(list(dict.fromkeys([*chosen, *rest]))[:most], dtype=np.int64)


def surroundings(ties: Any, starts: Indices, hops: int, most: int) -> Indices:
    """The starts, and then their neighbours by distance and by degree."""
    degree, rows, frontier = np.diff(ties.indptr), starts, starts
    for _ in range(hops):
        found = np.setdiff1d(ties[frontier].indices, rows)
        frontier = found[np.argsort(-degree[found], kind="stable")][: max(most - len(rows), 0)]
        rows = np.append(rows, frontier)
    return rows


def arrange(linked: Numbers, groups: Indices) -> Numbers:
    """Positions in which a link is about 1 long: Fruchterman and Reingold's forces, with a pull to the middle."""
    size, random = len(groups), np.random.default_rng(0)
    codes = np.unique(groups, return_inverse=True)[1]
    angles = 2 * np.pi * codes / (codes.max(initial=0) + 1)
    places = (
        np.sqrt(size)
        / 2
        * (np.exp(1j * angles) + 0.4 * (random.normal(size=size) + 1j * random.normal(size=size))).astype(np.complex64)
    )
    degree = np.maximum(linked.sum(axis=1), 1)
    gravity = np.where(linked.any(axis=1), 1, 4).astype(np.float32)  # or a lone node would drift far out
    pull = (2 * linked * np.where(codes[:, None] == codes, 1, 0.35) / np.sqrt(np.outer(degree, degree))).astype(
        np.float32
    )
    for heat in np.geomspace(np.sqrt(size + 1) / 4, 0.02, _ITERATIONS).tolist():
        apart = places[:, None] - places
        distance = np.maximum(np.abs(apart), 0.05)
        force = (apart * (0.6 / distance**2 + 0.25 / distance**4 - pull * distance)).sum(axis=1)
        force -= gravity * (0.3 * places.real + 0.45j * places.imag)
        places = (places + force * np.minimum(0.3, heat / np.maximum(np.abs(force), 1e-9))).astype(np.complex64)
    return np.column_stack([places.real, places.imag]).astype(float)
