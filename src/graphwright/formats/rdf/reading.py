"""Reading RDF. A triple between two resources is a link, and one with a literal is an attribute."""

import json
import re
from collections import Counter
from itertools import accumulate, chain, count
from pathlib import Path
from typing import Any

from pyoxigraph import BlankNode, DefaultGraph, Literal, Quad, RdfFormat, Triple, parse

from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts
from graphwright.formats.rdf.terms import DATATYPES, OUR_BLANK, OURS, PREDICATES, unwrapped, usual_datatype, value_of
from graphwright.formats.source import ANY_EXPANSION_BYTES, read_text
from graphwright.graph.data import RELATION, GraphData
from graphwright.graph.texts import local_name
from graphwright.graph.values import MAX_DEPTH, as_text, too_deep

_SYNTAXES = {
    "turtle": RdfFormat.TURTLE,
    "ntriples": RdfFormat.N_TRIPLES,
    "trig": RdfFormat.TRIG,
    "nquads": RdfFormat.N_QUADS,
    "rdfxml": RdfFormat.RDF_XML,
    "jsonld": RdfFormat.JSON_LD,
}
# The context of most JSON-LD on the web, which but for a few terms is only a vocabulary.
_SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org(/|/docs/jsonldcontext\.json(ld)?)?")
_SCHEMA_ORG_CONTEXT = {"@vocab": "http://schema.org/", "id": "@id", "type": "@type"}


class _Reader:
    def __init__(self) -> None:
        self._parts = Parts()
        self._iris: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._blanks: dict[str, str] = {}
        self._literals: dict[str, dict[str, dict[Literal, None]]] = {}  # by attribute and node
        self._links: dict[tuple[str, str, str], dict[str, None]] = {}  # with the named graphs that state each

    def add(self, quad: Quad) -> None:
        node, name, value = self._node(quad.subject), self._name(quad.predicate.value), quad.object
        if isinstance(value, Triple):
            raise ValueError("it has statements about statements (RDF-star), which are not read")
        if isinstance(value, Literal):
            column = f"{name}@{value.language}" if value.language else name
            self._literals.setdefault(column, {}).setdefault(node, {})[value] = None
            return
        graphs = self._links.setdefault((node, name, self._node(value)), {})
        if not isinstance(quad.graph_name, DefaultGraph):
            graphs[self._id(quad.graph_name)] = None

    def graph(self) -> GraphData:
        for (source, name, target), graphs in self._links.items():
            attributes = {RELATION: name or None, "graph": _one_or_list(list(graphs))}
            self._parts.add_link(source, target, attributes, directed=True)
        datatypes = {}
        for column, by_node in self._literals.items():
            for node, literals in by_node.items():
                self._parts.nodes[node][column] = _one_or_list(list(map(value_of, literals)))
            if found := _datatypes([literal for literals in by_node.values() for literal in literals]):
                datatypes[column] = found
        foreign = {name: iri for name, iri in self._iris.items() if not iri.startswith(OURS)}
        self._parts.attributes = {name: each for name, each in ((PREDICATES, foreign), (DATATYPES, datatypes)) if each}
        return self._parts.build()

    def _id(self, term: Any) -> str:
        if not isinstance(term, BlankNode):
            return unwrapped(term.value)
        if term.value not in self._blanks:
            own = [f"_:{term.value.removeprefix(OUR_BLANK)}"] if term.value.startswith(OUR_BLANK) else []
            ids = chain(own, (f"_:b{number}" for number in count(len(self._blanks) + 1)))
            self._blanks[term.value] = next(each for each in ids if each not in self._parts.nodes)
        return self._blanks[term.value]

    def _node(self, term: Any) -> str:
        self._parts.nodes.setdefault(node := self._id(term), {})
        return node

    def _name(self, iri: str) -> str:
        """The end of the IRI, or all of it where another predicate ends the same."""
        if iri not in self._names:
            short = unwrapped(iri) if iri.startswith(OURS) else local_name(iri)
            self._names[iri] = name = iri if short in self._iris else short
            self._iris[name] = iri
        return self._names[iri]


def _one_or_list(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values or None


def _datatypes(literals: list[Literal]) -> str | dict[str, str]:
    """Those that the values themselves do not tell."""
    typed = ((value_of(each), each.datatype.value) for each in literals if not each.language)
    unusual = {as_text(value): datatype for value, datatype in typed if datatype != usual_datatype(value)}
    return literals[0].datatype.value if unusual and len({each.datatype for each in literals}) == 1 else unusual


def read(path: Path, options: ReadOptions) -> GraphData:
    return from_text(read_text(path, options.encoding), str(options.format))


def from_text(text: str, syntax: str) -> GraphData:
    prepare = {"rdfxml": _checked_xml, "jsonld": _with_local_contexts}.get(syntax, _checked_nesting)
    reader = _Reader()
    try:
        for quad in parse(prepare(text), _SYNTAXES[syntax], base_iri="file:///", lenient=True):
            reader.add(quad)
    except SyntaxError as error:
        raise ValueError(error.msg) from error
    if not len((data := reader.graph()).nodes) and syntax in ("rdfxml", "jsonld"):
        raise ValueError("it states no triples")
    return data


def _checked_nesting(text: str) -> str:
    if text.count("<<") > MAX_DEPTH < max(accumulate(1 if mark == "<<" else -1 for mark in re.findall("<<|>>", text))):
        raise ValueError(f"triples are nested deeper than the limit of {MAX_DEPTH}")
    return text


def _checked_xml(text: str) -> str:
    """Ontologies shorten IRIs with entities, which the parser expands without bound."""
    sizes: dict[str, int] = {}

    def expanded(part: str) -> int:
        return sum(uses * sizes.get(name, 0) for name, uses in Counter(re.findall(r"&([^\s&;]+);", part)).items())

    limit = ANY_EXPANSION_BYTES + 10 * len(text)
    for declaration in text.split("<!ENTITY")[1:]:
        name = "".join(declaration.lstrip("% \t\r\n").split(maxsplit=1)[:1])
        value = re.search(r"""(?s)"[^"]*"|'[^']*'|$""", declaration)
        sizes[name] = min(sizes.get(name, 0) + len(part := value[0] if value else "") + expanded(part), limit + 1)
    if expanded(text) > limit:
        raise ValueError(f"its XML entities expand to over the limit of {limit >> 20} MiB")
    if re.search(r"<(\w+:)?RDF\b", text) and not re.search(r"</(\w+:)?RDF\s*>", text):  # the parser does not notice
        raise ValueError("it is cut short")
    return re.sub(r"\A\s*<\?xml[^>]*>", "", text)  # the encoding that it names has been undone


def _with_local_contexts(text: str) -> str:
    def local(context: Any) -> Any:
        if isinstance(context, list):
            return list(map(local, context))
        if isinstance(context, str) and not _SCHEMA_ORG.fullmatch(context):
            raise ValueError(f"its context is at {context[:200]}, and nothing is fetched. Paste that into the file")
        return _SCHEMA_ORG_CONTEXT if isinstance(context, str) else context

    def resolved(entry: dict[str, Any]) -> dict[str, Any]:
        return entry | {"@context": local(entry["@context"])} if "@context" in entry else entry

    if too_deep([document := json.loads(text, object_hook=resolved)]):
        raise RecursionError
    return json.dumps(document)
