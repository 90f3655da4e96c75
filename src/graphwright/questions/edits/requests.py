"""Telling which edit a message asks for, if any."""

import re

from graphwright.questions.edits import nodes
from graphwright.questions.edits.attributes import SETTING, read_attribute
from graphwright.questions.edits.links import read_link
from graphwright.questions.edits.request import Request, edit, is_question
from graphwright.questions.linking import Linked
from graphwright.questions.problems import Problem
from graphwright.questions.readings import Reading

# These open a question just as well: "give me the oldest", "put them in order".
_EITHER_WAY = r"give|put|make|note|record|mark|flag|tag|label|cut|scale|take|sign|point|combine|lower|new"
_COMMANDS = (
    rf"{SETTING}|{nodes.REMOVING}|{nodes.RENAMING}|{nodes.ADDING}|{nodes.MERGING}"
    r"|connect|link|unlink|disconnect|assign|reassign|unassign|transfer|enrol+|attach|detach|take|sign|point"
)
_NEWS = (
    r"now|no longer|any ?more|should be|(has|have|was|were|'s|'ve|just) (just |been |now )?(\w+ed|left|taken|got|quit)"
    r"|moved|joined|left|got|became|relocated|switched|renamed|duplicates?|the same|also|again"
)
_UNDO = r"undo|revert|take (that|it) back|roll (that |it )?back"
_HEDGED = (
    r"if|unless|only|but|then|when|once|maybe|perhaps|suppose|might|whether|except|right$|all|every\w*|each"
    rf"|(not|never|don't|dont) ({_COMMANDS}|left|joined|moved|\w+ed)(?! from| to| in| on| any)"
    rf"|(and|,) ?({_COMMANDS}) (?!it|them|him|her)\S+"
)


def read_edit(linked: Linked) -> Reading | None:
    """None if the message asks for no edit. Raises a Problem if it does, and the edit is not clear."""
    if is_question(linked.question):
        return None
    request = Request(linked)
    if request.opens_with(_UNDO):
        return _undo(request)
    if not _asks_for_an_edit(request):
        return None
    if said := request.says(_HEDGED):
        raise Problem(f"I made no edit, because of {said[0].strip(', ')!r}. Please ask for one plain edit at a time.")
    return (
        nodes.renamed(request)
        or nodes.merged(request)
        or nodes.added(request)
        or nodes.removed(request)
        or _changed(request)
    )


def _asks_for_an_edit(request: Request) -> bool:
    if request.opens_with(_COMMANDS):
        is_plain = request.nodes or not request.opens_with(_EITHER_WAY) or request.says(r"new \w+( ?:| called| named)")
        return bool(is_plain) and not _only_looks_like_a_command(request)
    if not request.nodes:
        return False
    if request.says(rf"(please|so|and|,) ?({nodes.REMOVING}|merge) (it|them|him|her)"):
        return True
    if request.opens_with(r"we (now have|have now|are now down to)"):
        return True
    is_news = request.linked.says(_NEWS) or request.says(r"§+'s [\w ]+ (is|are) \S+.*|§+ (is|are) (now )?called .+")
    return bool(is_news) and _opens_with_a_name(request) and not request.says(r"who|which|that|whose|than")


def _only_looks_like_a_command(request: Request) -> bool:
    if request.opens_with(r"give the §+ an?|make the [\w ]+ (of|for) §+ \d\w*"):
        return False
    has_no_goal = not request.says(r"to|into|in|on|off|out|as")
    return bool(
        (has_no_goal and request.opens_with(rf"({_EITHER_WAY}) (me|us|the|all|an? list|them|up)"))
        or request.opens_with(r"give (me|us|the|all|a list|their|its|§+'s)|add up|combine .*'s")
        or request.opens_with(r"(new|lower|record|label|flag|tag|link|point) \w+ (in|of|with|from|by|for) (\w+|§+)$")
        or request.says(r"in (\w+ )?order")
    )


def _opens_with_a_name(request: Request) -> bool:
    """A statement does, perhaps after its kind. "People that joined Atlas" and "check Ada moved" are none."""
    first = request.nodes[0]
    before = request.masked[: first.start].split()
    return all(word == "the" or (request.is_kind_of(first, word) and not word.endswith("s")) for word in before)


def _undo(request: Request) -> Reading:
    rest = r"( (that|this|it|the|my|last|latest|previous|one|step|edit|change))*"
    if not (said := re.fullmatch(rf"\s*(?:{_UNDO}){rest}(?: #?(?P<step>\d+))?", request.masked)):
        raise Problem("I can undo the latest edit, or one by its number in the history, as in: Undo step 4.")
    return edit("undo", step=int(said["step"]) if said["step"] else None)


def _changed(request: Request) -> Reading:
    named = request.nodes
    if not named:
        request.check_names()
        raise Problem("I found no node of that name. An edit needs a node's exact name.")
    if len(named) == 1:
        names_an_attribute = request.says(r"§+'s|the \w+ (of|from|on)")
        if request.opens_with(r"connect|link|unlink|disconnect") or (
            request.opens_with(nodes.REMOVING) and not names_an_attribute
        ):
            request.check_names()
            raise Problem(f"I could not tell what to do with {named[0].text}. An edit needs each node's exact name.")
        return read_attribute(request, named[0])
    try:
        return read_link(request)
    except Problem as problem:
        if not request.says(r"§+'s"):
            raise
        try:  # the second name may be a mere value, as in "set Ada's nickname to Ben"
            return read_attribute(request, named[0])
        except Problem:
            raise problem from None
