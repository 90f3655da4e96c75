"""Reading DOT.

It is parsed here because pydot reads about a thousand links a second, and Graphviz itself is a 100 MB download.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from graphwright.formats.dot.labels import LABELS, HtmlLabel, Label, shown, unescaped
from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import MAX_EXPANDED_LINKS, Parts, number_in
from graphwright.formats.source import read_text
from graphwright.graph.data import Attributes, GraphData
from graphwright.graph.naming import USUAL_NAMES
from graphwright.graph.values import MAX_DEPTH

_KEYWORDS = ("strict", "graph", "digraph", "subgraph", "node", "edge")
_TOKEN = re.compile(
    r"""(?:\s|//[^\r\n]*|\#[^\r\n]*|/\*.*?\*/)*+
    (?: (?P<mark>->|--|[{}\[\];,=:+<]) | "(?P<quoted>(?:[^"\\]|\\.)*+)"
      | (?P<bare>-?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?!\w)|[\w\xa1-\U0010ffff]+) | (?P<end>\Z) | (?P<other>.))""",
    re.VERBOSE | re.DOTALL,
)


class _Token(NamedTuple):
    kind: str  # "quoted", "html", "bare", "end", a keyword or a mark
    text: str
    position: int


def _tokens(text: str) -> Iterator[_Token]:
    position = 0
    while match := _TOKEN.match(text, position):
        kind, position = str(match.lastgroup), match.end()
        word = match[kind]
        if word == "<" and kind == "mark":
            kind, word, position = "html", *_html(text, position)
        elif kind == "mark" or (kind == "bare" and word.lower() in _KEYWORDS):
            kind = word.lower()
        yield _Token(kind, word, match.start(str(match.lastgroup)))


def _html(text: str, start: int) -> tuple[str, int]:
    depth = 1
    for bracket in re.compile("[<>]").finditer(text, start):
        if not (depth := depth + (1 if bracket[0] == "<" else -1)):
            return text[start : bracket.start()], bracket.end()
    raise ValueError("a < is never closed")


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._stream = text, _tokens(text)
        self._next = next(self._stream)
        self._parts = Parts()
        self._strict: dict[object, Attributes] | None = None
        self._links_left = len(text) + MAX_EXPANDED_LINKS

    def graph(self) -> GraphData:
        if self._accept("strict"):
            self._strict = {}
        self._parts.directed = self._take("graph", "digraph").kind == "digraph"
        if self._next.kind != "{":
            self._parts.attributes["name"] = self._id()
        self._block({"node": {}, "edge": {}, "graph": self._parts.attributes}, depth=0)
        self._accept(";")
        self._take("end")
        self._parts.attributes = {
            name: each for name, each in shown(self._parts.attributes).items() if each is not None
        }
        self._parts.nodes = {node: shown(attributes, str(node)) for node, attributes in self._parts.nodes.items()}
        return self._parts.build()

    def _block(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        """The statements between braces. Returns the nodes that they name."""
        if depth > MAX_DEPTH:
            raise ValueError(f"subgraphs are nested deeper than the limit of {MAX_DEPTH}")
        self._take("{")
        members: dict[str, None] = {}
        while not self._accept("}"):
            if self._next.kind in defaults:
                scope = self._take(*defaults).kind
                defaults[scope] |= self._attributes()
            elif not self._accept(";"):
                members |= dict.fromkeys(self._statement(defaults, depth))
        return list(members)

    def _statement(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        is_subgraph = self._next.kind in ("subgraph", "{")
        first = None if is_subgraph else self._id()
        if first is not None and self._accept("="):
            defaults["graph"][first] = self._value(first)
            return []
        groups = [self._group(defaults, depth, first)]
        while self._accept("->" if self._parts.directed else "--"):
            groups.append(self._group(defaults, depth))
        attributes = self._attributes()
        for sources, targets in pairwise(groups):
            self._links(sources, targets, shown(defaults["edge"] | attributes))
        if len(groups) == 1 and not is_subgraph:
            for node in groups[0]:
                self._parts.nodes[node] |= attributes
        return [node for group in groups for node in group]

    def _group(self, defaults: dict[str, Attributes], depth: int, first: str | None = None) -> list[str]:
        """A subgraph, or nodes separated by commas."""
        if first is None and self._next.kind in ("subgraph", "{"):
            name = self._id() if self._accept("subgraph") and self._next.kind != "{" else ""
            inner = {"node": dict(defaults["node"]), "edge": dict(defaults["edge"]), "graph": {}}
            members = self._block(inner, depth + 1)
            if name.startswith("cluster"):
                for node in members:
                    self._parts.nodes[node].setdefault("cluster", shown(inner["graph"]).get("label", name))
            return members
        nodes = [self._id() if first is None else first]
        while mark := self._accept(":", ","):
            name = self._id()
            nodes += [name] if mark.kind == "," else []  # a port says only where a line is drawn
        for node in nodes:
            self._parts.nodes.setdefault(node, dict(defaults["node"]))
        return nodes

    def _links(self, sources: list[str], targets: list[str], attributes: Attributes) -> None:
        self._links_left -= len(sources) * len(targets)
        if self._links_left < 0:
            raise ValueError(f"its groups of nodes expand to more than the limit of {MAX_EXPANDED_LINKS:,} links")
        for pair in ((source, target) for source in sources for target in targets):
            own = dict(attributes)
            earlier = (
                own
                if self._strict is None
                else self._strict.setdefault(pair if self._parts.directed else frozenset(pair), own)
            )
            if earlier is own:
                self._parts.add_link(*pair, own, self._parts.directed)
            else:
                earlier |= own

    def _attributes(self) -> Attributes:
        attributes: Attributes = {}
        while self._accept("["):
            while not self._accept("]"):
                name = self._id()
                attributes[name] = self._value(name) if self._accept("=") else True
                self._accept(",", ";")
        return attributes

    def _value(self, name: str) -> object:
        """DOT has only text. What is written as a bare number, or is a weight, is taken for a number."""
        numeric = (self._next.kind == "bare" and name not in USUAL_NAMES) or name == "weight"
        if name in LABELS and not numeric:
            return HtmlLabel(self._take("html").text) if self._next.kind == "html" else Label(self._as_written())
        text = self._id()
        return number if numeric and (number := number_in(text)) is not None else text

    def _id(self) -> str:
        return self._take("html").text if self._next.kind == "html" else unescaped(self._as_written())

    def _as_written(self) -> str:
        pieces = [self._take("quoted", "bare").text]
        while self._accept("+"):
            pieces.append(self._take("quoted").text)
        return "".join(pieces)

    def _accept(self, *kinds: str) -> _Token | None:
        return self._take(*kinds) if self._next.kind in kinds else None

    def _take(self, *kinds: str) -> _Token:
        token = self._next
        if token.kind == "end" and "end" not in kinds:
            raise ValueError("it is cut short")
        if token.kind not in kinds:
            line = self._text.count("\n", 0, token.position) + 1
            raise ValueError(f"line {line}: {token.text[:30]!r} is out of place")
        self._next = next(self._stream)
        return token


def read(path: Path, options: ReadOptions) -> GraphData:
    return _Parser(read_text(path, options.encoding)).graph()
