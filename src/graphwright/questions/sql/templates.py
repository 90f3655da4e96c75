"""Drafts that code writes, for a few forms of question that a small model often fails at. They are checked like any."""

import re
from collections.abc import Iterator

from graphwright.queries.syntax import literal
from graphwright.questions import cues
from graphwright.questions.linking import Linked, Place
from graphwright.questions.schema import Entity

_MEANT = 0.45  # the likeness of a word to a table's name
_MORE = r"more|greater|higher|larger|bigger|longer|heavier|taller|dearer|pricier|later|after|newer"
_LESS = r"less|fewer|lower|smaller|shorter|lighter|cheaper|earlier|before"


def hierarchy_drafts(linked: Linked) -> Iterator[str]:
    """In a tree, "under" is the way that branches out, whatever the relation is called."""
    said, named = linked.says(r"(?:(under|below|beneath)|above) §+"), _named(linked)
    if not said or len(named) != 1:
        return
    label, value = named[0]
    entity = label.entity
    loops = [
        each for each in linked.schema.references_from(entity) if each.target is entity and each.to_one != each.from_one
    ]
    if len(loops) == 1:
        own, other = f"{entity.name}.{label.name}", f"{loops[0].name}.{label.name}"
        shown, tested = (own, other) if bool(said[1]) == loops[0].to_one else (other, own)
        shown = f"COUNT({shown})" if linked.says(cues.COUNT) else shown
        yield f"SELECT {shown} FROM {entity.name} WHERE {tested} = {literal(value)}"


def fallback_drafts(linked: Linked, failed: str) -> Iterator[str]:
    """`failed` is the model's draft, which may still have found the right column."""
    yield from _comparison(linked, failed)
    yield from _by_count(linked)
    yield from _share(linked)


def _named(linked: Linked) -> list[Place]:
    return [each for each in linked.likeliest_places if each.field is each.field.entity.label]


def _comparison(linked: Linked, failed: str) -> Iterator[str]:
    """Is A larger than B?"""
    named, said = _named(linked), linked.says(f"({_MORE})|({_LESS})|(older)|younger")
    if not said or not linked.says(cues.YES_OR_NO) or len(named) != 2 or named[0].field is not named[1].field:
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
        first, second = (
            f"(SELECT {fields[0].name} FROM {entity.name} WHERE {label.name} = {literal(each.value)})" for each in named
        )
        yield f"SELECT {first} {'>' if is_more else '<'} {second}"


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
