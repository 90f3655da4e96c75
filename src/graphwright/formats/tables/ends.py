"""The two ends of the links in a table, where the headers are not ones that we know."""

import re
from dataclasses import replace

import polars as pl

from graphwright.formats.options import ReadOptions
from graphwright.formats.tables import headers
from graphwright.formats.tables.table import Table
from graphwright.graph.data import USUAL_RELATIONS
from graphwright.graph.naming import USUAL_NAMES
from graphwright.graph.parsing import AmbiguousError, parsed
from graphwright.graph.terms import words_in

_SAMPLE = 1000


def ends_of(table: Table, options: ReadOptions) -> headers.Ends | None:
    """Known headers, or else the first two columns if they are a pair or all that there is."""
    if (known := headers.find_ends(table.headers, options)) or options.source or options.target:
        return known
    # pandas and R put the rows' numbers first, under no header
    names = table.headers[1:] if table.headers[:1] in (["column 1"], ["Unnamed: 0"]) else table.headers
    if len(names) < 2 or headers.find(names[:2], *headers.ID_NAMES):
        return None
    is_triple = len(names) > 2 and bool(headers.find(names[1:2], *USUAL_RELATIONS[:4]))
    pair = names[:3:2] if is_triple else names[:2]
    cells = [table.frame[header] for header in pair]
    if not all(map(_holds_names, cells)):
        return None
    paired, (sources, targets) = headers.is_usual(*pair), (each.cast(pl.String).drop_nulls() for each in cells)
    overlap = bool(sources.is_in(targets.implode()).any())
    # Where no value comes twice, as with names and e-mail addresses, the rows are records.
    repeats = len(sources) < 2 or overlap or sources.is_duplicated().any() or targets.is_duplicated().any()
    if paired:
        is_series = len(names) > 2 and re.sub(r"\d+", "", names[2]) == re.sub(r"\d+", "", names[0])  # q1, q2, q3
        are_ends = not is_series and (
            repeats or is_triple or table.is_list or len(names) == 2 or headers.are_roles(*pair)
        )
    else:
        are_ids = overlap or all(words_in(each.name)[-1:] == ("id",) or not _holds_numbers(each) for each in cells)
        is_all = len(names) == 2 or (table.is_list and not headers.find(names[:1], *USUAL_NAMES))
        are_ends = is_triple or (is_all and are_ids and repeats)
    return headers.Ends(pair[0], pair[1], paired) if are_ends else None


def _holds_numbers(cells: pl.Series) -> bool:
    return bool(cells.cast(pl.String).str.contains(r"^-?\d+$").all())


def _holds_names(cells: pl.Series) -> bool:
    """Or whole numbers, but no dates, figures or sentences."""
    if cells.dtype != pl.String:
        return cells.dtype.is_integer()
    sample = cells.drop_nulls().head(_SAMPLE)
    if 2 * int(sample.str.contains(r"^\p{Sc} ?\d|\d ?[%\p{Sc}]$|\?$|(\s+\S+){5}").sum()) > len(sample):
        return False
    try:
        return (typed := parsed(cells, decimal_comma=False)) is None or typed.dtype.is_integer()
    except AmbiguousError:
        return False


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
