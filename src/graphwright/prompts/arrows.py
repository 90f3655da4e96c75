"""Reading links such as `Alice -> Bob` out of a model's reply."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphwright.graph.names import Names

_ARROW = re.compile(
    r"--?\[:?(?P<relation>[^\[\]\n]{1,100})\]--?>|--(?P<inline>\w[\w ]{0,60})--?>"
    r"|(?P<both><--?>|↔)|(?P<back><--?|←)|-{1,3}>|–>|—>|==?>|→|⟶|➔|➜|⇒"
)
_REACH = 300  # characters on each side of an arrow in which a name is sought
_DECORATION = " \t*_`\"'“”‘’[]|()"
# Where a name may begin or end: at punctuation, or where capitals meet an ordinary word. "Mary Ann" is not "Ann".
_ORDINARY = r"(?!(?:de[lr]?|d[aiu]|van|von|la|le|al|bin|of|the)\b)[a-z]+"
_STARTS = re.compile(rf"^|[-*•>.,;:)|→]\s|\b(?i:link|edge|add|suggest|propose|and)\s|\b{_ORDINARY}\s(?=\W*[A-Z])")
_ENDS = re.compile(r"$|(?=[.,;:!|](?:\W|$))|\s(?=[-–—(\[→<=#]|(?:because|since|as|and)\b)|(?=->|→)")
_CAPITAL_END = re.compile(rf"\b[A-Z]\S*(?=\s{_ORDINARY}\b)")


class Arrow(NamedTuple):
    source: str
    target: str
    relation: str | None = None


class _Found(NamedTuple):
    arrow: Arrow
    at: int
    names: tuple[range, range]
    both_ways: bool


def find_arrows(text: str, names: Names, directed: bool = False) -> list[Arrow]:
    """Names may hold commas, colons and even arrows, so on each side the longest stretch that names a node is taken."""
    arrows = []
    for line in text.splitlines():
        found = [_read(line, match, names) for match in _ARROW.finditer(line)]
        inside_names = {at for each in found for name in each.names for at in name}
        for (source, target, relation), at, _, both in found:
            if at not in inside_names and source and target:
                arrows += [Arrow(source, target, relation), Arrow(target, source, relation)][: 1 + (both and directed)]
    return arrows


def _read(line: str, match: re.Match[str], names: Names) -> _Found:
    before, after = line[max(0, match.start() - _REACH) : match.start()], line[match.end() : match.end() + _REACH]
    lefts = [before[start.end() :] for start in _STARTS.finditer(before)]
    ends_at = {end.start() for end in _ENDS.finditer(after)} | {end.end() for end in _CAPITAL_END.finditer(after)}
    rights = [after[:end] for end in sorted(ends_at, reverse=True)]
    (left, left_size), (right, right_size) = _name(lefts, names), _name(rights, names)
    spans = range(match.start() - left_size, match.start()), range(match.end(), match.end() + right_size)
    ends = (right, left) if match["back"] else (left, right)
    return _Found(Arrow(*ends, match["relation"] or match["inline"]), match.start(), spans, bool(match["both"]))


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
