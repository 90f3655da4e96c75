"""The rows of a query as lines of text, in columns."""

import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import Any, overload

from graphwright.graph.text_safety import one_line
from graphwright.graph.values import as_text, is_number, readable
from graphwright.operations.findings import counted

_MEASURED_ROWS = 1000
_WIDEST = 60  # a longer cell is shown whole, and pushes the rest of its line along


class TextTable(Sequence[str]):
    """A line is written when it is asked for, as a tool shows only a page of a million."""

    def __init__(self, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self._columns, self._rows = columns, rows
        measured = list(zip(columns, *rows[:_MEASURED_ROWS], strict=True))
        self._widths = [min(_WIDEST, max(_width(_cell(each)) for each in column)) for column in measured]
        self._numeric = [any(map(is_number, column)) for column in measured]

    @property
    def header(self) -> str:
        rule = "  ".join("-" * width for width in self._widths)
        return f"{self._line(self._columns)}\n{rule}"

    @property
    def heading(self) -> str:
        return f"{counted(len(self), 'row')}:\n{self.header}"

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, place: int) -> str: ...

    @overload
    def __getitem__(self, place: slice) -> list[str]: ...

    def __getitem__(self, place: int | slice) -> str | list[str]:
        return list(map(self._line, self._rows[place])) if isinstance(place, slice) else self._line(self._rows[place])

    def _line(self, row: Sequence[Any]) -> str:
        cells = []
        for text, width, numeric in zip(map(_cell, row), self._widths, self._numeric, strict=True):
            padding = " " * (width - _width(text))
            cells.append(padding + text if numeric else text + padding)
        return "  ".join(cells).rstrip()


def _cell(value: Any) -> str:
    match value:
        case None:
            return "NULL"
        case float():
            return f"{value:.12g}" if abs(value) < 1e12 else repr(value)
        case datetime():
            return value.isoformat(" ")
        case list() | tuple() | dict():
            return one_line(as_text(readable(value)))
    return one_line(as_text(value))


def _width(text: str) -> int:
    """In a terminal, Chinese and Japanese letters take two places and accents none."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text if not unicodedata.combining(each)
    )
