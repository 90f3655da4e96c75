"""Recognising a request for a recommendation, which would otherwise be read as a question about what is recorded."""

import re

from graphwright.graph.terms import plural
from graphwright.questions.linking import Linked
from graphwright.questions.readings import Reading

_TAKING = r"buy|order|try|get|read|watch|take"
_FORMS = (
    rf"(?:what|which) (?:(?P<kind>\w+) )?should (?P<who>.+) (?:{_TAKING})(?: next)?",
    r"(?:please )?(?:recommend|suggest) (?:an? |some )?(?P<kind>\w+) (?:for|to) (?P<who>.+)",
)


def read_recommendation(linked: Linked) -> Reading | None:
    """Only where the whole question has one of the usual forms, with one node's name and perhaps a kind."""
    graph, question = linked.graph, " ".join(linked.question.split()).rstrip(".?! ")
    kinds = {word.casefold(): kind for kind in graph.kinds.members for word in (kind, plural(kind))}
    for form in _FORMS:
        if (said := re.fullmatch(form, question, re.IGNORECASE)) and graph.names.matches(said["who"]):
            kind = kinds.get((said["kind"] or "").casefold())
            if kind or not said["kind"]:
                return Reading("suggest_links", {"node": said["who"], "top": 5, "kind": kind}, "suggest links")
    return None
