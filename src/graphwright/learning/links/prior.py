"""A fixed mix of signals, for a graph with too few links to learn its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphwright.learning.links.features import Candidates
from graphwright.learning.links.network import offset_for
from graphwright.learning.matrices import Dense

# Log-odds for each unit of a signal: round numbers that say which evidence is strong, fitted to nothing.
_LOG_ODDS = {
    "cosine": 4.0,
    "words": 2.0,
    "mentions": 2.0,
    "mentioned by": 2.0,
    "shared values": 0.5,
    "resource allocation": 3.0,
    "three steps": 6.0,
    "reverse": 1.0,
    "best rule": 6.0,
    "fills the slot": 1.5,
    "suits the slot": 2.0,
    "source suits the slot": 2.0,
    "closest peers' answers": 2.0,
}
_POPULARITY = 0.25


@dataclass(frozen=True)
class Prior:
    names: Sequence[str]
    offset: float = 0.0

    @staticmethod
    def expecting(sample: Sequence[Candidates], links: float) -> Prior:
        """The prior whose confidences in `sample` add up to this many links."""
        names = sample[0].names
        logits = np.concatenate([Prior(names).logits(each.features) for each in sample])
        return Prior(names, offset_for(logits, links))

    def logits(self, features: Dense) -> Dense:
        weights = np.array([_LOG_ODDS.get(name, 0) for name in self.names], dtype=np.float32)
        degree = (
            features[:, list(self.names).index("target's degree")]
            * features[:, list(self.names).index("source's degree")]
        )
        logits = np.arcsinh(features) @ weights + _POPULARITY * np.log1p(degree) + self.offset
        return logits.astype(np.float32, copy=False)
