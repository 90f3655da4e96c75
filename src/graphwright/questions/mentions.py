"""The names, values and numbers in a question."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from graphwright.graph.names import fold, slips
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.prompts.examples import examples
from graphwright.prompts.words import DATE, NUMBER, WORD, date_in, number_in, same_stem, words_of
from graphwright.questions.lexicon import plain_words
from graphwright.questions.vocabulary import BUILT_IN, Vocabulary

_LONGEST_NAME = 24  # words
_LONGEST_GUESS = 4
_MOST_PARTIAL = 8


@dataclass(frozen=True, eq=False)
class Mention:
    start: int
    end: int
    text: str
    rows: tuple[int, ...] = ()  # the nodes that it names
    values: dict[str, str] = field(default_factory=dict)  # the attributes that have it, and their spelling
    number: float | str | None = None  # a date is text
    exact: bool = True
    is_id: bool = False  # a number that stands for a node, since the nodes have no other names
    is_shared: bool = False  # a value that several nodes have
    weight: float = 1.0  # how surely it is meant as a name or value, and is not just a word

    @property
    def known(self) -> bool:
        return bool(self.rows or self.values)

    def overlaps(self, other: Mention) -> bool:
        return self.start < other.end and other.start < self.end


class Finder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._names = vocabulary, vocabulary.graph.names
        self._schema_words = {word for term in (*vocabulary.terms, *BUILT_IN) for word in words_of(term).split()}

    def find(self, question: str) -> list[Mention]:
        """Longer before shorter, and what is exact before what is a part of a name or has a slip."""
        found: list[Mention] = []

        def take(mention: Mention | None) -> None:
            if mention and not any(mention.overlaps(other) for other in found):
                found.append(mention)

        spans = sorted(_spans(question, _LONGEST_GUESS), key=lambda span: span.start - span.end)
        exact = self.exact(question)
        for number in _numbers(question):
            twin = next((each for each in exact if (each.start, each.end) == (number.start, number.end)), None)
            exact = [each for each in exact if each is not twin]
            if not twin and isinstance(number.number, str) and (day := self._names.matches(number.number, strict=True)):
                twin = replace(number, rows=tuple(day))  # a node that is a date, however the question spells it
            exact.append(replace(twin, number=number.number, weight=1.0, is_id=self._is_id(twin)) if twin else number)
        guessable = [span for span in spans if self._may_be_name(question, span)]
        guesses: list[Callable[[str, Mention], Mention | None]] = [self._misspelt, self._partial]
        for size in sorted({len(WORD.findall(span.text)) for span in (*exact, *guessable)}, reverse=True):
            for mention in sorted(exact, key=lambda each: each.start - each.end):
                take(mention if len(WORD.findall(mention.text)) == size else None)
            for span in guessable:
                if len(WORD.findall(span.text)) == size and not any(span.overlaps(other) for other in found):
                    take(next(filter(None, (guess(question, span) for guess in guesses)), None))
        for span in guessable:
            if _is_capitalised(question, span) and all(word[0].isupper() for word in span.text.split()):
                take(replace(span, exact=False, weight=0.8))
        return sorted(found, key=lambda mention: mention.start)

    def exact(self, text: str) -> list[Mention]:
        """Every run of words that is a name or value, whether or not it lies inside another."""
        return [mention for span in _spans(text, _LONGEST_NAME) if (mention := self._exact(text, span))]

    def _exact(self, question: str, span: Mention) -> Mention | None:
        """A name may begin or end with marks, as .NET, C++ and Heat (film) do."""
        before = span.start - bool(question[span.start - 1 : span.start].strip() and span.start)
        marks = re.match(r"[^\w\s]{0,3}", question[span.end :])
        for start in dict.fromkeys((before, span.start)):
            for end in range(span.end + len(marks[0] if marks else ""), span.end - 1, -1):
                if (mention := self._looked_up(Mention(start, end, question[start:end]), question[start:end])).known:
                    return replace(mention, weight=self._weight(question, mention))
        return None

    def _looked_up(self, span: Mention, spelling: str) -> Mention:
        rows = tuple(self._names.matches(spelling, strict=True))
        values = self.vocabulary.values.get(fold(spelling), {})
        if not rows and not values and spelling.endswith("s"):
            values = self.vocabulary.values.get(fold(spelling)[:-1]) or self.vocabulary.values.get(
                fold(spelling)[:-3] + "y", {}
            )
        return replace(
            span, rows=rows, values=values, is_shared=any(self.vocabulary.is_shared(*each) for each in values.items())
        )

    def _is_id(self, number: Mention) -> bool:
        return any(self._names.labels[row] in (number.text, number.number) for row in number.rows)

    def _weight(self, question: str, mention: Mention) -> float:
        words = WORD.findall(mention.text.lower())
        if _is_capitalised(question, mention) and mention.text != "I":
            return 1.0
        if all(word in FUNCTION_WORDS or self._in_schema(word) for word in words):
            return 0.0
        return 1.0 if len(words) > 1 else 0.8 if is_uncommon(words[0]) else 0.6 if mention.exact else 0.3

    def _may_be_name(self, question: str, span: Mention) -> bool:
        words = WORD.findall(span.text.lower())
        plain = [word in FUNCTION_WORDS or self._in_schema(word) for word in words]
        inside_a_word = re.search(r"\w[-_]$", question[: span.start]) or re.match(r"[-_]\w", question[span.end :])
        ends_well = not plain[0] and not plain[-1] and not words[0].isdigit()
        return len(words) <= _LONGEST_GUESS and ends_well and not inside_a_word and not re.search("[,;?]", span.text)

    def _in_schema(self, word: str) -> bool:
        return any(same_stem(word, other) for other in self._schema_words)

    def _misspelt(self, question: str, span: Mention) -> Mention | None:
        close = slips(span.text, self._spellings)
        if len(close) != 1:
            return None
        mention = replace(self._looked_up(span, close[0]), exact=False)
        return replace(mention, weight=self._weight(question, mention))

    def _partial(self, question: str, span: Mention) -> Mention | None:
        """Whole words of a name, such as a surname. A lower-case word must fit one name only."""
        if len(span.text) < 3 or any(
            is_uncommon(word) and not self._in_schema(word.lower()) for word in _beside(question, span)
        ):
            return None
        wanted, (text, spellings) = f" {words_of(fold(span.text))} ", self._searchable
        lines = [
            text.count("\n", 0, match.start())
            for match, _ in zip(re.finditer(re.escape(wanted), text), range(_MOST_PARTIAL + 1), strict=False)
        ]
        rows = tuple(dict.fromkeys(row for line in lines for row in self._names.matches(spellings[line])))
        if not 0 < len(rows) <= (_MOST_PARTIAL if _is_capitalised(question, span) else 1) or len(lines) > _MOST_PARTIAL:
            return None
        mention = replace(span, rows=rows, exact=False)
        return replace(mention, weight=self._weight(question, mention))

    @cached_property
    def _spellings(self) -> list[str]:
        return list(dict.fromkeys([*self._names.spellings, *self.vocabulary.values]))

    @cached_property
    def _searchable(self) -> tuple[str, list[str]]:
        spellings = [each for each in self._spellings if not each.isalnum()]
        return "\n".join(f" {words_of(each)} " for each in spellings), spellings


def finder_for(graph: Snapshot) -> Finder:
    return graph.remember("finder", lambda: Finder(Vocabulary(graph)))


def free_spans(question: str, mentions: list[Mention], longest: int) -> list[Mention]:
    """Runs of words that neither begin nor end with a function word, and cut through no mention."""
    return [
        span
        for span in _spans(question, longest)
        if not {*(words := WORD.findall(span.text.lower()))[:1], words[-1]} & FUNCTION_WORDS
        and all(span.start <= each.start and each.end <= span.end for each in mentions if each.overlaps(span))
    ]


def is_uncommon(text: str) -> bool:
    """Whether no word of it is in the examples' questions, except as a name."""
    return not _common_words().intersection(WORD.findall(text.lower()))


