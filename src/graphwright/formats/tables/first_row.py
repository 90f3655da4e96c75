"""Whether the first row of a table is its header, or a link like the others."""

import re
from collections.abc import Sequence

from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import number_in
from graphwright.formats.tables import headers

_USUAL_HEADERS = ("relation", "relationship", "predicate", "interaction", "weight", "score", "name", "id")

type Rows = Sequence[Sequence[str | None]]


def is_header(first: Sequence[str], rest: Rows, options: ReadOptions) -> bool:
    """For a list, which has none unless something says so."""
    first = [cell.strip() for cell in first]
    if len(first) < 2 or is_like_the_rest(first, rest):
        return False
    if headers.find_ends(first, options):
        return True
    if is_link(first, rest):
        return False
    heads_numbers = any(
        number_in(cell) is None
        and (below := _column(rest, place))
        and all(number_in(each) is not None for each in below)
        for place, cell in enumerate(first[:3])
    )
    is_pair = len(first[0]) > 1 and headers.are_numbered_pair(*first[:2])
    heads_names = all(cell.islower() for cell in first) and all(cell[0].isupper() for cell in _column(rest, 0) or ["x"])
    is_usual = any(cell.lower() in _USUAL_HEADERS for cell in first)
    return heads_numbers or heads_names or is_usual or is_pair or headers.are_roles(*first[:2])


def is_link(first: Sequence[str], rest: Rows) -> bool:
    """For a table, which has a header unless the row has a number, or a name that comes again."""
    if len([cell for cell in first[1:] if re.fullmatch(r"(19|20)\d\d", cell)]) == len(first) - 1 > 1:  # a column a year
        return False
    ends = {cell for place in range(3) for cell in _column(rest, place)}
    return is_like_the_rest(first, rest) or any(number_in(cell) is not None or cell in ends for cell in first[:3])


def is_like_the_rest(first: Sequence[str], rest: Rows) -> bool:
    """`node1 node2` is a link where `node2 node3` follows."""

    def fits(place: int) -> bool:
        pattern, below = re.sub(r"\d+", "0", first[place]), _column(rest[:100], place)
        return "0" in pattern and 2 * len([cell for cell in below if re.sub(r"\d+", "0", cell) == pattern]) > len(below)

    return len(first) > 1 and fits(0) and fits(1)


def _column(rows: Rows, place: int) -> list[str]:
    return [cell.strip() for row in rows if place < len(row) and (cell := row[place])]
