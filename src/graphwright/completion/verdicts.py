"""Asking a model for a yes or a no on each link."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import batched, chain

import numpy as np
from langchain_core.messages import AIMessage

from graphwright.completion.reviewer import Evidence, Opinion
from graphwright.errors import ReplyError
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.links.evidence import Fact
from graphwright.learning.links.predictor import Candidate
from graphwright.learning.matrices import Mask
from graphwright.models.chosen import Models
from graphwright.progress import note, progress
from graphwright.prompts import verdicts
from graphwright.prompts.asking import Asker, Question
from graphwright.prompts.budget import shorten
from graphwright.prompts.graph_text import introduce
from graphwright.prompts.replies import Review, review_schema

TEMPLATE = "review"
_PAIRS, _PAIRS_AT_ONCE = 32, 4
_LEAST_DEPTH, _MOST_DEPTH = 30, 100
_MOST_FACTS = 4
_FACT_TOKENS = 120
_DESCRIPTION_TOKENS = 50
_PATIENCE = 4  # reviews in a row that may fail before the first has worked
_CERTAIN = 8.0  # the log-odds of a verdict that comes without probabilities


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


class Verdicts:
    """One review that fails leaves its link to the ranker. A model that fails them all is an error."""

    template = TEMPLATE
    indifferent = 0.0
    hears_every_answer = False

    def __init__(self, models: Models, graph: Snapshot) -> None:
        self._models, self._graph = models, graph
        self._has_judged = False

    def depth(self, count: int, tested: bool) -> int:
        return min(max(2 * count, _LEAST_DEPTH) if tested else 2 * count, _MOST_DEPTH)

    def test_batches(self, candidates: Sequence[Candidate], hidden: Mask) -> Iterator[list[int]]:
        """Each review is a request, so a hidden link comes with just one false one, which the ranker rates alike."""
        logits = np.array([each.logit for each in candidates])
        true, false = np.flatnonzero(hidden), np.flatnonzero(~hidden).tolist()
        drawn = np.random.default_rng(0).permutation(true)[: min(_PAIRS, len(false))].tolist()
        pairs = [(place, false.pop(int(np.abs(logits[false] - logits[place]).argmin()))) for place in drawn]
        return (list(chain(*batch)) for batch in batched(pairs, _PAIRS_AT_ONCE, strict=False))

    def shortlist(self, candidates: Sequence[Candidate]) -> list[int]:
        return list(range(len(candidates)))

    def review(self, candidates: Sequence[Candidate], places: list[int], evidence: Evidence) -> dict[int, Opinion]:
        opinions, failures = {}, list[ReplyError]()
        with progress("Reviewing links", len(places), "links", shown=len(places) > 2 * _PAIRS_AT_ONCE) as bar:
            for place in places:
                try:
                    opinions[place] = self._opinion(candidates[place], evidence(place))
                    self._has_judged = True
                except ReplyError as error:
                    failures.append(error)
                    if not self._has_judged and len(failures) >= min(_PATIENCE, len(places)):
                        raise
                bar.update()
        if failures:
            note(f"{len(failures)} of {len(places)} reviews are left out. {failures[0]}")
        return opinions

    def _opinion(self, candidate: Candidate, facts: Sequence[Fact]) -> Opinion:
        """The model picks its reason among the facts, so it cannot state a false one."""
        reply, message = self._asker.ask(review_question(self._graph, candidate, facts))
        accepts = reply.verdict == "yes"
        fact = facts[reply.evidence - 1] if 1 <= reply.evidence <= len(facts) else facts[0]
        return Opinion(_log_odds(message, accepts), fact, accepts)

    @cached_property
    def _asker(self) -> Asker:
        return Asker(self._models.chat_model)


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
