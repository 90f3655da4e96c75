"""For some sources, the targets worth scoring and the features of each pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphwright.graph.data import Indices
from graphwright.learning.links.content import Content
from graphwright.learning.links.meaning import Meaning
from graphwright.learning.links.structure import Structure
from graphwright.learning.links.traits import Traits
from graphwright.learning.matrices import Dense, Mask, Sparse, top_columns

# How many of its best targets each signal nominates.
_NOMINATIONS = {
    "EASE": 100,
    "peers' links": 40,
    "resource allocation": 40,
    "three steps": 30,
    "reverse": 40,
    "text": 40,
    "text over one hop": 30,
    "text over two hops": 40,
    "links of like texts": 50,
    "three steps by link or text": 50,
    "mentions": 30,
    "mentioned by": 30,
    "shared values": 30,
}
# These also count relative to the source's best, which tells a clear winner from one of many.
_RELATIVE = (*(name for name in _NOMINATIONS if not name.startswith(("mention", "reverse"))), "words", "low rank")
_POPULAR = 10
_ALL_ARE_CANDIDATES = 300


class Candidates(NamedTuple):
    sources: Indices
    targets: Indices
    features: Dense
    names: Sequence[str]


class Features:
    def __init__(self, links: Structure, content: Content, spread_words: bool) -> None:
        self.links = links
        self._traits = Traits(content, links)
        self._meaning = content.texts and Meaning(content.texts, links, spread_words)
        self._of_nodes = links.node_features() | (self._meaning.node_features() if self._meaning else {})
        self._popularity = links.in_degree + 1

    def of(self, sources: Indices, possible: Mask, at_least: int = 0, chosen: Mask | None = None) -> Candidates:
        """`possible` marks each source's permitted targets. The signals nominate among them, unless `chosen` does."""
        signals = self.signals(sources)
        best, nominated = {}, np.zeros_like(possible)
        for name in dict.fromkeys((*_NOMINATIONS, *_RELATIVE)):
            if name in signals:
                scores = np.multiply(signals[name], possible, order="C")
                best[name] = scores.max(axis=1)
                if chosen is None and name in _NOMINATIONS:
                    _nominate(nominated, scores, _NOMINATIONS[name])
        if chosen is None:
            chosen = (
                possible if possible.shape[1] <= _ALL_ARE_CANDIDATES else self._filled(nominated, possible, at_least)
            )
        positions, targets = np.nonzero(chosen)
        columns = {name: scores[positions, targets] for name, scores in signals.items()}
        for name in _RELATIVE:
            if name in signals:
                columns[f"best {name}"] = best[name][positions]
                columns[f"relative {name}"] = (columns[name] / np.maximum(best[name], 1e-9)[positions]).clip(-2, 2)
        degree, common = self.links.degree, columns["common neighbours"]
        columns["Jaccard"] = common / (degree[sources][positions] + degree[targets] - common + 1)
        for name, values in self._of_nodes.items():
            columns[f"source's {name}"], columns[f"target's {name}"] = values[sources][positions], values[targets]
        columns |= self._traits.pair_features(sources, positions, targets)
        return Candidates(sources[positions], targets, np.array(list(columns.values()), np.float32).T, list(columns))

    def signals(self, sources: Indices) -> dict[str, Dense]:
        parts = (part for part in (self.links, self._meaning, self._traits) if part)
        return {name: _dense(scores) for part in parts for name, scores in part.signals(sources)}

    def _filled(self, nominated: Mask, possible: Mask, at_least: int) -> Mask:
        """Popular nodes are candidates too, and make up the number where the signals are silent."""
        popularity = self._popularity * possible
        _nominate(nominated, popularity, _POPULAR)
        if (short := nominated.sum(axis=1) < at_least).any():
            _nominate(nominated, popularity * short[:, None], at_least)
        return nominated


def _dense(scores: "Dense | Sparse") -> Dense:
    return scores if isinstance(scores, np.ndarray) else scores.toarray()


def _nominate(nominated: Mask, scores: Dense, count: int) -> None:
    columns = top_columns(scores, count)
    nominated[np.arange(len(scores))[:, None], columns] |= np.take_along_axis(scores, columns, axis=1) > 0
