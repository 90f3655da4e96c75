"""Why two nodes are alike, in facts that a person can check."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import override

from graphwright.array_cache import ArrayCache
from graphwright.graph.data import Indices, taken
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import as_text
from graphwright.learning.attributes import Number, numbers
from graphwright.learning.hybrid import nodes_at
from graphwright.learning.links.content import Content
from graphwright.learning.links.evidence import Fact, Witness, listing
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.rates import Pattern, Population, Rate, Rates

_SAMPLE = 2000  # texts, by which a word is judged common
_COMMON = 0.2
_LISTED = 4
_CLOSE = 0.1  # in quantiles


class _NoRates(Rates):
    """How often such pairs are linked says nothing about how alike two nodes are."""

    @override
    def overall(self, among: Population) -> Rate:
        return Rate(0, 0)

    @override
    def joined(self, pattern: Pattern, times: int, among: Population) -> None:
        return None


def _plain_witness(graph: Snapshot) -> Witness:
    """It has no texts, since the ranker's are costly to prepare."""
    layout, cache = Layout(len(graph.nodes), graph.directed), ArrayCache(enabled=False)
    return Witness(graph, layout, layout.of(graph.trusted_links), Content(graph, None, cache), cache, _NoRates)


class Resemblance:
    """Among the nodes at `rows`, which are in order. It compares no texts but those of each pair."""

    def __init__(self, graph: Snapshot, rows: Indices) -> None:
        self._graph, self._rows = graph, rows

    def facts(self, first: int, second: int, by_text: bool, by_structure: bool) -> list[Fact]:
        """There is always at least one."""
        witness = self._graph.remember("plain witness", lambda: _plain_witness(self._graph))
        facts = [
            *self._link(first, second),
            # A link's other facts speak of its direction, or say that nothing ties the two.
            *(fact for fact in witness.facts(first, second, None) if fact.kind in ("neighbours", "path", "attribute")),
            *(self._shared_words(first, second) if by_text else ()),
            *(self._close_numbers(first, second) if by_structure else ()),
        ]
        ways = ["the meaning of their texts"] * by_text + ["their wider surroundings or numbers"] * by_structure
        return facts or [Fact("similarity", f"They were matched only by {' and '.join(ways)}.")]

    def _link(self, first: int, second: int) -> Iterator[Fact]:
        if len(self._graph.trusted_links.between(first, second, directed=False)):
            yield Fact("path", f"{self._pair(first, second)} are linked to each other.")

    def _shared_words(self, first: int, second: int) -> Iterator[Fact]:
        texts = self._graph.texts
        # Where attributes stand in for a description, the shared values already tell of them.
        own, other = (_words(f"{texts.headings[row]} {texts.prose[row]}") for row in (first, second))
        if not (shared := own & other):
            return
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        counts, most = self._word_counts
        rare = sorted((counts[word], word) for word in shared - ENGLISH_STOP_WORDS if counts[word] <= most)
        if words := [f"“{word}”" for _, word in rare[:_LISTED]]:
            yield Fact("terms", f"The texts of {self._pair(first, second)} both use {listing(words, len(words))}.")

    @cached_property
    def _word_counts(self) -> tuple[Counter[str], float]:
        """How many texts of a sample use each word, and how many may use one that still tells."""
        sample = taken(self._graph.texts.documents, self._rows[:: len(self._rows) // _SAMPLE + 1])
        return Counter(word for text in sample for word in _words(text)), max(2, _COMMON * len(sample))

    def _close_numbers(self, first: int, second: int) -> Iterator[Fact]:
        """The closest. Equal values are left to the shared values, which leave out the common ones."""
        places = self._rows.searchsorted([first, second])
        gaps = [(abs(quantiles[places[0]] - quantiles[places[1]]), column) for column, quantiles in self._numbers]
        if close := [(gap, column) for gap, column in gaps if 0 < gap <= _CLOSE]:
            cells = self._graph.nodes.columns[column := min(close)[1]]
            values = f"{as_text(cells[first])} and {as_text(cells[second])}"
            yield Fact("attribute", f"{self._pair(first, second)} are close in {column}: {values}.")

    @cached_property
    def _numbers(self) -> list[Number]:
        return numbers(nodes_at(self._graph.nodes, self._rows))

    def _pair(self, first: int, second: int) -> str:
        return f"{self._graph.label(first)} and {self._graph.label(second)}"


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text.lower()))
