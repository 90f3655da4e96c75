"""Reading a column of text as truth values, numbers or dates, however they are spelled."""

import re

import polars as pl

from graphwright.graph.terms import words_in
from graphwright.graph.values import GAP_MARK

_SAMPLE = 100
_GAP = "[ \u00a0\u202f'’]"
_WHOLE = r"(?:0|[1-9][0-9]{0,17})"  # a leading zero or more digits make a code, not a number
_EXPONENT = r"(?:[eE][-+]?[0-9]{1,3})?"
_DAYS = (
    *(order.replace(" ", mark) for mark in "-/" for order in ("%Y %m %d", "%d %m %Y", "%m %d %Y")),
    *("%Y.%m.%d", "%d.%m.%Y"),  # nobody puts the month first with dots
    *("%d %B %Y", "%B %d, %Y", "%B %d %Y", "%d-%B-%Y", "%d-%B-%y", "%d/%m/%y", "%m/%d/%y"),
)
_CLOCKS = ("T%H:%M:%S%.f", " %H:%M:%S%.f", "T%H:%M", " %H:%M", " %I:%M:%S %p", " %I:%M %p")
_DATE_NAME = re.compile(
    r"(?!.*\b(julian|id|key|count|days|serial)\b)"
    r"((date|fecha)\b.*|.*(\b(birth|start|end)?date|datum|datetime|\bdob|birthday|deadline|ed at|ed on)"
    r"|born|joined|hired)"
)
_SERIALS = 367, 73_050  # 1901 to 2099
_NO_YEAR = 10_000
_DAYS_TO_1970 = 25_569


class AmbiguousError(Exception):
    """A column reads equally well in two ways."""


def parsed(cells: pl.Series, decimal_comma: bool | None) -> pl.Series | None:
    """The column with its type, if every cell has that type or marks a missing value."""
    longest = cells.str.len_bytes().max()
    if longest is None or int(str(longest)) > 40:
        return None
    sample = cells.drop_nulls().head(_SAMPLE)
    if (
        len(cells) > _SAMPLE
        and not sample.str.contains(r"\d|(?i)^(true|false)$").any()
        and not is_missing(sample).all()
    ):
        return None
    if (missing := is_missing(cells)).any():
        cells = cells.set(missing, None)
    if not cells.count():
        return None
    if cells.str.contains(r"(?i)^(true|false)$").all():
        return cells.str.to_lowercase() == "true"
    numbers = parsed_numbers(cells, decimal_comma)
    return parsed_dates(cells) if numbers is None else numbers


def is_missing(cells: pl.Series) -> pl.Series:
    return cells.str.contains(GAP_MARK).fill_null(False)


def parsed_numbers(cells: pl.Series, decimal_comma: bool | None) -> pl.Series | None:
    if cells.str.contains(r"[^0-9.,eE-]|-$").any():  # full-width digits, a true minus, and accountants' (3) and 3-
        cells = cells.str.normalize("NFKC").str.replace(r"^\((.+)\)$|^(.+)-$|^−(.+)$", "-${1}${2}${3}")
    if cells.str.contains(rf"^-?{_WHOLE}$").all():
        return cells.cast(pl.Int64)
    if not decimal_comma and cells.str.contains(r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+]?[0-9]{1,2})?$").all():
        return cells.cast(pl.Float64)
    with_point, with_comma = _spelled(cells, point=".", group=","), _spelled(cells, point=",", group=".")
    if with_point is None or with_comma is None or with_point.equals(with_comma):
        return with_comma if with_point is None else with_point
    # Only cells such as 1.234 or 1,234 are left. A point is a decimal point unless the file looks European.
    has_comma = cells.str.contains(",", literal=True).any()
    if has_comma and decimal_comma:
        return with_comma
    if not has_comma and not decimal_comma:
        return with_point
    example = cells.filter(with_point != with_comma)[0]
    raise AmbiguousError(f"the mark in {example} could be a decimal or a thousands separator")


def _spelled(cells: pl.Series, point: str, group: str) -> pl.Series | None:
    marks = f"(?:{re.escape(group)}|{_GAP})"
    whole = rf"(?:{_WHOLE}|[1-9][0-9]{{0,2}}(?:{marks}[0-9]{{3}}){{1,5}})"
    fraction = rf"{re.escape(point)}[0-9]+"
    if not cells.str.contains(
        rf"^(?:-?{whole}(?:{fraction})?{_EXPONENT}|[-+]?(?:{whole})?{fraction}{_EXPONENT}|-?(?i:inf|infinity))$"
    ).all():
        return None
    if cells.str.contains(r"^[0-9]+E[0-9]+$|^-?[0-9]{16,}$").any():  # a part number, or more digits than a float holds
        return None
    digits = cells.str.replace_all(marks, "").str.replace(point, ".", literal=True)
    return digits.cast(pl.Int64 if digits.str.contains(r"^-?[0-9]+$").all() else pl.Float64)


def parsed_dates(cells: pl.Series) -> pl.Series | None:
    if not cells.str.contains(r"^\w{1,9}[-/. ]\w{1,9},?[-/. ][0-9]{1,4}\b|^[0-9]{4}-[0-9]{2}-[0-9]{2}T").all():
        return None
    first = cells.drop_nulls()[0]
    zone = "%#z" if re.search(r":\d\d(\.\d+)?(Z|[-+]\d\d:?\d\d)$", first) else ""
    forms = [day + clock + zone for day in _DAYS for clock in _CLOCKS] if ":" in first else _DAYS
    readings = []
    for form in forms:
        if (
            _read_dates(cells.drop_nulls().head(1), form) is not None
            and (dates := _read_dates(cells, form)) is not None
        ):
            readings.append(dates)
    if differing := [reading for reading in readings if not reading.equals(readings[0])]:
        example = cells.filter(differing[0] != readings[0])[0]
        raise AmbiguousError(f"{example} could have the day or the month first; write dates as 2024-12-31")
    return readings[0] if readings else None


def _read_dates(cells: pl.Series, form: str) -> pl.Series | None:
    if "%Y" in form and not cells.str.contains(r"^[0-9]{4}\b" if form.startswith("%Y") else r"[-/. ][0-9]{4}\b").all():
        return None
    dates = cells.str.to_datetime(form, strict=False) if "%M" in form else cells.str.to_date(form, strict=False)
    return dates if dates.null_count() == cells.null_count() else None


def serial_dates(name: str, numbers: pl.Series) -> pl.Series | None:
    """A spreadsheet counts days from the end of 1899. Only a column that is named as a date is read so."""
    if not numbers.dtype.is_numeric() or not _DATE_NAME.fullmatch(" ".join(words_in(name))):
        return None
    if not numbers.is_between(*_SERIALS).all() or 2 * (numbers >= _NO_YEAR).sum() <= numbers.count():
        return None
    seconds = (numbers.cast(pl.Float64) * 86_400).round().cast(pl.Int64)
    moments = ((seconds - _DAYS_TO_1970 * 86_400) * 1_000_000).cast(pl.Datetime("us"))
    return moments.dt.date() if (seconds % 86_400 == 0).all() else moments
