"""The steps of a query that filter, rank or sum up by a property."""

from dataclasses import replace
from typing import Any, NamedTuple

from graphwright.agent.planning.drafts import DeadEnd, Option
from graphwright.agent.planning.slots import Call, querying
from graphwright.agent.planning.steps import Filter, Property, Rank
from graphwright.agent.planning.support import Use
from graphwright.agent.planning.trail import LACKING, Trail
from graphwright.agent.planning.vocabulary import MEASURE_TERMS, Attribute
from graphwright.graph.measures import CENTRALITIES, node_values


class Term(NamedTuple):
    attribute: Attribute
    of_links: bool = False
    counted: bool = False  # the number of a node's links of the relation that `attribute` names


def _property(trail: Trail, types: tuple[str, ...], links: bool = False, by_value: bool = False) -> Term:
    """An attribute of the nodes or of the links that led to them, a measure, or a relation to count."""
    slots, support, vocabulary = trail.slots, trail.slots.setting.support, trail.vocabulary
    known = {each.name: Term(each) for each in vocabulary.attributes if each.type in types}
    known |= {
        each.name: Term(each, of_links=True)
        for each in vocabulary.link_attributes
        if links and each.type in types and each.name not in known
    }
    if "number" in types:
        known = {name: Term(Attribute(name, "number")) for name in MEASURE_TERMS} | known
        known = {name: Term(Attribute(name, "number"), counted=True) for name in vocabulary.relations} | known

    def doubt(name: str) -> float:
        if known[name].counted:
            return min(trail.ways(name).values()) - support.doubt(name) * (len(vocabulary.relations) == 1)
        implied = by_value and any(option.doubt < 2 for option in slots.text_values(name).values())
        return trail.lack(name) - support.doubt(name) * implied

    options = {
        piece: Option(known[each.value], each.doubt) for piece, each in slots.term_options(known, "{}", doubt).items()
    }
    if "number" in types:
        options.setdefault("links", Option(Term(Attribute("", "number"), counted=True)))
    if by_value:
        options.setdefault("name", Option(Term(Attribute("name", "text")), 1.0))
    for word, strange in support.strange_words().items():
        options.setdefault(
            f"?{word}",
            Option(Term(Attribute(word, "number" if "number" in types else "text")), LACKING + strange),
        )
    chosen = slots.choose(options)
    slots.uses += [Use(name) for name in [chosen.attribute.name] if name in known]
    if chosen.attribute.name in ("", "degree") and len(vocabulary.relations) == 1:
        slots.uses.append(Use(vocabulary.relations[0]))
    return chosen


def _measured(trail: Trail, chosen: Term) -> Property:
    name = chosen.attribute.name
    if chosen.counted:
        ends = (trail.vocabulary.kinds_among(rows) for rows in trail.vocabulary.ends(name or None))
        trail.slots.uses += [Use(kinds[0]) for kinds in ends if len(kinds) == 1]
        way = trail.direction(name or None) if trail.graph.directed else "both"
        return Property({"out": "out_degree", "in": "in_degree", "both": "degree"}[way], name or None)
    weights = [each.name for each in trail.vocabulary.link_attributes if each.type == "number"]
    if name in ("degree", *CENTRALITIES) and name not in trail.graph.nodes.columns:
        return Property(name, weight=trail.slots.optional_term(weights, "(by={})"))
    return Property(name)


def write_where(trail: Trail) -> None:
    trail.slots.say("(")
    chosen = _property(trail, ("number", "date", "truth", "text"), links=trail.last_follow is not None, by_value=True)
    of = _measured(trail, chosen)
    own = of.name in trail.graph.nodes.columns or of.name in ("degree", "community")
    op, value = trail.slots.condition(
        chosen.attribute,
        (lambda row: node_values(trail.graph, of.name)[row]) if own and of == Property(of.name) else None,
    )
    trail.slots.say(")")
    condition = Filter(of, op, value)
    if chosen.of_links and trail.last_follow:
        trail.amend(where=(*trail.last_follow.where, condition))
    elif condition in trail.steps:
        raise DeadEnd
    else:
        trail.add(condition)


def write_rank(trail: Trail, order: Any) -> Call | None:
    trail.slots.say("(")
    chosen = _property(trail, ("number", "date"), links=trail.own_links is not None)
    of = _measured(trail, chosen)
    keep = trail.slots.take({**trail.counts(", "), "": Option((None, 1))})
    trail.slots.say(")")
    if chosen.of_links and trail.own_links:
        return querying(replace(trail.own_links, report=order, attribute=of.name, keep=keep))
    trail.add(Rank(of, order, keep))
    return None


def write_summary(trail: Trail, report: Any) -> Call:
    trail.slots.say("(")
    chosen = _property(trail, ("number", "date"), links=trail.own_links is not None)
    of = _measured(trail, chosen)
    if chosen.of_links and trail.own_links:
        return querying(replace(trail.own_links, report=report, attribute=of.name))
    groups = [each.name for each in trail.vocabulary.attributes if each.type == "text"]
    return trail.call(report=report, of=of, group_by=trail.slots.optional_term(groups, ", by={}"))


def write_tally(trail: Trail, how: str) -> Call:
    trail.slots.say("(")
    of = _measured(trail, _property(trail, ("text", "truth", "number", "date")))
    if how == "count_by":
        return trail.call(report="count", group_by=of.name)
    return trail.call(report="count" if how == "count_distinct" else how, of=of)
