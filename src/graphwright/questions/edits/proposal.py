"""Asking the model which edit a message means. It can only use the nodes and the words that were typed."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from graphwright.graph.data import row_of
from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.graph.values import as_text
from graphwright.prompts.budget import shorten
from graphwright.prompts.completer import Completer
from graphwright.prompts.words import DATE, NUMBER
from graphwright.questions.edits.attributes import fields_of
from graphwright.questions.edits.links import fitting_links, is_linked, spoken_of
from graphwright.questions.edits.request import Named, Request
from graphwright.questions.schema import Field
from graphwright.questions.terms import SPELLED

_LONGEST_VALUE, _LONGEST_ATTRIBUTE = 8, 2  # words
_SHOWN_FIELDS, _SHOWN_LINKS = 20, 3
_PIECE = re.compile(r"""(?!')[^\s"“”(),;!?=]*[^\s"“”(),;!?=.:']""")
_CALL = re.compile(r"(\w+)\((.*)\)")
_TEXT = re.compile(r'"(?:[^"\\]|\\["\\])*"')


class Proposal(NamedTuple):
    action: str
    arguments: list[str]


NOTHING = Proposal("nothing", [])


def propose(completer: Completer, request: Request) -> Proposal | None:
    """None if the reply is no call."""
    lines = [*(_line_for(request, node) for node in request.nodes), *_links_line(request)]
    case = "\n".join([*lines, f"Message: {request.linked.question}", "Call:"])
    call = _CALL.search(completer.complete("edit", "", case, _grammar(request)))
    if not call:
        return None
    return Proposal(call[1], [json.loads(each, strict=False) for each in _TEXT.findall(call[2])])


def _line_for(request: Request, node: Named) -> str:
    graph = request.linked.graph
    cells, kind = row_of(graph.nodes.columns, node.row), graph.kinds.of(node.row)
    values = (
        f"{each.name}={shorten(as_text(cells.get(each.attributes[0], '')), 8)}"
        for each in _settable(request, node)[:_SHOWN_FIELDS]
    )
    return f"{node.text}{f' ({kind})' if kind else ''}: {'; '.join(values)}".removesuffix(": ")


def _settable(request: Request, node: Named) -> list[Field]:
    return [each for each in fields_of(request, node) if each is not each.entity.label]


def _links_line(request: Request) -> list[str]:
    """The links between the named nodes, and those that a new one might replace."""
    graph, links = request.linked.graph, request.linked.graph.links
    pairs = list(permutations(request.nodes, 2))
    rows = [row for source, target in pairs for row in links.between(source.row, target.row, directed=True)]
    for source, _, relation in (each for pair in pairs for each in fitting_links(request, *pair)):
        rows += [row for row in links.leaving(source.row) if links.relations[row] == relation][:1]
    facts = [
        f"{graph.label(links.sources[row])} {links.relations[row] or 'link'} {graph.label(links.targets[row])}"
        for row in list(dict.fromkeys(rows))[: _SHOWN_LINKS * len(pairs)]
    ]
    return [f"Links: {'; '.join(facts)}"] if facts else []


def _grammar(request: Request) -> str:
    """Only edits that use every named node. One that would change nothing is among them, as it may be what is said."""
    nodes, graph = list({each.row: each for each in request.nodes}.values()), request.linked.graph
    calls = ['"nothing()"']
    if not nodes:
        calls.append(_call("create", _one_of(graph.kinds.members or ["node"]), "typed"))
    if len(nodes) == 1:
        calls += _calls_on(request, nodes[0])
    for first, second in permutations(nodes, 2):
        calls += _calls_between(request, first, second)
    attributes = [each for each in _spans(request, _LONGEST_ATTRIBUTE) if each.lower() not in FUNCTION_WORDS]
    typed = [*_spans(request, _LONGEST_VALUE), *_figures(request), *(each[0] for each in DATE.finditer(request.text))]
    return (
        f'start: " " ({" | ".join(calls)}) "\\n\\n"\n'
        f"typed: {_one_of(typed or [''])}\n"
        f"attribute: {_one_of(attributes or [''])}"
    )


def _calls_on(request: Request, node: Named) -> Iterator[str]:
    name, fields = _one_of([node.text]), _settable(request, node)
    yield _call("rename", name, "typed")
    if request.says(r"(call(ing)?|refer to) (the )?§+"):
        return
    yield from (_call("delete", name), _call("set", name, "attribute", "typed"))
    if flags := [each.name for each in fields if each.is_flag]:
        yield _call("set", name, _one_of(flags), _one_of(["true", "false"]))
    numbers = [each.name for each in fields if each.type == "number" and not each.is_flag]
    if numbers and (figures := _figures(request)):
        yield _call("set", name, _one_of(numbers), _one_of(figures))
    days = [each[0] for each in DATE.finditer(request.text)]
    if days and (dates := [each.name for each in fields if each.type == "date"]):
        yield _call("set", name, _one_of(dates), _one_of(days))
    if texts := [each.name for each in fields if each.type == "text"]:
        yield _call("set", name, _one_of(texts), "typed")


def _calls_between(request: Request, first: Named, second: Named) -> Iterator[str]:
    one, other = _one_of([first.text]), _one_of([second.text])
    relations = [relation for *_, relation in fitting_links(request, first, second)]
    spoken = dict(zip(relations, spoken_of(request, relations), strict=True)) if relations else {}
    if relations:
        names = _one_of(each or "link" for each in [each for each in relations if spoken[each] >= SPELLED] or relations)
        yield from (_call(action, one, names, other) for action in ("link", "replace_link"))
    is_linked_back = any(is_linked(request, second, each, first) for each in relations)
    if removable := [each for each in relations if is_linked(request, first, each, second) or not is_linked_back]:
        yield _call("unlink", one, _one_of(each or "link" for each in removable), other)
    if request.entity_of(first) is request.entity_of(second):
        yield f'"merge(spare=" {one} ", keep=" {other} ")"'


def _figures(request: Request) -> list[str]:
    undated = DATE.sub(lambda day: " " * len(day[0]), request.masking(request.nodes))
    return [request.text[slice(*each.span())] for each in NUMBER.finditer(undated)]


def _call(action: str, *arguments: str) -> str:
    return f'"{action}(" ' + ' ", " '.join(arguments) + ' ")"'


def _one_of(texts: Iterable[str]) -> str:
    """In Lark, each as a JSON string."""
    quoted = (json.dumps(json.dumps(each, ensure_ascii=False), ensure_ascii=False) for each in dict.fromkeys(texts))
    return f"({' | '.join(quoted)})"


def _spans(request: Request, longest: int) -> Iterator[str]:
    """The runs of words outside names of nodes and dates, which count only whole."""
    masked = DATE.sub(lambda day: "§" * len(day[0]), request.masking(request.nodes))
    pieces = [match.span() for match in _PIECE.finditer(masked)]
    for place, (start, _) in enumerate(pieces):
        yield from (
            request.text[start:end] for _, end in pieces[place : place + longest] if "§" not in masked[start:end]
        )
