"""Scores that come from the nodes' categories and numbers."""

from collections.abc import Iterator

import numpy as np

from graphwright.graph.data import Indices
from graphwright.learning.links.content import Content
from graphwright.learning.links.scope import Lead, Scope, Shortlists
from graphwright.learning.links.structure import Signal, Structure
from graphwright.learning.matrices import Dense, Sparse, inverse_power, row_sums, scaled, transposed


class Traits:
    def __init__(self, content: Content, links: Structure) -> None:
        self._content, self._links = content, links
        self._holders = [transposed(category.members) for category in content.categories]
        self._rarity = [inverse_power(row_sums(holders)) for holders in self._holders]
        # For each two values, the share of the pairs of their holders that is linked.
        self._affinity = [
            scaled(holders @ links.out @ category.members, rarity, rarity)
            for category, holders, rarity in zip(content.categories, self._holders, self._rarity, strict=True)
        ]

    def leads(self, sources: Indices) -> Iterator[Lead]:
        return (Lead(Shortlists.reach(*each), 30) for each in self._values_of(sources))

    def signals(self, scope: Scope) -> Iterator[Signal]:
        """One signal across all attributes, which is enough to nominate candidates."""
        if self._holders:
            shared = np.zeros(scope.shape, dtype=np.float32)
            for values, holders in self._values_of(scope.sources):
                shared += scope.step(values, holders)
            yield "shared values", shared

    def _values_of(self, sources: Indices) -> Iterator[tuple[Sparse, Sparse]]:
        """For each attribute, the sources' values weighted by their rarity, and each value's holders."""
        for category, holders, rarity in zip(self._content.categories, self._holders, self._rarity, strict=True):
            yield scaled(category.members[sources], columns=np.log(rarity * np.float32(self._content.size))), holders

    def pair_features(self, sources: Indices, positions: Indices, targets: Indices) -> Iterator[tuple[str, Dense]]:
        """Each attribute on its own, for the pairs (sources[positions], targets)."""
        steps = self._links.walk_out[sources]
        for category, affinity in zip(self._content.categories, self._affinity, strict=True):
            own, theirs = category.members[sources], category.members[targets]
            profiles = {
                "same": own,
                "its targets share": steps @ category.members,
                "its like link to": own @ affinity,
            }
            for name, profile in profiles.items():
                yield f"{name}: {category.column}", _overlap(profile, positions, theirs)
        for column, quantiles in self._content.numbers:
            filled = np.nan_to_num(quantiles, nan=0.5)
            gap = filled[targets] - filled[sources][positions]
            yield f"level: {column}", filled[targets]
            yield f"gap: {column}", gap
            yield f"distance: {column}", np.abs(gap)
            yield f"distance from its targets: {column}", np.abs(filled[targets] - (steps @ filled)[positions])


def _overlap(profiles: Sparse, positions: Indices, members: Sparse) -> Dense:
    """For each pair, its source's profile summed over its target's values."""
    pairs, values = members.nonzero()
    profiles.sum_duplicates()  # sorted, so that each look-up is a binary search
    weights = profiles[positions[pairs], values] if len(pairs) else None
    return np.bincount(pairs, weights, len(positions)).astype(np.float32)
