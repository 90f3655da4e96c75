"""How often pairs of nodes with something in common are linked, counted in the graph itself."""

from collections.abc import Callable, Hashable
from functools import reduce
from operator import matmul
from typing import Any, NamedTuple

import numpy as np

from graphwright.graph.data import Indices
from graphwright.learning.links.layout import Layout
from graphwright.learning.matrices import Sparse, binary, matrix, row_sums, transposed

FEWEST_CASES = 10
_MOST_STEPS = 3_000_000  # the work for one pattern; past it, pairs are counted from a sample of their first nodes


class Pattern(NamedTuple):
    """A way in which two nodes can be joined, perhaps several times: a step by each matrix in turn."""

    name: str
    steps: tuple[Sparse, ...]
    symmetric: bool = False


class Population(NamedTuple):
    """The pairs that a link is compared with, and the relation that is counted among them. None is any."""

    source_kind: int
    target_kind: int
    relation: str | None


class Rate(NamedTuple):
    held: int
    cases: int
    least: int = 1  # the cases are joined at least this many times
    sampled: bool = False


class _Census(NamedTuple):
    sources: Indices
    cases: Indices  # for each number of times, the pairs that are joined at least so often
    of_linked: Sparse  # the number of times, for the pairs that any link joins
    sampled: bool


class Rates:
    """Each count is made when it is first needed, and kept."""

    def __init__(self, layout: Layout, links: Sparse, kinds: Indices) -> None:
        self._layout, self._links, self._kinds = layout, links, kinds
        self.out = binary(layout.pairs(links, forwards_only=True))
        self.into = transposed(self.out)
        self.either = binary(self.out + self.into)
        self.degree = row_sums(self.either)
        self.three_links = Pattern("three links", (self.either,) * 3, symmetric=True)
        self._kept: dict[Hashable, Any] = {}

    def population(self, source: int, target: int, relation: str | None) -> Population:
        counted = relation if relation in self._layout.relations else None
        return Population(int(self._kinds[source]), int(self._kinds[target]), counted)

    def members(self, kind: int) -> Indices:
        return self._remember(("members", kind), lambda: np.flatnonzero(self._kinds == kind))

    def overall(self, among: Population) -> Rate:
        return self.sharing("anything", lambda: np.arange(len(self._kinds)), among)

    def is_usual(self, name: Hashable, holders: Callable[[], Indices], among: Population) -> bool:
        """Whether most nodes of either kind are among the `holders`. Two nodes alone are never usual."""

        def check() -> bool:
            kinds = self._kinds[holders()]
            return any(np.count_nonzero(kinds == kind) > max(2, len(self.members(kind)) / 2) for kind in among[:2])

        return self._remember(("usual", name, *among[:2]), check)

    def sharing(self, name: Hashable, holders: Callable[[], Indices], among: Population) -> Rate:
        """Among the pairs of `holders`, counted in full."""

        def count() -> Rate:
            rows = holders()
            sources, targets = (rows[self._kinds[rows] == kind] for kind in among[:2])
            held = self._linked(among.relation, either_way=True)[sources][:, targets].nnz
            if among.source_kind == among.target_kind:
                return Rate(held // 2, len(sources) * (len(sources) - 1) // 2)
            return Rate(held, len(sources) * len(targets))

        return self._remember(("sharing", name, among), count)

    def joined(self, pattern: Pattern, times: int, among: Population) -> Rate | None:
        """Among the pairs that are joined at least this often, or as nearly so as leaves enough cases."""
        census = self._remember(("census", pattern.name, *among[:2]), lambda: self._census(pattern, among))
        least = min(times, int(np.count_nonzero(census.cases[1:] >= FEWEST_CASES)))
        if not least:
            return None
        held = self._remember(
            ("held", pattern.name, among),
            lambda: np.sort((census.of_linked * self._linked(among.relation, pattern.symmetric)[census.sources]).data),
        )
        return Rate(int(len(held) - held.searchsorted(least)), int(census.cases[least]), least, census.sampled)

    def _census(self, pattern: Pattern, among: Population) -> _Census:
        everyone = self.members(among.source_kind)
        sources = _affordable(everyone, pattern)
        cells = reduce(matmul, pattern.steps[1:], pattern.steps[0][sources]).tocoo()
        places, targets, times = cells.row.astype(np.int64), cells.col.astype(np.int64), cells.data
        starts = sources[places]
        linked = np.asarray(self.either[starts, targets]) > 0 if len(starts) else np.zeros(0, dtype=bool)
        if pattern is self.three_links:  # a walk that doubles back rests on the very link that it should predict
            times = np.where(linked, times - (self.degree[starts] + self.degree[targets] - 1), times)
        counted = (times > 0) & (starts != targets) & (self._kinds[targets] == among.target_kind)
        if pattern.symmetric and among.source_kind == among.target_kind:  # each pair once
            counted &= (starts < targets) | ~np.isin(targets, sources)
        cases = np.bincount(times[counted].astype(np.int64))[::-1].cumsum()[::-1]
        kept = counted & linked
        of_linked = matrix(places[kept], targets[kept], (len(sources), len(self._kinds)), times[kept])
        return _Census(sources, cases, of_linked, len(sources) < len(everyone))

    def _linked(self, relation: str | None, either_way: bool) -> Sparse:
        if relation is None:
            return self.either if either_way else self.out

        def pick() -> Sparse:
            start = self._layout.relations.index(relation) * self._layout.size
            own = self._links[start : start + self._layout.size]
            return binary(own + own.T if either_way else own)

        return self._remember(("linked", relation, either_way), pick)

    def _remember[Kept](self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]  # type: ignore[no-any-return]


def _affordable(rows: Indices, pattern: Pattern) -> Indices:
    """All these rows, or a random sample from which the pattern can be followed quickly."""
    walks = row_sums(pattern.steps[-1])
    for step in reversed(pattern.steps[:-1]):
        walks = step @ walks
    shuffled = np.random.default_rng(0).permutation(rows)
    work = np.minimum(walks[shuffled], pattern.steps[-1].nnz).cumsum(dtype=np.float64)  # walks that meet go on as one
    return np.sort(shuffled[: int(work.searchsorted(_MOST_STEPS)) + 1])
