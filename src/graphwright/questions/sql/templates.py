"""Drafts that code writes, for a few forms of question that a small model often fails at. They are checked like any."""

import re
from collections.abc import Iterator

from graphwright.graph.terms import singular
from graphwright.queries.syntax import literal
from graphwright.questions import cues
from graphwright.questions.linking import Linked, Place
from graphwright.questions.schema import Entity
from graphwright.questions.terms import parts_of

_MEANT = 0.45  # the likeness of a word to a table's name
_CLEAR = 0.6
_MORE = r"more|greater|higher|larger|bigger|longer|heavier|taller|dearer|pricier|later|after|newer"
_LESS = r"less|fewer|lower|smaller|shorter|lighter|cheaper|earlier|before"


def hierarchy_drafts(linked: Linked) -> Iterator[str]:
    """In a tree, "under" is the way that branches out and a boss is the other way, whatever the relation is called."""
    tree, named = linked.schema.hierarchy, _named(linked)
    down = linked.says(r"(under|below|beneath) §+")
    up = linked.says(rf"above §+|§+('s)? ({cues.SUPERIOR})\W*$|({cues.SUPERIOR}) of §+")
    if not tree or len(named) != 1 or named[0].field.entity is not tree.source or not (down or up):
        return
    (label, value), entity = named[0], tree.source
    own, other = f"{entity.name}.{label.name}", f"{tree.name}.{label.name}"
    shown, tested = (own, other) if bool(down) == tree.to_one else (other, own)
    shown = f"COUNT({shown})" if linked.says(cues.COUNT) else shown
    yield f"SELECT {shown} FROM {entity.name} WHERE {tested} = {literal(value)}"


def fallback_drafts(linked: Linked, failed: str) -> Iterator[str]:
    """`failed` is the model's draft, which may still have found the right column."""
    yield from _comparison(linked, failed)
    yield from _by_own_links(linked)
    yield from _by_count(linked)
    yield from _share(linked)


def _named(linked: Linked) -> list[Place]:
    return [each for each in linked.likeliest_places if each.field is each.field.entity.label]


def _comparison(linked: Linked, failed: str) -> Iterator[str]:
    """Is A larger than B? Which is larger, A or B?"""
    named, said = _named(linked), linked.says(f"({_MORE})|({_LESS})|(older)|younger")
    is_choice = linked.says(r"§+ or §+")
    if (
        not said
        or not (is_choice or linked.says(cues.YES_OR_NO))
        or len(named) != 2
        or named[0].field is not named[1].field
    ):
        return
    label, entity = named[0].field, named[0].field.entity
    ordered = [
        each for each in entity.fields if each.type in ("number", "date") and not each.is_key and not each.hidden
    ]
    fields = [each for each in ordered if re.search(rf"\b{each.name}\b", failed)]
    if len(fields) == 1:
        is_time = fields[0].type == "date" or fields[0].holds_years
        is_earlier = is_time and (said[3] or said[0] == "longer")  # who has been there longer began earlier
        is_more = not is_earlier and (said[1] or said[3] or (said[0] == "younger" and is_time))
        if is_choice:
            both, order = ", ".join(literal(each.value) for each in named), "DESC" if is_more else "ASC"
            rows = f"FROM {entity.name} WHERE {label.name} IN ({both})"
            yield f"SELECT {label.name} {rows} ORDER BY {fields[0].name} {order} LIMIT 1"
            return
        first, second = (
            f"(SELECT {fields[0].name} FROM {entity.name} WHERE {label.name} = {literal(each.value)})" for each in named
        )
        yield f"SELECT {first} {'>' if is_more else '<'} {second}"


