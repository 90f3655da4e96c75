"""The ways of seeing a node, and kernel ridge regression in each."""

from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from graphwright.graph.data import Indices
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.adjacency import smoothing, ties
from graphwright.learning.attributes import categories
from graphwright.learning.hybrid import feature_vectors
from graphwright.learning.matrices import Dense, binary, blocks, filled_rows, row_sums, scaled, unit_rows
from graphwright.learning.terms import shared_terms
from graphwright.models.embedding.encoder import unit

_RIDGE = 0.5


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


def views_of(graph: Snapshot, vectors: Dense | None) -> list[View]:
    links, views = ties(graph), []
    if vectors is not None:
        text = centred(vectors)
        words = shared_terms(graph.texts.documents, 1, graph.texts.column_words).weights
        views += [View("meaning", "text", 3, text), *[View("words", "text", 1, words)] * bool(words.nnz)]
    own = [each.members for each in categories(graph.nodes, graph.texts.text_columns)]
    views += [View("categories", "text", 0.5, unit_rows(sparse.hstack(own, format="csr")))] if own else []
    if (features := feature_vectors(graph.nodes)) is not None:
        views.append(View("numbers", "text", 0.5, features))
    if links.nnz:
        rarity = np.log1p(len(graph.nodes) / (1 + row_sums(binary(links)))).astype(np.float32)
        mix = smoothing(links)
        views.append(View("neighbours", "structure", 0.5, unit_rows(scaled(binary(mix), columns=rarity))))
        if (base := text if vectors is not None else features) is not None:
            near = mix @ base
            far = mix @ (mix @ (mix @ near))
            views += [
                View("near", "structure", 1, centred(unit(near))),
                View("far", "structure", 1, centred(unit(far))),
            ]
    return views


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
