"""Attribute values and ids as JSON that gives them back exactly."""

import json
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import numpy as np

from graphwright.graph.data import Attributes

_REVIVERS: dict[str, Callable[[Any], Any]] = {
    "$datetime": datetime.fromisoformat,
    "$date": date.fromisoformat,
    "$time": time.fromisoformat,
    "$decimal": Decimal,
    "$bytes": bytes.fromhex,
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
    "$dict": dict,
}


def plain(value: Any) -> Any:
    """NumPy scalars and arrays as Python's own."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def tagged(value: Any) -> Any:
    """`value` in JSON's types, with a tag around whatever JSON lacks. An object of any other class becomes its text."""
    match value := plain(value):
        case None | str() | bool() | int() | float():
            return value
        case list():
            return [tagged(item) for item in value]
        case dict() if all(isinstance(key, str) and key not in _REVIVERS for key in value):
            return {key: tagged(item) for key, item in value.items()}
        case dict():
            return {"$dict": [[tagged(key), tagged(item)] for key, item in value.items()]}
        case tuple():
            return {"$tuple": [tagged(item) for item in value]}
        case set() | frozenset():
            return {"$set" if isinstance(value, set) else "$frozenset": sorted(map(tagged, value), key=repr)}
        case datetime():
            return {"$datetime": value.isoformat()}
        case date():
            return {"$date": value.isoformat()}
        case time():
            return {"$time": value.isoformat()}
        case Decimal():
            return {"$decimal": str(value)}
        case bytes():
            return {"$bytes": value.hex()}
    return str(value)


def revive(entry: dict[str, Any]) -> Any:
    """The `object_hook` that undoes `tagged`."""
    if len(entry) == 1:
        [(tag, content)] = entry.items()
        if tag in _REVIVERS:
            return _REVIVERS[tag](content)
    return entry


_DECODER = json.JSONDecoder(object_hook=revive)


def to_json(value: Any) -> str:
    return json.dumps(tagged(value))


def from_json(text: str) -> Any:
    return _DECODER.decode(text)


def same(first: Attributes | None, second: Attributes | None) -> bool:
    """Whether two sets of attributes are equal, NaN and arrays included."""
    if first is None or second is None:
        return first is second
    return first.keys() == second.keys() and all(_same_value(value, second[name]) for name, value in first.items())


def _same_value(first: Any, second: Any) -> bool:
    return to_json(first) == to_json(second) or (isinstance(first, int | float) and plain(second) == first)


def as_text(value: Any) -> str:
    """A value as a person or another program would read it."""
    match value := plain(value):
        case str():
            return value
        case bool():
            return "true" if value else "false"
        case date() | time():
            return value.isoformat()
        case list() | tuple() | dict():
            return json.dumps(tagged(list(value) if isinstance(value, tuple) else value), ensure_ascii=False)
    return str(value)
