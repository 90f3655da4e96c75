"""Reading a Mermaid flowchart, alone or in a fenced block of Markdown. The patterns follow Mermaid's own lexer."""

import re
from itertools import product
from pathlib import Path
from typing import NamedTuple

from graphwright.formats.markup import without_tags
from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import MAX_EXPANDED_LINKS, Parts
from graphwright.formats.source import read_with_plain_newlines
from graphwright.graph.data import GraphData

_FENCED = re.compile(r"(?ms)^[ \t]*(?:```|~~~)+[ \t]*mermaid[^\n]*\n(.*?)(?:^[ \t]*(?:```|~~~)|\Z)")
_START = re.compile(
    r"(?s)\s*+(?:---.*?\n[ \t]*---)?(?:\s|%%\{.*?\}%%|%%[^\n]*)*+"
    r"(?:flowchart(?:-elk)?|graph)\b(?:\s*(?:TB|TD|BT|RL|LR|BR|[<>^v])(?![^\s;]))?"
)
_GAP = re.compile(r"(?s)(?:[\s;]|%%\{.*?\}%%|%%[^\n]*)*+")
_SETTING = re.compile(
    r'(?:style|linkStyle|classDef|class|click|direction)[ \t]+(?![-=&])(?:"[^"]*"|[^\n;]|;(?=[ \t]*[\w-]+:(?!:)))*+'
    r"|accDescr\s*\{[^}]*\}|acc(?:Title|Descr)\s*:[^\n]*"
)
_SUBGRAPH = re.compile(
    r'subgraph\b[ \t]*(?P<id>"[^"]*"|[^\[\n;]*)[ \t]*(?:\[(?P<title>\s*"[^"]*"\s*|[^\]]*)\])?(?::::\w+)?'
)
_END = re.compile(r"end(?![^\s;])")
_ID = re.compile(r"""[ \t]*+((?:[\w!#$&'*+.`?\\/,]|[^\x00-\x7f\s]|%(?!%)|:(?!::)|-(?=[^>\-.])|=(?!=))++)""")
_BRACKETS = ("((( )))", "(( ))", "([ ])", "[[ ]]", "[( )]", "{{ }}", "[/ /]", "[\\ \\]", "[/ \\]", "[\\ /]", "(- -)")
_SHAPES = [
    re.compile(rf'{re.escape(opening)}(?:\s*"([^"]*)"\s*|([^\[\](){{}}]*?)){re.escape(closing)}')
    for opening, closing in map(str.split, (*_BRACKETS, "[ ]", "( )", "{ }", "> ]"))
] + [re.compile(r"\[()([^\[\]\n]*)\]")]  # Mermaid wants quotes around brackets, but people and models leave them out
_DATA = re.compile(r'@\{((?:"[^"]*"|[^"}])*+)\}')
_CLASS = re.compile(r":::\w+(?:-\w+)*")
_STATEMENT_END = re.compile(r"[ \t]*(?:[;\n]|%%|\Z)")
_AND = re.compile(r"[ \t]*&")
_LINK = re.compile(
    r"""\s*+(?:(?P<id>\w+)@)?
    (?: (?P<hidden>~{3,})
      | (?P<back>[xo<])?
        (?: (?:--+(?=[-xo>]) | ==+(?=[=xo>]))(?P<head>.) | -?\.+-(?P<dotted_head>[xo>])?
          | (?:--|==|-\.)(?P<text>(?:"[^"]*"|[^"\n])+?)(?:(?:--+(?=[-xo>])|==+(?=[=xo>]))(?P<text_head>.)
                                                        | \.+-(?P<dotted_text_head>[xo>])?) ) )
    (?:[ \t]*\|(?P<label>\s*"[^"]*"\s*|[^|]*)\|)?\s*+""",
    re.VERBOSE,
)


class _Subgraph(NamedTuple):
    title: str
    members: list[str]


