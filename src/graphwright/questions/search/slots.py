"""Filling the places in a query with the names, values and terms that exist."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphwright.graph.selection import having
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.workspace import Workspace
from graphwright.questions.mentions import Mention, free_spans, is_uncommon
from graphwright.questions.search.drafts import Draft, Option
from graphwright.questions.search.intent import Intent
from graphwright.questions.search.steps import LinkQuery, NodeQuery
from graphwright.questions.search.support import Support, Use
from graphwright.questions.vocabulary import Vocabulary, spelled

# Doubts, in nats.
UNUSED = 5.5  # a name or number of the question that the query leaves out
UNLINKED = 4.0  # words taken for a name or value although nothing marks them as one
_MOST_TERMS = 30


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    chain: NodeQuery | LinkQuery | None = None  # for the tool `query`: what its SQL is to be made from
    terms: tuple[str, ...] = ()  # of the graph, that it uses
    used: tuple[Mention, ...] = ()


def querying(chain: NodeQuery | LinkQuery) -> Call:
    return Call("query", {}, chain)


@dataclass
class Setting:
    """What all drafts for one question share."""

    workspace: Workspace
    graph: Snapshot
    vocabulary: Vocabulary
    question: str
    mentions: list[Mention]
    support: Support
    intent: Intent
    earlier: list[int]  # the nodes of the last answer
    _kept: dict[Hashable, Any] = field(default_factory=dict)

    def remember[Kept](self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]  # type: ignore[no-any-return]

    @cached_property
    def spans(self) -> list[Mention]:
        return free_spans(self.question, self.mentions, 6)


class Slots:
    """One draft, with what it has used of the question."""

    def __init__(self, setting: Setting, draft: Draft) -> None:
        self.setting, self.draft, self.graph, self.vocabulary = setting, draft, setting.graph, setting.vocabulary
        self.say, self.choose = draft.say, draft.choose
        self.used: list[Mention] = []
        self.uses: list[Use] = []

    def word(self, *words: str) -> str:
        return self.choose({word: Option(word) for word in words})

    def finish(self) -> None:
        unused = sum(mention.weight for mention in self.unused())
        anchor = next((mention.start for mention in self.used if mention.rows), None)
        self.draft.doubt += self.setting.intent.answer_doubt(self.draft.text)
        self.draft.doubt += UNUSED * unused + self.setting.support.unexplained(self.uses, anchor, self.used)

    def unused(self) -> list[Mention]:
        return self._untouched("mentions", self.setting.mentions)

    def names_left(self) -> int:
        return sum(bool(each.rows or (each.number is None and each.weight)) for each in self.unused())

    def numbers_left(self) -> list[Mention]:
        return [each for each in self.unused() if each.number is not None]

    def take(self, options: Mapping[str, Option[tuple[Mention | None, Any]]]) -> Any:
        mention, value = self.choose(options)
        self.used += [mention] if mention else []
        return value

    def mention(self, after: Mention | None = None) -> Mention:
        """A name in quotes. Words that name no node may be chosen, so that the answer can say so."""
        options = {
            _quoted(span.text): Option((span, span), UNLINKED - 2 * is_uncommon(span.text))
            for span in self._free(3)
            if not self._inside(span)
        }
        for each in reversed(self.unused()):
            if each.rows or each.number is None:
                options[_quoted(each.text)] = Option((each, each), 1.5 * (1 - each.weight))
        mention: Mention = self.take(
            {piece: Option(*each) for piece, each in options.items() if not after or each.value[0].start > after.start}
        )
        self.say('"')
        return mention

    def rows_of(self, mention: Mention) -> list[int]:
        return self.setting.remember(mention, lambda: self._rows_of(mention))

    def _rows_of(self, mention: Mention) -> list[int]:
        columns = self.graph.nodes.columns
        masks = (having(columns[name], value) for name, value in mention.values.items() if name in columns)
        return list(mention.rows) or next((np.flatnonzero(mask).tolist() for mask in masks), [])

    def name_of(self, mention: Mention) -> str:
        """The one node that is meant, or else the words as typed, for the tool to say what is wrong with them."""
        return self.graph.label(rows[0]) if len(rows := self.rows_of(mention)) == 1 else mention.text

    def node(self) -> str:
        return self.name_of(self.mention())

    def text(self) -> str:
        """Any words of the question, in quotes."""
        spans = [*self._free(6), *self.unused()]
        known = [each for each in self.setting.mentions if each.known or each.number is not None]
        swallowed = {span: UNLINKED * sum(each.weight for each in known if each.overlaps(span)) for span in spans}
        # What is searched for is what sets the question apart from the examples.
        rare = [span for span in self._free(1) if is_uncommon(span.text)]
        doubts = {
            span: sum(not span.overlaps(word) for word in rare)
            + 0.4 * sum(not is_uncommon(word) for word in span.text.split())
            for span in spans
        }
        text: str = self.take(
            {_quoted(span.text): Option((span, span.text), swallowed[span] + doubts[span]) for span in spans}
        )
        self.say('"')
        return text

    def term_options(
        self, names: Iterable[str], form: str, doubt: Callable[[str], float] = lambda _: 0.0, taken: Iterable[str] = ()
    ) -> dict[str, Option[str]]:
        """The likeliest of these terms, each under its identifier, with the doubt of the caller and of the wording."""
        options = {
            form.format(key): Option(name, doubt(name) + self.setting.support.doubt(name))
            for key, name in spelled(names, taken).items()
        }
        return dict(sorted(options.items(), key=lambda entry: entry[1].doubt)[:_MOST_TERMS])

    def optional_term(self, names: Sequence[str], form: str, doubt: float = 0.0) -> str | None:
        # If the wording asks for a term and there is only one, no word need name it.
        sole = self.term_options(
            names, form, lambda name: doubt - self.setting.support.doubt(name) * (len(names) == 1) / 2
        )
        options: dict[str, Option[Any]] = {**sole, "": Option(None)}
        name: str | None = self.choose(options)
        self.uses += [Use(name)] if name else []
        return name

    def _free(self, longest: int) -> list[Mention]:
        return self._untouched(longest, (span for span in self.setting.spans if len(span.text.split()) <= longest))

    def _untouched(self, key: Hashable, spans: Iterable[Mention]) -> list[Mention]:
        return self.setting.remember(
            (key, *self.used), lambda: [span for span in spans if not any(map(span.overlaps, self.used))]
        )

    def _inside(self, span: Mention) -> bool:
        return any(span.overlaps(each) for each in self.setting.mentions)


def _quoted(text: str) -> str:
    """Without the closing quote."""
    return '"' + re.sub(r'["\s]+', " ", text)
