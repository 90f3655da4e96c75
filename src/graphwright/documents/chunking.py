"""Cutting a document into passages, none of which crosses a heading or a page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphwright.extraction.passages import body_start, without_markup
from graphwright.formats.documents import PAGE_BREAK

LONGEST_PASSAGE = 1000  # characters, which the default encoder reads in one piece
_SHORT_PASSAGE, _LONGEST_HEADING = 200, 150
_INDENTED = re.compile(r"(?:[ \t\r]*\n)++(?:  |\t)\s*\S")
_BLOCK = re.compile(
    r"""^[ ]{,3}(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+(?=\w)).*?(?:\n[ ]{,3}(?P=fence)[^\n]*|\Z)
    | ^(?P<marks>\#{1,6})[ \t]+(?P<heading>[^\n\f]*)
    | ^(?:(?P<over>[-=*#~^]{3,}+)[ \t\r]*\n)?(?P<underlined>[^\n\f]*\w[^\n\f]*)\n(?P<under>([-=*#~^"])\7{2,}+)[ \t\r]*$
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


def outline_of(text: str) -> Outline:
    title, chunks = "", list[Chunk]()
    headings: dict[str, str] = {}  # by how each level is marked, outermost first
    page, counted, is_open = 1 if PAGE_BREAK in text else None, 0, False
    lead: int | None = None
    for block in _BLOCK.finditer(text, body_start(text)):
        if heading := _heading(block):
            level = block["marks"] or f"{(block['over'] or '')[:1]}_{block['under'][0]}"
            if not (title or chunks or headings):
                title = heading
            else:
                headings = _below(headings, level) | {level: heading}
            is_open = False
            continue
        stop = block.start() + len(block[0].rstrip())
        if _is_a_lead(block, stop):
            lead = block.start() if lead is None else lead
            is_open = is_open and chunks[-1].end - chunks[-1].start < _SHORT_PASSAGE
            continue
        for start, end in _pieces(text, block.start() if lead is None else lead, stop):
            page, counted = page and page + text.count(PAGE_BREAK, counted, start), start
            if is_open and chunks[-1].page == page and end - chunks[-1].start <= LONGEST_PASSAGE:
                chunks[-1] = chunks[-1]._replace(end=end)
            elif re.search(r"\w", text[start:end]) and not re.fullmatch(r"\.\. [^\n]*:", text[start:end]):
                chunks.append(Chunk(start, end, " › ".join(headings.values()), page))
                is_open = True
        lead = None
    return Outline(title, chunks or [Chunk(0, min(len(text.rstrip()), LONGEST_PASSAGE), "", page)])


def _is_a_lead(block: re.Match[str], stop: int) -> bool:
    """A short line above an indented block is what that block defines, as an option is in a manual."""
    at_margin = block.start() == 0 or block.string[block.start() - 1] == "\n"
    is_short = len(block[0]) <= _LONGEST_HEADING and "\n" not in block[0]
    return at_margin and is_short and bool(_INDENTED.match(block.string, stop))


def _heading(block: re.Match[str]) -> str:
    words = without_markup((block["heading"] or block["underlined"] or "").strip(" #\r"))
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
