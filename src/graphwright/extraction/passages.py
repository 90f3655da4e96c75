"""Cutting a text into passages of a few sentences, each with what it may refer back to."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from graphwright.extraction.spans import names_in
from graphwright.graph.text_safety import one_line

PASSAGE_LETTERS = 260
_LONGEST_SENTENCE = 700
_CONTEXT_LETTERS = 200
_NAMES_REMEMBERED = 4
_SHORTEST_WRAPPED = 40  # letters in a line that was broken only for its length
_OPENS_A_BLOCK = re.compile(r"\s*(?:[-*+#>|•=]|\d+[.)]\s)")
_FRONT_MATTER = re.compile(r"---\r?\n(?:\w+:.*\n(?:[ -]+ .*\n)*)+---\r?\n")
_MARKUP = re.compile(r"!?\[([^\]\[]*)\]\([^()]*\)|\[\d+\]|[*`|]+|(?<!\w)_+|_+(?!\w)|^\s*(?:[#>]+|[-+•])\s")


class Sentence(NamedTuple):
    quote: str  # as the document has it
    text: str  # on one line, without Markdown


class Passage(NamedTuple):
    sentences: list[Sentence]
    context: str  # the start of the document, and the sentence before
    earlier_names: list[str]  # what "she" or "the company" may stand for

    @property
    def text(self) -> str:
        """A heading gets a full stop, so that it does not run into the next sentence."""
        return " ".join(each.text + "." * each.text[-1].isalnum() for each in self.sentences)


def passages_of(text: str) -> Iterator[Passage]:
    opening, before = "", ""
    recent: list[str] = []
    for sentences in _grouped(_sentences(text)):
        context = " ".join(dict.fromkeys(_clipped(each) for each in (opening, before) if each))
        yield Passage(sentences, context, list(dict.fromkeys([*names_in(opening)[:1], *recent])))
        opening, before = opening or sentences[0].text, sentences[-1].text
        said = [name for sentence in reversed(sentences) for name in names_in(sentence.text)[:3]]
        recent = list(dict.fromkeys([*said, *recent]))[:_NAMES_REMEMBERED]


def without_markup(text: str) -> str:
    return one_line(_MARKUP.sub(lambda match: match[1] or "", text))


def body_start(text: str) -> int:
    """After any front matter."""
    return match.end() if (match := _FRONT_MATTER.match(text)) else 0


def _sentences(text: str) -> Iterator[Sentence]:
    from sentencex import get_sentence_boundaries

    for offset, end in _paragraphs(text):
        # Line breaks become spaces, so that every letter keeps its place.
        for found in get_sentence_boundaries("en", re.sub(r"[\r\n]", " ", text[offset:end])):
            whole = text[offset + found["start_index"] : offset + found["end_index"]]
            for piece in re.findall(rf"(?s)\S.{{0,{_LONGEST_SENTENCE}}}(?=\s|$)|\S{{1,{_LONGEST_SENTENCE}}}", whole):
                if re.search(r"\w", plain := without_markup(piece)):
                    yield Sentence(piece.strip(), plain)


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends. Markdown's front matter and fenced code are none."""
    start = end = body_start(text)
    last, fenced = "", False
    for line in re.compile(r"[^\r\n]+").finditer(text, end):
        fence = line[0].lstrip().startswith("```")
        if (fenced := fenced != fence) or fence or line[0].isspace():
            continue
        follows = text[end : line.start()] in ("\n", "\r\n", "\r") and not last.startswith("#")
        if (
            not follows
            or _OPENS_A_BLOCK.match(line[0])
            or (len(last) < _SHORTEST_WRAPPED and line[0].lstrip()[0].isupper())
        ):
            yield start, end
            start = line.start()
        end, last = line.end(), line[0]
    yield start, end


def _grouped(sentences: Iterator[Sentence]) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    for sentence in sentences:
        if group and sum(len(each.text) for each in (*group, sentence)) > PASSAGE_LETTERS:
            yield group
            group = []
        group.append(sentence)
    if group:
        yield group


def _clipped(sentence: str) -> str:
    return textwrap.shorten(sentence, _CONTEXT_LETTERS, placeholder="...")
