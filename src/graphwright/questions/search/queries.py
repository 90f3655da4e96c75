"""The forms that a query can take, each of which ends in one tool call."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from graphwright.graph.selection import network_of
from graphwright.questions.search.chains import Chain
from graphwright.questions.search.drafts import DeadEnd, Draft, Option
from graphwright.questions.search.intent import doubt_against
from graphwright.questions.search.slots import Call, Setting, Slots, querying
from graphwright.questions.search.steps import LinkQuery
from graphwright.questions.search.support import Use
from graphwright.questions.search.trail import EMPTY, VAGUE
from graphwright.questions.search.traits import SWAPPED
from graphwright.questions.vocabulary import BUILT_IN, Attribute

FOR_SQL = Call("", {})

_FOR_SQL = 3.0  # its doubt, beside that of its wording: it leaves no word unexplained, so it would always win
ANALYSES = {
    "has_cycle": "cycle",
    "is_connected": "connected",
    "topological_order": "order",
    "maximum_matching": "matching",
    **{name: name for name in ("components", "strong_components", "largest_component", "communities")},
    **{name: name for name in ("cut_nodes", "diameter", "density", "triangles", "overview")},
}


def write_query(setting: Setting, draft: Draft) -> Call:
    slots = Slots(setting, draft)
    forms = {name: form for name, form in FORMS.items() if name != "those" or setting.earlier}
    call = slots.choose({name: Option(form, _FOR_SQL if name == "sql" else 0) for name, form in forms.items()})(slots)
    if call is not FOR_SQL:
        slots.finish()
        call = call._replace(terms=tuple(use.term for use in slots.uses), used=tuple(slots.used))
    return call._replace(arguments={name: value for name, value in call.arguments.items() if value is not None})


def _node(slots: Slots) -> Call:
    slots.say("(")
    mentions = [slots.mention()]
    while slots.names_left() and slots.word("", ", "):
        mentions.append(slots.mention(after=mentions[-1]))
    slots.say(")")
    return Chain.from_mentions(slots, mentions).finish()


def _nodes(slots: Slots) -> Call:
    chain = Chain(slots, None)
    if kind := slots.choose({**chain.kind_options('("'), "": Option(None)}):
        chain.only(kind)
    return chain.finish()


def _those(slots: Slots) -> Call:
    rows = slots.setting.earlier
    chain = Chain(slots, [slots.graph.label(row) for row in rows], rows)
    chain.refers_back = True
    return chain.finish()


def _search(slots: Slots) -> Call:
    if not any(slots.graph.texts.documents):
        raise DeadEnd
    chain = Chain(slots, None)
    chain.about()
    return chain.finish()


def _common(slots: Slots) -> Call:
    slots.say("(")
    first = slots.mention()
    slots.say(", ")
    chain = Chain.from_mentions(slots, [first, slots.mention(after=first)])
    slots.say(")")
    chain.follow_shared()
    return chain.finish()


def _pair(slots: Slots) -> dict[str, Any]:
    ends = {}
    for end, opening in (("source", "("), ("target", ", ")):
        slots.say(opening)
        ends[end] = slots.node()
    swapped = slots.used[-2].start > slots.used[-1].start
    slots.draft.doubt += doubt_against(slots.setting.intent.odds(SWAPPED) * (-1 if swapped else 1))
    return ends


def _relation(slots: Slots, form: str = ", {}", doubt: float = 0.0) -> str | None:
    relations = slots.vocabulary.relations
    if len(relations) > 1:
        return slots.optional_term(relations, form, doubt)
    _note_sole_relation(slots)
    return None


def _note_sole_relation(slots: Slots) -> None:
    slots.uses += [Use(name) for name in slots.vocabulary.relations if len(slots.vocabulary.relations) == 1]


def _link_attribute(slots: Slots, form: str, types: tuple[str, ...] = ("number", "date", "truth", "text")) -> Attribute:
    attributes = {each.name: each for each in slots.vocabulary.link_attributes if each.type in types}
    only = len(attributes) == 1
    name = slots.choose(
        slots.term_options(attributes, form, lambda name: -slots.setting.support.doubt(name) * only / 2)
    )
    slots.uses.append(Use(name))
    return attributes[name]


def _between(slots: Slots) -> dict[str, Any]:
    """Two nodes whose link has no direction to get wrong, if they are of different kinds."""
    ends = _pair(slots)
    rows = [slots.graph.names.matches(name)[:1] for name in ends.values()]
    kinds = [slots.vocabulary.kinds_among(each) for each in rows]  # type: ignore[arg-type]
    return ends | {"either_way": kinds[0] != kinds[1] and slots.graph.directed}


def _are_linked(slots: Slots) -> Call:
    ends, relation = _between(slots), _relation(slots)
    return querying(LinkQuery(**ends | _either_way(slots), relation=relation, report="exists"))


def _either_way(slots: Slots) -> dict[str, Any]:
    return {"either_way": True} if slots.word("", ", either_way") and slots.graph.directed else {}


def _link(slots: Slots) -> Call:
    ends, links = _between(slots), slots.graph.links
    rows = [slots.graph.names.matches(ends[end]) for end in ("source", "target")]
    existing = links.between(rows[0][0], rows[1][0], directed=False).tolist() if all(rows) else []
    slots.uses += [Use(relation) for relation in {links.relations[row] for row in existing} if relation]
    slots.say(")")
    options = slots.term_options(
        [each.name for each in slots.vocabulary.link_attributes],
        ".{}",
        lambda name: -slots.setting.support.doubt(name) / 2,
    )
    name = slots.choose({".relation": Option("relation"), **options})
    if name == "relation":
        return querying(replace(LinkQuery(**ends), either_way=True, report="values", attribute=name))
    slots.uses += [Use(name)] * (name in slots.vocabulary.terms)
    slots.draft.doubt += EMPTY * (all(rows) and not existing)
    return querying(LinkQuery(**ends, report="values", attribute=name))


def _all_links(slots: Slots) -> Call:
    relation = _relation(slots, ".{}")
    return querying(LinkQuery(relation=relation, report="count" if slots.word("\n", ".count") == ".count" else "links"))


def _path(report: str, slots: Slots) -> Call:
    arguments = _pair(slots) | {"report": report, "relation": _relation(slots, doubt=VAGUE)}
    slots.uses += [Use("flow")] * (report == "flow")
    weights = [each.name for each in slots.vocabulary.link_attributes if each.type == "number"]
    if report == "flow" and weights:
        arguments["weight"] = _link_attribute(slots, ", by={}", ("number",)).name
    elif report == "path":
        arguments["weight"] = slots.optional_term(weights, ", by={}")
    arguments |= _either_way(slots)
    # In a graph of several kinds, links point every way, so where no path follows them, any chain is meant.
    if report == "path" and slots.graph.directed and any(map(slots.vocabulary.one_way, slots.vocabulary.relations)):
        source, target = (slots.graph.names.matches(arguments[end]) for end in ("source", "target"))
        if source and target and not network_of(slots.graph, None, None).shortest_path(source[0], target[0])[0]:
            arguments["either_way"] = True
    return Call("find_path", arguments)


def _analysis(slots: Slots) -> Call:
    analysis = slots.choose({f".{name}": Option(analysis) for name, analysis in ANALYSES.items()})
    slots.uses += [
        Use(term) for term in (*BUILT_IN, *slots.vocabulary.kinds) if term[:5] in analysis or term not in BUILT_IN
    ]
    if analysis == "overview":
        return Call("describe_graph", {})
    return Call("analyse_graph", {"analysis": analysis, "relation": _relation(slots, "({}", VAGUE)})


def _of_node(tool: str, slots: Slots) -> Call:
    slots.say("(")
    return Call(tool, {"node": slots.node()})


def _suggest(slots: Slots) -> Call:
    call = _of_node("suggest_links", slots) if slots.names_left() else Call("suggest_links", {})
    return Call(call.tool, call.arguments | {"top": 5})


FORMS: dict[str, Callable[[Slots], Call]] = {
    "node": _node,
    "nodes": _nodes,
    "those": _those,
    "search": _search,
    "common": _common,
    "all_links": _all_links,
    "are_linked": _are_linked,
    "link": _link,
    "can_reach": partial(_path, "exists"),
    "shortest_path": partial(_path, "path"),
    "max_flow": partial(_path, "flow"),
    "graph": _analysis,
    "describe": partial(_of_node, "inspect_node"),
    "similar": partial(_of_node, "find_similar"),
    "suggest_links": _suggest,
    "explain_link": lambda slots: Call("explain_link", _pair(slots)),
    "history": lambda _: Call("history", {}),
    "sql": lambda _: FOR_SQL,
}
