"""Vectors that join what a node says with where it sits."""

from collections.abc import Sequence

import numpy as np

from graphwright.graph.data import Indices, Nodes, has_any, taken
from graphwright.learning.attributes import numbers, vector_columns
from graphwright.learning.matrices import Dense, Sparse, filled_rows
from graphwright.learning.surroundings import Surroundings
from graphwright.models.embedding.encoder import unit

OWN_FEATURES = 0.3  # of the structural block, where there are links too
_ROWS_AT_ONCE = 1024
_PAIRS = 2000
_WEIGHT_RANGE = 0.1, 0.35


def joined(blocks: Sequence[tuple[float, Dense]]) -> Dense:
    """Unit vectors whose cosine is the weighted mean of the blocks' cosines."""
    kept = [(np.float32(np.sqrt(weight)), block) for weight, block in blocks if weight > 0]
    result = np.empty((len(kept[0][1]), sum(block.shape[1] for _, block in kept)), dtype=np.float32)
    for start in range(0, len(result), _ROWS_AT_ONCE):  # so that no second copy of it all is needed
        rows = slice(start, start + _ROWS_AT_ONCE)
        result[rows] = unit(np.hstack([weight * unit(block[rows]) for weight, block in kept]))
    return result


def structure_vectors(links: Sparse, nodes: Nodes) -> Dense | None:
    places = Surroundings(links).vectors() if links.nnz else None
    blocks = [(1 - OWN_FEATURES, places), (OWN_FEATURES, feature_vectors(nodes))]
    present = [(weight, block) for weight, block in blocks if block is not None]
    return joined(present) if present else None


def nodes_at(nodes: Nodes, rows: Indices) -> Nodes:
    """These nodes with the attributes that they have. Among all, one kind's numbers would look mostly missing."""
    if len(rows) == len(nodes):
        return nodes
    columns = {name: cells for name, cells in nodes.columns.items() if has_any(cells, rows)}
    return Nodes(taken(nodes.ids, rows), {name: taken(cells, rows) for name, cells in columns.items()})


def feature_vectors(nodes: Nodes) -> Dense | None:
    """A number becomes an angle by its quantile, so that near values have a high cosine."""
    angles = [np.pi * number.quantiles for number in numbers(nodes)]
    blocks = [np.nan_to_num(np.column_stack([np.cos(angle), np.sin(angle)])) for angle in angles]
    blocks += [vectors / np.maximum(np.abs(vectors).max(axis=0), 1e-9) for vectors in vector_columns(nodes).values()]
    return joined([(1, block) for block in blocks]) if blocks else None


def structure_weight(links: Sparse, text: Dense) -> float:
    """Higher the more that linked nodes are alike in text, since then the links are about the same things."""
    cells, random, written = links.tocoo(), np.random.default_rng(0), filled_rows(text)
    known = np.flatnonzero(written[cells.row] & written[cells.col])
    if len(known) < 20:
        return round(sum(_WEIGHT_RANGE) / 2, 2)
    pairs = random.choice(known, _PAIRS)
    own, strangers = text[cells.row[pairs]], text[random.choice(np.flatnonzero(written), _PAIRS)]
    auc = np.mean((own * text[cells.col[pairs]]).sum(axis=1) > (own * strangers).sum(axis=1))
    return round(float(np.interp(auc, (0.5, 1), _WEIGHT_RANGE)), 2)
