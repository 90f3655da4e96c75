"""Summing up the values of an attribute, for nodes and links alike."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from graphwright.errors import InputError
from graphwright.graph.values import as_text
from graphwright.operations.conditions import is_number, items_of, sortable
from graphwright.operations.findings import counted, shown, whole

Summary = Literal["count", "sum", "mean", "median", "min", "max", "commonest"]


class Summed(NamedTuple):
    reading: str
    statement: str
    value: Any
    entries: Sequence[str] = ()


def summarise(cells: Sequence[Any], name: str, summary: Summary, noun: str) -> Summed:
    """Missing values are left out. A count is of the different values."""
    values = [item for cell in cells for item in items_of(cell)]
    reading = f"count the different values of {name}" if summary == "count" else f"take the {summary} {name}"
    if summary == "count":
        different = list(dict.fromkeys(map(as_text, values)))
        return Summed(reading, f"{name} has {counted(len(different), 'value')}.", len(different), different)
    if not values:
        return Summed(reading, f"The graph holds no answer: there is no {name} for these {noun}s.", None)
    value, over = _summary(values, name, summary), counted(sum(bool(items_of(cell)) for cell in cells), noun)
    return Summed(reading, f"The {summary} {name} is {shown(value)}, over {over}.", value)


def summarise_groups(
    groups: Sequence[Any], by: str, cells: Sequence[Any] | None, name: str, summary: Summary
) -> Summed:
    """A figure for each value of `by`, the largest first. Without cells, the size of each group."""
    members = defaultdict(list)
    for row, cell in enumerate(groups):
        for group in items_of(cell):
            members[as_text(group)].append(row)
    figures = {
        group: len(rows) if cells is None else summarise([cells[row] for row in rows], name, summary, "").value
        for group, rows in members.items()
    }
    figures = {group: figure for group, figure in figures.items() if figure is not None}
    if all(map(is_number, figures.values())):
        figures = dict(sorted(figures.items(), key=lambda entry: -entry[1]))
    what = "count" if cells is None else f"{summary} {name}"
    statement = f"The {what} for each {by}:" if figures else f"The graph holds no answer: none of these has a {by}."
    entries = [f"{group}: {shown(figure)}" for group, figure in figures.items()]
    return Summed(f"take the {what} for each {by}", statement, figures or None, entries)


def _summary(values: list[Any], name: str, summary: Summary) -> Any:
    if summary == "commonest":
        uses, originals = Counter(map(as_text, values)), {as_text(value): value for value in values}
        most = max(uses.values())
        tied = [originals[text] for text, count in uses.items() if count == most]
        return tied[0] if len(tied) == 1 else tied
    if summary in ("min", "max") and all(isinstance(sortable(value), str) for value in values):
        return (min if summary == "min" else max)(values, key=sortable)
    if odd := [value for value in values if not is_number(value)]:
        raise InputError(f"{name} has no {summary}, because it holds {shown(odd[0])[:40]!r}, which is no number.")
    if summary in ("min", "max"):
        return min(values) if summary == "min" else max(values)
    if summary == "median":
        return whole(float(statistics.median(map(float, values))))
    total = (
        sum(values)
        if all(isinstance(value, int) for value in values)
        else math.fsum(values)
        if all(map(math.isfinite, values))
        else sum(map(float, values))
    )
    return whole(total) if summary == "sum" else total / len(values)
