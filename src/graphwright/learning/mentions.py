"""Which nodes' texts mention which other nodes by name."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from graphwright.learning.matrices import Sparse, matrix

_LONGEST_NAME = 6
_MOST_NAMESAKES = 20
_WORDS = re.compile(r"\w+")


def find_mentions(texts: Sequence[str], names: Sequence[str]) -> Sparse:
    """Entry (u, v) is 1 where the text of u holds the name of v, word for word."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    def words(text: str) -> tuple[str, ...]:
        """Case counts only where it alone tells a name from a common word: Will and will, US and us."""
        return tuple(word if word.lower() in ENGLISH_STOP_WORDS else word.casefold() for word in _WORDS.findall(text))

    holders = defaultdict(list)
    for row, name in enumerate(names):
        if 0 < len(key := words(name)) <= _LONGEST_NAME and len(name) > 1:
            holders[key].append(row)
    named = {key: rows for key, rows in holders.items() if len(rows) <= _MOST_NAMESAKES}
    lengths = defaultdict(set)
    for key in named:
        lengths[key[0]].add(len(key))
    sources, targets = [], []
    for row, text in enumerate(texts):
        run = words(text)
        phrases = {run[start : start + size] for start, word in enumerate(run) for size in lengths.get(word, ())}
        found = [other for phrase in phrases if row not in (rows := named.get(phrase, [])) for other in rows]
        sources += [row] * len(found)
        targets += found
    return matrix(np.array(sources, dtype=np.int64), np.array(targets, dtype=np.int64), (len(texts),) * 2)
