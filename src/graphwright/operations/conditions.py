"""Comparing attribute values with what a person or a model wrote."""

import operator
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from graphwright.errors import InputError
from graphwright.graph.data import find_column
from graphwright.graph.names import fold
from graphwright.graph.values import as_text, plain
from graphwright.operations.base import Arguments
from graphwright.operations.findings import shown

Comparison = Literal["=", "!=", ">", ">=", "<", "<=", "contains", "missing", "present"]
Scalar = bool | int | float | str

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_DATE = re.compile(r"\d{4}(-\d\d(-\d\d([T ].*)?)?)?")
_SHOWN = 30


class Condition(Arguments):
    """Keep what has this value."""

    attribute: str
    op: Comparison = "="
    value: Scalar | list[Scalar] | None = Field(
        None, description="A list means any of these. Dates are YYYY, or YYYY-MM-DD."
    )

    @model_validator(mode="after")
    def _a_value(self) -> Self:
        if self.value is None and self.op not in ("missing", "present"):
            raise ValueError("Give a value, or use the op missing or present")
        return self

    def in_words(self) -> str:
        return f"{self.attribute} {self.op} {' or '.join(map(shown, items_of(self.value)))}".strip()


def column_named(columns: Iterable[str], name: str, owner: str) -> str:
    names = list(columns)
    found = find_column(names, [name]) or next((each for each in names if fold(each) == fold(name)), None)
    if found is None:
        raise InputError(f"No {owner} attribute is called {name!r}. There are: {some(names)}.")
    return found


def some(items: Sequence[str]) -> str:
    more = f" and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else ""
    return ", ".join(item[:40] for item in items[:_SHOWN]) + more or "none"


def items_of(cell: Any) -> list[Any]:
    """A cell's values: none, one, or those of a list."""
    cell = plain(cell)
    if isinstance(cell, list | tuple | set):
        return [item for item in cell if item is not None]
    return [] if cell is None or cell != cell else [cell]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool) and value == value


def is_date(value: Any) -> bool:
    return isinstance(value, date) or (isinstance(value, str) and len(value) > 6 and bool(_DATE.fullmatch(value)))


def sortable(cell: Any) -> Any:
    """A number, or a date as ISO text, in UTC if it has a zone. None for anything that has no order."""
    if not is_date(cell := plain(cell)):
        return cell if is_number(cell) else number_from(cell) if isinstance(cell, str) else None
    with suppress(ValueError, OverflowError):
        if (moment := datetime.fromisoformat(as_text(cell))).tzinfo:
            return moment.astimezone(UTC).replace(tzinfo=None).isoformat()
    return as_text(cell).replace(" ", "T", 1)


def holds(cells: Sequence[Any], condition: Condition) -> NDArray[np.bool_]:
    """A missing value fulfils no condition. A list does if any item does, and for != if none is equal."""
    op, wanted = condition.op, items_of(condition.value)
    if op in ("missing", "present"):
        return np.array([(items_of(cell) in ([], [""])) == (op == "missing") for cell in cells], dtype=bool)
    if (
        op in _ORDERINGS
        and any(map(items_of, cells))
        and all(sortable(item) is None for cell in cells for item in items_of(cell))
    ):
        raise InputError(f"{condition.attribute} holds no numbers or dates, so it cannot be compared with {op}.")

    @lru_cache(maxsize=10_000, typed=True)  # typed, to keep True apart from 1
    def fits(item: Any) -> bool:
        return any(_compare(item, "=" if op == "!=" else op, value) for value in wanted)

    def cell_fits(cell: Any) -> bool:
        items = [as_text(item) if not isinstance(item, Hashable) else item for item in items_of(cell)]
        return bool(items) and any(map(fits, items)) != (op == "!=")

    return np.array([cell_fits(cell) for cell in cells], dtype=bool)


def _compare(item: Any, op: str, value: Scalar) -> bool:
    if op == "contains":
        return _spelled(value) in _spelled(item)
    compare: Callable[[Any, Any], bool] = _ORDERINGS.get(op, operator.eq)
    item = sortable(item) if op in _ORDERINGS and is_number(sortable(item)) else item
    if is_number(item) and (number := number_from(value)) is not None:
        return bool(compare(float(item) if isinstance(item, Decimal) else item, number))
    if is_date(item) and _DATE.fullmatch(day := as_text(value)):
        day = sortable(day) if len(day) > 10 else day
        return bool(compare((sortable(item) if len(day) > 10 else as_text(item))[: len(day)], day))
    if op in _ORDERINGS and sortable(item) is not None:
        kind = "a number" if is_number(item) else "a date as YYYY-MM-DD"
        raise InputError(f"To compare with {shown(item)}, give {kind}, not {value!r}.")
    return op == "=" and _spelled(item) == _spelled(value)


def number_from(value: Scalar) -> float | None:
    if not isinstance(value, str):
        return None if isinstance(value, bool) else value
    if not re.fullmatch(r"[-+]?(\d{1,100}\.?\d*|\.\d+)([eE][-+]?\d+)?", value := value.strip()):
        return None
    return int(value) if value.lstrip("+-").isdigit() else float(value)


def _spelled(value: Any) -> str:
    return fold(as_text(int(value) if isinstance(value, float) and value.is_integer() else value))
