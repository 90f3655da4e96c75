"""Which questions about a graph with indexed documents are for the passages, and which for the query engine."""

import re
from collections.abc import Sequence

from graphwright.graph.passages import MENTIONS, PART_OF, REFERS_TO
from graphwright.graph.snapshot import Snapshot
from graphwright.questions.readings import Exchange, Reading

_OF_THE_INDEX = re.compile(
    r"(?i)\W*(please )?(how many|count|list|number of|which|what|show( me)?|name)"
    r"( (are|all|the|of|different|indexed))* "
    r"((documents|files|passages|entities|nodes|links)"
    r"((?: (are there|are indexed|do (you|we|I) have)| (are )?in (the|this|my) (store|graph|index|folder))*\W*$"
    r"| (are mentioned|mention|refer to|have (the most|the fewest|more than|no) \w* ?(passages|links))\b)"
    r"|(document|file|entity) (has|is mentioned) (the )?(most|fewest))"
)
_COUNTS_OR_LISTS = re.compile(r"(?i)\W*(please )?(how many|count|list)\b")
_REFERS_BACK = re.compile(
    r"(?i)^\W*(and|what about|how about)\b|\b(he|she|it|they|him|them|his|her|its|their|that one)\b"
)
_REMEMBERED = 400  # characters of a run of follow-ups
_LONGEST_FOLLOW_UP = 10  # words; a longer question has room for what its own pronouns mean


def is_about_the_index(message: str) -> bool:
    return bool(_OF_THE_INDEX.match(message))


def is_first_for_a_query(message: str, graph: Snapshot) -> bool:
    """A query can count extracted facts. Links that came from no document are known to it alone."""
    others = graph.remember("links beside the index", lambda: _other_links(graph))
    quotes = graph.links.columns.get("quote")
    return bool(others) and bool(
        _COUNTS_OR_LISTS.match(message) or not quotes or not all(quotes[row] for row in others)
    )


def _other_links(graph: Snapshot) -> list[int]:
    return [row for row, name in enumerate(graph.links.relations) if name not in (PART_OF, REFERS_TO, MENTIONS)]


def from_passages(message: str, earlier: Sequence[Exchange]) -> Reading:
    """A follow-up is asked together with the question before it, and with that one's answer."""
    follows = earlier and _REFERS_BACK.search(message) and len(message.split()) <= _LONGEST_FOLLOW_UP
    question = (
        f"{earlier[-1].question} {earlier[-1].short_answer}. {message}".replace(" . ", " ") if follows else message
    )
    return Reading("ask_documents", {"question": question}, "look in the documents", question=question[-_REMEMBERED:])
