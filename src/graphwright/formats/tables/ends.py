"""The two ends of the links in a table, where the headers are not ones that we know."""

import re
from dataclasses import replace

import polars as pl

from graphwright.formats.options import ReadOptions
from graphwright.formats.tables import headers
from graphwright.formats.tables.table import Table
from graphwright.graph.parsing import AmbiguousError, parsed
from graphwright.graph.terms import words_in


def ends_of(table: Table, options: ReadOptions) -> headers.Ends | None:
    """Known headers, or else the first two columns if they are a pair or all that there is."""
    if (known := headers.find_ends(table.headers, options)) or options.source or options.target:
        return known
    # pandas and R put the rows' numbers first, under no header
    names = table.headers[1:] if table.headers[:1] in (["column 1"], ["Unnamed: 0"]) else table.headers
    if len(names) < 2 or headers.find(names[:2], *headers.ID_NAMES):
        return None
    paired = headers.is_usual(*names[:2])
    if paired or (len(names) == 2 and _hold_names(table, names)) or (table.is_list and _hold_names(table, names[:2])):
        return headers.Ends(names[0], names[1], paired)
    return None


def _hold_names(table: Table, pair: list[str]) -> bool:
    """`name,age` is a table of people, and `date,price` is no graph."""
    return all(_holds_names(table.frame[header], table.frame[other]) for header, other in (pair, pair[::-1]))


def _holds_names(cells: pl.Series, others: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype.is_integer()
    try:
        typed = parsed(cells, decimal_comma=False)
    except AmbiguousError:
        return False
    if typed is None:
        return True
    both_numbered = others.dtype == pl.String and others.str.contains(r"^\d+$").all()
    return typed.dtype.is_integer() and (both_numbered or words_in(cells.name)[-1:] == ("id",))


def with_spaces_as_separators(table: Table, ends: headers.Ends) -> Table:
    """Someone who adds a line by hand types a space for a tab, and then its fields run together."""
    frame, width = table.frame, len(table.headers)
    if table.typed or not (short := frame[:, -1].is_null() & frame.to_series().is_not_null()).any():
        return table
    whole = pl.concat([frame.filter(~short)[header] for header in ends[:2]])
    words = frame.select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True).str.extract_all(r"\S+")).to_series()
    mendable = short & (words.list.len() == width)
    if whole.str.contains(" ", literal=True).any() or frame[ends.target].null_count() > len(frame) / 2:
        known = whole.implode()  # where names have spaces, only known names are taken apart
        named = (words.list.get(table.headers.index(end), null_on_oob=True).is_in(known) for end in ends[:2])
        mendable &= next(named) & next(named) & ~frame.to_series().is_in(known)
    elif width > 2 and frame[:, -1].null_count() > len(frame) / 2:  # the last column is just seldom filled
        mendable &= frame[ends.target].is_null()
    mendable &= frame.select(pl.any_horizontal(pl.col(*ends[:2]).str.contains(" ", literal=True))).to_series()
    columns = (
        words.list.get(place, null_on_oob=True).zip_with(mendable.fill_null(False), cells)
        for place, cells in enumerate(frame)
    )
    return replace(table, frame=pl.DataFrame(dict(zip(table.headers, columns, strict=True))))


def label_header(table: Table, end: str) -> str | None:
    """Such as `Source Label`, which names the node at that end. `end` is the header of its ids."""
    stem = re.sub(r"id$", "", headers.simplified(end))
    return headers.find([header for header in table.headers if header != end], f"{stem}label", f"{stem}name")
