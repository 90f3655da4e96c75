"""Which nodes' texts mention which other nodes by name."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from graphwright.learning.matrices import Sparse, matrix

_LONGEST_NAME = 6
_MOST_NAMESAKES = 20
_WORDS = re.compile(r"\w+")


def heading(document: str) -> str:
    """A document starts with its node's name or title: "Bede. Bede was a monk" is about Bede."""
    return re.split(r"(?<!\b\w)\.\s|[:,]\s|\s\(", document[:200], maxsplit=1)[0]


def find_mentions(documents: Sequence[str]) -> Sparse:
    """Entry (u, v) is 1 where the text of u holds the heading of v, word for word."""
    named = defaultdict(list)
    for row, document in enumerate(documents):
        if 0 < len(name := tuple(_WORDS.findall(heading(document).casefold()))) <= _LONGEST_NAME:
            named[name].append(row)
    lengths = defaultdict(set)
    for name, rows in named.items():
        if len(rows) <= _MOST_NAMESAKES:
            lengths[name[0]].add(len(name))
    sources, targets = [], []
    for row, document in enumerate(documents):
        words = tuple(_WORDS.findall(document.casefold()))
        phrases = {words[start : start + size] for start, word in enumerate(words) for size in lengths.get(word, ())}
        found = [
            other
            for phrase in phrases
            if len(rows := named.get(phrase, [])) <= _MOST_NAMESAKES
            for other in rows
            if other != row
        ]
        sources += [row] * len(found)
        targets += found
    return matrix(np.array(sources, dtype=np.int64), np.array(targets, dtype=np.int64), (len(documents),) * 2)
