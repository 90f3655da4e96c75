"""How well the words of a question bear out the attributes and relations that a query uses."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.prompts.words import WORD
from graphwright.questions.lexicon import Lexicon
from graphwright.questions.mentions import Mention
from graphwright.questions.vocabulary import BUILT_IN, Vocabulary

RELATED = 0.25  # the cosine from which a word is taken to speak of a term
_CLEAR = 0.2  # and by how much more it clearly does
_NATS = 8.0  # for each unit of cosine
_SPELLED = 0.85
_ANY_WORD = 0.06  # the gain for accounting for a word at all
_ORDER = 0.5
_LONGEST_PHRASE = 3


class Use(NamedTuple):
    term: str
    in_order: bool = False  # a step away from the node that the question names


class Support:
    """`phrases` are the runs of words outside the mentions, as their first word and the word after their last."""

    def __init__(self, question: str, mentions: Sequence[Mention], vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        names = [each for each in mentions if each.weight > 0.5 and (each.known or each.number is not None)]
        self._words = list(WORD.finditer(question))
        free = [not any(each.start <= word.start() < each.end for each in names) for word in self._words]
        texts = [word[0].lower() for word in self._words]
        self._phrases = [
            (first, end)
            for first in range(len(texts))
            for end in range(first + 1, min(first + _LONGEST_PHRASE, len(texts)) + 1)
            if all(free[first:end])
            and texts[end - 1] not in FUNCTION_WORDS
            and sum(word not in FUNCTION_WORDS for word in texts[first:end]) <= 2
            and (texts[first] not in FUNCTION_WORDS or end - first == 2)
            and "s" not in texts[first:end]
        ]
        self._starting_at: list[list[tuple[int, int]]] = [[] for _ in texts]  # each phrase's row and end
        for row, (first, end) in enumerate(self._phrases):
            self._starting_at[first].append((row, end))
        self._texts = [" ".join(texts[first:end]) for first, end in self._phrases]
        own, terms = len(vocabulary.terms), list(dict.fromkeys([*vocabulary.terms, *BUILT_IN]))
        self._kinds = set(vocabulary.kinds)
        self._columns = {term: column for column, term in enumerate(terms)}
        self._likeness = lexicon.likeness(self._texts, terms)
        self._likeness[:, own:] *= (
            self._likeness[:, own:] > _SPELLED
        )  # what is built in has the examples to speak for it
        self._weights = np.array(
            [max(lexicon.weight(word) for word in text.split() if word not in FUNCTION_WORDS) for text in self._texts]
        )
        # A word that spells a term speaks of it, however seldom it does so in other graphs.
        gains = np.where(self._likeness > RELATED, self._likeness - RELATED + _ANY_WORD, 0)
        self._gains = gains * np.maximum(self._weights[:, None], self._likeness > _SPELLED)
        self.of = cache(self._of)
        self._explained_from, self._best_possible = cache(self._find_explained_from), cache(self._find_best_possible)

    def _of(self, term: str) -> float:
        return float(self._likeness[:, self._columns[term]].max(initial=0))

    def doubt(self, term: str) -> float:
        """For using a term that no word speaks of."""
        return 0.0 if term in BUILT_IN else _NATS * max(0.0, RELATED + _CLEAR - self.of(term))

    def unexplained(self, uses: Sequence[Use], anchor: int | None, quoted: Sequence[Mention]) -> float:
        """The doubt for words that speak of terms which the query leaves out, or takes in another order."""
        terms = tuple(
            sorted(
                [use.term for use in uses if use.term not in self._kinds]
                + list({use.term for use in uses} & self._kinds)
            )
        )
        inside = {
            number
            for number, word in enumerate(self._words)
            if any(each.start <= word.start() < each.end for each in quoted)
        }
        doubt = self._best_possible(frozenset(inside)) - self.explained(terms)
        steps = [use.term for use in uses if use.in_order]
        for term in set(steps) if len(steps) > 1 else ():  # each step should have a word of its own
            at = terms.index(term)
            own = self.explained(terms) - self.explained(terms[:at] + terms[at + 1 :])
            doubt += max(0.0, _CLEAR - own - self.doubt(term) / _NATS) + max(0.0, _CLEAR - 4 * own)
        if anchor is not None and len(steps) > 1:
            doubt += _ORDER * (self.explained(tuple(sorted(steps))) - self._explained_in_order(steps, anchor))
        return _NATS * max(doubt, 0.0)

    def explained(self, terms: tuple[str, ...]) -> float:
        """The most that these terms gain from the words, with each word used once.

        So is each term, except that a kind may be spelled out any number of times.
        """
        return self._explained_from(terms)[0]

    def _find_explained_from(self, terms: tuple[str, ...]) -> list[float]:
        """For each word, what the terms gain from there on."""
        best = [0.0] * (len(self._words) + 1)
        for first in reversed(range(len(self._words))):
            best[first] = best[first + 1]
            for (row, end), (number, term) in product(self._starting_at[first], enumerate(terms)):
                if (gain := float(self._gains[row, self._columns[term]])) > 0:
                    again = term in self._kinds and self._likeness[row, self._columns[term]] > _SPELLED
                    rest = best if again else self._explained_from(terms[:number] + terms[number + 1 :])
                    best[first] = max(best[first], gain + rest[end])
        return best

    def _find_best_possible(self, without: frozenset[int]) -> float:
        best = [0.0] * (len(self._words) + 1)
        for row, (first, end) in reversed(list(enumerate(self._phrases))):
            best[first] = max(
                best[first], float(self._gains[row].max(initial=0)) * (first not in without) + max(best[end:])
            )
        return max(best)

    def _explained_in_order(self, steps: Sequence[str], anchor: int) -> float:
        """A noun phrase is read from its name outwards: first what follows the name, then what precedes it."""
        count = len(self._words)
        middle = next((number for number, word in enumerate(self._words) if word.start() >= anchor), count)
        best = np.zeros(count + 1)  # by how many words, in that order, are used up
        for step in steps:
            longer = best.copy()
            for row, (first, end) in enumerate(self._phrases):
                near, far = (first - middle, end - middle) if first >= middle else (count - end, count - first)
                longer[far] = max(longer[far], best[near] + self._gains[row, self._columns[step]])
            best = np.maximum.accumulate(longer)
        return float(best[-1])
