"""Telling which edit a message asks for, if any."""

import re

from graphwright.prompts.words import FUNCTION_WORDS
from graphwright.questions.edits.attributes import SETTING, read_attribute, unquoted
from graphwright.questions.edits.links import edit, read_link
from graphwright.questions.edits.request import Request, is_question
from graphwright.questions.linking import Linked
from graphwright.questions.problems import Problem
from graphwright.questions.readings import Reading
from graphwright.questions.terms import spells

_REMOVING = r"remove|delete|drop|erase|get rid of|take out"
_MERGING = r"merge|combine|fold|dedupe|duplicates?|dupe|(are|is) the same"
_RENAMING = r"rename|retitle"
_ADDING = r"add|create|insert|register|new"
# These open a question just as well: "give me the oldest", "put them in order".
_EITHER_WAY = r"give|put|make|note|record|mark|flag|tag|label|cut|scale|add up|take|sign|point|combine|lower|new"
_COMMANDS = (
    rf"{SETTING}|{_REMOVING}|{_RENAMING}|{_ADDING}|merge|fold|connect|link|unlink|disconnect|assign|reassign|unassign"
    r"|transfer|enrol+|attach|detach|take|sign|point|combine"
)
_NEWS = (
    r"now|no longer|any ?more|should be|(has|have|was|were|'s|'ve|just) (just |been |now )?(\w+ed|left|taken|got|quit)"
    r"|moved|joined|left|got|became|relocated|switched|renamed|duplicate|the same"
)
_UNDO = r"undo|revert|take (that|it) back|roll (that |it )?back"


def read_edit(linked: Linked) -> list[Reading]:
    """Empty if the message asks for none. Raises a Problem if it does, and the edit is not clear."""
    if is_question(linked.question):
        return []
    request = Request(linked)
    if request.opens_with(_UNDO):
        return [_undo(request)]
    if not _asks_for_an_edit(request):
        return []
    if request.says(r"all|every\w*|each") and not request.says("'s|to|as"):
        raise Problem("Please ask for one edit at a time.")
    return _renamed(request) or _merged(request) or _added(request) or _changed(request)


def _asks_for_an_edit(request: Request) -> bool:
    if request.opens_with(_COMMANDS):
        is_plain = request.nodes or not request.opens_with(_EITHER_WAY) or request.says(r"new \w+( ?:| called| named)")
        return bool(is_plain) and not _only_looks_like_a_command(request)
    if not request.nodes:
        return False
    if request.says(rf"(please|so|and|,) ?({_REMOVING}|merge) (it|them|him|her)"):
        return True
    is_news = request.linked.says(_NEWS) or request.says(r"§+'s [\w ]+ (is|are) \S+.*|§+ (is|are) (now )?called .+")
    return bool(is_news) and _opens_with_a_name(request) and not request.says(r"who|which|that|whose")


def _only_looks_like_a_command(request: Request) -> bool:
    has_no_goal = not request.says(r"to|into|in|on|off|out")
    return bool(
        (has_no_goal and request.opens_with(rf"({_EITHER_WAY}) (me|us|the|all|an? list|them|up)"))
        or request.opens_with(r"give (me|us|the|all|a list|their|its)|add up")
        or request.opens_with(r"(new|lower|record|label|flag|tag|link|point) \w+ (in|of|with|from|by|for) (\w+|§+)$")
        or request.says(r"in (\w+ )?order")
    )


def _opens_with_a_name(request: Request) -> bool:
    """A statement does, perhaps after its kind. "People that joined Atlas" and "staff moved to York" ask for lists."""
    before = request.masked[: request.nodes[0].start]
    return bool(re.fullmatch(r"\s*(the )?((?!people|staff|everyone)\w+(?<!s)(?<!ed)(?<!ing) )?", before))


def _undo(request: Request) -> Reading:
    step = request.says(r"(?:step|edit|change) #?(\d+)")
    if not step and (request.nodes or re.search(r"\d|\b(two|three|all|everything)\b", request.masked)):
        raise Problem("I can undo the latest edit, or one by its number in the history.")
    return edit("undo", step=int(step[1]) if step else None)


def _renamed(request: Request) -> list[Reading]:
    called = r"(?:is|are|should be|has been|was) (?:now )?(?:called|named|renamed(?: to)?|known as)"
    forms = [
        rf"\s*(?:{_RENAMING}) (?P<old>.+?) (?:to|as|into|->|→) ",
        r"\s*(?:change|set|update|correct|fix) (?:the name of (?P<old>.+?)|(?P<owner>.+?)'s name) to ",
        rf"\s*(?P<old>.+?) {called} ",
    ]
    match = next(filter(None, (re.match(form, request.masked) for form in forms)), None)
    if not match:
        return []
    start, end = match.span("old") if match["old"] else match.span("owner")
    nodes = [each for each in request.nodes if start <= each.start < end]
    if len(nodes) != 1 or any(not _is_a_kind(request, word) for word in request.words(start, end)):
        raise request.no_such_node(unquoted(request.text[start:end]))
    graph, name = request.linked.graph, unquoted(request.text[match.end() :])
    naming = graph.texts.namings[graph.kinds.of(nodes[0].row)].names
    parts = naming[0] if naming else ["name"]
    values = name.rsplit(" ", len(parts) - 1)
    if len(values) != len(parts):
        raise Problem(f"Please give the {' and '.join(parts)}.")
    return [edit("change_node", node=request.checked(nodes[0]), attributes=dict(zip(parts, values, strict=True)))]


