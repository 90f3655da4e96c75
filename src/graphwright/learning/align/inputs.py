"""What the GNN reads: a row for each node, and a sample of the links around a batch."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphwright.array_cache import Arrays
from graphwright.graph.data import Indices, Nodes
from graphwright.learning.attributes import as_numbers, numbers, vector_columns
from graphwright.learning.matrices import Dense, Sparse, filled_rows, inverse_power, row_sums, scaled
from graphwright.models.embedding.encoder import unit

FANOUTS = 64, 16  # the most neighbours that a node has in a batch, at each hop
_FEATURES = 0.3  # the length of the numeric block, beside a text's 1


class Scaler(NamedTuple):
    """Fixed when the aligner is trained, so that a node added later is read like the others."""

    text_mean: Dense
    widths: Mapping[str, int]
    mean: Dense
    spread: Dense

    @classmethod
    def fit(cls, nodes: Nodes, vectors: Dense) -> Scaler:
        widths = {each.column: 1 for each in numbers(nodes)} | {
            name: each.shape[1] for name, each in vector_columns(nodes).items()
        }
        values = _values(nodes, widths)
        spread = np.nanstd(values, axis=0) if widths else np.zeros(0)
        mean = np.nanmean(values, axis=0) if widths else spread
        text_mean = vectors.sum(axis=0) / (filled_rows(vectors).sum() + 20)
        return cls(
            text_mean.astype(np.float32),
            widths,
            mean.astype(np.float32),
            np.where(spread > 0, spread, 1).astype(np.float32),
        )

    @classmethod
    def stored_in(cls, weights: Arrays, widths: Mapping[str, int]) -> Scaler:
        return cls(weights["scaler.text_mean"], widths, weights["scaler.mean"], weights["scaler.spread"])

    def arrays(self) -> Arrays:
        return {"scaler.text_mean": self.text_mean, "scaler.mean": self.mean, "scaler.spread": self.spread}

    def text(self, vectors: Dense) -> Dense:
        return unit((vectors - self.text_mean) * filled_rows(vectors)[:, None])

    def rows(self, nodes: Nodes, vectors: Dense) -> Dense:
        standard = np.clip(np.nan_to_num((_values(nodes, self.widths) - self.mean) / self.spread), -5, 5)
        return np.hstack([self.text(vectors), _FEATURES * standard / np.sqrt(max(len(self.mean), 1))]).astype(
            np.float32
        )


def _values(nodes: Nodes, widths: Mapping[str, int]) -> Dense:
    """NaN where a node, or the whole graph, lacks the attribute."""
    lists = vector_columns(nodes) if widths else {}
    blocks: list[Any] = [np.zeros((len(nodes), 0))]
    for name, width in widths.items():
        if name in lists and lists[name].shape[1] == width:
            blocks.append(lists[name])
        else:
            cells = nodes.columns.get(name) if width == 1 else None
            blocks.append(as_numbers(name, cells)[:, None] if cells else np.full((len(nodes), width), np.nan))
    return np.asarray(np.clip(np.hstack(blocks), -1e18, 1e18), dtype=np.float32)


def averaging(links: Sparse) -> Sparse:
    """The mean over each node's neighbours, in which a hub counts for less."""
    discounted = scaled(links, columns=inverse_power(row_sums(links), 0.5))
    return scaled(discounted, rows=inverse_power(row_sums(discounted)))


def around(mean: Sparse, seeds: Indices, random: np.random.Generator) -> tuple[Indices, Sparse]:
    """The nodes within two sampled hops, seeds first, and the mean over neighbours among them."""
    rows, frontier, parts = seeds, seeds, []
    for fanout in FANOUTS:
        part = mean[frontier]
        degree = np.repeat(np.diff(part.indptr), np.diff(part.indptr))
        part.data *= random.random(part.nnz) * degree < fanout
        part.eliminate_zeros()
        parts.append(scaled(part, rows=inverse_power(row_sums(part))))
        frontier = np.setdiff1d(part.indices, rows)
        rows = np.append(rows, frontier)
    rest = sparse.csr_array((len(frontier), mean.shape[1]), dtype=np.float32)
    return rows, sparse.csr_array(sparse.vstack([*parts, rest], format="csr")[:, rows])
