"""Requests that add, remove, rename or merge nodes. Each function gives None for a request of another sort."""

import re

from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.questions.edits.request import Named, Request, edit, unquoted, whole_text
from graphwright.questions.problems import Problem
from graphwright.questions.readings import Reading
from graphwright.questions.terms import spells

REMOVING = r"remove|delete|drop|erase|get rid of|take out"
MERGING = r"merge|combine|fold"
RENAMING = r"rename|retitle"
ADDING = r"add|create|insert|register|new"

_NODE = r"(?:the )?(?:\w+ )??['\"]?§+['\"]?(?: \w+)??"
_THEN_MERGE = r"(?:\W+(?:so |please |and )*(?:merge|combine) them)?"
_KEEPING = r"(?:\W+(?:and )?keep(?:ing)? (?P<kept>.+))?"
# In each, the second is the one that stays.
_MERGES_INTO = [
    rf"\s*(?:{MERGING}) {_NODE} into {_NODE}{_KEEPING}",
    rf"\s*{_NODE} is (?:just )?(?:a (?:duplicate|dupe|copy) of|the same as) {_NODE}{_THEN_MERGE}{_KEEPING}",
]
_MERGES_WITH = [
    rf"\s*(?:{MERGING}) {_NODE} (?:and|with) {_NODE}{_KEEPING}",
    rf"\s*{_NODE} and {_NODE} are (?:duplicates|the same(?: (?P<kind>\w+))?){_THEN_MERGE}{_KEEPING}",
]
_REMOVING_A_NODE = rf"(?:{REMOVING}) (?:the )?(?:(?P<before>\w+) )?['\"]?§+['\"]?(?: (?P<after>\w+))??"
_CALLED = r"(?:is|are|should be|has been|has|was) (?:now )?(?:called|named|renamed(?: to)?|known as|rebranded as)"
_RENAMES = [
    rf"\s*(?:{RENAMING}) (?P<old>.+?) (?:to|as|into|->|→) ",
    r"\s*(?:change|set|update|correct|fix) the name of (?P<old>.+?) to ",
    r"\s*(?:change|set|update|correct|fix) (?P<old>.+?)'s name to ",
    rf"\s*(?P<old>.+?) {_CALLED} ",
]
_ADDS_BY_NAME = (
    rf"\s*(?:{ADDING}) (?:an? |another |the )?(?:new )?(?P<kind>[\w ]+?)(?: called| named|:|,| -) (?P<name>.+)"
)
_ADDS = [
    rf"\s*(?:{ADDING}) (?P<name>.+?) (?:as (?:an? )?(?:new )?|to (?:the |our )?(?:list of )?)(?P<kind>\w+(?: \w+)?)",
    rf"\s*(?:{ADDING}) (?:an? |the )?(?:new )?(?P<kind>\w+) (?P<name>.+)",
]


def renamed(request: Request) -> Reading | None:
    if not (match := next(filter(None, (re.match(form, request.masked) for form in _RENAMES)), None)):
        return None
    start, end = match.span("old")
    named = [each for each in request.nodes if start <= each.start < end]
    if len(named) != 1 or not all(request.is_kind_of(named[0], word) for word in request.words(start, end)):
        raise request.no_such_node(unquoted(request.text[start:end]))
    return renaming(request, named[0], whole_text(request.text[match.end() :]))


def renaming(request: Request, node: Named, name: str) -> Reading:
    graph = request.linked.graph
    naming = graph.texts.namings[graph.kinds.of(node.row)].names
    parts = naming[0] if naming else ["name"]
    if len(values := name.rsplit(" ", len(parts) - 1)) != len(parts):
        raise Problem(f"Please give the {' and '.join(parts)}.")
    return edit("change_node", node=request.checked(node), attributes=dict(zip(parts, values, strict=True)))


