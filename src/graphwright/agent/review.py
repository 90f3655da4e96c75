"""Asking the model about one candidate link."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from langchain_core.messages import AIMessage

from graphwright.errors import ReplyError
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
_PATIENCE = 4  # reviews in a row that may fail before the first has worked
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


class Reviewer:
    """One review that fails costs only its link. A model that fails them all is an error."""

    def __init__(self, asker: Asker, graph: Snapshot) -> None:
        self.asker, self._graph = asker, graph
        self._failures: list[ReplyError] = []
        self._has_judged = False

    def review(self, candidate: Candidate, facts: Sequence[Fact]) -> Verdict | ReplyError:
        """The model picks its reason among the facts, so it cannot state a false one."""
        try:
            reply, message = self.asker.ask(review_question(self._graph, candidate, facts))
        except ReplyError as error:
            self._failures.append(error)
            if len(self._failures) >= _PATIENCE:
                self.require_a_verdict()
            return error
        self._has_judged = True
        accepts = reply.verdict == "yes"
        fact = facts[reply.evidence - 1] if 1 <= reply.evidence <= len(facts) else facts[0]
        return Verdict(accepts, _log_odds(message, accepts), fact)

    def require_a_verdict(self) -> None:
        if self._failures and not self._has_judged:
            raise self._failures[0]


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
