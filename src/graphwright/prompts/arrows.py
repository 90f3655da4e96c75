"""Reading links such as `Alice -> Bob` out of a model's reply."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphwright.graph.names import Names

_ARROW = re.compile(
    r"--?\[:?(?P<relation>[^\[\]\n]{1,100})\]--?>|<--?>|↔|(?P<back><--?|←)|-{1,3}>|–>|—>|==?>|→|⟶|➔|➜|⇒"
)
_REACH = 300  # characters on each side of an arrow in which a name is sought
_DECORATION = " \t*_`\"'“”‘’[]|"
_STARTS = re.compile(r"^|[-*•>.,;:)|→]\s|\b(?:link|edge|add|adding|suggest|propose|is|be|and)\s", re.IGNORECASE)
_ENDS = re.compile(r"$|(?=[.,;:!|](?:\W|$))|\s(?=[-–—(\[→<=#]|(?:because|since|as|and)\b)|(?=->|→)")


class Arrow(NamedTuple):
    source: str
    target: str
    relation: str | None = None


class _Found(NamedTuple):
    arrow: Arrow
    at: int
    names: tuple[range, range]


def find_arrows(text: str, names: Names) -> list[Arrow]:
    """Names may hold commas, colons and even arrows, so on each side the longest stretch that names a node is taken."""
    arrows = []
    for line in text.splitlines():
        found = [_read(line, match, names) for match in _ARROW.finditer(line)]
        inside_names = {at for each in found for name in each.names for at in name}
        arrows += [each.arrow for each in found if each.at not in inside_names and all(each.arrow[:2])]
    return arrows


def _read(line: str, match: re.Match[str], names: Names) -> _Found:
    before, after = line[max(0, match.start() - _REACH) : match.start()], line[match.end() : match.end() + _REACH]
    lefts = [before[start.end() :] for start in _STARTS.finditer(before)]
    rights = [after[: end.start()] for end in _ENDS.finditer(after)][::-1]
    (left, left_size), (right, right_size) = _name(lefts, names), _name(rights, names)
    spans = range(match.start() - left_size, match.start()), range(match.end(), match.end() + right_size)
    ends = (right, left) if match["back"] else (left, right)
    return _Found(Arrow(*ends, match["relation"]), match.start(), spans)


def _name(stretches: list[str], names: Names) -> tuple[str, int]:
    """The first stretch that names a node and its length, or else the shortest that could be a name."""
    for stretch in stretches:
        for spelling in _spellings(stretch):
            if spelling and names.matches(spelling):
                return spelling, len(stretch)
    return next(filter(None, (stretch.strip(_DECORATION) for stretch in reversed(stretches))), ""), 0


def _spellings(stretch: str) -> Iterator[str]:
    yield stretch.strip()
    yield stretch.strip(' *`"“”')
    yield stretch.strip(_DECORATION)
    yield re.sub(r"\s\([^()]*\)$", "", stretch.strip()).strip(_DECORATION)