def merged(request: Request) -> Reading | None:
    into, beside = (
        next(filter(None, (re.fullmatch(form, request.masked) for form in forms)), None)
        for forms in (_MERGES_INTO, _MERGES_WITH)
    )
    if not (match := into or beside):
        if request.opens_with(MERGING) or request.says(r"duplicates?|dupe|the same"):
            request.check_names()
            raise Problem("To merge two nodes, please say: Merge A into B.")
        return None
    end = match.start("kept") if match["kept"] else len(request.masked)
    request.check_names(0, end)
    first, second = [each for each in request.nodes if each.start < end][:2]
    kind = match.groupdict().get("kind")
    if request.entity_of(first) is not request.entity_of(second) or (
        kind and request.linked.graph.kinds.members and not request.is_kind_of(first, kind)
    ):
        raise Problem(f"I made no edit. To merge {first.text} and {second.text}, they must be one thing of one kind.")
    keep = _kept(request.text[end:], first, second) if match["kept"] else second if into else first
    return edit("merge_nodes", keep=request.checked(keep), other=request.checked(first if keep is second else second))


def _kept(said: str, first: Named, second: Named) -> Named:
    """By its whole name, or by a word that only its name has."""
    words, one, other = (
        set(re.findall(r"\w+", text.lower())) - FUNCTION_WORDS for text in (said, first.text, second.text)
    )
    fitting = [
        node
        for node, own, rest in ((first, one, other), (second, other, one))
        if words == own or (words <= own and words - rest)
    ]
    if len(fitting) != 1:
        raise Problem("I could not tell which of the two to keep.")
    return fitting[0]


def added(request: Request) -> Reading | None:
    """ "Add a course called Optics", "new client: Ada", "add Ada as a client", "add Ada"."""
    plain, graph = request.lowered, request.linked.graph
    if match := re.fullmatch(_ADDS_BY_NAME, plain):
        words = match["kind"].split()
        return None if _is_no_node(words) or " to " in match["kind"] else _new_node(request, match, words[-1])
    for match in filter(None, (re.fullmatch(form, plain) for form in _ADDS)):
        word = match["kind"].split()[-1]
        is_typed = not graph.kinds.members and not request.nodes and re.search(r"\ban? ", plain)
        if (
            (_kind_for(request, word) or word in ("node", "graph") or is_typed)
            and not _is_no_node([word])
            and not request.nodes[1:]
        ):
            return _new_node(request, match, word)
    match = re.fullmatch(r"\s*(?:add|create|insert) (?P<name>.+)", plain)
    is_a_name = match and re.match(r"""["“'‘]|(?!An? )[A-Z]""", request.text[match.start("name") :])
    return _new_node(request, match, "node") if match and is_a_name and not request.nodes else None


def _is_no_node(words: list[str]) -> bool:
    return bool({"link", "edge", "note", "attribute"} & set(words))


def _kind_for(request: Request, word: str) -> str | None:
    return min((kind for kind in request.linked.graph.kinds.members if spells(word, kind)), key=len, default=None)


def _new_node(request: Request, match: re.Match[str], word: str) -> Reading:
    graph, typed = request.linked.graph, request.text[slice(*match.span("name"))]
    says_more = re.search(r"\s(to|as|in|with|on|for|from|at|who|that|and|aged?)\s|,", typed)
    if says_more and unquoted(typed) == typed:
        raise Problem("Please add the node first, with its name in quotes, and then set its attributes and links.")
    kind = _kind_for(request, word)
    if graph.kinds.members and not kind and word not in ("node", "graph"):
        raise Problem(f"The graph has no kind {word!r}. It has: {', '.join(list(graph.kinds.members)[:10])}.")
    return edit("add_node", node=unquoted(typed), attributes={graph.kinds.column: kind} if kind else None)


def removed(request: Request) -> Reading | None:
    if len(request.nodes) != 1 or request.says(r"§+'s"):
        return None
    node = request.nodes[0]
    if request.opens_with(r"take (the )?§+ (out of|off) the (graph|system|list|catalog\w*)$"):
        return edit("remove_node", node=request.checked(node))
    alone = request.opens_with(
        rf"({_REMOVING_A_NODE})( from (the|our) (graph|data\w*|system|(\w+ )?(list|table)|catalog\w*))?"
        r"\s*($|(?=[,;(]| - ))"
    )
    if alone and all(request.is_kind_of(node, word) for word in (alone["before"], alone["after"]) if word):
        # A reason may follow, but no other name.
        if re.search(r"[A-Z]\w|\b(and|or|not)\b", request.text[alone.end() :]):
            raise Problem("Please ask for one edit at a time.")
    elif not request.says(rf"({REMOVING}) (it|them|him|her)\s*$"):
        return None
    return edit("remove_node", node=request.checked(node))
