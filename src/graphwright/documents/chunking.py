"""Cutting a document into passages, none of which crosses a heading or a page."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from graphwright.extraction.passages import body_start, without_markup
from graphwright.formats.documents import PAGE_BREAK

LONGEST_PASSAGE = 1000  # characters, which the default encoder reads in one piece
_SHORT_PASSAGE, _LONGEST_HEADING = 200, 150
_RST_LABEL = re.compile(r"\.\. _[^\n]*:")
_INDENTED = re.compile(r"(?:[ \t\r]*\n)++(?:  |\t)\s*\S")
_BLOCK = re.compile(
    r"""^[ ]{,3}(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+(?=\w)|~~~(?!~)).*?(?:\n[ ]{,3}(?P=fence)[^\n]*|\Z)
    | ^(?P<marks>\#{1,6})[ \t]+(?P<heading>[^\n\f]*)
    | ^(?:(?P<over>[-=*#~^]{3,}+)[ \t\r]*\n)?(?P<underlined>(?=[^\w\n\f]*+\w)[^\n\f]++)\n
      (?P<under>([-=*#~^"])\7{2,}+)[ \t\r]*$
    | \S[^\n\f]*(?:\n(?![ \t\r]*(?:\n|\Z)|\f|\#{1,6}[ \t]|[ ]{,3}```)[^\n\f]*)*""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


class Chunk(NamedTuple):
    start: int
    end: int
    section: str  # the headings above it, below the title
    page: int | None


class Outline(NamedTuple):
    title: str  # empty unless the document opens with a heading
    chunks: list[Chunk]


class _Outliner:
    def __init__(self, text: str) -> None:
        self._text, self.title, self.chunks = text, "", list[Chunk]()
        self._headings: dict[str, str] = {}  # by how each level is marked, outermost first
        self._bare: tuple[str, int, int] | None = None  # the last heading's level and place, until text follows it
        self._lead: tuple[int, int] | None = None
        self._page, self._counted = 1 if PAGE_BREAK in text else None, 0
        self._is_open = False  # whether the last chunk may grow

    def read(self, block: re.Match[str]) -> None:
        start, end = block.start(), block.start() + len(block[0].rstrip())
        if heading := _heading(block):
            level = block["marks"] or f"{(block['over'] or '')[:1]}_{block['under'][0]}"
            self.finish(above := _below(self._headings, level))
            if self.title or self.chunks or self._headings:
                self._headings, self._bare = above | {level: heading}, (level, start, end)
            else:
                self.title = heading
            self._is_open = False
        elif _is_a_lead(block, end):
            self._lead = (self._lead or (start,))[0], end
            self._is_open = self._is_open and self.chunks[-1].end - self.chunks[-1].start < _SHORT_PASSAGE
        else:
            self.add((self._lead or (start,))[0], end)

    def finish(self, staying: Collection[str] = ()) -> None:
        """A heading with nothing under it, as in a list of tasks, is a passage itself."""
        if self._lead:
            self.add(*self._lead)
        if self._bare and self._bare[0] not in staying:
            self.add(*self._bare[1:])

    def add(self, first: int, last: int) -> None:
        text, chunks, self._lead = self._text, self.chunks, None
        for start, end in _pieces(text, first, last):
            self._page = self._page and self._page + text.count(PAGE_BREAK, self._counted, start)
            self._counted = start
            if self._is_open and chunks[-1].page == self._page and end - chunks[-1].start <= LONGEST_PASSAGE:
                chunks[-1] = chunks[-1]._replace(end=end)
            elif re.search(r"\w", text[start:end]) and not _RST_LABEL.fullmatch(text, start, end):
                chunks.append(Chunk(start, end, " › ".join(self._headings.values()), self._page))
                self._is_open, self._bare = True, None


def outline_of(text: str) -> Outline:
    """Front matter comes last, so that the first chunk is what the document opens with."""
    outliner, body = _Outliner(text), body_start(text)
    for block in _BLOCK.finditer(text, body):
        outliner.read(block)
    outliner.finish()
    front = [Chunk(start, end, "", None) for start, end in _pieces(text, 0, body) if body]
    only_a_title = [Chunk(0, min(len(text.rstrip()), LONGEST_PASSAGE), "", None)]
    return Outline(outliner.title, outliner.chunks + front or only_a_title)


def _is_a_lead(block: re.Match[str], stop: int) -> bool:
    """A short line above an indented block is what that block defines, as an option is in a manual."""
    at_margin = block.start() == 0 or block.string[block.start() - 1] == "\n"
    is_short = len(block[0]) <= _LONGEST_HEADING and "\n" not in block[0]
    return at_margin and is_short and bool(_INDENTED.match(block.string, stop))


def _heading(block: re.Match[str]) -> str:
    if len(block[0]) > 3 * _LONGEST_HEADING:
        return ""
    words = without_markup(re.sub(r" #+$", "", (block["heading"] or block["underlined"] or "").strip()))
    return words if len(words) <= _LONGEST_HEADING else ""


def _below(headings: dict[str, str], level: str) -> dict[str, str]:
    """Those that a new heading of this level stands under."""
    levels = list(headings)
    if level.startswith("#"):
        return {each: headings[each] for each in levels if not each.startswith(level)}
    return {each: headings[each] for each in (levels[: levels.index(level)] if level in headings else levels)}


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A block itself, or if it is too long, runs of its sentences of about one length."""
    if end - start <= LONGEST_PASSAGE:
        yield start, end
        return
    even = (end - start) / -((start - end) // LONGEST_PASSAGE)
    spans = list(sentence_spans(text, start, end))
    first = last = spans[0][0] if spans else start
    for begin, stop in spans:
        if last > first and (stop - first > LONGEST_PASSAGE or last - first >= even):
            yield first, last
            first = begin
        last = stop
    yield first, last


def sentence_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """An item of a list or a row of a table is a sentence too. One that is too long is cut between words."""
    from sentencex import get_sentence_boundaries

    piece = re.compile(rf"(?s)\S.{{,{LONGEST_PASSAGE - 1}}}(?=\s|\Z)|\S{{1,{LONGEST_PASSAGE}}}")
    for part in re.compile(r"\S[^\n]*(?:\n(?![ \t\r]*(?:\n|[-*+•|]\s|\d+[.)]\s))[^\n]*)*").finditer(text, start, end):
        # Line breaks become spaces, so that every letter keeps its place.
        for found in get_sentence_boundaries("en", re.sub(r"[\r\n]", " ", part[0])):
            for each in piece.finditer(text, part.start() + found["start_index"], part.start() + found["end_index"]):
                yield each.start(), each.start() + len(each[0].rstrip())