def _is_a_kind(request: Request, word: str) -> bool:
    """Where a graph has no kinds, any one noun may say what a node is."""
    schema = request.linked.schema
    is_noun = not request.linked.graph.kinds.members and len(request.words()) <= 3 and word == word.lower()
    return is_noun or word in ("node", "entry", "record") or any(spells(word, each.name) for each in schema.shown)


def _merged(request: Request) -> list[Reading]:
    if not request.says(_MERGING):
        return []
    kept = request.says(r"keep(ing)?\b.*")
    request.check_names(0, kept.start() if kept else None)
    nodes = [each for each in request.nodes if not kept or each.start < kept.start()]
    if len(nodes) != 2:
        raise Problem("Please name the two nodes to merge, as in: Merge A into B.")
    other, keep = nodes
    if kept:
        said = set(re.findall(r"\w+", request.text[kept.start() :].lower())[1:]) - FUNCTION_WORDS
        own = [set(re.findall(r"\w+", each.text.lower())) for each in nodes]
        fitting = [each for each, words in zip(nodes, own, strict=True) if words == said] or [
            each for each, words in zip(nodes, own, strict=True) if said & words - own[own.index(words) - 1]
        ]
        if len(fitting) != 1:
            raise Problem("I could not tell which of the two to keep.")
        other, keep = nodes if fitting[0] is keep else nodes[::-1]
    elif not request.says(r"into|duplicate of|dupe of|same \w* ?as"):
        other, keep = keep, other
    return [edit("merge_nodes", keep=request.checked(keep), other=request.checked(other))]


def _added(request: Request) -> list[Reading]:
    """A new node: "add a course called Optics", "new client: Ada", "add Ada as a client"."""
    forms = [
        rf"\s*(?:{_ADDING}) (?:an? |another |the )?(?:new )?(?P<kind>[\w ]+?)(?: called| named|:|,| -) (?P<name>.+)",
        rf"\s*(?:{_ADDING}) (?P<name>.+?) (?:as (?:an? )?(?:new )?|to (?:the |our )?(?:list of )?)"
        r"(?P<kind>\w+(?: \w+)?)",
        rf"\s*(?:{_ADDING}) (?:an? |the )?(?:new )?(?P<kind>\w+) (?P<name>.+)",
        r"\s*(?:add|create|insert) (?P<kind>)(?P<name>.+)",
    ]
    graph, plain = request.linked.graph, request.text.lower()
    for place, match in enumerate(re.fullmatch(form, plain) for form in forms):
        if not match or len(plain) != len(request.text):
            continue
        words, name = match["kind"].split(), unquoted(request.text[slice(*match.span("name"))])
        kinds = [kind for kind in graph.kinds.members if words and all(spells(word, kind) for word in words[-1:])]
        if {"link", "edge", "note", "attribute"} & set(words) or any(
            spells(word, each) for word in words[-1:] for each in graph.relation_counts if not kinds and place
        ):
            return []
        is_plain = not words or words[-1] in ("node", "graph")
        is_typed = place == 0 or (place in (1, 2) and not graph.kinds.members and " a" in plain and not request.nodes)
        has_more = (
            re.search(r"(?<=\s)(to|as|in|with|on|for|from|who|that|and)\s|,", name)
            and name == request.text[slice(*match.span("name"))]
        )
        if has_more and place == 0:
            raise Problem("Please add the node first, with its name in quotes, and then set its attributes and links.")
        if (kinds or is_plain or is_typed) and not has_more:
            column = graph.kinds.column
            kind = min(kinds, key=len) if kinds else " ".join(words) if column and not is_plain else None
            if kind and not kinds:
                raise Problem(f"The graph has no kind {kind!r}. It has: {', '.join(list(graph.kinds.members)[:10])}.")
            return [edit("add_node", node=name, attributes={column: kind} if kind else None)]
    return []


def _changed(request: Request) -> list[Reading]:
    nodes = request.nodes
    if not nodes:
        request.check_names()
        raise Problem("I found no node of that name. An edit needs a node's exact name.")
    if len(nodes) > 1:
        try:
            return read_link(request)
        except Problem as problem:
            if not request.says(r"§+'s"):
                raise
            try:
                return [read_attribute(request, nodes[0])]
            except Problem:
                raise problem from None
    alone = request.opens_with(
        rf"({_REMOVING}) (the )?(?P<before>\w+ )?['\"]?§+['\"]?(?P<after> \w+)?"
        r"( from the (graph|data\w*|system|list|catalog\w*))?\s*($|[,;(]| - )"
    )
    words = [each.strip() for each in (alone["before"], alone["after"]) if each] if alone else []
    if (alone and all(_is_a_kind(request, word) for word in words)) or request.says(
        rf"({_REMOVING}) (it|them|him|her)\s*$"
    ):
        return [edit("remove_node", node=request.checked(nodes[0]))]
    if request.opens_with(r"connect|link|unlink|disconnect") or (
        request.opens_with(_REMOVING) and not request.says(r"§+'s|the \w+ (of|from|on)")
    ):
        request.check_names()
        raise Problem(f"I found only {nodes[0].text}. An edit needs each node's exact name.")
    return [read_attribute(request, nodes[0])]
