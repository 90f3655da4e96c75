"""A filter as SQL. Text is compared without case or accents, and a date by as much of it as is given."""

import re
from typing import Any

import polars as pl

from graphwright.errors import InputError
from graphwright.graph.names import fold
from graphwright.graph.typed import Typed, typed
from graphwright.graph.values import as_text, is_date, is_number, items_of, whole
from graphwright.queries.syntax import literal

_ORDERINGS = (">", ">=", "<", "<=")


def condition(sql: str, column: Typed | None, op: str, value: Any) -> str:
    """`column` is None for a measure. A missing value fits no comparison, and a list fits if any item does."""
    is_list = column is not None and isinstance(column.values.dtype, pl.List)
    if op in ("missing", "present"):
        return f"coalesce({sql}::VARCHAR, '') {'IN' if op == 'missing' else 'NOT IN'} ('', '[]')"
    item, items = ("item", Typed(column.values.explode())) if column and is_list else (sql, column)
    fits = " OR ".join(_comparison(item, items, "=" if op == "!=" else op, each) for each in items_of(value)) or "false"
    if is_list:
        fits = f"list_bool_or([{fits} FOR item IN {sql}])"
    return f"({sql} IS NOT NULL AND NOT ({fits}))" if op == "!=" else f"({fits})"


def spellings_of(column: Typed, value: Any) -> list[str]:
    """The column's own ways to write this text."""
    wanted, cells = fold(as_text(whole(value))), column.values.drop_nulls().unique()
    squeezed = cells.str.to_lowercase().str.replace_all(r"[\s_]", "")
    likely = cells.filter((squeezed == wanted.replace(" ", "")) | cells.str.contains(r"[^\x00-\x7f]"))
    return sorted(cell for cell in likely if fold(cell) == wanted)


def _comparison(sql: str, column: Typed | None, op: str, value: Any) -> str:
    if op == "contains":
        plain = f"lower(strip_accents(replace({sql}::VARCHAR, '_', ' ')))"
        return f"contains({plain}, strip_accents({literal(fold(as_text(value)))}))"
    dtype, text = pl.Float64 if column is None else column.measured.dtype, as_text(value)
    if column and column.doubt and op in _ORDERINGS:
        return f"{sql} {op} {literal(text)}"  # which the query refuses, with the cause
    if dtype.is_numeric() or (column and column.digits):
        number = value if is_number(value) else typed("", [text]).values[0]
        if is_number(number):
            return f"{sql} {op} {literal(number)}"
    elif column and _holds_dates(column) and re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
        day = f"TRY_CAST({sql} AS DATE)" if column.partly is not None else sql
        return f"left({day}::VARCHAR, {len(text)}) {op} {literal(text)}"
    if op in _ORDERINGS:
        has_order = dtype.is_numeric() or dtype.is_temporal()
        raise InputError(
            f"{sql} cannot be compared with {text!r}." if has_order else f"{sql} holds no numbers or dates."
        )
    if column and column.is_text:
        return f"{sql} IN ({', '.join(map(literal, spellings_of(column, value) or [text]))})"
    return f"lower({sql}::VARCHAR) = {literal(text.lower())}"


def _holds_dates(column: Typed) -> bool:
    return column.measured.dtype.is_temporal() or is_date(column.values.drop_nulls().first())
