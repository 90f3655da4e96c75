"""Scoring links by the probability that a model in this process gives to the target's name.

The model reads "source | relation |" once, and its next token then speaks for every possible target.
"""

import json
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import batched, chain

from graphwright.completion.reviewer import Evidence, Opinion
from graphwright.files import fingerprint
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.links.evidence import Fact
from graphwright.learning.links.predictor import Candidate
from graphwright.learning.matrices import Mask
from graphwright.models.cache import BlobCache
from graphwright.models.chat.local import LocalChatModel
from graphwright.models.chosen import Models
from graphwright.operations.link_results import confidence_of
from graphwright.prompts.budget import shorten
from graphwright.prompts.render import render, source_of

_QUESTIONS, _AT_ONCE = 48, 12
_DEPTH = 1000
_TOKENS_KEPT = 200
_LEAST_CHANCE = 1e-4  # below which the model's probabilities are noise
_WORTH_TELLING = 0.01
_LONGEST_NAME = 6  # words
_SHORTEST_START = 3  # letters; fewer could begin any name
_LINKS_SAMPLED = 1000


def has_names(graph: Snapshot) -> bool:
    """Whether most links join things with names, which a model may know. It knows nothing of `n12`."""
    links = graph.trusted_links
    step = len(links) // _LINKS_SAMPLED + 1
    ends = list(zip(links.sources[::step].tolist(), links.targets[::step].tolist(), strict=True))
    return 2 * len([pair for pair in ends if all(_name_of(graph, row) for row in pair)]) > len(ends)


def _name_of(graph: Snapshot, row: int) -> str:
    words = graph.texts.headings[row].split()
    return " ".join(words) if len(words) <= _LONGEST_NAME else ""


class Recall:
    template = "recall"
    indifferent = math.log(_LEAST_CHANCE)

    def __init__(self, models: Models, graph: Snapshot) -> None:
        self._models, self._graph = models, graph
        self._next_tokens: dict[str, dict[str, float]] = {}

    def depth(self, count: int, tested: bool) -> int:
        return _DEPTH if tested else 2 * count

    def test_batches(self, candidates: Sequence[Candidate], hidden: Mask) -> Iterator[list[int]]:
        return (list(chain(*batch)) for batch in batched(self._by_question(candidates), _AT_ONCE, strict=False))

    def shortlist(self, candidates: Sequence[Candidate]) -> list[int]:
        return list(chain(*self._by_question(candidates)))

    def review(self, candidates: Sequence[Candidate], places: list[int], evidence: Evidence) -> dict[int, Opinion]:
        self._ask({self._question(candidates[place]) for place in places})
        return {place: self._opinion(candidates[place]) for place in places}

    def _by_question(self, candidates: Sequence[Candidate]) -> list[list[int]]:
        """The places of the questions about which the ranker is least sure, since there is most to gain."""
        places, variances = defaultdict(list), defaultdict[str, float](float)
        for place, each in enumerate(candidates):
            if _name_of(self._graph, each.source) and _name_of(self._graph, each.target):
                places[question := self._question(each)].append(place)
                variances[question] += confidence_of(each.logit) * confidence_of(-each.logit)
        return [places[question] for question in sorted(places, key=lambda each: -variances[each])[:_QUESTIONS]]

    def _question(self, candidate: Candidate) -> str:
        relation = (candidate.relation or "related to").replace("_", " ")
        return f"{shorten(_name_of(self._graph, candidate.source), 30)} | {shorten(relation, 20)} |"

    def _ask(self, questions: set[str]) -> None:
        """The prompt holds nothing of the graph, so no hidden link can leak, and a reply serves after any edit."""
        version = fingerprint(self._models.chat_name, source_of(self.template))
        with BlobCache(self.template, version, self._models.cache) as store:
            keys = {question: fingerprint(question) for question in sorted(questions - self._next_tokens.keys())}
            cached = store.get(list(keys.values()))
            self._next_tokens |= {question: json.loads(cached[key]) for question, key in keys.items() if key in cached}
            for batch in batched(sorted(questions - self._next_tokens.keys()), _AT_ONCE, strict=False):
                model, prompt = self._models.chat_model, render(self.template)
                assert isinstance(model, LocalChatModel)
                replies = model.next_tokens(prompt.instructions, f"{prompt.question}\n", batch, _TOKENS_KEPT)
                self._next_tokens |= dict(zip(batch, map(_by_start, replies), strict=True))
                store.put({keys[question]: json.dumps(self._next_tokens[question]).encode() for question in batch})

    def _opinion(self, candidate: Candidate) -> Opinion:
        tokens, name = self._next_tokens[self._question(candidate)], _name_of(self._graph, candidate.target).casefold()
        own = _name_of(self._graph, candidate.source).casefold()
        starts = (name[:length] for length in range(min(_SHORTEST_START, len(name.split()[0])), len(name) + 1))
        # A model that knows nothing tends to repeat the source's name.
        chance = sum(
            tokens[start] / self._names_starting(start)
            for start in starts
            if start in tokens and not own.startswith(start)
        )
        asked = f"the “{candidate.relation}” of" if candidate.relation else "what goes with"
        source, target = (self._graph.label(row) for row in candidate[:2])
        fact = Fact("model", f"Asked for {asked} {source}, the model gives {target} a chance of {chance:.0%}.")
        return Opinion(math.log(chance + _LEAST_CHANCE), fact if chance >= _WORTH_TELLING else None)

    def _names_starting(self, start: str) -> int:
        return bisect_left(self._sorted_names, start + "\U0010ffff") - bisect_left(self._sorted_names, start)

    @cached_property
    def _sorted_names(self) -> list[str]:
        return sorted(_name_of(self._graph, row).casefold() for row in range(len(self._graph.nodes)))


def _by_start(tokens: Sequence[tuple[str, float]]) -> dict[str, float]:
    """Probabilities, added up over a token's spellings."""
    chances = defaultdict[str, float](float)
    for token, log_probability in tokens:
        chances[token.strip().casefold()] += math.exp(log_probability)
    return chances
