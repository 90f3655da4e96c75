"""The facts in a graph that speak for a link. Each is computed, so each is true."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice, pairwise
from typing import Literal, NamedTuple

import numpy as np

from graphwright.array_cache import ArrayCache
from graphwright.graph.data import Indices
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import as_text
from graphwright.learning.links.content import Content, Texts
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.rates import FEWEST_CASES, Pattern, Population, Rate, Rates
from graphwright.learning.links.rules import Rules
from graphwright.learning.matrices import Sparse, binary, entries, transposed

FactKind = Literal[
    "rule", "reverse", "mention", "neighbours", "path", "attribute", "terms", "similarity", "degree", "model"
]

_LISTED = 3
_QUOTED = 80
_MUCH_ALIKE = 0.6**3  # as `Texts.nearest` weighs the likeness in meaning and words
_LEAST_LIFT = 1.5  # a shared value tells something if it makes a link this many times as likely
_UNSEEN_FAILURES = 5  # so that a rate from few cases does not outrank one from many
# The rates that stand in where the graph gives none: round numbers, fitted to nothing.
_RARE_FACT, _SHARED_WORDS, _QUOTE = 0.1, 0.01, 0.0


class Fact(NamedTuple):
    kind: FactKind
    text: str
    rows: Sequence[int] = ()  # the other nodes that it names


def listing(names: Sequence[str], total: int) -> str:
    names = [*names, f"{total - len(names)} more"] if total > len(names) else names
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


class _Weighed(NamedTuple):
    fact: Fact
    weight: float


class _Way(NamedTuple):
    """A pattern of two steps, and the words for the nodes in its middle."""

    kind: FactKind
    pattern: Pattern
    of_target: Sparse  # the second step, backwards
    sentence: str
    noun: str


class Witness:
    """Gives evidence from `links`, which may be the graph's links with some hidden."""

    def __init__(
        self,
        graph: Snapshot,
        layout: Layout,
        links: Sparse,
        content: Content,
        cache: ArrayCache,
        counting: type[Rates] = Rates,
    ) -> None:
        self._graph, self._content, self._name = graph, content, graph.label
        self._layout = layout
        self._rules = Rules(binary(links), layout, cache) if layout.relations else None
        self._rates = rates = counting(layout, links, content.kinds)
        self._out, self._into, self._either, self._degree = rates.out, rates.into, rates.either, rates.degree

    def facts(self, source: int, target: int, relation: str | None) -> list[Fact]:
        """First the one that most often goes with such a link in this graph. There is always at least one."""
        texts, among = self._content.texts, self._rates.population(source, target, relation)
        found = [
            *self._rule(source, target, relation),
            *self._reverse(source, target, among),
            *(self._mentions(texts, source, target, among) if texts else ()),
            *(list(self._through(self._link_ways, source, target, among)) or self._longer_path(source, target, among)),
            *self._shared_values(source, target, among),
            *(self._shared_words(texts, source, target, among) if texts else ()),
        ]
        found += self._through(self._text_ways, source, target, among)
        if not any(each.fact.kind in ("terms", "similarity") for each in found):
            found += self._quotes(source, target)
        facts = [each.fact for each in sorted(found, key=lambda each: -each.weight)]
        return facts or [self._degrees(source, target)]

    def _rule(self, source: int, target: int, relation: str | None) -> Iterator[_Weighed]:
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
            yield _Weighed(Fact("rule", text, rule.nodes[1:-1]), _weight(Rate(rule.held, rule.cases)))

    def _reverse(self, source: int, target: int, among: Population) -> Iterator[_Weighed]:
        if self._graph.directed and source in entries(self._out, target):
            fact = Fact("reverse", f"{self._name(target)} already links to {self._name(source)}.")
            rate = self._rates.joined(Pattern("reverse", (self._into,)), 1, among)
            yield self._with_rate(fact, rate, among, "such links{which}", outcome="returned")

    def _mentions(self, texts: Texts, source: int, target: int, among: Population) -> Iterator[_Weighed]:
        for speaker, named in ((source, target), (target, source)):
            if named in entries(texts.mentions, speaker):
                # The signal ignores punctuation and case. Evidence quotes the text, so it needs the name to the letter.
                name = r"\s+".join(map(re.escape, self._graph.texts.headings[named].split()))
                if quote := re.search(rf"(?<!\w){name}(?!\w)", self._graph.texts.descriptions[speaker], re.IGNORECASE):
                    text = f"The text of {self._name(speaker)} mentions “{' '.join(quote[0].split())}”."
                    rate = self._rates.joined(self._mentioning, 1, among)
                    yield self._with_rate(Fact("mention", text), rate, among, "pairs{which} with a mention")

    @cached_property
    def _mentioning(self) -> Pattern:
        texts = self._content.texts
        assert texts
        return Pattern("mention", (binary(texts.mentions + texts.mentioned_by),), symmetric=True)

    @cached_property
    def _link_ways(self) -> list[_Way]:
        out, into = self._out, self._into

        def shared(first: Sparse, second: Sparse, sentence: str) -> _Way:
            return _Way("neighbours", Pattern(sentence, (first, second), symmetric=True), first, sentence, "neighbour")

        if not self._graph.directed:
            return [shared(out, into, "{source} and {target} are both linked to {nodes}.")]
        return [
            _Way("path", Pattern("onwards", (out, out)), into, "{source} reaches {target} through {nodes}.", "path"),
            shared(out, into, "{source} and {target} both link to {nodes}."),
            shared(into, out, "{source} and {target} are both linked from {nodes}."),
            _Way("path", Pattern("back", (into, into)), out, "{target} reaches {source} through {nodes}.", "path"),
        ]

    @cached_property
    def _text_ways(self) -> list[_Way]:
        if not (texts := self._content.texts):
            return []
        alike = (texts.nearest >= _MUCH_ALIKE).astype(np.float32)
        to, by = ("links to", "is linked from") if self._graph.directed else ("is linked to", "is linked to")
        like_target = f"{{source}} {to} {{nodes}}, whose {{texts}} much like that of {{target}}."
        like_source = f"{{target}} {by} {{nodes}}, whose {{texts}} much like that of {{source}}."
        return [
            _Way("similarity", Pattern("like target", (self._out, alike)), alike, like_target, "neighbour"),
            _Way("similarity", Pattern("like source", (alike, self._out)), self._into, like_source, "neighbour"),
        ]

    def _through(self, ways: list[_Way], source: int, target: int, among: Population) -> Iterator[_Weighed]:
        for kind, pattern, of_target, sentence, noun in ways:
            shared = self._rarest_first(np.intersect1d(entries(pattern.steps[0], source), entries(of_target, target)))
            if shared:
                text = sentence.format(
                    source=self._name(source),
                    target=self._name(target),
                    nodes=listing([self._name(row) for row in shared[:_LISTED]], len(shared)),
                    texts="text is" if len(shared) == 1 else "texts are",
                )
                yield self._counted(Fact(kind, text, shared[:_LISTED]), pattern, len(shared), noun, among)

    def _longer_path(self, source: int, target: int, among: Population) -> Iterator[_Weighed]:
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
                else f"{len(firsts):,} paths of three links join them, such as"
            )
            fact = Fact("path", f"{count} {spelled}{self._name(target)}.", path[1:3])
            yield self._counted(fact, self._rates.three_links, len(firsts), "path", among)

    def _arrow(self, first: int, second: int) -> str:
        return " – " if not self._graph.directed else " → " if second in entries(self._out, first) else " ← "

    def _shared_values(self, source: int, target: int, among: Population) -> Iterator[_Weighed]:
        opening = f"{self._name(source)} and {self._name(target)} both have"
        rated, unrated, overall = [], [], self._rates.overall(among)
        for (column, members, values), holders in zip(self._content.categories, self._holders, strict=True):
            for code in np.intersect1d(entries(members, source), entries(members, target)).tolist():
                rows = partial(entries, holders, code)
                if column == self._content.kind_column or self._rates.is_usual((column, code), rows, among):
                    continue
                value = f"{column} “{as_text(values[code])}”"
                rate = self._rates.sharing((column, code), rows, among)
                if rate.cases < FEWEST_CASES or not overall.held:
                    unrated.append((rate.cases, value))
                elif _goes_with_links(rate, overall):
                    fact = Fact("attribute", f"{opening} {value}.")
                    rated.append(self._with_rate(fact, rate, among, "pairs{which} that share it"))
        yield from sorted(rated, key=lambda each: -each.weight)[:_LISTED]
        if rarest := [value for _, value in sorted(unrated)[:_LISTED]]:
            yield _Weighed(Fact("attribute", f"{opening} {listing(rarest, len(rarest))}."), _RARE_FACT)

    @cached_property
    def _holders(self) -> list[Sparse]:
        return [transposed(each.members) for each in self._content.categories]

    def _shared_words(self, texts: Texts, source: int, target: int, among: Population) -> Iterator[_Weighed]:
        both = texts.words[[source]] * texts.words[[target]]
        columns = both.indices[np.argsort(-both.data, kind="stable")]
        telling = (
            column
            for column in columns.tolist()
            if not texts.vocabulary[column].isdecimal()  # often a row's number
            and not self._rates.is_usual(column, partial(entries, texts.words_t, column), among)
        )
        if words := [f"“{texts.vocabulary[column]}”" for column in islice(telling, 4)]:
            text = f"The texts of {self._name(source)} and {self._name(target)} both use {listing(words, len(words))}."
            yield _Weighed(Fact("terms", text), _SHARED_WORDS)

    def _quotes(self, source: int, target: int) -> Iterator[_Weighed]:
        first, second = (
            textwrap.shorten(self._graph.texts.prose[row][: 2 * _QUOTED], _QUOTED, placeholder="…")
            for row in (source, target)
        )
        if first.strip("…") and second.strip("…"):
            text = f"The text of {self._name(source)} says “{first}”, and that of {self._name(target)} “{second}”."
            yield _Weighed(Fact("similarity", text), _QUOTE)

    def _degrees(self, source: int, target: int) -> Fact:
        first, second = (f"{self._name(row)} has {self._degree[row]:,.0f}" for row in (source, target))
        return Fact("degree", f"Little speaks for it but their numbers of confirmed neighbours: {first} and {second}.")

    def _counted(self, fact: Fact, pattern: Pattern, times: int, noun: str, among: Population) -> _Weighed:
        rate = self._rates.joined(pattern, times, among)
        condition = f"at least {rate.least:,} such {noun}s" if rate and rate.least > 1 else f"such a {noun}"
        cases = "pairs" if pattern.symmetric else "cases"  # a pair may be a case in each direction
        return self._with_rate(fact, rate, among, f"{cases}{{which}} with {condition}")

    def _with_rate(
        self, fact: Fact, rate: Rate | None, among: Population, cases: str, outcome: str = "linked"
    ) -> _Weighed:
        """Where the graph has no such link at all, a rate of none would say nothing about the fact."""
        if rate is None or not self._rates.overall(among).held:
            return _Weighed(fact, _RARE_FACT)
        several_kinds = len(self._rates.members(among.source_kind)) < self._content.size
        cases = cases.format(which=(" of these kinds" if several_kinds else "") + (" seen" if rate.sampled else ""))
        held = "none is" if not rate.held else "1 is" if rate.held == 1 else f"{rate.held:,} are"
        relation = f" by “{among.relation}”" if among.relation else ""
        opening = "Of" if rate.held else "That says little: of"
        text = f"{fact.text} {opening} {rate.cases:,} {cases}, {held} {outcome}{relation}."
        return _Weighed(fact._replace(text=text), _weight(rate))

    def _rarest_first(self, rows: Indices) -> list[int]:
        return list(rows[np.argsort(self._degree[rows], kind="stable")].tolist())


def _weight(rate: Rate) -> float:
    return rate.held / (rate.cases + _UNSEEN_FAILURES)


def _goes_with_links(rate: Rate, overall: Rate) -> bool:
    """Whether clearly more of the pairs are linked than chance would link, by two standard deviations too."""
    expected = rate.cases * overall.held / overall.cases
    return bool(rate.held > max(_LEAST_LIFT * expected, expected + 2 * expected**0.5))
