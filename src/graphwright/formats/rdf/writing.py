"""Writing RDF."""

import re
from collections.abc import Iterator
from typing import IO, Any

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, serialize

from graphwright.formats.rdf.terms import DATATYPES, OUR_BLANK, OURS, PREDICATES, literal_of, named
from graphwright.graph.data import GraphData
from graphwright.graph.values import as_text

_WITH_LANGUAGE = re.compile(r"(.+)@([a-z]{2,3}(?:-[A-Za-z]{2,4}){,2})")


def write_turtle(data: GraphData, file: IO[bytes]) -> None:
    serialize(_triples(data), file, RdfFormat.TURTLE, prefixes={"": OURS})


def write_n_triples(data: GraphData, file: IO[bytes]) -> None:
    serialize(_triples(data), file, RdfFormat.N_TRIPLES)


def _triples(data: GraphData) -> Iterator[Triple]:
    iris, datatypes = (
        own if isinstance(own := data.attributes.get(name), dict) else {} for name in (PREDICATES, DATATYPES)
    )

    def predicate(name: str) -> NamedNode:
        return named(str(iris.get(name, name)), from_rdf=name in iris)

    def datatype(name: str, value: Any) -> str | None:
        found = known.get(as_text(value)) if isinstance(known := datatypes.get(name), dict) else known
        return found if isinstance(found, str) else None

    terms = [
        BlankNode(OUR_BLANK + node[2:] if re.fullmatch(r"_:b[0-9]+", node) else f"n{row}")
        if node.startswith("_:")
        else named(node, from_rdf=bool(iris))
        for row, node in enumerate(data.nodes.id_strings)
    ]
    for term, (_, attributes) in zip(terms, data.nodes, strict=True):
        for column, cell in attributes.items():
            name, language = tag.groups() if (tag := _WITH_LANGUAGE.fullmatch(column)) else (column, None)
            for value in cell if isinstance(cell, list) else [cell]:
                yield Triple(term, predicate(name), literal_of(value, language, datatype(column, value)))
    for (source, target), relation in zip(data.links.pairs(), data.links.relations, strict=True):
        yield Triple(terms[source], predicate(relation or ""), terms[target])
