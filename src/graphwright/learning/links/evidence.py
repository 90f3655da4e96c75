"""The facts in a graph that speak for a link. Each is computed, so each is true."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from graphwright.array_cache import ArrayCache
from graphwright.graph.data import Indices
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import as_text
from graphwright.learning.links.content import Content, Texts
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.rules import Rules
from graphwright.learning.matrices import Sparse, binary, entries, row_sums, transposed

FactKind = Literal["rule", "reverse", "mention", "neighbours", "path", "attribute", "terms", "similarity", "degree"]

_LISTED = 3
_QUOTED = 80


class Fact(NamedTuple):
    kind: FactKind
    text: str
    rows: Sequence[int] = ()  # the other nodes that it names


def listing(names: Sequence[str], total: int) -> str:
    names = [*names, f"{total - len(names)} more"] if total > len(names) else names
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


class Witness:
    """Gives evidence from `links`, which may be the graph's links with some hidden."""

    def __init__(self, graph: Snapshot, layout: Layout, links: Sparse, content: Content, cache: ArrayCache) -> None:
        self._graph, self._content, self._name = graph, content, graph.label
        self._layout = layout
        self._rules = Rules(binary(links), layout, cache) if layout.relations else None
        self._out = binary(layout.pairs(links, forwards_only=True))
        self._into = transposed(self._out)
        self._either = binary(self._out + self._into)
        self._degree = row_sums(self._either)

    def facts(self, source: int, target: int, relation: str | None) -> list[Fact]:
        """The most telling first. There is always at least one."""
        texts = self._content.texts
        facts = [
            *self._rule(source, target, relation),
            *self._reverse(source, target),
            *(self._mentions(texts, source, target) if texts else ()),
            *(list(self._shared_neighbours(source, target)) or self._longer_path(source, target)),
            *self._shared_values(source, target),
            *(self._likeness(texts, source, target) if texts else ()),
        ]
        counts = (f"{self._name(row)} has {self._degree[row]:.0f}" for row in (source, target))
        return facts or [
            Fact("degree", "Nothing ties them but their numbers of confirmed neighbours: {} and {}.".format(*counts))
        ]

    def _rule(self, source: int, target: int, relation: str | None) -> Iterator[Fact]:
        relations = self._layout.relations
        if not self._rules or relation not in relations:
            return
        if rule := self._rules.best_for(source, relations.index(relation), target):
            steps = (
                (" <-[{}]- " if slot >= len(relations) else " -[{}]-> " if self._graph.directed else " -[{}]- ").format(
                    relations[slot % len(relations)] or ""
                )
                for slot in rule.slots
            )
            path = "".join(self._name(row) + step for row, step in zip(rule.nodes, steps, strict=False)) + self._name(
                target
            )
            link = f"the link “{relation}”" if relation else "a link"
            text = f"{path}. Of {rule.cases:,} pairs seen with such a path, {rule.held:,} have {link}."
            yield Fact("rule", text, rule.nodes[1:-1])

    def _reverse(self, source: int, target: int) -> Iterator[Fact]:
        if self._graph.directed and source in entries(self._out, target):
            yield Fact("reverse", f"{self._name(target)} already links to {self._name(source)}.")

    def _mentions(self, texts: Texts, source: int, target: int) -> Iterator[Fact]:
        for speaker, named in ((source, target), (target, source)):
            if named in entries(texts.mentions, speaker):
                # The signal ignores punctuation and case. Evidence quotes the text, so it needs the name to the letter.
                name = r"\s+".join(map(re.escape, self._graph.texts.headings[named].split()))
                if quote := re.search(rf"(?<!\w){name}(?!\w)", self._graph.texts.descriptions[speaker], re.IGNORECASE):
                    yield Fact("mention", f"The text of {self._name(speaker)} mentions “{' '.join(quote[0].split())}”.")

    def _shared_neighbours(self, source: int, target: int) -> Iterator[Fact]:
        first, second = self._name(source), self._name(target)
        ways: list[tuple[FactKind, Sparse, Sparse, str]] = [
            ("path", self._out, self._into, f"{first} reaches {second} through "),
            ("neighbours", self._out, self._out, f"{first} and {second} both link to "),
            ("neighbours", self._into, self._into, f"{first} and {second} are both linked from "),
            ("path", self._into, self._out, f"{second} reaches {first} through "),
        ]
        if not self._graph.directed:
            ways = [("neighbours", self._out, self._out, f"{first} and {second} are both linked to ")]
        for kind, of_source, of_target, opening in ways:
            shared = self._rarest_first(np.intersect1d(entries(of_source, source), entries(of_target, target)))
            if shared:
                names = listing([self._name(row) for row in shared[:_LISTED]], len(shared))
                yield Fact(kind, f"{opening}{names}.", shared[:_LISTED])

    def _longer_path(self, source: int, target: int) -> Iterator[Fact]:
        near, far = entries(self._either, source), entries(self._either, target)
        near, far = near[near != target], far[far != source]
        firsts, seconds = self._either[near][:, far].nonzero()
        if len(firsts):
            best = np.argmin(self._degree[near[firsts]] * self._degree[far[seconds]])
            path = [source, int(near[firsts[best]]), int(far[seconds[best]]), target]
            spelled = "".join(self._name(row) + self._arrow(row, after) for row, after in pairwise(path))
            count = (
                "A path of three links joins them:"
                if len(firsts) == 1
                else f"{len(firsts)} paths of three links join them, such as"
            )
            yield Fact("path", f"{count} {spelled}{self._name(target)}.", path[1:3])

    def _arrow(self, first: int, second: int) -> str:
        return " – " if not self._graph.directed else " → " if second in entries(self._out, first) else " ← "

    def _shared_values(self, source: int, target: int) -> Iterator[Fact]:
        shared = [
            (np.count_nonzero(members.indices == code), f"{column} “{as_text(values[code])}”")
            for column, members, values in self._content.categories
            if column != self._content.kind_column
            for code in np.intersect1d(entries(members, source), entries(members, target))
        ]
        # In a graph of any size, a value that most nodes hold says nothing.
        telling = [text for holders, text in sorted(shared) if holders <= max(2, self._content.size / 2)]
        if telling:
            names = f"{self._name(source)} and {self._name(target)}"
            yield Fact("attribute", f"{names} both have {listing(telling[:_LISTED], min(len(telling), _LISTED))}.")

    def _likeness(self, texts: Texts, source: int, target: int) -> Iterator[Fact]:
        if not (texts.present[source] and texts.present[target]):
            return
        names = f"{self._name(source)} and {self._name(target)}"
        both = texts.words[[source]] * texts.words[[target]]
        columns = both.indices[np.argsort(-both.data, kind="stable")]
        common = max(2, texts.present.sum() / 2)
        words = [
            f"“{texts.vocabulary[column]}”" for column in columns if len(entries(texts.words_t, column)) <= common
        ][:4]
        if words:
            yield Fact("terms", f"The texts of {names} both use {listing(words, len(words))}.")
            return
        cosine = float(texts.raw_vectors[source] @ texts.raw_vectors[target])
        described = [self._graph.texts.descriptions[row] for row in (source, target)]
        quotes = ": “{}” and “{}”".format(*described) if all(0 < len(text) <= _QUOTED for text in described) else ""
        yield Fact("similarity", f"The texts of {names} have a cosine similarity of {cosine:.2f}{quotes}.")

    def _rarest_first(self, rows: Indices) -> list[int]:
        return list(rows[np.argsort(self._degree[rows], kind="stable")].tolist())
