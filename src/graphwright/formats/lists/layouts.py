"""What the columns of a list without a header hold."""

import re
from collections.abc import Sequence
from statistics import fmean, median_high
from typing import NamedTuple

from graphwright.formats.parts import number_in
from graphwright.graph.data import RELATION
from graphwright.graph.values import GAP_MARK, is_date
from graphwright.progress import note

DATA = "{}"  # the column of dictionaries that NetworkX writes
_NAMED = {"triples": [RELATION, "target"], "openke": ["target", RELATION], "ncol": ["target", "weight"]}
_FAR_FEWER = 3  # times
_UNLIKE_IDS = 100  # times the highest id, as a timestamp is

type Rows = Sequence[Sequence[str]]


class _Fit(NamedTuple):
    """How much a column is like the sources, which makes it the targets. The earlier fields count first."""

    shared_values: int
    same_id_pattern: bool  # as Q5 and Q42 have
    like_capitals: float
    different_values: int
    like_lengths: float


def headers_for(rows: Rows, layout: str, place: str) -> list[str]:
    """`layout` is a format's key. For a plain `list`, the rows tell which column is which."""
    width = max(2, median_high(map(len, rows)))
    full = [[cell.strip() for cell in row] for row in rows if len(row) >= max(3, width)]
    full = [row for row in full if row[2] and not re.match(GAP_MARK, row[2])]
    if layout == "list":
        _refuse_figures(rows)
    if layout in _NAMED:
        middle = _NAMED[layout]
    elif not full:
        middle = ["target"]
    elif all(row[2].startswith("{") for row in full):
        middle = ["target", DATA]
    elif all(number_in(row[2]) is not None for row in full):
        middle = _before_numbers(full, place) if layout == "list" else ["target", "weight"]
    elif all(is_date(row[2]) for row in full) and len({row[1] for row in full}) * 2 > len({row[0] for row in full}):
        middle = ["target", "date"]
    elif width == 2:
        middle = ["target"]
    else:
        middle = _NAMED["triples"] if layout == "list" and has_relation_between(full) else ["target", RELATION]
    return ["source", *middle, *(f"column {number}" for number in range(len(middle) + 2, width + 1))]


def has_relation_between(rows: Rows) -> bool:
    """Whether the rows are like `a knows b`, and not like `a b knows`."""
    firsts, seconds, thirds = ({row[place] for row in rows} for place in range(3))

    def fit(cells: set[str]) -> _Fit:
        return _Fit(
            len(cells & firsts),
            len({cell.rstrip("0123456789") for cell in cells | firsts}) == 1,
            -round(abs(_capitalised(cells) - _capitalised(firsts)), 1),
            len(cells),
            -abs(fmean(map(len, cells)) - fmean(map(len, firsts))),
        )

    return fit(thirds) >= fit(seconds)


def _capitalised(cells: set[str]) -> float:
    return len([cell for cell in cells if cell[:1].isupper()]) / len(cells)


def _refuse_figures(rows: Rows) -> None:
    """Some ids have a point too, as arXiv's do, but then all are written alike."""
    for place in (0, 1):
        cells = [row[place].strip() for row in rows if len(row) > place]
        numbers = list(map(number_in, cells))
        are_figures = None not in numbers and any(isinstance(number, float) for number in numbers)
        if are_figures and not all(re.fullmatch(r"\d{4,}\.\d+", cell) for cell in cells):
            raise ValueError(
                f"column {place + 1} holds figures such as {cells[-1]}. If they are nodes, pass --format edgelist"
            )


def _before_numbers(rows: Rows, place: str) -> list[str]:
    """The names of the second column and of a third that holds numbers."""
    firsts, seconds, thirds = ({row[column] for row in rows} for column in range(3))
    if all(number_in(cell) is not None for cell in firsts) and all(number_in(cell) is None for cell in seconds):
        return _NAMED["triples"]  # 12 knows 15, but not Ann Bo 15
    if all(cell.isdecimal() for cell in firsts | seconds | thirds) and _may_be_triples(firsts, seconds, thirds):
        raise ValueError(
            "its three columns of numbers could be source, relation and target (--format triples), "
            "or source, target and weight (--format edgelist)"
        )
    if len(thirds) < 2 or thirds != set(map(str, range(len(thirds)))):
        return ["target", "weight"]
    note(
        f"{place}: the third column is kept as 'column 3'. It could hold weights (--format edgelist) "
        "or the numbers of relations (--format openke)."
    )
    return ["target", "column 3"]


def _may_be_triples(firsts: set[str], seconds: set[str], thirds: set[str]) -> bool:
    """Relations are far fewer than targets and have low numbers, and targets are numbered as sources are."""
    first, second, third = (max(map(int, cells)) for cells in (firsts, seconds, thirds))
    are_few = _FAR_FEWER * len(seconds) <= len(thirds) or (len(seconds) < len(thirds) and 10 * second < third)
    return are_few and 2 * second < min(first, third) and third <= _UNLIKE_IDS * max(first, _UNLIKE_IDS)
