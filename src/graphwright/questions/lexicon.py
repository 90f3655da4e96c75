"""How alike a word of a question is to a term of a graph, with what the examples add to the embedding."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import copy

import numpy as np

from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.learning.matrices import Dense
from graphwright.models.embedding.embedder import Embedder
from graphwright.prompts.examples import Example
from graphwright.prompts.words import WORD, same_stem, words_of

_ALIGNED = 0.25  # the least cosine at which an example's word is taken to stand for a term of its query
_SECOND_HAND = 0.9


class Lexicon:
    """The examples teach that `son` stands for a term such as `child`, and that `name` seldom stands for any."""

    def __init__(self, examples: Sequence[Example], embedder: Embedder) -> None:
        self._embedder = embedder
        self._uses, self._meanings = self._learn(examples)

    def using(self, embedder: Embedder) -> Lexicon:
        other = copy(self)
        other._embedder = embedder
        return other

    def likeness(self, phrases: Sequence[str], terms: Sequence[str]) -> Dense:
        """A row for each lower-case phrase, and a column for each term."""
        meanings = [self._meanings.get(phrase, Counter()) for phrase in phrases]
        known = list({term: None for each in meanings for term in each})
        direct, via = np.split(self.cosines([*phrases, *known], terms), [len(phrases)])
        for row, (phrase, meaning) in enumerate(zip(phrases, meanings, strict=True)):
            for term, times in meaning.items():
                sureness = _SECOND_HAND * (times / (self._uses[phrase] + 0.5)) ** 0.25
                direct[row] = np.maximum(direct[row], sureness * _sharpened(via[known.index(term)]))
        return direct

    def weight(self, word: str) -> float:
        """The chance that a word stands for a term."""
        return (self._meanings.get(word, Counter()).total() + 0.9) / (self._uses[word] + 1)

    def cosines(self, phrases: Sequence[str], terms: Sequence[str]) -> Dense:
        spoken = [words_of(term) or term for term in terms]
        vectors = self._embedder.embed([*phrases, *spoken])
        cosines: Dense = vectors[: len(phrases)] @ vectors[len(phrases) :].T
        starts = defaultdict(list)
        for column, term in enumerate(spoken):
            starts[term[:2]].append(column)
        for row, phrase in enumerate(phrases):
            cosines[row, [column for column in starts[phrase[:2]] if _spells(phrase, spoken[column])]] = 1
        return cosines

    def _learn(self, examples: Sequence[Example]) -> tuple[Counter[str], dict[str, Counter[str]]]:
        """How often each word occurs, and how often it stands for each term."""
        texts = [(plain_words(each), _spoken_terms(each)) for each in examples]
        rows = {word: row for row, word in enumerate({word: None for words, _ in texts for word in words})}
        columns = {term: column for column, term in enumerate({term: None for _, terms in texts for term in terms})}
        cosines = self.cosines(list(rows), list(columns))
        meanings: dict[str, Counter[str]] = defaultdict(Counter)
        for words, terms in texts:
            table = cosines[np.ix_([rows[word] for word in words], [columns[term] for term in terms])]
            while table.size and table.max() > _ALIGNED:
                row, column = np.unravel_index(table.argmax(), table.shape)
                meanings[words[row]][words_of(terms[column])] += 1
                table[row] = table[:, column] = 0
        return Counter(word for words, _ in texts for word in words), dict(meanings)


def _sharpened(cosines: Dense) -> Dense:
    """Two terms that are only loosely alike pass nothing on."""
    return np.clip((cosines - 0.35) / 0.4, 0, 1)


def plain_words(example: Example) -> list[str]:
    """The content words of an example's question that are no part of a name or value."""
    quoted = re.findall(r'"([^"]*)"', re.sub(r'(nodes|only)\("[^"]*"', "", example.query))
    names = set(WORD.findall(" ".join(quoted).lower()))
    words = WORD.findall(example.question.lower())
    return [word for word in words if word not in names and word not in FUNCTION_WORDS and not word.isdigit()]


def _spoken_terms(example: Example) -> list[str]:
    """A term whose value is given, as in `city == "Oslo"`, need not be spoken of."""
    query = re.sub(r'\w+ [=!]= "[^"]*"|(?<!nodes\()(?<!only\()"\w[^"]*"(?=[,)])', "", example.query)
    return [term.lstrip("?") for term in re.findall(r"\??\w+", query) if term in example.roles or term[0] == "?"]


def _spells(phrase: str, term: str) -> bool:
    """Whether the words are the term in another form, or what it abbreviates."""
    said, named = ([word for word in each.split() if word not in FUNCTION_WORDS] for each in (phrase, term))
    return 0 < len(said) == len(named) == len(phrase.split()) - (" of " in phrase) and all(
        same_stem(word, part) or (len(part) >= 4 and word.startswith(part))
        for word, part in zip(said, named, strict=True)
    )
