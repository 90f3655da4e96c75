"""The name and the typed values of a column in a table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from graphwright.formats.tables.headers import declared
from graphwright.formats.tables.packing import as_column
from graphwright.formats.tables.table import GUARDED, Table
from graphwright.graph.naming import is_always_text
from graphwright.graph.parsing import AmbiguousError, parsed, serial_dates
from graphwright.graph.source_tables import SourceColumn
from graphwright.progress import note


def unguarded(cells: pl.Series) -> pl.Series:
    """Text without the apostrophe that kept a spreadsheet from running it."""
    if not cells.str.starts_with("'").any():
        return cells
    return cells.str.slice(cells.str.contains(GUARDED).fill_null(False).cast(pl.Int64))


class ReadColumn(NamedTuple):
    column: SourceColumn
    cells: Sequence[Any]


def attribute(table: Table, header: str) -> ReadColumn:
    """It gets a type only if every cell has that type, so that nothing is lost."""
    cells = table.frame[header]
    if table.typed or cells.dtype != pl.String:
        return ReadColumn(SourceColumn(header, attribute=header), as_column(cells))
    name, kind, is_list = declared(header)
    column = SourceColumn(name, attribute=name, text=kind in ("string", "char"))
    if is_list:
        return ReadColumn(column, unguarded(cells).str.split(";").to_list())
    if not column.text and not is_always_text(name):
        try:
            if (typed := parsed(cells, table.decimal_comma)) is not None:
                if kind is None and (dates := serial_dates(name, typed)) is not None:
                    note(f"{table.place}: the numbers in {header!r} were read as a spreadsheet's dates.")
                    return ReadColumn(column, as_column(dates))
                return ReadColumn(column, as_column(typed.cast(pl.Float64) if kind in ("float", "double") else typed))
        except AmbiguousError as doubt:
            note(f"{table.place}: the column {header!r} stays text, because {doubt}.")
            column = replace(column, doubt=str(doubt))
    return ReadColumn(column, as_column(unguarded(cells)))


def reads_as_text(header: str, cells: pl.Series) -> bool:
    """Whether this column of text would be read back under the same name, and as text."""
    try:
        return declared(header).type is None and (is_always_text(header) or parsed(cells, decimal_comma=False) is None)
    except AmbiguousError:
        return False
