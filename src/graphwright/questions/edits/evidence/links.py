"""The evidence for adding, removing or moving a link."""

import re

from graphwright.graph.terms import words_in
from graphwright.questions import cues
from graphwright.questions.edits import links
from graphwright.questions.edits.evidence.words import (
    CLEARLY,
    check_all_is_used,
    unclear,
)
from graphwright.questions.edits.request import Named, Request, edit
from graphwright.questions.problems import Problem
from graphwright.questions.readings import Reading
from graphwright.questions.terms import SPELLED, spells


def accept_link(request: Request, action: str, source: Named, name: str, target: Named) -> Reading:
    graph = request.linked.graph
    fitting = {relation or "link": relation for *_, relation in links.fitting_links(request, source, target)}
    if name not in fitting or source.row == target.row:
        raise unclear()
    if not request.words() and not request.says(r"is|are|was|has|now|no|not"):  # two bare names are a search
        raise unclear()
    relation = fitting[name]
    others = {each.row: each for each in request.nodes if each.row not in (source.row, target.row)}
    if junior := _junior(request, relation):
        source, target = (target, source) if junior.row == target.row else (source, target)
    is_there = links.is_linked(request, source, relation, target)
    if not junior and (not is_there or action != "unlink"):
        _check_relation(request, source, relation, target)
    if len(others) == 1:
        check_all_is_used(request, request.nodes)
        return _replace(request, source, relation, target, *others.values())
    check_all_is_used(request, [source, target])
    ends = {"source": request.checked(source), "target": request.checked(target)}
    if action == "unlink":
        if not is_there:
            raise Problem(f"There is no such link between {source.text} and {target.text}.")
        if request.says(r"(not|never|\w+n't) (yet )?(left|quit|stop\w*|leav\w+)|still|stays?|keep|remains?"):
            raise unclear()
        return edit("remove_edge", **ends, relation=relation)
    if is_there:
        raise Problem(f"The graph already has that link between {source.text} and {target.text}.")
    if request.says(rf"(?<!works )(?<!based )(?:{links.ENDED})|never"):
        raise unclear()
    if (
        links.is_linked(request, target, relation, source)
        and graph.directed
        and not request.says("also|too|as well|back")
    ):
        raise unclear()
    return links.linking(request, source, relation, target, is_moved=action == "replace_link" or bool(junior))


def _check_relation(request: Request, source: Named, relation: str | None, target: Named) -> None:
    """Another relation that the words fit better, or the other direction, is a reading that disagrees."""
    everything: list[str | None] = list(request.linked.graph.relation_counts)
    if relation is None or not everything:
        return
    spoken = dict(zip(everything, links.spoken_of(request, everything), strict=True))
    backwards = [each for *_, each in links.fitting_links(request, target, source)]
    rivals = {*backwards, *(each for *_, each in links.fitting_links(request, source, target))} - {relation}
    if any(spoken[each] > spoken[relation] + CLEARLY for each in rivals):
        known = ", ".join(sorted(map(str, {relation, *rivals})))
        raise Problem(f"Which relation is to link {source.text} and {target.text}? There are: {known}.")
    if relation in backwards and request.linked.graph.directed:
        # "A is B's tutor" may run either way, unless the relation has that very word.
        is_a_role = spoken[relation] < SPELLED and request.says(
            r"§+'s|(as|is|was) (an?|the|its|his|her) \w+|(of|by) §+"
        )
        if is_a_role or links.runs_backwards(request, relation) != (target.start < source.start):
            raise Problem(f"I could not tell which way the link goes. Please say it as: A {relation} B.")


def _junior(request: Request, relation: str | None) -> Named | None:
    """Ben, in "Ben's boss" or "the manager of Ben", if the relation leads from a person to their superior."""
    said = request.says(rf"(?P<owner>§+)'s (\w+ )?({cues.SUPERIOR})|({cues.SUPERIOR}) (of|for|to) (?P<object>§+)")
    if not said or not any(spells("report", word) for word in words_in(relation or "")):
        return None
    place = said.start("owner" if said["owner"] else "object")
    return next((each for each in request.nodes if each.start <= place < each.end), None)


def _replace(request: Request, source: Named, relation: str | None, target: Named, third: Named) -> Reading:
    """Of three nodes, two are linked now, and the third takes the place of one of them."""
    for end, other in (("target", (source, third)), ("source", (third, target))):
        old, new = sorted(
            [(source, target), other], key=lambda pair: not links.is_linked(request, pair[0], relation, pair[1])
        )
        is_one_there = links.is_linked(request, old[0], relation, old[1]) and not links.is_linked(
            request, new[0], relation, new[1]
        )
        goes, comes = (old[1], new[1]) if end == "target" else (old[0], new[0])
        fits = relation in [each for *_, each in links.fitting_links(request, *new)]
        is_told = re.search(
            r"\b(from|not|instead of|than|left|leav\w+|replac\w+|swap\w*|off|out of|place of) (\w+ ){0,2}$",
            request.masked[: goes.start],
        )
        must_go = is_told or (end == "target" and links.has_one_target(request, relation))
        if is_one_there and fits and must_go and not request.says(r"§+,? (and|or) (the )?§+|also|too|as well"):
            ends = {"source": request.checked(old[0]), "target": request.checked(old[1])}
            return edit("change_edge", **ends, relation=relation, **{f"new_{end}": request.checked(comes)})
    raise Problem("Please ask for one link at a time, between two different nodes.")
