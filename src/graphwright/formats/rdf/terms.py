"""How IRIs and literals stand for ids and values, in both directions."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any
from urllib.parse import quote, unquote

from pyoxigraph import Literal, NamedNode

from graphwright.graph.values import as_text

# The graph's attributes that hold what its short names and plain values leave out.
PREDICATES = "predicates"  # each name's IRI
DATATYPES = "datatypes"  # an attribute's datatype or, where it has several, each value's
OURS = "urn:graphwright:"
OUR_BLANK = "gw_"  # before the label of a blank node that we wrote, so that it gets its id back

_XSD = "http://www.w3.org/2001/XMLSchema#"
# `person:1` has the form of an IRI too, so outside a graph that came from RDF only these count.
_USUAL_IRI = re.compile(r"\w+://|(urn|mailto|tel|sms|doi|geo|tag|info|ark|did|data|file|news):")


def _decimal(text: str) -> float | Decimal:
    number = float(text)
    return number if Decimal(repr(number)) == Decimal(text) else Decimal(text)


_PARSERS: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: {"true": True, "1": True, "false": False, "0": False}[text],
    "date": date.fromisoformat,
    "dateTime": datetime.fromisoformat,
    **dict.fromkeys(["integer", "int", "long", "short", "nonNegativeInteger", "positiveInteger"], int),
    **dict.fromkeys(["double", "float"], float),
    "decimal": _decimal,
}
_USUAL_DATATYPES = {
    bool: "boolean",
    int: "integer",
    float: "double",
    Decimal: "decimal",
    date: "date",
    datetime: "dateTime",
}


def unwrapped(iri: str) -> str:
    return unquote(iri.removeprefix(OURS)) if iri.startswith(OURS) else iri


def named(text: str, from_rdf: bool) -> NamedNode:
    """Text that is no IRI goes into one of ours, and comes back out on reading."""
    with suppress(ValueError):
        if (from_rdf or _USUAL_IRI.match(text)) and not text.startswith(OURS):
            return NamedNode(text)
    # rdflib cannot read a prefixed name that ends in a full stop.
    return NamedNode(OURS + re.sub(r"\.$", "%2E", quote(text, safe="", errors="replace")))


def value_of(literal: Literal) -> Any:
    with suppress(KeyError, ValueError, ArithmeticError):
        return _PARSERS[literal.datatype.value.removeprefix(_XSD)](literal.value)
    return literal.value


def usual_datatype(value: Any) -> str:
    return _XSD + _USUAL_DATATYPES.get(type(value), "string")


def literal_of(value: Any, language: str | None, datatype: str | None) -> Literal:
    """With `datatype` only if the value still fits it, which an edit may have changed."""
    text = as_text(value).encode(errors="replace").decode()
    if isinstance(value, float):
        special = {"inf": "INF", "-inf": "-INF", "nan": "NaN"}.get(text)
        text = special or (f"{Decimal(text):f}" if datatype == f"{_XSD}decimal" else text)
    with suppress(ValueError):
        if datatype and type(value_of(literal := Literal(text, datatype=NamedNode(datatype)))) is type(value):
            return literal
    if type(value) in _USUAL_DATATYPES:
        return Literal(text, datatype=NamedNode(usual_datatype(value)))
    return Literal(text, language=language)
