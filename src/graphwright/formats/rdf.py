"""RDF, through Oxigraph. A triple between two resources is a link, and one with a literal is an attribute."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import accumulate
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, unquote

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, parse, serialize

from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts
from graphwright.formats.source import read_text, suffix_of
from graphwright.graph.data import RELATION, GraphData
from graphwright.graph.texts import local_name
from graphwright.graph.values import MAX_DEPTH, as_text, plain

PREDICATES = "predicates"  # the graph's attribute that gives each short name its IRI
_OURS = "urn:graphwright:"
_XSD = "http://www.w3.org/2001/XMLSchema#"
_SYNTAXES = {".nt": RdfFormat.N_TRIPLES, ".ttl": RdfFormat.TURTLE}
_PARSERS: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: {"true": True, "1": True, "false": False, "0": False}[text],
    "date": date.fromisoformat,
    "dateTime": datetime.fromisoformat,
    **dict.fromkeys(["integer", "int", "long", "short", "nonNegativeInteger", "positiveInteger"], int),
    **dict.fromkeys(["double", "float", "decimal"], float),
}
_DATATYPES = {bool: "boolean", int: "integer", float: "double", date: "date", datetime: "dateTime"}


class _Reader:
    def __init__(self) -> None:
        self.parts = Parts()
        self.iris: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._blanks: dict[str, str] = {}
        self.literals: dict[tuple[str, str], list[Any]] = {}

    def triple(self, subject: Any, predicate: NamedNode, value: Any) -> None:
        node, name = self._node(subject), self._name(predicate.value)
        if isinstance(value, Literal):
            self.literals.setdefault((node, f"{name}@{value.language}" if value.language else name), []).append(
                _value(value)
            )
        else:
            self.parts.add_link(
                node, self._node(value), {RELATION: name} if predicate.value != _OURS else {}, directed=True
            )

    def _node(self, term: Any) -> str:
        if isinstance(term, BlankNode):
            node = self._blanks.setdefault(term.value, f"_:b{len(self._blanks) + 1}")
        else:
            node = _unwrapped(term.value)
        self.parts.nodes.setdefault(node, {})
        return node

    def _name(self, iri: str) -> str:
        """The end of the IRI, or all of it where another predicate ends the same."""
        if iri not in self._names:
            short = _unwrapped(iri) if iri.startswith(_OURS) else local_name(iri)
            self._names[iri] = name = iri if short in self.iris else short
            self.iris[name] = iri
        return self._names[iri]


def _unwrapped(iri: str) -> str:
    return unquote(iri.removeprefix(_OURS)) if iri.startswith(_OURS) else iri


def _value(literal: Literal) -> Any:
    with suppress(KeyError, ValueError):
        return _PARSERS[literal.datatype.value.removeprefix(_XSD)](literal.value)
    return literal.value


def read(path: Path, options: ReadOptions) -> GraphData:
    text, reader, seen = read_text(path, options.encoding), _Reader(), set()
    if text.count("<<") > MAX_DEPTH and _nesting(text) > MAX_DEPTH:
        raise ValueError(f"triples are nested deeper than the limit of {MAX_DEPTH}")
    try:
        for quad in parse(text, _SYNTAXES[suffix_of(path)], base_iri="file:///", lenient=True):
            if isinstance(quad.object, Triple):
                raise ValueError("it has statements about statements (RDF-star), which are not read")
            if quad not in seen:
                seen.add(quad)
                reader.triple(quad.subject, quad.predicate, quad.object)
    except SyntaxError as error:
        raise ValueError(error.msg) from error
    for (node, name), values in reader.literals.items():
        reader.parts.nodes[node][name] = values[0] if len(values) == 1 else values
    if foreign := {name: iri for name, iri in reader.iris.items() if not iri.startswith(_OURS)}:
        reader.parts.attributes[PREDICATES] = foreign
    return reader.parts.build()


def _nesting(text: str) -> int:
    return max(accumulate(1 if mark == "<<" else -1 for mark in re.findall("<<|>>", text)))


def write_turtle(data: GraphData, file: IO[bytes]) -> None:
    serialize(_triples(data), file, RdfFormat.TURTLE, prefixes={"": _OURS})


def write_n_triples(data: GraphData, file: IO[bytes]) -> None:
    serialize(_triples(data), file, RdfFormat.N_TRIPLES)


def _triples(data: GraphData) -> Iterator[Triple]:
    iris = known if isinstance(known := data.attributes.get(PREDICATES), dict) else {}
    terms = [
        BlankNode(f"b{row}") if node.startswith("_:") else _named(node)
        for row, node in enumerate(data.nodes.id_strings)
    ]
    for term, (_, attributes) in zip(terms, data.nodes, strict=True):
        for column, cell in attributes.items():
            name, language = (
                tag.groups() if (tag := re.fullmatch(r"(.+)@([a-z]{2,3}(?:-[a-z]{2,4})?)", column)) else (column, None)
            )
            for value in cell if isinstance(cell, list) else [cell]:
                yield Triple(term, _named(str(iris.get(name, name))), _literal(plain(value), language))
    for (source, target), relation in zip(data.links.pairs(), data.links.relations, strict=True):
        yield Triple(terms[source], _named(str(iris.get(relation, relation or ""))), terms[target])


def _named(text: str) -> NamedNode:
    """Text that is no IRI goes into one of ours, and comes back out on reading."""
    with suppress(ValueError):
        if re.match(r"\w+://|urn:(?!graphwright:)|mailto:", text):
            return NamedNode(text)
    return NamedNode(_OURS + quote(text, safe="", errors="replace"))


def _literal(value: Any, language: str | None) -> Literal:
    if type(value) in _DATATYPES:
        return Literal(as_text(value), datatype=NamedNode(_XSD + _DATATYPES[type(value)]))
    return Literal(as_text(value).encode(errors="replace").decode(), language=language)
