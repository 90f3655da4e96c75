"""The forms that a query can take, each of which ends in one tool call."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from graphwright.agent.planning.chains import Chain
from graphwright.agent.planning.drafts import DeadEnd, Draft, Option
from graphwright.agent.planning.intent import doubt_against
from graphwright.agent.planning.slots import Call, Setting, Slots, querying
from graphwright.agent.planning.steps import Filter, LinkQuery, Property
from graphwright.agent.planning.support import Use
from graphwright.agent.planning.trail import EMPTY, LACKING, VAGUE
from graphwright.agent.planning.traits import SWAPPED
from graphwright.agent.planning.vocabulary import BUILT_IN, Attribute
from graphwright.graph.selection import network_of

OFF_TOPIC = Call("", {})

_EDIT = 2.0  # the doubt for taking a question as an edit
_EDITS = ("add_link", "remove_link", "add_node", "remove_node", "set_value", "merge")
_ANALYSES = {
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
    call = slots.choose({name: Option(form, _EDIT * (name in _EDITS)) for name, form in forms.items()})(slots)
    slots.finish()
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


def _pair(slots: Slots, exact: bool = False) -> dict[str, Any]:
    """An edit gets the names as they were typed, so that it never rests on a guess."""
    ends = {}
    for end, opening in (("source", "("), ("target", ", ")):
        slots.say(opening)
        mention = slots.mention()
        ends[end] = mention.text if exact else slots.name_of(mention)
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
    options |= {
        f".?{word}": Option(word, LACKING + doubt) for word, doubt in slots.setting.support.strange_words().items()
    }
    name = slots.choose({".relation": Option("relation"), **options})
    if name == "relation":
        return querying(replace(LinkQuery(**ends), either_way=True, report="values", attribute=name))
    slots.uses += [Use(name)] * (name in slots.vocabulary.terms)
    slots.draft.doubt += EMPTY * (all(rows) and not existing)
    return querying(LinkQuery(**ends, report="values", attribute=name))


def _all_links(slots: Slots) -> Call:
    arguments: dict[str, Any] = {"relation": _relation(slots, ".{}"), "where": ()}
    while (move := slots.word("\n", ".count", ".where", ".highest", ".lowest", ".sum", ".mean")[1:]) == "where":
        attribute = _link_attribute(slots, "({}")
        op, value = slots.condition(attribute)
        slots.say(")")
        arguments["where"] = (*arguments["where"], Filter(Property(attribute.name), op, value))
        if len(arguments["where"]) > 3:
            raise DeadEnd
    if move not in ("", "count"):
        arguments["attribute"] = _link_attribute(slots, "({}", ("number", "date")).name
    arguments["report"] = move or "links"
    return querying(LinkQuery(**arguments))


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
    analysis = slots.choose({f".{name}": Option(analysis) for name, analysis in _ANALYSES.items()})
    slots.uses += [
        Use(term) for term in (*BUILT_IN, *slots.vocabulary.kinds) if term[:5] in analysis or term not in BUILT_IN
    ]
    if analysis == "overview":
        return Call("describe_graph", {})
    return Call("analyse_graph", {"analysis": analysis, "relation": _relation(slots, "({}", VAGUE)})


def _of_node(tool: str, slots: Slots, exact: bool = False) -> Call:
    slots.say("(")
    mention = slots.mention()
    return Call(tool, {"node": mention.text if exact else slots.name_of(mention)})


def _suggest(slots: Slots) -> Call:
    call = _of_node("suggest_links", slots) if slots.names_left() else Call("suggest_links", {})
    return Call(call.tool, call.arguments | {"top": 5})


def _edit_link(tool: str, slots: Slots) -> Call:
    ends, relations = _pair(slots, exact=True), slots.vocabulary.relations
    relation = _relation(slots)
    return Call(tool, ends | {"relation": relations[0] if tool == "add_edge" and len(relations) == 1 else relation})


def _add_node(slots: Slots) -> Call:
    slots.say("(")
    vocabulary, name = slots.vocabulary, slots.mention().text
    kinds = [kind for kind in vocabulary.kinds if slots.setting.support.of(kind) == 1][:1]
    slots.uses += map(Use, kinds)
    return Call("add_node", {"node": name, "attributes": {vocabulary.kind_column: kinds[0]} if kinds else None})


def _set_value(slots: Slots) -> Call:
    call, attributes = (
        _of_node("change_node", slots, exact=True),
        {each.name: each for each in slots.vocabulary.attributes},
    )
    name = slots.choose(slots.term_options(attributes, ", {}"))
    slots.uses.append(Use(name))
    slots.say(", ")
    return Call(call.tool, call.arguments | {"attributes": {name: slots.value(attributes[name], new=True)}})


def _merge(slots: Slots) -> Call:
    other, keep = _pair(slots, exact=True).values()
    return Call("merge_nodes", {"keep": keep, "other": other})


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
    "add_link": partial(_edit_link, "add_edge"),
    "remove_link": partial(_edit_link, "remove_edge"),
    "add_node": _add_node,
    "remove_node": partial(_of_node, "remove_node", exact=True),
    "set_value": _set_value,
    "merge": _merge,
    "undo": lambda _: Call("undo", {}),
    "history": lambda _: Call("history", {}),
    "off_topic": lambda _: OFF_TOPIC,
}
