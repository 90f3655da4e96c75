"""Classifying by what the classes are called."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import linalg, special

from graphwright.learning.classes.population import Population
from graphwright.learning.classes.views import centred
from graphwright.learning.matrices import Dense, filled_rows
from graphwright.learning.terms import TermIndex
from graphwright.models.embedding.embedder import Embedder
from graphwright.models.embedding.encoder import unit

_PHRASINGS = ("{}", "This text is about {}.", "an article in the category {}", "Category: {}")
_WORDS = 0.5  # the weight of a class's very words in a text, beside its meaning
_EVEN = 0.4  # how far a class that is near every text is held back
_DESCRIPTION = 0.7
_RIDGE = 20.0


def name_scores(
    names: Sequence[str], descriptions: Sequence[str], documents: Sequence[str], vectors: Dense, embedder: Embedder
) -> Dense:
    """How well each class fits each node's text, with a spread of 1."""
    spoken = [re.sub(r"[_\s]+", " ", name) for name in names]
    meanings = unit(
        np.sum([embedder.embed(list(map(form.format, spoken)), queries=True) for form in _PHRASINGS], axis=0)
    )
    meanings = unit(meanings + np.float32(_DESCRIPTION) * embedder.embed(descriptions, queries=True))
    scores = vectors @ meanings.T + _WORDS * TermIndex(documents).scores(spoken).T
    written = filled_rows(vectors)
    scores -= _EVEN * scores[written].mean(axis=0) * written[:, None] * (len(vectors) / (len(vectors) + 50))
    return _spread((scores - scores.mean(axis=1, keepdims=True)).astype(np.float32))


def from_names(scores: Dense, vectors: Dense, population: Population | None) -> Dense:
    """Chances for each class. The names' verdict is spread over the links, and a linear model then learns from it.

    `population` is None to ignore the links.
    """
    features = text = centred(vectors)
    if population is not None and population.is_linked:
        scores = _spread(scores + population.smoothed(scores))
        features = np.hstack([text, centred(unit(population.smoothed(text)))])
    logits, gram = 4 * scores, linalg.cho_factor(features.T @ features + _RIDGE * np.eye(features.shape[1]))
    for _ in range(2):
        chances = special.softmax(logits, axis=1)
        shares = chances.mean(axis=0)
        learned = features @ linalg.cho_solve(gram, features.T @ (chances - shares)).astype(np.float32)
        logits = 2 * scores + 6 * (learned + shares)
    return np.asarray(special.softmax(logits / 2, axis=1), dtype=np.float32)  # halved, as it has only its own word


def _spread(scores: Dense) -> Dense:
    return np.asarray(scores / (scores.std() or 1), dtype=np.float32)