@cache
def _common_words() -> set[str]:
    return {word for example in examples() for word in plain_words(example)}


def _spans(question: str, longest: int) -> Iterator[Mention]:
    words = list(WORD.finditer(question))
    for first, word in enumerate(words):
        for last in words[first : first + longest]:
            yield Mention(word.start(), last.end(), question[word.start() : last.end()], exact=False, weight=0.0)


def _numbers(question: str) -> Iterator[Mention]:
    yield from (Mention(*match.span(), match[0], number=date_in(match)) for match in DATE.finditer(question))
    for match in NUMBER.finditer(question):
        yield Mention(*match.span(), match[0], number=number_in(match), weight=0.3 if match[0].isalpha() else 1.0)


def _is_capitalised(question: str, span: Mention) -> bool:
    """The first word of a sentence always is, so there it tells nothing."""
    opens = not (before := question[: span.start].strip()) or before[-1] in ".?!"
    return any(letter.isupper() for letter in span.text[opens:])


def _beside(question: str, span: Mention) -> list[str]:
    """Capitalised neighbours, which may belong to the same name: Ann Smith is not Bob Smith."""
    before, after = (
        re.search(r"\w ([A-Z]\w+) $", question[: span.start]),
        re.match(r" ([A-Z]\w+)", question[span.end :]),
    )
    return [match[1] for match in (before, after) if match and span.text[0].isupper()]
