"""What the columns of a list without a header hold."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from graphwright.formats.parts import number_in
from graphwright.graph.data import RELATION
from graphwright.progress import note

DATA = "{}"  # the column of dictionaries that NetworkX writes
_NAMED = {"triples": [RELATION, "target"], "openke": ["target", RELATION], "ncol": ["target", "weight"]}

type Rows = Sequence[Sequence[str]]


def headers_for(rows: Rows, layout: str, place: str) -> list[str]:
    """`layout` is a format's key. For a plain `list`, the rows tell which column is which."""
    width = max(2, sorted(map(len, rows))[len(rows) // 2])
    full = [row for row in rows if len(row) >= max(3, width)]
    if layout in _NAMED:
        middle = _NAMED[layout]
    elif not full:
        middle = ["target"]
    elif all(row[2].startswith("{") for row in full):
        middle = ["target", DATA]
    elif layout == "list" and width > 2 and _is_triples(full):
        middle = _NAMED["triples"]
    elif all(number_in(row[2]) is not None for row in full):
        middle = ["target", "weight" if layout != "list" or _are_weights(full, place) else "column 3"]
    else:
        middle = ["target", RELATION] if width > 2 else ["target"]
    return ["source", *middle, *(f"column {number}" for number in range(len(middle) + 2, width + 1))]


def _is_triples(rows: Rows) -> bool:
    """Of `a b knows` and `a knows b`, the relation is the column with fewer values."""
    firsts, seconds, thirds = ({row[place] for row in rows} for place in range(3))
    if all(cell.isdecimal() for cell in firsts | seconds | thirds):
        return _is_numbered_triples(firsts, seconds, thirds)
    if all(number_in(cell) is not None for cell in thirds):  # 12 knows 15, but not Ann Bo 15
        return all(number_in(cell) is not None for cell in firsts) and all(number_in(cell) is None for cell in seconds)
    # Where the counts tie, as in a file of a few lines, the target is the one that is spelled like the source.
    second, third = ((len(each & firsts), len(each), *_likeness(each, firsts)) for each in (seconds, thirds))
    return third >= second


def _likeness(cells: set[str], others: set[str]) -> Iterator[float]:
    """In being ids of one pattern, as Q5 and Q42 are, then in their capitals, and then in their length."""
    yield 1 if len({cell.rstrip("0123456789") for cell in cells | others}) == 1 else 0
    yield -abs(_capitalised(cells) - _capitalised(others))
    yield -abs(fmean(map(len, cells)) - fmean(map(len, others)))


def _capitalised(cells: set[str]) -> float:
    return len([cell for cell in cells if cell[:1].isupper()]) / len(cells)


def _is_numbered_triples(firsts: set[str], seconds: set[str], thirds: set[str]) -> bool:
    """A weight has few values, or values unlike the nodes'. A relation's number has far fewer than either end."""
    if len(thirds) < max(2 * len(seconds), 4) or max(map(int, thirds)) > 100 * max(map(int, firsts | {"100"})):
        return False
    if 3 * len(seconds) <= min(len(firsts), len(thirds)) and 3 * len(thirds & firsts) >= min(len(firsts), len(thirds)):
        return True
    if max(map(int, seconds)) * 2 < min(max(map(int, firsts)), max(map(int, thirds))) or 3 * len(thirds & firsts) > len(
        thirds
    ):
        raise ValueError(
            "its three columns of numbers could be source, relation and target (--format triples), "
            "or source, target and weight (--format edgelist)"
        )
    return False


def _are_weights(rows: Rows, place: str) -> bool:
    """Whole numbers that count up from 0 may as well stand for relations."""
    values = {row[2] for row in rows}
    if len(values) < 2 or values != set(map(str, range(len(values)))):
        return True
    note(
        f"{place}: the third column is kept as 'column 3'. It could hold weights (--format edgelist) "
        "or the numbers of relations (--format openke)."
    )
    return False
