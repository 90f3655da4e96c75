"""A column of any values as one of a single type. What the graph holds stays as it was written."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphwright.graph.naming import is_always_text
from graphwright.graph.parsing import AmbiguousError, is_missing, parsed_dates, parsed_numbers
from graphwright.graph.terms import words_in
from graphwright.graph.units import CURRENCY_CODES, CURRENCY_SIGN, PLURAL, UNIT
from graphwright.graph.values import as_text, is_number, items_of, plain, readable

_NONE = type(None)
_SAMPLE = 200
_CODE_WORDS = ("code", "id", "key", "ref")
# A sign or bracket, a currency, the figure, and a currency, percent sign or unit.
_AMOUNT = (
    rf"^(?P<sign>[-−(]?)(?P<before>{CURRENCY_SIGN}|(?:{CURRENCY_CODES})\s)?\s?"
    r"(?P<figure>[-+−]?[.,]?\d(?:[\d.,\s'’]*\d)?(?:[eE][-+]?\d{1,3})?|-?(?i:inf|infinity))"
    rf"(?P<after>{UNIT})?(?P<close>\)?)$"
)
_DATE = (
    r"^(\d{4}-\d\d-\d\d|\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|\d{1,2}/\d{1,2}/\d\d|\d{4}[/.]\d\d?[/.]\d\d?)([T ]\d.{3,35})?$"
)
_NAMED_DATE = r"^(\d{1,2}[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3,9} \d{1,2},? \d{4})( \d.{3,20})?$"


@dataclass(frozen=True, eq=False)
class Typed:
    values: pl.Series
    partly: pl.Series | None = None  # for text among numbers or dates: those, and null for the rest
    doubt: str = ""  # why text that looks like numbers or dates cannot be read as such
    digits: bool = False  # the text is integers that 64 bits cannot hold
    caveat: str = ""  # what a reader of these values must know

    @property
    def is_text(self) -> bool:
        return self.values.dtype == pl.String and not self.digits

    @property
    def measured(self) -> pl.Series:
        """What is ranked and added up."""
        return self.values if self.partly is None else self.partly

    def numbers(self) -> NDArray[np.float64]:
        """NaN where a cell is no number."""
        if not self.digits and not self.measured.dtype.is_numeric():
            return np.full(len(self.values), np.nan)
        return self.measured.cast(pl.Float64).to_numpy()


def typed(name: str, cells: Sequence[Any], keep_text: bool = False) -> Typed:
    """Text is taken for what it spells, unless it is to be kept or `name` says that it holds names or codes."""
    types = set(map(type, cells)) - {_NONE}
    if types == {str} or not types:
        text = text_series(cells)
        is_code = is_always_text(name) or words_in(name)[-1:] in [(word,) for word in _CODE_WORDS]
        return Typed(text) if keep_text or is_code else _spelled(text)
    if types in ({bool}, {bytes}, {date}):
        return Typed(pl.Series(cells, dtype={bool: pl.Boolean, bytes: pl.Binary, date: pl.Date}[types.pop()]))
    if types <= {int, float}:
        return _numbers(cells, types)
    return _of_several_types(name, [plain(cell) for cell in cells], keep_text)


def typed_key(keys: pl.Series, keep_text: bool = False) -> Typed:
    """Keys are numbers or dates only where all are written in the one plain way, so that no two become one."""
    if not keep_text and _share(whole := keys.str.contains(r"^(0|-?[1-9][0-9]*)$")) > 0.5:
        values = keys.set(~whole.fill_null(False), None).cast(pl.Int64, strict=False)
        if not whole.all():  # a node was added by name
            return Typed(keys, partly=values)
    elif keys.count() and keys.str.contains(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$").all():
        values = keys.str.to_date("%Y-%m-%d", strict=False)
    else:
        values = keys
    return Typed(values if values.count() == keys.count() else keys)


def text_series(cells: Sequence[Any]) -> pl.Series:
    with suppress(UnicodeError, TypeError):
        return pl.Series(cells, dtype=pl.String)
    return pl.Series([cell and cell.encode(errors="replace").decode() for cell in cells], dtype=pl.String)


def _numbers(cells: Sequence[Any], types: set[type]) -> Typed:
    with suppress(OverflowError, TypeError):
        if types == {int}:
            return Typed(pl.Series(cells, dtype=pl.Int64))
        return Typed(pl.Series(np.array(cells, dtype=float), nan_to_null=True))
    # Decimal has no limit on digits, and gives infinity where a float would overflow.
    exact = [None if cell is None else Decimal(cell) for cell in cells]
    if types == {int}:
        return Typed(text_series([None if cell is None else f"{cell:f}" for cell in exact]), digits=True)
    return Typed(pl.Series([None if cell is None else float(cell) for cell in exact]).fill_nan(None))


def _of_several_types(name: str, cells: list[Any], keep_text: bool) -> Typed:
    cells = [None if isinstance(cell, float | Decimal) and cell != cell else cell for cell in cells]
    present = [cell for cell in cells if cell is not None]
    if any(isinstance(cell, list | tuple | set) for cell in present):
        return _lists(name, cells)
    if set(map(type, present)) in ({str}, {bool}, {int}, {date}, {bytes}, set()):
        return typed(name, cells, keep_text)
    if all(map(is_number, present)):
        return _numbers([None if cell is None else float(Decimal(cell)) for cell in cells], {float})
    if all(isinstance(cell, date) for cell in present):
        return Typed(_moments(cells))
    if all(isinstance(cell, time) and not cell.tzinfo for cell in present):
        return Typed(pl.Series(cells, dtype=pl.Time))
    text = text_series([None if cell is None else _written(cell) for cell in cells])
    return (
        Typed(text) if keep_text or is_always_text(name) else _spelled(text, some_numbers=any(map(is_number, present)))
    )


def _written(cell: Any) -> str:
    if isinstance(cell, dict):
        return json.dumps(readable(cell), ensure_ascii=False)
    return f"{Decimal(cell):f}" if type(cell) is int else as_text(cell)


def _lists(name: str, cells: list[Any]) -> Typed:
    lists = [None if cell is None else items_of(cell) for cell in cells]
    items = list(chain.from_iterable(filter(None, lists)))
    if not set(map(type, items)) <= {int, float} or (flat := typed(name, items)).digits:
        flat = Typed(text_series(list(map(_written, items))))
    values = iter(flat.values.to_list())
    rows = [None if each is None else [next(values) for _ in each] for each in lists]
    return Typed(pl.Series(rows, dtype=pl.List(flat.values.dtype)))


def _moments(cells: Sequence[date | None]) -> pl.Series:
    """In UTC, where they have a zone."""

    def moment(cell: date) -> datetime:
        if not isinstance(cell, datetime):
            return datetime.combine(cell, time())
        return cell.astimezone(UTC).replace(tzinfo=None) if cell.tzinfo else cell

    return pl.Series([cell and moment(cell) for cell in cells], dtype=pl.Datetime("us"))


def _spelled(text: pl.Series, some_numbers: bool = False) -> Typed:
    """Numbers, dates or truth values if most cells spell them. With `some_numbers`, any share will do."""
    present = text.drop_nulls()
    sample = present.gather_every(len(present) // _SAMPLE + 1)
    sample = sample.filter(~is_missing(sample) & (sample != ""))
    if not some_numbers and (not len(sample) or _share(sample.str.contains(r"^.{0,12}\d|(?i)^(true|false)$")) <= 0.5):
        return Typed(text)
    cells = text.str.strip_chars()
    cells = cells.set(is_missing(cells) | (cells == "").fill_null(False), None)
    if cells.str.contains(r"(?i)^(true|false)$").all():
        return Typed(cells.str.to_lowercase() == "true")
    dates = cells.str.contains(f"{_DATE}|{_NAMED_DATE}")
    amounts = cells.str.contains(_AMOUNT) & ~dates
    try:
        for fits, read in (dates, _dates), (amounts, _amounts):
            wanted = _share(fits) > 0.5 or (some_numbers and read is _amounts)
            if wanted and (values := read(cells.set(~fits.fill_null(False), None))) is not None:
                if fits.all() and not _merges_spellings(cells, values.values):
                    return values
                return Typed(_castable(cells, values.values), partly=values.values)
    except AmbiguousError as doubt:
        return Typed(text, doubt=str(doubt))
    if _share(money := cells.str.contains(rf"^{CURRENCY_SIGN}\s?\d")) > 0.5:
        example = [*cells.filter(money & ~amounts).head(1), cells.filter(money)[0]][0]
        return Typed(text, doubt=f"{example} is no plain number")
    return Typed(text)


def _merges_spellings(cells: pl.Series, values: pl.Series) -> bool:
    """Sections 2.1 and 2.10 are two, although they spell one number. $5 and $5.00 are not."""
    if not values.dtype.is_float():
        return False
    fractions = cells.str.contains(r"^\d+\.\d*[1-9]\d*$").fill_null(False)
    return cells.filter(fractions).n_unique() > values.filter(fractions).n_unique()


def _castable(cells: pl.Series, values: pl.Series) -> pl.Series:
    """The cells as written, except those from which a cast would not get the value, such as $1,200."""
    kept = values.is_null()
    if values.dtype.is_numeric():
        kept |= (cells.cast(pl.Float64, strict=False) == values).fill_null(False)
    return cells.zip_with(kept, values.cast(pl.String).str.replace(r"\.0+$", ""))


def _share(fits: pl.Series) -> float:
    return int(fits.sum()) / max(fits.count(), 1)


def _amounts(cells: pl.Series) -> Typed | None:
    """None for figures that are codes, such as 007 or 1.2.3."""
    if cells.str.contains(r"^(0|-?[1-9]\d*)$").all():
        small = cells.cast(pl.Int64, strict=False)
        return Typed(small) if small.count() == cells.count() else None
    parts = cells.str.extract_groups(_AMOUNT).struct.unnest()
    units = pl.concat([parts["before"], parts["after"]]).drop_nulls().str.strip_chars().str.replace(PLURAL, "${1}")
    if len(units := units.unique(maintain_order=True)) > 1:
        raise AmbiguousError(f"it mixes {units[0]} and {units[1]}")
    bare = cells.filter(parts["after"].is_null() & cells.str.contains("[1-9]"))
    if len(units) and len(bare) and not units.str.contains(f"{CURRENCY_SIGN}|{CURRENCY_CODES}").all():
        raise AmbiguousError(f"some of its figures are in {units[0]}, and others, such as {bare[0]}, have no unit")
    figures = parts["sign"] + parts["figure"] + parts["close"]
    try:
        numbers = parsed_numbers(figures, decimal_comma=True if "€" in units and parts["after"].count() else None)
    except AmbiguousError:
        if not units.str.contains(r"[$£¥₹]|USD|GBP").any():  # these are written with a decimal point
            raise
        numbers = parsed_numbers(figures.str.replace_all(",", ""), decimal_comma=False)
    return None if numbers is None else Typed(numbers)


def _dates(cells: pl.Series) -> Typed | None:
    found = parsed_dates(cells)
    if found is None and cells.str.contains(r"^\d{4}-").all():  # with and without a time, or a zone
        with suppress(ValueError, OverflowError):
            found = _moments([cell and datetime.fromisoformat(cell) for cell in cells])
        return None if found is None else Typed(found)  # such text is in order as it is
    if found is None:
        example = cells.drop_nulls()[0]
        if re.search(r"\d{4}|/", example):
            raise AmbiguousError(f"its dates, such as {example}, are not all written in one way")
        return None
    return Typed(found.dt.replace_time_zone(None) if found.dtype == pl.Datetime else found)
