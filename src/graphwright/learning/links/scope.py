"""The nodes that are weighed as answers to some questions: all of them, or in a large graph a shortlist for each.

Signals are written once, against `Scope`. Their scores have a row for each question and a column for each such node.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphwright.graph.data import Indices
from graphwright.learning.matrices import Dense, Mask, Sparse, blocks, look_up, matrix, top_columns

MOST_NODES_IN_FULL = 8000
_LINKS_A_STEP = 5000  # that are followed for one question, which bounds its cost whatever the hubs
_SHORTLISTS_AT_ONCE = 128


def is_large(size: int) -> bool:
    return size > MOST_NODES_IN_FULL


def question_blocks(rows: Indices, size: int) -> list[Indices]:
    if not is_large(size):
        return blocks(rows, size)
    return [rows[start : start + _SHORTLISTS_AT_ONCE] for start in range(0, len(rows), _SHORTLISTS_AT_ONCE)]


class Lead(NamedTuple):
    """Scores for a few nodes, of which the best `quota` for each question join its shortlist."""

    scores: Sparse
    quota: int


class Scope(ABC):
    def __init__(self, sources: Indices, size: int, width: int) -> None:
        self.sources, self.size, self.shape = sources, size, (len(sources), width)

    @abstractmethod
    def nodes(self, positions: Indices, columns: Indices) -> Indices:
        """The nodes that these cells stand for."""

    @abstractmethod
    def cells(self, positions: Indices, nodes: Indices) -> tuple[Indices, Mask]:
        """Where these nodes are in the flattened scores, and whether they are there."""

    @abstractmethod
    def at(self, values: NDArray[Any], rows: Indices | None = None) -> NDArray[Any]:
        """From a value for each node, or from a table of them with each question's row in it. Perhaps read-only."""

    @abstractmethod
    def dense(self, scores: Sparse) -> Dense:
        """From a column for every node."""

    @abstractmethod
    def dots(self, left: Dense, right: Dense | Sparse) -> Dense:
        """Each question's row of `left` times each node's row of `right`."""

    @abstractmethod
    def step(self, scores: Dense | Sparse, links: Sparse, slots: Indices | None = None) -> Dense:
        """The scores passed on along `links`, or along each question's slot of them. Sparse ones have every column."""

    @staticmethod
    @abstractmethod
    def reach(scores: Sparse, links: Sparse) -> Sparse:
        """A step to wherever it leads."""

    @abstractmethod
    def without_self[Cell: np.generic](self, scores: NDArray[Cell]) -> NDArray[Cell]:
        """The same array, with zero for each question's own node."""

    def by_source(self) -> tuple[Scope, Indices | None]:
        """A scope in which questions about one node may share a row, and each question's row if they do."""
        return self, None


class Everything(Scope):
    def __init__(self, sources: Indices, size: int) -> None:
        super().__init__(sources, size, size)

    def nodes(self, positions: Indices, columns: Indices) -> Indices:
        return columns

    def cells(self, positions: Indices, nodes: Indices) -> tuple[Indices, Mask]:
        return positions * self.size + nodes, np.ones(len(nodes), dtype=bool)

    def at(self, values: NDArray[Any], rows: Indices | None = None) -> NDArray[Any]:
        return np.broadcast_to(values, self.shape) if rows is None else values[rows]

    def dense(self, scores: Sparse) -> Dense:
        return scores.toarray()

    def dots(self, left: Dense, right: Dense | Sparse) -> Dense:
        if isinstance(right, np.ndarray):
            return left @ right.T
        scores, used = np.zeros(self.shape, dtype=np.float32), left.any(axis=1)
        scores[used] = (right @ left[used].T).T
        return scores

    def step(self, scores: Dense | Sparse, links: Sparse, slots: Indices | None = None) -> Dense:
        if slots is None:
            return scores @ links if isinstance(scores, np.ndarray) else (scores @ links).toarray()
        passed = np.empty(self.shape, dtype=np.float32)
        for slot in np.unique(slots):
            own = np.flatnonzero(slots == slot)
            passed[own] = self.step(scores[own], links[slot * self.size : (slot + 1) * self.size])
        return passed

    @staticmethod
    def reach(scores: Sparse, links: Sparse) -> Sparse:
        return scores @ links

    def without_self[Cell: np.generic](self, scores: NDArray[Cell]) -> NDArray[Cell]:
        scores[np.arange(len(self.sources)), self.sources] = 0
        return scores

    def by_source(self) -> tuple[Scope, Indices | None]:
        sources, again = np.unique(self.sources, return_inverse=True)
        return (self, None) if np.array_equal(sources, self.sources) else (Everything(sources, self.size), again)


