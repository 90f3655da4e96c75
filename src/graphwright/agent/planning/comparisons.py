"""Which comparison the words around a number ask for, as learned from the examples."""

import re
from collections.abc import Sequence

import numpy as np

from graphwright.array_cache import Arrays
from graphwright.learning import labelling
from graphwright.learning.matrices import Dense
from graphwright.models.embedding.embedder import Embedder
from graphwright.prompts.examples import Example
from graphwright.prompts.words import NUMBER, number_in

COMPARISONS = ("==", "!=", ">", ">=", "<", "<=")
_PIECES = re.compile(r"[^\W\d_]+|[<>=!+]+|\d[\d,.-]*")


def learn_comparisons(examples: Sequence[Example], embedder: Embedder) -> Arrays:
    cases = [
        (_around(example.question, *match.span()), sign)
        for example in examples
        for sign, number in re.findall(r" ([<>!=]=?) (-?[\d.]+)\)", example.query)
        for match in NUMBER.finditer(example.question)
        if number_in(match) == float(number)
    ]
    cues = sorted({cue for (before, after), _ in cases for cue in _cues(before, after)})
    labels = np.array([[sign == each for each in COMPARISONS] for _, sign in cases], dtype=np.float32)
    features = _features([around for around, _ in cases], cues, embedder)
    return labelling.train(features, labels) | {"cues": np.array(cues)}


def comparison_doubts(learned: Arrays, embedder: Embedder, question: str, start: int, end: int) -> dict[str, float]:
    features = _features([_around(question, start, end)], learned["cues"].tolist(), embedder)
    doubts = np.logaddexp(0, -labelling.log_odds(learned, features)[0])
    return dict(zip(COMPARISONS, np.minimum(doubts - doubts.min(), 6).tolist(), strict=True))


def _around(question: str, start: int, end: int) -> tuple[list[str], list[str]]:
    before, after = (
        [re.sub(r"\d.*", "N", piece) for piece in _PIECES.findall(part.lower())]
        for part in (question[:start], question[end:])
    )
    return before[-3:], after[:3]


def _cues(before: list[str], after: list[str]) -> set[str]:
    runs = [f"{' '.join(before[-size:])} _" for size in (1, 2, 3)] + [f"_ {' '.join(after[:size])}" for size in (1, 2)]
    return {*runs, *(f"{word} .." for word in before), *(f".. {word}" for word in after)}


def _features(arounds: Sequence[tuple[list[str], list[str]]], cues: list[str], embedder: Embedder) -> Dense:
    bags = np.array([[cue in own for cue in cues] for own in (_cues(*each) for each in arounds)], dtype=np.float32)
    return np.hstack([bags, 3 * embedder.embed([" ".join([*before[-2:], "N"]) for before, _ in arounds])])
