"""A graph at one moment, with the look-ups that readers share."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graphwright.graph.data import GraphData, Links
from graphwright.graph.names import Names
from graphwright.graph.origins import ORIGIN, is_unapproved
from graphwright.graph.texts import NodeTexts


@dataclass(frozen=True, eq=False)
class Snapshot(GraphData):
    texts: NodeTexts = field(kw_only=True)
    names: Names = field(kw_only=True)

    @cached_property
    def trusted_links(self) -> Links:
        """The links that count as truth: all but those that a model added and nobody approved."""
        guessed = [is_unapproved(origin) for origin in self.links.columns.get(ORIGIN, [])]
        return self.links.take(np.flatnonzero(np.logical_not(guessed))) if any(guessed) else self.links

    def label(self, row: int) -> str:
        return self.names.labels[row]
