"""Giving the wordings of one relation one name."""

from collections.abc import Iterable

import numpy as np

from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.models.embedding.embedder import Embedder
from graphwright.models.embedding.encoder import Vectors
from graphwright.prompts.words import same_stem, words_of

_SAME_MEANING = 0.9
_PLACES = {"at": "in", "on": "in", "within": "in"}


class Wordings:
    """`works at` joins `worked in`. `founded by` stays apart from `founded`, since it points the other way."""

    def __init__(self, known: Iterable[str], embedder: Embedder) -> None:
        self._embedder = embedder
        self._names: dict[str, str] = {}
        self._by_ending: dict[str, list[tuple[str, Vectors]]] = {}
        known = sorted(known)
        for relation, vector in zip(known, embedder.embed(list(map(words_of, known))) if known else [], strict=True):
            self._add(relation, vector)

    def name_for(self, relation: str) -> str:
        if relation not in self._names:
            vector, words = self._embedder.embed([words_of(relation)])[0], words_of(relation).split()
            rivals = self._by_ending.get(_ending(relation), [])
            scores = [
                1.0 if _same_words(words, words_of(name).split()) else float(vector @ other) for name, other in rivals
            ]
            if max(scores, default=0) >= _SAME_MEANING:
                return min(
                    name for (name, _), score in zip(rivals, scores, strict=True) if np.isclose(score, max(scores))
                )
            self._add(relation, vector)
        return self._names[relation]

    def _add(self, relation: str, vector: Vectors) -> None:
        self._names[relation] = relation
        self._by_ending.setdefault(_ending(relation), []).append((relation, vector))


def _ending(relation: str) -> str:
    last = words_of(relation).rpartition(" ")[2]
    return _PLACES.get(last, last) if last in FUNCTION_WORDS else ""


def _same_words(first: list[str], second: list[str]) -> bool:
    """In another tense or number. An agent is not its object: employer is not employee."""
    first, second = ([word for word in words if word not in FUNCTION_WORDS] for words in (first, second))
    return 0 < len(first) == len(second) and all(
        same_stem(one, other)
        and (one == other or {one[-1], other[-1]} & {"s", "d", "g"})
        and not {one[-2:], other[-2:]} & {"er", "ee"}
        for one, other in zip(first, second, strict=True)
    )