class Shortlists(Scope):
    """A question follows a bounded number of links, and its scores do not depend on the questions beside it."""

    def __init__(self, sources: Indices, size: int, leads: Iterable[Lead], eligible: Sequence[Mask]) -> None:
        """A lead's best nodes are listed since paths run through them, and so are its best `eligible` answers."""
        parts: list[list[NDArray[Any]]] = [[] for _ in sources]
        for scores, count in leads:
            for own, allowed, (nodes, values) in zip(parts, eligible, _rows_of(scores), strict=True):
                own.append(best := _best(nodes, values, count))
                if len(nodes) > count and not allowed[best].all():
                    own.append(_best(nodes[allowed[nodes]], values[allowed[nodes]], count))
        self._lists = [np.unique(np.concatenate([sources[:0], *own])) for own in parts]
        super().__init__(sources, size, 1 + max(map(len, self._lists)))
        self._nodes = np.repeat(sources[:, None], self.shape[1], axis=1)  # the source, never an answer, fills up a row
        for row, nodes in zip(self._nodes, self._lists, strict=True):
            row[: len(nodes)] = nodes
        self._listed = np.arange(self.shape[1]) < np.array([len(nodes) for nodes in self._lists])[:, None]
        self._column_of = np.full(size, -1, dtype=np.int32)

    def nodes(self, positions: Indices, columns: Indices) -> Indices:
        return self._nodes[positions, columns]

    def cells(self, positions: Indices, nodes: Indices) -> tuple[Indices, Mask]:
        listed = np.flatnonzero(self._listed)
        keys = listed // self.shape[1] * self.size + self._nodes.ravel()[listed]
        places, found = look_up(keys, positions * self.size + nodes)
        return listed[places] if len(listed) else places, found

    def at(self, values: NDArray[Any], rows: Indices | None = None) -> NDArray[Any]:
        return values[self._nodes] if rows is None else values[rows[:, None], self._nodes]

    def dense(self, scores: Sparse) -> Dense:
        result, counting = np.zeros(self.shape, dtype=np.float32), np.arange(self.shape[1], dtype=np.int32)
        for row, listed, (nodes, values) in zip(result, self._lists, _rows_of(scores), strict=True):
            if len(nodes):
                self._column_of[listed] = counting[: len(listed)]
                row[self._column_of.take(nodes)] = values  # those not listed land in the last column
                self._column_of[listed] = -1
        result[:, -1] = 0
        return result

    def dots(self, left: Dense, right: Dense | Sparse) -> Dense:
        scores = np.zeros(self.shape, dtype=np.float32)
        for row in np.flatnonzero(left.any(axis=1)):
            scores[row, : len(self._lists[row])] = right[self._lists[row]] @ left[row]
        return scores

    def step(self, scores: Dense | Sparse, links: Sparse, slots: Indices | None = None) -> Dense:
        if isinstance(scores, np.ndarray):
            kept = (scores != 0) & self._listed
            nodes = self._nodes if slots is None else self._nodes + slots[:, None] * self.size
            starts = np.append(0, kept.sum(axis=1).cumsum()).astype(np.int32)
            scores = sparse.csr_array((scores[kept], nodes[kept].astype(np.int32), starts), (len(kept), links.shape[0]))
        return self.dense(self.reach(scores, links))

    @staticmethod
    def reach(scores: Sparse, links: Sparse) -> Sparse:
        """Where a question has too many links to follow, it keeps the nodes that have most to pass along each."""
        scores = scores.copy()
        work = links.indptr[scores.indices + 1] - links.indptr[scores.indices]
        scores.data[work > _LINKS_A_STEP] = 0
        work[scores.data == 0] = 0
        totals = np.diff(np.append(0, work.cumsum(dtype=np.int64))[scores.indptr])
        for row in np.flatnonzero(totals > _LINKS_A_STEP):
            values, costs = (each[scores.indptr[row] : scores.indptr[row + 1]] for each in (scores.data, work))
            order = np.argsort(-(values**2) / np.maximum(costs, 1))
            values[order[costs[order].cumsum() > _LINKS_A_STEP]] = 0
        scores.eliminate_zeros()
        return scores @ links

    def without_self[Cell: np.generic](self, scores: NDArray[Cell]) -> NDArray[Cell]:
        scores[self._nodes == self.sources[:, None]] = 0
        return scores


def reach_in(size: int, scores: Sparse, links: Sparse) -> Sparse:
    """A step, as the scope of a graph of this size would take it."""
    return (Shortlists if is_large(size) else Everything).reach(scores, links)


def strongest(links: Sparse) -> Sparse:
    """Each row cut to as many entries as a step will follow among several others."""
    links, most = links.copy(), _LINKS_A_STEP // 5
    for row in np.flatnonzero(np.diff(links.indptr) > most):
        values = links.data[links.indptr[row] : links.indptr[row + 1]]
        values[np.argpartition(-values, most)[most:]] = 0
    links.eliminate_zeros()
    return links


def most_used(uses: Dense, count: int, questions: Indices, shape: tuple[int, int]) -> Sparse:
    """For each of these questions, the same `count` nodes."""
    nodes = top_columns(uses[None], count)[0]
    nodes = nodes[uses[nodes] > 0]
    return matrix(
        questions.repeat(len(nodes)), np.tile(nodes, len(questions)), shape, np.tile(uses[nodes], len(questions))
    )


def _rows_of(scores: Sparse) -> Iterator[tuple[NDArray[Any], Dense]]:
    starts = scores.indptr.tolist()
    return ((scores.indices[a:b], scores.data[a:b]) for a, b in pairwise(starts))


def _best(nodes: NDArray[Any], values: Dense, count: int) -> NDArray[Any]:
    return nodes if len(nodes) <= count else nodes[np.argpartition(-values, count)[:count]]
