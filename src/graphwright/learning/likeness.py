"""The nodes that are most like one node, by the exact cosine of the vectors that `hybrid` projects."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphwright.graph.data import Indices
from graphwright.learning.hybrid import OWN_FEATURES
from graphwright.learning.matrices import Dense, Mask, filled_rows, inverse_power
from graphwright.learning.ranking import best_of
from graphwright.learning.surroundings import Surroundings

_SHORTLIST = 200  # beyond those asked for


class Cosines(NamedTuple):
    """Of one node with every node."""

    values: Dense
    filled: Mask  # the nodes that have something to compare


def cosines_with(row: int, vectors: Dense, rows: Indices, size: int) -> Cosines:
    """From unit vectors for `rows`, which are in order and hold `row`. The other nodes have nothing to compare."""
    cosines = Cosines(np.zeros(size, dtype=np.float32), np.zeros(size, dtype=bool))
    cosines.values[rows], cosines.filled[rows] = vectors @ vectors[rows.searchsorted(row)], filled_rows(vectors)
    return cosines


def mean_cosines(row: int, parts: Sequence[tuple[float, Cosines | None]]) -> Cosines | None:
    """As the cosines of `hybrid.joined`, so a node that lacks a part goes by the others."""
    if not (kept := [(np.float32(weight), part) for weight, part in parts if part is not None and weight > 0]):
        return None
    total = np.sum([weight * part.values for weight, part in kept], axis=0)
    scale = inverse_power(np.sum([np.where(part.filled, weight, np.float32(0)) for weight, part in kept], axis=0), 0.5)
    return Cosines(total * scale * scale[row], scale > 0)


def most_alike(
    row: int,
    eligible: Mask,
    count: int,
    *,
    text: Cosines | None,
    features: Cosines | None,
    surroundings: Surroundings | None,
    structure_weight: float,
) -> list[tuple[int, float]] | None:
    """The best rows with their cosines, or None if the node has nothing to compare.

    Estimated cosines of the surroundings choose a shortlist, which is then scored exactly.
    """

    def overall(places: Cosines | None) -> Cosines | None:
        structure = mean_cosines(row, [(1 - OWN_FEATURES, places), (OWN_FEATURES, features)])
        return mean_cosines(row, [(1 - structure_weight, text), (structure_weight, structure)])

    places = Cosines(surroundings.estimated_cosines(row), surroundings.linked) if surroundings else None
    if (rough := overall(places)) is None or not rough.filled[row]:
        return None
    found = _best(rough, eligible, count + _SHORTLIST)
    if surroundings and places:
        shortlist = np.array([other for other, _ in found if places.values[other] > 0], dtype=np.int64)
        places.values[shortlist] = surroundings.cosines(row, shortlist)
        exact = (overall(places) or rough).values
        found = sorted(((other, float(exact[other])) for other, _ in found), key=lambda each: (-each[1], each[0]))
    return [each for each in found[:count] if each[1] > 0]


def _best(cosines: Cosines, eligible: Mask, count: int) -> list[tuple[int, float]]:
    """A cosine of 0 or less means that two nodes have nothing in common, which is no match."""
    rows = np.flatnonzero(eligible & (cosines.values > 0))
    [found] = best_of(cosines.values[rows][None], count, rows[None]).lists()
    return found
