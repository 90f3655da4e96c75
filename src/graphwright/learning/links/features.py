"""For some questions, the answers worth scoring and the features of each."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graphwright.array_cache import ArrayCache
from graphwright.graph.data import Indices
from graphwright.learning.links.content import Content
from graphwright.learning.links.facts import Facts
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.meaning import Meaning
from graphwright.learning.links.scope import Lead, Scope
from graphwright.learning.links.structure import Structure
from graphwright.learning.links.traits import Traits
from graphwright.learning.matrices import Dense, Mask, Sparse, top_columns

# How many of its best answers each signal nominates.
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
    "links of its like": 20,
}
_TYPED_NOMINATIONS = {name: count // 2 for name, count in _NOMINATIONS.items() if name != "EASE"} | {
    "fact EASE": 80,
    "all rules": 60,
    "closest peers' answers": 40,
    "like texts' answers": 40,
    "like its answers": 30,
    "text like its answers": 20,
    "expected text": 30,
    "fills the slot": 20,
}
_ALSO_RELATIVE = ("EASE", "words", "low rank", "best rule", "peers' answers")
_FRONT = 5  # of each signal's nominees, the ones that are hard to tell from a real link
_POPULAR = 10
_ALL_ARE_CANDIDATES = 300


class Candidates(NamedTuple):
    rows: Indices
    targets: Indices
    features: Dense
    front: Mask
    names: Sequence[str]
    structural: Mask  # the features that do not compare the two texts


class Options(NamedTuple):
    """Settled on the whole graph, so that every fold has the same features."""

    weighted: bool
    spread_words: bool


class Features:
    def __init__(self, links: Sparse, layout: Layout, content: Content, options: Options, cache: ArrayCache) -> None:
        self._layout = layout
        self.structure = structure = Structure(layout.pairs(links), not layout.mirrored, cache, options.weighted)
        self._traits = Traits(content, structure)
        self._meaning = Meaning(content.texts, structure, options.spread_words) if content.texts else None
        self.facts = Facts(links, layout, content.texts, cache) if layout.relations else None
        of_text = self._meaning.node_features() if self._meaning else {}
        self._of_nodes = structure.node_features() | of_text
        self._from_text = set(of_text)
        self._nominations = _TYPED_NOMINATIONS if self.facts else _NOMINATIONS

    def leads(self, rows: Indices) -> Iterator[Lead]:
        """Where to look for the answers, in a graph too large to weigh every node."""
        sources = rows % self._layout.size
        yield from self.structure.leads(sources)
        yield from self._traits.leads(sources)
        yield from self._meaning.leads(sources) if self._meaning else ()
        yield from self.facts.leads(rows) if self.facts else ()

    def popularity(self, row: int) -> Dense:
        return self.facts.uses(row) if self.facts else self.structure.in_degree

    def of(self, rows: Indices, scope: Scope, possible: Mask, wanted: Mask | None, at_least: int) -> Candidates:
        """`possible` marks each question's permitted answers, and `wanted` those among them to choose from."""
        sources, signals = scope.sources, self._signals(rows, scope)
        wanted = possible if wanted is None else wanted
        nominated, front = np.zeros_like(possible), np.zeros_like(possible)
        best = {}
        for name in dict.fromkeys((*self._nominations, *_ALSO_RELATIVE)):
            if name in signals:
                scores = np.multiply(signals[name], possible, order="C")
                best[name] = scores.max(axis=1)
                if name in self._nominations:
                    _nominate(
                        nominated, scores if wanted is possible else scores * wanted, self._nominations[name], front
                    )
        positions, _ = cells = np.nonzero(self._filled(scope, nominated, wanted, at_least))
        targets = scope.nodes(*cells)
        columns = {name: scores[cells] for name, scores in signals.items()}
        for name, highest in best.items():  # which tells a clear winner from one of many
            columns[f"best {name}"] = highest[positions]
            columns[f"relative {name}"] = (columns[name] / np.maximum(highest, 1e-9)[positions]).clip(-2, 2)
        degree, common = self.structure.degree, columns["common neighbours"]
        columns["Jaccard"] = common / (degree[sources][positions] + degree[targets] - common + 1)
        for name, values in self._of_nodes.items():
            columns[f"source's {name}"], columns[f"target's {name}"] = values[sources][positions], values[targets]
        columns |= self._traits.pair_features(sources, positions, targets)
        if self.facts:
            columns |= {name: values[positions] for name, values in self.facts.row_features(rows)}
        features = np.array(list(columns.values()), dtype=np.float32).T
        structural = np.array(
            [re.sub("^(best|relative|source's|target's) ", "", name) not in self._from_text for name in columns]
        )
        return Candidates(rows[positions], targets, features, front[cells], list(columns), structural)

    def _signals(self, rows: Indices, scope: Scope) -> dict[str, Dense]:
        of_sources, again = scope.by_source()
        of_text = dict(self._meaning.signals(of_sources)) if self._meaning else {}
        signals = dict(self.structure.signals(of_sources)) | dict(self._traits.signals(of_sources)) | of_text
        if again is not None:
            signals = {name: scores[again] for name, scores in signals.items()}
        typed = dict(self.facts.signals(rows, scope)) if self.facts else {}
        self._from_text.update(of_text, (name for name in typed if "text" in name))
        return signals | typed

    def promise(self) -> Dense:
        """For each question, a cheap guess at how sure its best answer is."""
        if self.facts:
            return self.facts.promise()
        guesses = [self.structure.closest(), self.structure.out_degree, self._of_nodes.get("crowding")]
        return np.asarray(
            np.max([each.argsort().argsort() for each in guesses if each is not None], axis=0), np.float32
        )

    def _filled(self, scope: Scope, nominated: Mask, wanted: Mask, at_least: int) -> Mask:
        """Popular nodes are candidates too, and make up the number where the signals are silent."""
        popularity = (scope.at(self.structure.in_degree) + 1) * wanted
        _nominate(nominated, popularity, _POPULAR)
        if (short := nominated.sum(axis=1) < at_least).any():
            _nominate(nominated, popularity * short[:, None], at_least)
        nominated |= wanted & (wanted.sum(axis=1, keepdims=True) <= _ALL_ARE_CANDIDATES)
        return nominated


def _nominate(nominated: Mask, scores: Dense, count: int, front: Mask | None = None) -> None:
    positions, columns = np.arange(len(scores))[:, None], top_columns(scores, count)
    picked = scores[positions, columns]
    nominated[positions, columns] |= picked > 0
    if front is not None:
        first = top_columns(picked, _FRONT)
        front[positions, columns[positions, first]] |= picked[positions, first] > 0
