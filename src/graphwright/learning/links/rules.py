"""Path rules: how often a sequence of relations between two nodes goes with a direct link of some relation."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.files import fingerprint
from graphwright.graph.data import Indices
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.scope import Scope
from graphwright.learning.matrices import Dense, Sparse, binary, look_up, matrix, transposed

# A path goes on only while a random walk would take it at least this often, which bounds the work at a hub.
_LEAST_CHANCE = 0, 2e-5, 3e-4, 2e-3
_PATHS_TO_LEARN_FROM = 6_000_000
_UNSEEN_FAILURES = 5  # so that a rule seen twice in two cases is not certain


class Paths(NamedTuple):
    """Paths of one length."""

    starts: Indices  # positions among the sources
    shapes: Indices  # the slots along the way, as digits
    nodes: Indices  # a row for each path


class Rule(NamedTuple):
    nodes: list[int]
    slots: list[int]
    held: int
    cases: int


class Rules:
    def __init__(self, links: Sparse, layout: Layout, cache: ArrayCache) -> None:
        self._links, self._layout = links, layout
        self.key = fingerprint(str(layout), links.indptr.tobytes(), links.indices.tobytes())
        steps = transposed(links)
        arrivals, self._next = np.divmod(steps.indices.astype(np.int64), layout.size)
        self._slot, self._first, self._degree = (
            layout.inverse(arrivals),
            steps.indptr.astype(np.int64),
            np.diff(steps.indptr),
        )
        learned = cache.remember("rules", self.key, self._learn)
        self._rules, self._held, self._cases = learned["rules"], learned["held"], learned["cases"]
        self._confidence = (self._held / (self._cases + _UNSEEN_FAILURES)).astype(np.float32)

    def signals(self, scope: Scope, slots: Indices) -> Iterator[tuple[str, Dense]]:
        best, total = np.zeros(scope.shape, dtype=np.float32), np.zeros(scope.shape, dtype=np.float32)
        for length, (positions, ends, confidence) in enumerate(self._applied(scope.sources, slots), start=1):
            cells, listed = scope.cells(positions, ends)
            of_length = np.zeros(scope.shape, dtype=np.float32)
            np.maximum.at(of_length.ravel(), cells[listed], confidence[listed])
            np.add.at(total.ravel(), cells[listed], confidence[listed] ** 2)
            np.maximum(best, of_length, out=best)
            yield f"best rule of {length}", of_length
        yield "best rule", best
        yield "all rules", total

    def answers(self, sources: Indices, slots: Indices) -> Sparse:
        """Every node that a rule leads to, with the weight of those rules."""
        positions, ends, confidence = map(np.concatenate, zip(*self._applied(sources, slots), strict=True))
        return matrix(positions, ends, (len(sources), self._layout.size), confidence**2)

    def _applied(self, sources: Indices, slots: Indices) -> Iterator[tuple[Indices, Indices, Dense]]:
        """By length: the question, last node and confidence of each path that is a rule for its question's slot."""
        for paths in self._paths(sources):
            places, found = self._find(paths.shapes, slots[paths.starts])
            yield paths.starts[found], paths.nodes[found, -1], self._confidence[places[found]]

    def promise(self, sources: Indices) -> tuple[Indices, Dense]:
        """Rows of these sources, each with the confidence of a short rule that predicts a link it lacks."""
        order = np.lexsort((-self._confidence, self._rules // self._layout.slots))
        shapes, firsts = np.unique(self._rules[order] // self._layout.slots, return_index=True)
        rows, confidences = [sources[:0]], [self._confidence[:0]]
        for paths, _ in zip(self._paths(sources), range(2), strict=False):
            places, found = look_up(shapes, paths.shapes)
            rules = order[firsts[places[found]]]
            asked = self._rules[rules] % self._layout.slots * self._layout.size + paths.nodes[found, 0]
            if len(asked):
                lacking = np.asarray(self._links[asked, paths.nodes[found, -1]]) == 0
                rows.append(asked[lacking])
                confidences.append(self._confidence[rules][lacking])
        return np.concatenate(rows), np.concatenate(confidences)

    def best_for(self, source: int, slot: int, target: int) -> Rule | None:
        """The surest rule that leads from one node to the other."""
        candidates = []
        for paths in self._paths(np.array([source])):
            arriving = np.flatnonzero(paths.nodes[:, -1] == target)
            places, found = self._find(paths.shapes[arriving], np.full(len(arriving), slot))
            candidates += [
                (self._confidence[place], place, paths.nodes[path].tolist())
                for place, path in zip(places[found], arriving[found], strict=True)
            ]
        if not candidates:
            return None
        _, place, nodes = max(candidates, key=lambda each: each[0])  # among equals the first, which is the shortest
        base, shape = self._layout.slots + 1, int(self._rules[place]) // self._layout.slots
        slots = [shape // base**power % base - 1 for power in reversed(range(len(nodes) - 1))]
        views = 2 if not self._layout.directed and slots == slots[::-1] else 1  # such a pair was counted from both ends
        return Rule(nodes, slots, -(-int(self._held[place]) // views), -(-int(self._cases[place]) // views))

    def _find(self, shapes: Indices, slots: Indices) -> tuple[Indices, np.ndarray]:
        return look_up(self._rules, shapes * self._layout.slots + slots)

    def _paths(self, sources: Indices) -> Iterator[Paths]:
        """By length. No path visits a node twice, so none can rest on the link that it is meant to predict."""
        paths = Paths(np.arange(len(sources)), np.zeros(len(sources), dtype=np.int64), sources[:, None])
        chance = np.ones(len(sources))
        for least in _LEAST_CHANCE:
            ends = paths.nodes[:, -1]
            chance = chance / np.maximum(self._degree[ends], 1)
            counts = np.where(chance >= least, self._degree[ends], 0)
            parents = np.repeat(np.arange(len(ends)), counts)
            steps = np.arange(len(parents)) + np.repeat(self._first[ends] - (counts.cumsum() - counts), counts)
            nodes = paths.nodes[parents]
            fresh = (nodes != self._next[steps, None]).all(axis=1)
            parents, steps = parents[fresh], steps[fresh]
            shapes = paths.shapes[parents] * (self._layout.slots + 1) + self._slot[steps] + 1
            paths, chance = (
                Paths(paths.starts[parents], shapes, np.column_stack([nodes[fresh], self._next[steps]])),
                chance[parents],
            )
            yield paths

    def _learn(self) -> Arrays:
        size, slots = self._layout.size, self._layout.slots
        order = np.random.default_rng(0).permutation(size)
        found: list[tuple[Indices, Indices]] = []
        for start in range(0, size, 64):
            found += [
                (paths.shapes, paths.nodes[:, 0] * size + paths.nodes[:, -1])
                for paths in self._paths(order[start : start + 64])
            ]
            if sum(len(shapes) for shapes, _ in found) > _PATHS_TO_LEARN_FROM:
                break
        (shapes, shape_of), (pairs, pair_of) = (
            np.unique(np.concatenate(part), return_inverse=True) for part in zip(*found, strict=True)
        )
        joins = binary(matrix(shape_of, pair_of, (len(shapes), len(pairs))))
        direct = shapes[shape_of] <= slots
        linked = binary(matrix(pair_of[direct], shapes[shape_of[direct]] - 1, (len(pairs), slots)))
        held = (joins @ linked).tocoo()
        useful = (held.data > 1) & (shapes[held.row] != held.col + 1)  # a link is no rule for itself
        rules = (shapes[held.row] * slots + held.col)[useful]
        ordered = np.argsort(rules)
        return {
            "rules": rules[ordered],
            "held": held.data[useful][ordered],
            "cases": np.diff(joins.indptr)[held.row][useful][ordered],
        }
