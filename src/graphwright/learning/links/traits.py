"""Scores that come from the nodes' categories and numbers."""

from collections.abc import Iterator

import numpy as np

from graphwright.graph.data import Indices
from graphwright.learning.links.content import Content
from graphwright.learning.links.scope import Lead, Scope, Shortlists, is_large, strongest
from graphwright.learning.links.structure import Signal, Structure
from graphwright.learning.matrices import Dense, Sparse, inverse_power, row_sums, scaled, transposed


class Traits:
    def __init__(self, content: Content, links: Structure) -> None:
        self._content, self._links = content, links
        self._holders = [transposed(category.members) for category in content.categories]
        self._rarity = [inverse_power(row_sums(holders)) for holders in self._holders]
        # For each value, the share of its holders that links to each node.
        favourites = (
            scaled(holders @ links.out, rarity) for holders, rarity in zip(self._holders, self._rarity, strict=True)
        )
        self._favourites = [strongest(each) if is_large(content.size) else each for each in favourites]
        # For each two values, the share of the pairs of their holders that is linked.
        self._affinity = [
            scaled(holders @ links.out @ category.members, rarity, rarity)
            for category, holders, rarity in zip(content.categories, self._holders, self._rarity, strict=True)
        ]

    def leads(self, sources: Indices) -> Iterator[Lead]:
        for values, holders, favourites in self._values_of(sources):
            yield from (Lead(Shortlists.reach(values, each), 30) for each in (holders, favourites))

    def signals(self, scope: Scope) -> Iterator[Signal]:
        """Summed over all attributes, which is enough to nominate candidates."""
        if self._holders:
            shared, liked = np.zeros((2, *scope.shape), dtype=np.float32)
            for values, holders, favourites in self._values_of(scope.sources):
                shared += scope.step(values, holders)
                liked += scope.step(values, favourites)
            yield "shared values", shared
            yield "links of its like", liked

    def _values_of(self, sources: Indices) -> Iterator[tuple[Sparse, Sparse, Sparse]]:
        """For each attribute, the sources' values weighted by rarity, and each value's holders and favourites."""
        for category, rarity, holders, favourites in zip(
            self._content.categories, self._rarity, self._holders, self._favourites, strict=True
        ):
            surprise = np.log(rarity * np.float32(self._content.size))
            yield scaled(category.members[sources], columns=surprise), holders, favourites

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
