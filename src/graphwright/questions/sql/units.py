"""Units in the names of columns and in questions, and how they convert."""

import re
from typing import NamedTuple

from graphwright.graph.terms import words_in

_SCALES: dict[str, dict[str, float]] = {
    "time": {
        "ms|msec|milli(second)?s?": 0.001,
        "secs?|seconds?": 1,
        "mins?|minutes?": 60,
        "hrs?|hours?": 3600,
        "days?": 86_400,
        "weeks?": 604_800,
    },
    "length": {
        "mm|millimet(re|er)s?": 0.001,
        "cm|centimet(re|er)s?": 0.01,
        "met(re|er)s?": 1,
        "km|kilomet(re|er)s?": 1000,
        "ft|feet|foot": 0.3048,
        "miles?": 1609.344,
    },
    "mass": {"mg|milligrams?": 0.001, "grams?": 1, "kg|kilos?|kilograms?": 1000, "tonnes?": 1e6, "lbs?": 453.59237},
    "data": {"bytes?": 1, "kb|kilobytes?": 1e3, "mb|megabytes?": 1e6, "gb|gigabytes?": 1e9, "tb|terabytes?": 1e12},
    "money": {"cents|pence": 0.01, "dollars?|euros?|usd|eur": 1},
}


class Unit(NamedTuple):
    quantity: str
    size: float


def unit_named(word: str) -> Unit | None:
    found = (
        Unit(quantity, size)
        for quantity, units in _SCALES.items()
        for spellings, size in units.items()
        if re.fullmatch(spellings, word)
    )
    return next(found, None)


def unit_of(name: str) -> Unit | None:
    """`duration_ms` has one. `requests_per_min` is a rate, and has none."""
    words = words_in(name)
    return unit_named(words[-1]) if words and "per" not in words else None


def unit_after(text: str) -> Unit | None:
    return unit_named(word[1]) if (word := re.match(r"[\s-]?([a-z]+)", text)) else None


def factor_between(given: Unit | None, wanted: Unit | None) -> float | None:
    return given.size / wanted.size if given and wanted and given.quantity == wanted.quantity else None
