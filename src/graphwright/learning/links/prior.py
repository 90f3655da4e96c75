"""A mix of the main signals, for a graph with too few links to train a network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphwright.learning.links.features import Candidates
from graphwright.learning.links.network import LABELLED, Examples, loss_slope, offset_for, sigmoid
from graphwright.learning.matrices import Dense, inverse_power

# Log-odds for each unit of a signal: round numbers that say which evidence is strong.
_SIGNALS = {
    "cosine": 4.0,
    "words": 2.0,
    "mentions": 2.0,
    "mentioned by": 2.0,
    "shared values": 0.5,
    "resource allocation": 3.5,
    "three steps": 6.0,
    "best rule": 6.0,
    "fills the slot": 1.0,
    "suits the slot": 2.0,
    "source suits the slot": 2.0,
    "closest peers' answers": 2.0,
}
_PULL = 12.0  # towards those numbers; it takes some dozens of links to halve or double one


@dataclass(frozen=True)
class Prior:
    """`returned` is the share of the graph's links that have a link the other way."""

    names: Sequence[str]
    returned: float
    adjustments: Dense | None = None
    offset: float = 0.0

    def expecting(self, sample: Sequence[Candidates], links: float) -> Prior:
        """The prior whose confidences in `sample` add up to this many links."""
        logits = np.concatenate([self.logits(each.features) for each in sample])
        return replace(self, offset=offset_for(logits, links))

    def fitted(self, examples: Examples) -> Prior:
        """Logistic regression on the graph's own hidden links, with the usual weights as its Gaussian prior."""
        from scipy import optimize

        usual, terms = self._terms(examples.features)
        inputs = np.column_stack([terms * np.maximum(np.abs(usual), 1), np.ones(len(terms))])
        start = terms @ usual
        offset = offset_for(start, examples.labels.sum() / LABELLED)
        pulls = np.append(np.full(len(usual), _PULL), 0)

        def loss(moves: Any) -> tuple[float, Any]:
            logits = start + offset + inputs @ moves
            labelled = LABELLED * sigmoid(logits)
            likelihood = examples.weights @ np.log(np.where(examples.labels, labelled, 1 - labelled))
            gradient = (examples.weights * loss_slope(logits, examples.labels)) @ inputs
            return pulls @ moves**2 / 2 - likelihood, pulls * moves + gradient

        moves = optimize.minimize(loss, np.zeros(len(pulls)), jac=True, method="L-BFGS-B").x
        adjustments = (moves[:-1] * np.maximum(np.abs(usual), 1)).astype(np.float32)
        return replace(self, adjustments=adjustments, offset=float(offset + moves[-1] + np.log(1 - LABELLED)))

    def logits(self, features: Dense) -> Dense:
        weights, terms = self._terms(features)
        logits = terms @ (weights if self.adjustments is None else weights + self.adjustments) + self.offset
        return np.asarray(logits, dtype=np.float32)

    def _terms(self, features: Dense) -> tuple[Dense, Dense]:
        """The usual weights, and a column for each."""
        columns: dict[str, Dense] = dict(zip(self.names, features.T, strict=True))
        absent = np.zeros(len(features), dtype=np.float32)

        def column(name: str) -> Dense:
            return columns.get(name, absent)

        def is_single(usual_count: str) -> Dense:
            """Near 1 for a relation of which a node has only one, such as a birthplace."""
            return inverse_power(column(usual_count).clip(1), 4)

        degrees = column("source's degree") * column("target's degree")
        answered = column("answers") > 0
        terms = [
            *((weight, np.arcsinh(column(name))) for name, weight in _SIGNALS.items()),
            (2 * np.log((self.returned + 0.01) / (1.1 - self.returned)), column("reverse")),
            (0.0, column("linked already")),
            (0.1, np.log1p(degrees)),
            (0.5, np.log1p(column("target's in-degree"))),
            (1.5, np.where(degrees == 0, 1, 0)),  # a node without links is the likeliest to lack one
            (1.0, np.where(answered, 0, column("source suits the slot"))),
            (-3.0, np.where(answered, is_single("answers a question"), 0)),
            (-3.0, np.where(column("fills the slot") > 0, is_single("questions an answer"), 0)),
            (0.0, np.log1p(column("links of the slot"))),
        ]
        weights, values = zip(*terms, strict=True)
        return np.array(weights, dtype=np.float32), np.column_stack(values).astype(np.float32)