def _by_own_links(linked: Linked) -> Iterator[str]:
    """Who has the most reports? Who earns more than their manager?"""
    loops = [each for each in linked.schema.references if each.source is each.target and each.source.label]
    loop = max(loops, key=lambda each: linked.support(each.name), default=None)
    if not loop or not loop.source.label or linked.support(loop.name) < _CLEAR:
        return
    entity, name = loop.source.name, loop.source.label.name
    if said := linked.says(r"most (?:direct )?(\w+)"):
        # Only the many can be counted: those who report to someone, or the followers and dependents of something.
        is_inward = loop.to_one or (not loop.from_one and re.search(r"(er|[ae]nt)s$", said[1]))
        shown, counted = (f"{loop.name}.{name}", f"{entity}.id") if is_inward else (f"{entity}.{name}", loop.name)
        yield f"SELECT {shown} FROM {entity} GROUP BY {shown} ORDER BY COUNT({counted}) DESC LIMIT 1"
    elif (said := linked.says(rf"(?:({_MORE})|{_LESS}) (\w+ )?than (their|its)")) and loop.to_one:
        figures = [each for each in loop.source.fields if each.type == "number" and not each.hidden and not each.is_key]
        field = max(figures, key=lambda each: linked.support(each.name), default=None)
        if field and linked.support(field.name) >= _MEANT:
            yield f"SELECT {name} FROM {entity} WHERE {field.name} {'>' if said[1] else '<'} {loop.name}.{field.name}"


def _share(linked: Linked) -> Iterator[str]:
    """What percentage of A is in B?"""
    said, links = linked.says(cues.SHARE), [each for each in linked.links if each.places and each.is_sure]
    if said and len(links) == 1 and (subject := _entity_in(linked, said.end(), len(linked.text))):
        (field, value), sign = links[0].places[0], "!=" if linked.is_denied(links[0].mention.start) else "="
        yield f"SELECT AVG({field!r} {sign} {literal(value)}) FROM {subject.name}"


def _by_count(linked: Linked) -> Iterator[str]:
    """Which A has the most B? Which A have more than 3 B?"""
    ranked = linked.says(r"(most|(?:highest|largest|greatest) number of)|fewest|least(?<!at least)")
    limit = next((each for each in linked.numbers if isinstance(each.number, int)), None)
    start = ranked.end() if ranked else limit.end if limit else None
    counted = _entity_in(linked, start, len(linked.text)) if start else None
    subject = _entity_in(linked, 0, start or 0, other=counted)
    said = linked.says(r"^\W*(?:which|what) (\w+)")
    fields = [
        each
        for each in linked.schema.fields()
        if said and not each.is_key and parts_of(each.name) == [singular(said[1])]
    ]
    if ranked and counted and len(fields) == 1:
        order = "DESC" if ranked[1] else "ASC"
        yield f"SELECT {fields[0]!r} FROM {counted.name} GROUP BY {fields[0]!r} ORDER BY COUNT(*) {order} LIMIT 1"
    if counted and not subject:  # "who" or "people" is whatever the counted rows are linked to, if that is one table
        linked_to = {end for each in linked.schema.references_of(counted) for end in (each.source, each.target)}
        people = [
            each for each in linked_to - {counted} if linked.lexicon.cosines(["person"], [each.name])[0, 0] >= _MEANT
        ]
        subject = people[0] if len(people) == 1 and linked.says("who|people") else None
    if not counted or not subject or not subject.label:
        return
    listing = (
        f"SELECT {subject.name}.{subject.label.name} FROM {subject.name} JOIN {counted.name} GROUP BY {subject.name}.id"
    )
    if ranked:
        yield f"{listing} ORDER BY COUNT(*) {'DESC' if ranked[1] else 'ASC'} LIMIT {limit.number if limit else 1}"
    elif limit and linked.says(rf"(than|least|most|exactly) {re.escape(limit.text.lower())} \w+(?<!\bbut)(?<!\band)"):
        yield f"{listing} HAVING COUNT(*) = {limit.number}"  # the words beside the number then give the sign


def _entity_in(linked: Linked, start: int, end: int, other: Entity | None = None) -> Entity | None:
    """The one that the first word of this stretch which speaks of any is most like."""
    for place, word in enumerate(linked.content):
        entities = [each for each in linked.schema.shown if each is not other]
        best = max(entities, key=lambda each: linked.likeness(each.name)[place], default=None)
        if best and start <= word.start < end and linked.likeness(best.name)[place] >= _MEANT:
            return best
    return None
