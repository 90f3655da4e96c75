"""Requests that add, remove or move a link."""

import numpy as np

from graphwright.graph.terms import words_in
from graphwright.operations.edit_wording import in_words
from graphwright.questions.classes import classes_of
from graphwright.questions.edits.request import Named, Request
from graphwright.questions.problems import Problem
from graphwright.questions.readings import Reading
from graphwright.questions.terms import SPELLED, likeness, spells

ENDED = (
    r"remov\w+|delet\w+|unlink|disconnect|unassign\w*|detach|drop(s|ped)?|no longer|any ?more|not|\w+n't"
    r"|left|leaves|quit|stop(s|ped)?|out of|take .* off|off (the )?§+"
)
MOVED = r"mov\w+|relocat\w+|switch\w*|transfer\w*|reassign\w*|chang\w+|instead|\w+ over|set|update"

_SPOKEN = 0.45
_CLEARLY = 0.1
_MOSTLY = 0.9  # of a relation's sources have one such link, if a new link is to replace the old


def edit(tool: str, **arguments: object) -> Reading:
    given = {name: value for name, value in arguments.items() if value is not None}
    return Reading(tool, given, in_words(tool, given))


def read_link(request: Request) -> list[Reading]:
    request.check_names()
    nodes = request.nodes
    old = next((each for each in nodes[1:] if len(nodes) == 3 and _is_old(request, each)), None)
    ends = [each for each in nodes if each is not old]
    if len(ends) != 2:
        raise Problem("Please ask for one link at a time.")
    if old is None and request.says(ENDED):
        return [_unlink(request, ends[0], ends[1])]
    source, target, relation = _new_link(request, *ends)
    added = edit("add_edge", source=request.checked(source), target=request.checked(target), relation=relation)
    if old:
        return [_unlink(request, _kept_end(request, ends, old), old, relation), added]
    return [*_replaced(request, source, target, relation), added]


def _is_old(request: Request, node: Named) -> bool:
    before = request.masked[: node.start].split()[-3:]
    return any(word in ("from", "not", "instead", "than") for word in before[-2:]) and "to" not in before[-1:]


def _kept_end(request: Request, ends: list[Named], old: Named) -> Named:
    links = request.linked.graph.links
    return next((each for each in ends if len(links.between(each.row, old.row, directed=False))), ends[0])


def _spoken(request: Request, relations: list[str | None]) -> np.ndarray:
    """How clearly the request speaks of each relation."""
    words = [word for word in request.words() if word not in ("link", "edge", "add", "new", "connect")]
    table = likeness(request.linked.lexicon, words, [each or "link" for each in relations])
    return np.asarray(table.max(axis=0, initial=0) + 0.02 * (table >= SPELLED - 1e-6).sum(axis=0))


def _unlink(request: Request, first: Named, second: Named, relation: str | None = None) -> Reading:
    graph = request.linked.graph
    rows = graph.links.between(first.row, second.row, directed=False).tolist()
    rows = [row for row in rows if relation in (None, graph.links.relations[row])]
    everything: list[str | None] = list(graph.relation_counts)
    spoken = dict(zip(everything, _spoken(request, everything), strict=True))
    named = [each for each in everything if spoken[each] >= SPELLED - 1e-6]
    rows = [row for row in rows if not named or relation or graph.links.relations[row] in named]
    is_one_kind = request.entity_of(first) is request.entity_of(second)
    forwards = [row for row in rows if graph.links.sources[row] == first.row]
    rows = forwards or ([] if graph.directed and is_one_kind and named and not _is_turned(request) else rows)
    if not rows:
        raise Problem(f"There is no such link between {first.text} and {second.text}.")
    relations = list(dict.fromkeys(graph.links.relations[row] for row in rows))
    if len(relations) > 1:
        raise Problem(f"Several relations link them: {', '.join(map(str, relations))}. Please name one.")
    source, target = (first, second) if forwards else (second, first)
    return edit("remove_edge", source=request.checked(source), target=request.checked(target), relation=relations[0])


def _is_turned(request: Request) -> bool:
    """Whether the words make the second name the subject: "is led by Ada", "as a dependency of"."""
    return bool(
        request.says(
            r"\w+(ed|en|t) by|as (an?|the) \w+ (of|for|from|to)"
            r"|(is|as|§) (now )?(an?|the) (new )?\w+ (of|for)|§+ (as |is (now )?)?§+'s"
        )
    )


