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
_WORTH_TELLING, _WORTH_FOLLOWING = 0.01, 0.3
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
    hears_every_answer = True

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
        self._ask({line for place in places for line in self._follow_ups(candidates[place]).values()})
        return {place: self._opinion(candidates[place]) for place in places}

    def _by_question(self, candidates: Sequence[Candidate]) -> list[list[int]]:
        """The places of the questions about which the ranker is least sure, since there is most to gain."""
        places, variances = defaultdict(list), defaultdict[str, float](float)
        for place, each in enumerate(candidates):
            source, target = (_letters(_name_of(self._graph, row))[:_SHORTEST_START] for row in each[:2])
            if source and target and source != target:  # a model that knows nothing tends to repeat the source's name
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

    def _follow_ups(self, candidate: Candidate) -> dict[str, str]:
        """For each likely start of the target's name, the line that tells how it goes on: New York, or New Delhi."""
        question, name = self._question(candidate), _name_of(self._graph, candidate.target)
        return {
            start: f"{question} {name[: len(start)]}"
            for start, chance in self._starts(question, name).items()
            if chance >= _WORTH_FOLLOWING and start != _letters(name)
        }

    def _starts(self, question: str, name: str) -> dict[str, float]:
        word = name.split()[0].casefold()
        return _beginnings(word, self._next_tokens[question], min(_SHORTEST_START, len(word)))

    def _opinion(self, candidate: Candidate) -> Opinion:
        name = _name_of(self._graph, candidate.target)
        starts, whole = self._starts(self._question(candidate), name), _letters(name)
        for start, line in self._follow_ups(candidate).items():
            so_far, further = starts.pop(start), _beginnings(whole[len(start) :], self._next_tokens[line], 1)
            starts |= {start + more: starts.get(start + more, 0) + so_far * chance for more, chance in further.items()}
        certain = starts.pop(whole, 0)
        chance = certain + sum(each / self._names_starting(start) for start, each in starts.items())
        asked = f"the “{candidate.relation}” of" if candidate.relation else "what goes with"
        source, target = (self._graph.label(row) for row in candidate[:2])
        what, told = (target, certain) if 2 * certain > chance else (f"a name like {target}", sum(starts.values()))
        fact = Fact("model", f"Asked for {asked} {source}, the model gives {what} a chance of {told:.0%}.")
        return Opinion(math.log(chance + _LEAST_CHANCE), fact if chance >= _WORTH_TELLING else None)

    def _names_starting(self, start: str) -> int:
        return bisect_left(self._sorted_names, start + "\U0010ffff") - bisect_left(self._sorted_names, start)

    @cached_property
    def _sorted_names(self) -> list[str]:
        return sorted(_letters(_name_of(self._graph, row)) for row in range(len(self._graph.nodes)))


def _letters(name: str) -> str:
    return name.casefold().replace(" ", "")


def _beginnings(text: str, chances: dict[str, float], shortest: int) -> dict[str, float]:
    """Those of the tokens that the text begins with."""
    return {start: chances[start] for length in range(shortest, len(text) + 1) if (start := text[:length]) in chances}


def _by_start(tokens: Sequence[tuple[str, float]]) -> dict[str, float]:
    """Probabilities, added up over a token's spellings."""
    chances = defaultdict[str, float](float)
    for token, log_probability in tokens:
        chances[token.strip().casefold()] += math.exp(log_probability)
    return chances