class _Parser:
    def __init__(self, text: str, position: int) -> None:
        self._text, self._position = text, position
        self._parts = Parts()
        self._open: list[_Subgraph] = []
        self._titles: dict[str, str] = {}
        self._link_ids: set[str] = set()
        self._linked: set[str] = set()
        self._links_left = len(text) + MAX_EXPANDED_LINKS

    def graph(self) -> GraphData:
        while self._accept(_GAP) and self._position < len(self._text):
            if start := self._accept(_SUBGRAPH):
                self._titles[start["id"].strip()] = title = _words(start["title"] or start["id"])
                self._open.append(_Subgraph(title, []))
            elif self._open and self._accept(_END):
                title, members = self._open.pop()
                for node in members:  # the innermost subgraph closes first, and keeps its nodes
                    self._parts.nodes[node].setdefault("subgraph", title)
            elif not self._accept(_SETTING):
                self._chain()
        if self._open:
            raise ValueError("it is cut short, or a subgraph has no end")
        for node in (self._titles.keys() | self._link_ids) - self._linked:
            self._parts.nodes.pop(node, None)
        for node in self._titles.keys() & self._linked:
            self._parts.nodes[node]["label"] = self._titles[node]
        return self._parts.build()

    def _chain(self) -> None:
        sources = self._nodes()
        while link := self._accept(_LINK):
            targets = self._nodes()
            self._link_ids.add(link["id"])
            if not link["hidden"]:  # an invisible link only moves the boxes
                self._add_links(sources, targets, link)
            sources = targets
        if not _STATEMENT_END.match(self._text, self._position):
            raise self._out_of_place()

    def _add_links(self, sources: list[str], targets: list[str], link: re.Match[str]) -> None:
        self._links_left -= len(sources) * len(targets)
        if self._links_left < 0:
            raise ValueError(f"its groups of nodes expand to more than the limit of {MAX_EXPANDED_LINKS:,} links")
        head = link["head"] or link["dotted_head"] or link["text_head"] or link["dotted_text_head"]
        label = _words(link["label"] or link["text"] or "") or None
        self._linked.update(sources, targets)
        for source, target in product(sources, targets):
            self._parts.add_link(source, target, {"label": label}, head in ("x", "o", ">") and not link["back"])

    def _nodes(self) -> list[str]:
        nodes = [self._node()]
        while self._accept(_AND):
            nodes.append(self._node())
        return nodes

    def _node(self) -> str:
        if not (found := self._accept(_ID)):
            raise self._out_of_place()
        attributes = self._parts.nodes.setdefault(node := found[1], {})
        if self._text.startswith(tuple("[({>"), self._position) and (shape := self._accept(*_SHAPES)):
            attributes["label"] = _words(shape[1] or shape[2] or "") or None
        self._accept(_CLASS)
        if (data := self._accept(_DATA)) and (
            label := re.search(r"""\blabel\s*:\s*(?:'([^']*)'|("[^"]*"|[^,\n]*))""", data[1])
        ):
            attributes["label"] = _words(label[1] or label[2] or "") or None
        if self._open:
            self._open[-1].members.append(node)
        return node

    def _accept(self, *patterns: re.Pattern[str]) -> re.Match[str] | None:
        for pattern in patterns:
            if match := pattern.match(self._text, self._position):
                self._position = match.end()
                return match
        return None

    def _out_of_place(self) -> ValueError:
        rest = self._text[self._position :].partition("\n")[0].strip()
        line = self._text.count("\n", 0, self._position) + 1
        return ValueError(f"line {line}: {rest[:30]!r} is out of place" if rest else f"line {line} is cut short")


def _words(label: str) -> str:
    """Without quotation marks, Markdown, icons and tags. Mermaid writes an entity as `#quot;` or `#35;`."""
    text = label.strip().removeprefix('"').removesuffix('"')
    if text.startswith("`") and text.endswith("`"):
        text = re.sub(r"\*+|\b_|_\b", "", text[1:-1])
    text = re.sub(r"\bfa[bklrs]?:fa-[\w-]+|\\n", " ", text)
    return without_tags(
        re.sub(r"&?#(\d+|[a-z]+);", lambda name: f"&{'#' if name[1].isdigit() else ''}{name[1]};", text)
    )


def read(path: Path, options: ReadOptions) -> GraphData:
    text = read_with_plain_newlines(path, options.encoding)
    spans = [block.span(1) for block in _FENCED.finditer(text)] or [(0, len(text))]
    charts = [(start.end(), end) for begin, end in spans if (start := _START.match(text, begin, end))]
    if not charts:
        raise ValueError("it has no flowchart, which begins with `flowchart` or `graph`")
    if len(charts) > 1:
        raise ValueError(f"it holds {len(charts)} flowcharts; save each on its own")
    [(start_at, end)] = charts
    return _Parser(text[:end], start_at).graph()
