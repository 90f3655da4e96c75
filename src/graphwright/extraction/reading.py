"""Having the model choose a passage's facts among its spans and the allowed relations."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from langchain_core.language_models import BaseChatModel

from graphwright.extraction.guide import Guide
from graphwright.extraction.passages import Passage, Sentence
from graphwright.extraction.spans import is_asserted, leads_to, members_of, relations_in, things_in
from graphwright.graph.names import fold
from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.models.chat.local import LocalChatModel
from graphwright.prompts.asking import Asker, Question
from graphwright.prompts.render import Prompt, render
from graphwright.prompts.replies import KINDS, OTHER_KIND, PLAIN_KINDS, Facts, StatedFact, facts_schema
from graphwright.prompts.words import DATE, NUMBER, date_in, same_stem, words_of

TEMPLATE = "facts"
VERSION = "4"  # raise it whenever a passage would give other facts
MOST_FACTS = 12
_LEAST_CHANCE = 0.3  # that the model gives a fact, among all that it could have chosen
_HOPELESS = 0.1  # after a fact this unlikely, it has run out of them
_KIND_EXAMPLES = "Ada Byron: person\nthe Red Cross: organisation\nLake Como: place\nMoby Dick: work\nsulphur: thing\n"


class Fact(NamedTuple):
    source: str
    relation: str
    target: str
    quote: str
    source_kind: str
    target_kind: str


class Options(NamedTuple):
    sources: list[str]
    relations: list[str]
    targets: list[str]
    kinds: Sequence[str]


class Reader:
    def __init__(self, model: BaseChatModel, guide: Guide) -> None:
        self._model, self._asker, self._guide = model, Asker(model), guide

    def read(self, passage: Passage) -> tuple[list[Fact], int]:
        """The facts, and the tokens that they cost."""
        options = self._options(passage)
        if not all(options):
            return [], 0
        variables = {
            "relations": self._guide.relations and options.relations,
            "examples": self._guide.examples_for(passage.text),
            "context": passage.context,
            "text": passage.text,
        }
        if isinstance(self._model, LocalChatModel):
            stated, tokens = _in_lines(self._model, render(TEMPLATE, structured=False, **variables), options)
        else:
            schema = facts_schema(*options[:3], MOST_FACTS, options.kinds)
            reply, message = self._asker.ask(Question(TEMPLATE, variables, Facts, schema, _read_lines))
            stated, tokens = reply.facts, message.usage_metadata["total_tokens"] if message.usage_metadata else 0
        return list(_borne_out(stated, passage, options, free=not self._guide.relations)), tokens

    def _options(self, passage: Passage) -> Options:
        texts = [sentence.text for sentence in passage.sentences]
        things = list(dict.fromkeys([*(thing for text in texts for thing in things_in(text)), *passage.earlier_names]))
        if self._guide.relations:
            return Options(things, self._guide.relations_for(passage.text), things, self._guide.kinds)
        said = (relation for text in texts for relation in relations_in(text))
        return Options(things, list(dict.fromkeys(said)), things, self._guide.kinds)


def _in_lines(model: LocalChatModel, prompt: Prompt, options: Options) -> tuple[list[StatedFact], int]:
    """A model in this process goes on from the examples a line at a time, so it can be stopped once it repeats."""
    begun, facts = f"{prompt.question}\n", []
    line = rf"{_any_of(options.sources)} \| {_any_of(options.relations)} \| {_any_of(options.targets)}\n"
    lines: list[str] = []
    tokens = 0
    while len(lines) < MOST_FACTS:
        written = model.go_on(prompt.instructions, begun + "".join(lines), line + (r"|\n" if lines else "|none"))
        tokens += written.tokens
        if "|" not in written.text or written.text in lines:
            break
        if written.log_probability < math.log(_HOPELESS) - (not lines):
            break
        if not lines or written.log_probability > math.log(_LEAST_CHANCE):  # at first, it has every fact to choose from
            facts += _read_lines(written.text).facts
        lines.append(written.text)
    choices, is_usual = [kind for kind in options.kinds if kind not in PLAIN_KINDS], options.kinds == KINDS
    heading = f"Kinds:\n{_KIND_EXAMPLES}" if is_usual else f"The kind of each, among {', '.join(choices)}:\n"
    kinds, begun = {}, f"{begun}{''.join(lines)}{heading}"
    for name in dict.fromkeys(end for fact in facts for end in (fact.source, fact.target)):
        if not _plain_kind(name) and not (is_usual and name.islower()):
            written = model.go_on(prompt.instructions, f"{begun}{name}:", f" {_any_of(choices)}")
            kinds[name], tokens = written.text.strip(), tokens + written.tokens
    typed = [{"source_kind": kinds.get(fact.source), "target_kind": kinds.get(fact.target)} for fact in facts]
    return [fact.model_copy(update=each) for fact, each in zip(facts, typed, strict=True)], tokens


def _any_of(texts: Sequence[str]) -> str:
    return "(?:" + "|".join(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text) for text in texts) + ")"


def _read_lines(text: str) -> Facts:
    rows = (
        [part.strip(" *`") for part in re.sub(r"^\W*(?:\d+[.)] )?", "", line).split("|")] for line in text.splitlines()
    )
    facts = [StatedFact(source=row[0], relation=row[1], target=row[2]) for row in rows if len(row) >= 3]
    if not facts and not re.search(r"(?i)\b(none|no facts)\b", text):
        raise ValueError("it has no line of the form source | relation | target")
    return Facts(facts=facts)


def _plain_name(name: str) -> str:
    """One day is one node, however it is written."""
    return date_in(match) if (match := DATE.fullmatch(name)) else name


def _plain_kind(name: str) -> str | None:
    if DATE.fullmatch(name) or re.fullmatch(r"(1[0-9]|20)\d\d", name):
        return "date"
    return "number" if name[:1].isdigit() and NUMBER.fullmatch(name) else None


def _borne_out(stated: Sequence[StatedFact], passage: Passage, options: Options, free: bool) -> Iterator[Fact]:
    """Only what is made of the offered pieces, since not every server holds a model to them."""
    things, relations = (
        {fold(each): each for each in reversed(offered)} for offered in (options.targets, options.relations)
    )
    seen = set()
    for fact in stated:
        source, target = (
            name if name in options.targets else things.get(fold(name)) for name in (fact.source, fact.target)
        )
        relation = relations.get(fold(fact.relation))
        if (
            not source
            or not target
            or not relation
            or fold(source) == fold(target)
            or (source, relation, target) in seen
        ):
            continue
        seen.add((source, relation, target))
        if sentence := _stating(passage, source, relation, target, free):
            given = _plain_kind(source) or fact.source_kind, _plain_kind(target) or fact.target_kind
            kinds = [kind if kind and kind in options.kinds else OTHER_KIND for kind in given]
            ends = (members_of(name, kind == "person") for name, kind in zip((source, target), kinds, strict=True))
            for one, other in product(*ends):
                yield Fact(_plain_name(one), relation, _plain_name(other), sentence.quote, *kinds)


def _stating(passage: Passage, source: str, relation: str, target: str, free: bool) -> Sentence | None:
    """The sentence that best fits a fact. If several fit alike, none of them may deny it."""

    def fit(text: str) -> int:
        words = words_of(text).split()
        speaks = any(
            same_stem(word, other)
            for word in words_of(relation).split()
            if word not in FUNCTION_WORDS
            for other in words
        )
        return 4 * (target in text) + 2 * (source in text) + speaks

    fits = {each: fit(each.text) for each in passage.sentences if not free or leads_to(each.text, relation, target)}
    best = [each for each in fits if fits[each] == max(fits.values()) > 1]
    return best[0] if best and all(is_asserted(each.text, source, target) for each in best) else None
