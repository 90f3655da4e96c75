"""The ways of seeing a node, and kernel ridge regression in each."""

from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from graphwright.graph.data import Indices
from graphwright.learning.adjacency import ties
from graphwright.learning.attributes import categories
from graphwright.learning.classes.population import Population
from graphwright.learning.hybrid import feature_vectors
from graphwright.learning.matrices import Dense, binary, blocks, filled_rows, row_sums, scaled, unit_rows
from graphwright.learning.terms import shared_terms
from graphwright.models.embedding.encoder import unit

_RIDGE = 0.5
_MOST_NEIGHBOUR_KINDS = 8


class View(NamedTuple):
    name: str
    side: str  # text or structure
    prior: float  # its weight where too few labels speak
    features: Any  # unit rows, dense or sparse


def centred(vectors: Dense) -> Dense:
    """Without what all texts of a large graph have in common."""
    written = filled_rows(vectors)
    common = vectors[written].sum(axis=0) / np.float32(written.sum() + 20)
    return unit((vectors - common) * written[:, None])


def views_of(population: Population, vectors: Dense | None) -> list[View]:
    """`vectors` are those of the whole graph's texts, if it has any."""
    texts, views, text = population.graph.texts, [], None
    if vectors is not None and any(population.documents):
        text = centred(population.own(vectors))
        words = shared_terms(population.documents, 1, texts.column_words).weights
        views += [View("meaning", "text", 3, text), *[View("words", "text", 1, words)] * bool(words.nnz)]
    own = [each.members for each in categories(population.nodes, texts.text_columns)]
    views += [View("categories", "text", 0.5, unit_rows(sparse.hstack(own, format="csr")))] if own else []
    if (features := feature_vectors(population.nodes)) is not None:
        views.append(View("numbers", "text", 0.5, features))
    if population.is_linked:
        views += _neighbour_views(population)
        if (base := features if text is None else text) is not None:
            mix = population.mix
            near = mix @ population.padded(base)
            far = mix @ (mix @ (mix @ near))
            views += [
                View("near", "structure", 1, centred(unit(population.own(near)))),
                View("far", "structure", 1, centred(unit(population.own(far)))),
            ]
        if vectors is not None and not population.is_everyone:
            others = population.mix[population.rows] @ (vectors - population.padded(population.own(vectors)))
            if others.any():
                views.append(View("texts of other kinds", "structure", 0.5, centred(unit(others))))
    return views


def _neighbour_views(population: Population) -> list[View]:
    """One for each kind of neighbour, or a product's many orders would drown its one supplier."""
    graph = population.graph
    rarity = np.log1p(len(graph.nodes) / (1 + row_sums(binary(ties(graph))))).astype(np.float32)
    around = scaled(binary(population.mix[population.rows]), columns=rarity)
    if population.is_everyone:
        return [View("neighbours", "structure", 0.5, unit_rows(around))]
    by_kind = {kind: sparse.csr_array(around[:, rows]) for kind, rows in graph.kinds.groups.items()}
    # A neighbour that no two nodes share says nothing.
    shared = [kind for kind, part in by_kind.items() if part.nnz > len(np.unique(part.indices))]
    shared.sort(key=lambda kind: -by_kind[kind].nnz)
    return [
        View(f"neighbours: {kind or 'no kind'}", "structure", 0.5, unit_rows(by_kind[kind]))
        for kind in shared[:_MOST_NEIGHBOUR_KINDS]
    ]


def regress(view: View, rows: Indices, targets: Dense) -> Dense:
    """Scores for every node. Each of `rows` gets what the others alone would predict for it."""
    known, mean = view.features[rows], targets.mean(axis=0)
    inverse = linalg.inv(_kernel(known, known) + _RIDGE * np.eye(len(rows), dtype=np.float32), assume_a="pos")
    weights = inverse @ (targets - mean)
    if not isinstance(known, np.ndarray):
        scores = view.features @ (known.T @ weights)
    else:
        everyone = blocks(np.arange(view.features.shape[0]), len(rows))
        scores = np.vstack([_kernel(view.features[block], known) @ weights for block in everyone])
    scores[rows] = targets - mean - weights / inverse.diagonal()[:, None]
    return np.asarray(scores, dtype=np.float32)


def _kernel(first: Any, second: Any) -> Dense:
    cosines: Any = first @ second.T
    if not isinstance(cosines, np.ndarray):
        return np.asarray(cosines.toarray(), np.float32)
    return np.asarray(np.expm1(cosines) / np.expm1(1), np.float32)
