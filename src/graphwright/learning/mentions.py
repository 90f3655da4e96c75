"""Which nodes' texts mention which other nodes by name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from graphwright.learning.matrices import Sparse, matrix

_LONGEST_NAME = 6
_MOST_NAMESAKES = 20
_WORDS = re.compile(r"\w+")


type Words = tuple[str, ...]
type Occurrence = tuple[int, int, list[int]]  # where it starts, how many words it has, and the places of the phrase


class Phrases:
    """Finds any of many phrases in a run of words. One with more than `most_namesakes` is left out."""

    def __init__(self, phrases: Sequence[Words], most_namesakes: int) -> None:
        places = defaultdict[Words, list[int]](list)
        for place, phrase in enumerate(phrases):
            places[phrase].append(place)
        self._places = {phrase: own for phrase, own in places.items() if phrase and len(own) <= most_namesakes}
        lengths = defaultdict[str, set[int]](set)
        for phrase in self._places:
            lengths[phrase[0]].add(len(phrase))
        self._lengths = {word: sorted(own, reverse=True) for word, own in lengths.items()}

    def all_in(self, run: Words) -> Iterator[Occurrence]:
        for start, word in enumerate(run):
            for size in self._lengths.get(word, ()):
                if start + size <= len(run) and (places := self._places.get(run[start : start + size])):
                    yield start, size, places

    def longest_in(self, run: Words) -> Iterator[Occurrence]:
        """Without those that lie inside another."""
        covered = 0
        for start, size, places in self.all_in(run):
            if start + size > covered:
                covered = start + size
                yield start, size, places


def find_mentions(texts: Sequence[str], names: Sequence[str]) -> Sparse:
    """Entry (u, v) is 1 where the text of u holds the name of v, word for word."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    def words(text: str) -> tuple[str, ...]:
        """Case counts only where it alone tells a name from a common word: Will and will, US and us."""
        return tuple(word if word.lower() in ENGLISH_STOP_WORDS else word.casefold() for word in _WORDS.findall(text))

    keys = [key if len(key := words(name)) <= _LONGEST_NAME and len(name) > 1 else () for name in names]
    phrases, sources, targets = Phrases(keys, _MOST_NAMESAKES), list[int](), list[int]()
    for row, text in enumerate(texts):
        found = {other for *_, rows in phrases.all_in(words(text)) if row not in rows for other in rows}
        sources += [row] * len(found)
        targets += found
    return matrix(np.array(sources, dtype=np.int64), np.array(targets, dtype=np.int64), (len(texts),) * 2)
