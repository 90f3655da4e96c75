"""The mark on a link or a value that a model added."""

from collections.abc import Mapping, Sequence
from typing import Any

ORIGIN = "origin"
APART = "gw_"  # before the name of a mark, where the graph has an attribute of that name
EXTRACTED = "extracted"  # the origin of a node or link that came from a document
USER = "user"
MODEL_PREFIX = "model:"
COMPLETED = f"{MODEL_PREFIX}complete"
APPROVED_PREFIX = "approved:"


def is_unapproved(origin: object) -> bool:
    """Whether a link with this origin is a model's guess, which must not count as truth."""
    return isinstance(origin, str) and origin.startswith(MODEL_PREFIX)


def is_mark(origin: object) -> bool:
    return isinstance(origin, str) and (origin.startswith((MODEL_PREFIX, APPROVED_PREFIX)) or origin == EXTRACTED)


def mark_in(attributes: Mapping[str, Any], name: str = ORIGIN) -> Any:
    return attributes.get(APART + name, attributes.get(name))


def is_guess(attributes: Mapping[str, Any]) -> bool:
    return is_unapproved(mark_in(attributes))


def origins_in(columns: Mapping[str, Sequence[Any]]) -> Sequence[Any]:
    """One for each row, or none at all."""
    plain, apart = columns.get(ORIGIN, ()), columns.get(APART + ORIGIN, ())
    return [ours or other for ours, other in zip(apart, plain, strict=True)] if plain and apart else plain or apart


def origin_of(attribute: str) -> str:
    """The attribute that marks another as written by a model."""
    return f"{attribute}_{ORIGIN}"
