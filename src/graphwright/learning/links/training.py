"""Training examples: a tenth of the links is hidden at a time, and every feature is computed without them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphwright.graph.data import Indices
from graphwright.learning.links import network
from graphwright.learning.links.features import Candidates
from graphwright.learning.links.network import HIDDEN_SHARE, Network
from graphwright.learning.matrices import Mask, Sparse, binary, matrix, row_sums
from graphwright.progress import progress

_FOLDS = round(1 / HIDDEN_SHARE)
_QUERIES = 7000  # sources with a hidden link, over all folds

Examine = Callable[[Sparse, Indices], Iterator[Candidates]]


class Fold(NamedTuple):
    shown: Sparse
    hidden: Sparse


def hide(links: Sparse, directed: bool, chosen: Callable[[Indices, Indices], Mask]) -> Fold:
    """Hide the links that `chosen` picks from their ends. An undirected link goes in both directions."""
    sources, targets = (ends.astype(np.int64) for ends in links.nonzero())
    if not directed:
        sources, targets = sources[sources < targets], targets[sources < targets]
    picked = chosen(sources, targets)
    hidden = matrix(sources[picked], targets[picked], links.shape)
    hidden = hidden if directed else binary(hidden + hidden.T)
    shown = links - links * hidden
    shown.eliminate_zeros()
    return Fold(shown, hidden)


def hide_at_random(links: Sparse, directed: bool, random: np.random.Generator) -> Fold:
    return hide(links, directed, lambda sources, _: random.permutation(len(sources)) % _FOLDS == 0)


def is_hidden(sources: Indices, targets: Indices, fold: Fold) -> Mask:
    return np.asarray(fold.hidden[sources, targets]) > 0 if len(sources) else np.zeros(0, dtype=bool)


def train(links: Sparse, directed: bool, examine: Examine, seed: int) -> Network:
    """`examine` gives the candidates of some sources in the graph that it is shown."""
    random = np.random.default_rng(seed)
    fold_of = random.permutation(links.nnz if directed else links.nnz // 2) % _FOLDS
    folds = (hide(links, directed, lambda *_, number=number: fold_of == number) for number in range(_FOLDS))
    features, labels, weights = [], [], []
    with progress("Hiding links to learn from", _QUERIES, "nodes") as bar:
        asked = 0
        for fold in folds:
            sources, weight = _queries(fold, min(_QUERIES - asked, _QUERIES // 2), random)
            for candidates in examine(fold.shown, sources):
                features.append(candidates.features)
                labels.append(is_hidden(candidates.sources, candidates.targets, fold))
                weights.append(weight[candidates.sources])
            bar.update(count := int(np.count_nonzero(row_sums(fold.hidden)[sources])))
            if (asked := asked + count) >= _QUERIES:
                break
    stacked = np.empty((sum(map(len, features)), features[0].shape[1]), dtype=np.float32)
    np.concatenate(features, out=stacked)
    del features
    return network.fit(stacked, np.concatenate(labels), np.concatenate(weights), random)


def _queries(fold: Fold, most: int, random: np.random.Generator) -> tuple[Indices, NDArray[np.float32]]:
    """Sources that lost a link and fewer that did not, weighted to stand for all nodes."""
    lost = row_sums(fold.hidden) > 0
    with_loss = random.permutation(np.flatnonzero(lost))[:most]
    without = random.permutation(np.flatnonzero(~lost))[: len(with_loss) // 2 + 1]
    weight = np.ones(len(lost), dtype=np.float32)
    weight[without] = ((~lost).sum() / max(len(without), 1)) / (lost.sum() / len(with_loss))
    return np.sort(np.append(with_loss, without)), weight