def _new_link(request: Request, first: Named, second: Named) -> tuple[Named, Named, str | None]:
    graph = request.linked.graph
    relations: list[str | None] = list(graph.relation_counts)
    if not relations:
        return first, second, None
    spoken = dict(zip(relations, _spoken(request, relations), strict=True))
    ways = [
        (source, target, relation)
        for relation in relations
        for source, target in ((first, second), (second, first))
        if _fits(request, source.row, target.row, relation)
    ]
    fitting = sorted({relation for _, _, relation in ways}, key=lambda each: -spoken[each])
    best = max(relations, key=spoken.__getitem__)
    if spoken[best] >= SPELLED - 1e-6 and not (fitting and spoken[fitting[0]] >= SPELLED - 1e-6):
        if not request.linked.graph.kinds.members and not fitting:
            return first, second, best
        if not _names_a_kind(request, best):
            raise Problem(f"No {best} link joins things like {first.text} and {second.text}.")
    is_clear = len(fitting) == 1 or (
        fitting
        and spoken[fitting[0]]
        >= max(
            _SPOKEN,
            spoken[fitting[1]] + _CLEARLY / 10
            if spoken[fitting[0]] >= SPELLED - 1e-6
            else spoken[fitting[1]] + _CLEARLY,
        )
    )
    if not is_clear:
        raise Problem(
            f"Which relation is to link {first.text} and {second.text}? "
            f"There are: {', '.join(map(str, (fitting or relations)[:10]))}."
        )
    relation, own = fitting[0], [way for way in ways if way[2] == fitting[0]]
    is_plain = request.opens_with(r"connect|link|add|join|create")
    if len(own) == 2 and graph.directed and spoken[relation] < _SPOKEN and not is_plain:
        raise Problem(f"The graph has no such relation. It has: {', '.join(map(str, relations[:10]))}.")
    if len(own) == 1 or not graph.directed:
        return own[0]
    return own[1] if _runs_backwards(request, relation or "", spoken[relation]) else own[0]


def _names_a_kind(request: Request, relation: str | None) -> bool:
    """In "put Ada in team art", the word team need not be the relation of that name."""
    return any(spells(word, each.name) for word in words_in(relation or "") for each in request.linked.schema.shown)


def _runs_backwards(request: Request, relation: str, spoken: float) -> bool:
    """Between nodes of one kind only the words tell the direction, so they must be the relation's own."""
    if request.opens_with(r"connect|link|join") or request.says(r"from §+ to §+|§+ ?-> ?§+"):
        return False
    if spoken < SPELLED - 1e-6:
        raise Problem(
            f"I could not tell which way the link goes. Please say it as: A {' '.join(words_in(relation))} B."
        )
    is_passive = words_in(relation)[-1:] in (("by",), ("of",))
    if request.says(r"§+'s"):
        is_noun = len(words_in(relation)) == 1 and not relation.endswith("s")  # as `manager` is
        owner_is_first = request.masked[request.nodes[0].end :].startswith("'s")
        return owner_is_first != is_noun
    return _is_turned(request) != is_passive if request.says("by|of|as") else is_passive


def _fits(request: Request, source: int, target: int, relation: str | None) -> bool:
    """Whether such links join nodes like these: of the same kinds, or without kinds, in the same roles."""
    graph = request.linked.graph
    rows = graph.links.with_relation(relation or "")
    ends = graph.links.sources[rows], graph.links.targets[rows]
    if graph.kinds.members:
        codes = graph.kinds.codes
        return bool(((codes[ends[0]] == codes[source]) & (codes[ends[1]] == codes[target])).any())
    classes = graph.remember("classes", lambda: classes_of(graph))
    return all(
        not (own := [each for each in classes if node in each.rows])
        or any((relation, side) in each.ends for each in own)
        for node, side in ((source, "source"), (target, "target"))
    )


def _replaced(request: Request, source: Named, target: Named, relation: str | None) -> list[Reading]:
    """The link that a new one takes the place of: someone who moves to a team leaves the last."""
    graph = request.linked.graph
    if not graph.directed or relation is None or request.linked.says("also|too|as well|another|second"):
        return []
    rows = graph.links.with_relation(relation)
    sources, targets = graph.links.sources[rows], graph.links.targets[rows]
    is_said = request.says(MOVED) or request.linked.says(r"now|new|instead|make")
    for own, node in (sources, source), (targets, target):
        is_single = len(np.unique(own)) >= _MOSTLY * len(own) and len(own) > 2
        old = rows[own == node.row]
        if (
            is_said
            and is_single
            and len(old) == 1
            and not len(np.intersect1d(old, graph.links.between(source.row, target.row, True)))
        ):
            ends = (graph.label(each[old[0]]) for each in (graph.links.sources, graph.links.targets))
            return [edit("remove_edge", **dict(zip(("source", "target"), ends, strict=True)), relation=relation)]
    if request.says(r"mov\w+|switch\w*|transfer\w*|reassign\w*|instead") and (sources == source.row).any():
        if (sources == source.row).sum() > 1:
            raise Problem(f"{source.text} has several {relation} links. Please say which one is to go.")
        old_target = graph.label(targets[sources == source.row][0])
        return [edit("remove_edge", source=source.text, target=old_target, relation=relation)]
    return []
