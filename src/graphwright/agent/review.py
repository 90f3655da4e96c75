"""Asking the model about one candidate link."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from langchain_core.messages import AIMessage

from graphwright.graph.snapshot import Snapshot
from graphwright.learning.links.evidence import Fact
from graphwright.learning.links.predictor import Candidate
from graphwright.prompts import verdicts
from graphwright.prompts.asking import Asker, Question
from graphwright.prompts.budget import shorten
from graphwright.prompts.graph_text import introduce
from graphwright.prompts.replies import Review, review_schema

TEMPLATE = "review"
_MOST_FACTS = 4
_FACT_TOKENS = 120
_DESCRIPTION_TOKENS = 50
_CERTAIN = 8.0  # the log-odds of a verdict that comes without probabilities


class Verdict(NamedTuple):
    accepts: bool
    log_odds: float  # of yes against no
    fact: Fact


def review_question(graph: Snapshot, candidate: Candidate, facts: Sequence[Fact]) -> Question[Review]:
    source, target, relation, _ = candidate
    shown = [shorten(fact.text, _FACT_TOKENS) for fact in facts[:_MOST_FACTS]]

    def read_plain(text: str) -> Review:
        return Review(verdict="yes" if verdicts.accepts(text, graph, source, target) else "no")

    variables = {
        "source": graph.label(source),
        "target": graph.label(target),
        "source_introduced": introduce(graph, source, _DESCRIPTION_TOKENS),
        "target_introduced": introduce(graph, target, _DESCRIPTION_TOKENS),
        "relation": relation and shorten(relation, 20),
        "facts": shown,
    }
    return Question(TEMPLATE, variables, Review, review_schema(len(shown)), read_plain)


def review(asker: Asker, graph: Snapshot, candidate: Candidate, facts: Sequence[Fact]) -> Verdict:
    """The model picks its reason among the facts, so it cannot state a false one."""
    reply, message = asker.ask(review_question(graph, candidate, facts))
    accepts = reply.verdict == "yes"
    fact = facts[reply.evidence - 1] if 1 <= reply.evidence <= len(facts) else facts[0]
    return Verdict(accepts, _log_odds(message, accepts), fact)


def _log_odds(message: AIMessage, accepts: bool) -> float:
    """From the probabilities at the verdict's token, where the model gives any."""

    def word(entry: dict[str, str]) -> str:
        return entry["token"].strip(' "').lower()

    tokens = (message.response_metadata.get("logprobs") or {}).get("content") or []
    for token in reversed(tokens):
        if word(token) == ("yes" if accepts else "no") and (options := token.get("top_logprobs")):
            yes, no = (
                sum(math.exp(each["logprob"]) for each in options if word(each) == side) for side in ("yes", "no")
            )
            return math.log((yes + math.exp(-_CERTAIN)) / (no + math.exp(-_CERTAIN)))
    return _CERTAIN if accepts else -_CERTAIN
