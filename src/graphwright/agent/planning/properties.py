"""The steps of a query that filter, rank or sum up by a property."""

from typing import Any, NamedTuple

from graphwright.agent.planning.drafts import DeadEnd, Option
from graphwright.agent.planning.slots import Call
from graphwright.agent.planning.support import Use
from graphwright.agent.planning.trail import LACKING, Trail
from graphwright.agent.planning.vocabulary import MEASURE_TERMS, Attribute
from graphwright.operations.conditions import Condition
from graphwright.operations.measures import CENTRALITIES, node_values
from graphwright.operations.node_steps import Filter, Rank


class Property(NamedTuple):
    attribute: Attribute
    of_links: bool = False
    counted: bool = False  # the number of a node's links of the relation that `attribute` names


def _property(trail: Trail, types: tuple[str, ...], links: bool = False, by_value: bool = False) -> Property:
    """An attribute of the nodes or of the links that led to them, a measure, or a relation to count."""
    slots, support, vocabulary = trail.slots, trail.slots.setting.support, trail.vocabulary
    known = {each.name: Property(each) for each in vocabulary.attributes if each.type in types}
    known |= {
        each.name: Property(each, of_links=True)
        for each in vocabulary.link_attributes
        if links and each.type in types and each.name not in known
    }
    if "number" in types:
        known = {name: Property(Attribute(name, "number")) for name in MEASURE_TERMS} | known
        known = {name: Property(Attribute(name, "number"), counted=True) for name in vocabulary.relations} | known

    def doubt(name: str) -> float:
        if known[name].counted:
            return min(trail.ways(name).values()) - support.doubt(name) * (len(vocabulary.relations) == 1)
        implied = by_value and any(option.doubt < 2 for option in slots.text_values(name).values())
        return trail.lack(name) - support.doubt(name) * implied

    options = {
        piece: Option(known[each.value], each.doubt) for piece, each in slots.term_options(known, "{}", doubt).items()
    }
    if "number" in types:
        options.setdefault("links", Option(Property(Attribute("", "number"), counted=True)))
    if by_value:
        options.setdefault("name", Option(Property(Attribute("name", "text")), 1.0))
    for word, strange in support.strange_words().items():
        options.setdefault(
            f"?{word}",
            Option(Property(Attribute(word, "number" if "number" in types else "text")), LACKING + strange),
        )
    chosen = slots.choose(options)
    slots.uses += [Use(name) for name in [chosen.attribute.name] if name in known]
    if chosen.attribute.name in ("", "degree") and len(vocabulary.relations) == 1:
        slots.uses.append(Use(vocabulary.relations[0]))
    return chosen


def _measured(trail: Trail, chosen: Property) -> tuple[str, dict[str, Any]]:
    """The attribute as the tool knows it, and the arguments that go with it."""
    name = chosen.attribute.name
    if chosen.counted:
        ends = (trail.vocabulary.kinds_among(rows) for rows in trail.vocabulary.ends(name or None))
        trail.slots.uses += [Use(kinds[0]) for kinds in ends if len(kinds) == 1]
        way = trail.direction(name or None) if trail.graph.directed else "both"
        return {"out": "out_degree", "in": "in_degree", "both": "degree"}[way], {"relation": name or None}
    weights = [each.name for each in trail.vocabulary.link_attributes if each.type == "number"]
    if name in ("degree", *CENTRALITIES) and name not in trail.graph.nodes.columns:
        return name, {"weight": trail.slots.optional_term(weights, "(by={})")}
    return name, {}


def write_where(trail: Trail) -> None:
    trail.slots.say("(")
    chosen = _property(trail, ("number", "date", "truth", "text"), links=trail.last_follow is not None, by_value=True)
    name, extra = _measured(trail, chosen)
    own = name in trail.graph.nodes.columns or name in ("degree", "community")
    op, value = trail.slots.condition(
        chosen.attribute,
        (lambda row: node_values(trail.graph, name)[1][row]) if own and not any(extra.values()) else None,
    )
    trail.slots.say(")")
    condition: dict[str, Any] = {"attribute": name, "op": op, "value": value}
    if chosen.of_links and trail.last_follow:
        trail.amend(where=[*trail.last_follow.where, Condition(**condition)])
    elif any(step == Filter(**condition, **extra) for step in trail.steps):
        raise DeadEnd
    else:
        trail.add(Filter(**condition, **extra))


def write_rank(trail: Trail, order: Any) -> Call | None:
    trail.slots.say("(")
    chosen = _property(trail, ("number", "date"), links=trail.own_links is not None)
    name, extra = _measured(trail, chosen)
    keep = trail.slots.take({**trail.counts(", "), "": Option((None, 1))})
    trail.slots.say(")")
    if chosen.of_links:
        return Call("query_links", {**(trail.own_links or {}), "report": order, "attribute": name, "keep": keep})
    trail.add(Rank(rank_by=name, order=order, keep=keep, **extra))
    return None


def write_summary(trail: Trail, report: str) -> Call:
    trail.slots.say("(")
    chosen = _property(trail, ("number", "date"), links=trail.own_links is not None)
    name, extra = _measured(trail, chosen)
    if chosen.of_links:
        return Call("query_links", {**(trail.own_links or {}), "report": report, "attribute": name})
    groups = [each.name for each in trail.vocabulary.attributes if each.type == "text"]
    return trail.call(report=report, attribute=name, **extra, group_by=trail.slots.optional_term(groups, ", by={}"))


def write_tally(trail: Trail, how: str) -> Call:
    trail.slots.say("(")
    name, extra = _measured(trail, _property(trail, ("text", "truth", "number", "date")))
    if how == "count_by":
        return trail.call(report="count", group_by=name)
    return trail.call(report="count" if how == "count_distinct" else how, attribute=name, **extra)
