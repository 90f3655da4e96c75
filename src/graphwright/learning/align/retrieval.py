"""Finding a node from a description, by its own text, its neighbours' texts and its aligned place together."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from graphwright.graph.data import Indices
from graphwright.learning.align.inputs import averaging
from graphwright.learning.matrices import (
    Dense,
    Mask,
    Sparse,
    balanced,
    binary,
    blocks,
    filled_rows,
    inverse_power,
    top_columns,
)
from graphwright.learning.mixing import fit_weights
from graphwright.learning.terms import TermIndex
from graphwright.models.embedding.encoder import unit

# Each signal's weight before training: for a node with text, and for one without.
_PRIORS = {
    "meaning": (12, 0),
    "place": (3, 10),
    "meaning around": (0, 2),
    "words": (8, 0),
    "root of words": (2, 0),
    "words around": (0, 2),
    "root of words around": (0, 0),
    "root of pairs": (2, 0),
    "root of pairs around": (0, 1),
    "best neighbours by meaning": (0, 0),
    "best neighbours by words": (0, 0),
    "best neighbours by both": (0, 0),
    "best two hops away": (0, 0),
    "named": (2, 0),
    "neighbours named": (0, 0),
    "degree": (0, 0),
    "constant": (0, 0),
}
PRIOR = np.array(list(_PRIORS.values()), dtype=np.float32).T.ravel()
_RIVALS = 200  # with text, and as many without
_FAVOURS = np.linspace(-1.5, 1.5, 31).tolist()


class Finder:
    """`text` holds the nodes' centred vectors, and `places` the aligned ones."""

    def __init__(
        self, documents: Sequence[str], headings: Sequence[str], text: Dense, places: Dense, links: Sparse
    ) -> None:
        self._text, self._places, self._written = text, unit(places), filled_rows(text)
        self._mean, self._shared, self._degree = averaging(links), balanced(links), np.diff(links.indptr)
        self._words, self._pairs = TermIndex(documents), TermIndex(documents, pairs=True)
        self._headings = self._words.of(headings)
        self._around = unit(self._mean @ text)
        # The length of each node's neighbours' words, from a random projection, since the words themselves are many.
        sketch = np.random.default_rng(0).standard_normal((self._words.weights.shape[1], 128), dtype=np.float32)
        self._scale = inverse_power(((self._mean @ (self._words.weights @ sketch)) ** 2).mean(axis=1), 0.5)

    def chances(self, texts: Sequence[str], text: Dense, read: Dense, weights: Dense) -> Iterator[Dense]:
        """For some queries at a time, the chance that each node is the one. A node with nothing to go by gets none."""
        for _, signals in self._signals(texts, text, read):
            logits = np.where(self._written | (self._degree > 0), self._logits(signals, weights), -np.inf)
            yield special.softmax(logits, axis=1)

    def fit(self, texts: Sequence[str], text: Dense, read: Dense, sought: Indices, bar: float) -> Dense:
        """The weights that best tell each sought node from its likeliest rivals.

        Nodes without text are then favoured as far as those with text keep a mean reciprocal rank of `bar`.
        """
        weights = PRIOR
        for _ in range(2):  # the second time, against the rivals that the first weights favour
            cases, written = self._contests(texts, text, read, sought, weights)
            weights = fit_weights(cases, np.zeros(len(sought), dtype=np.int64), PRIOR, 0.05, signed=True)
        logits, blank = (cases @ weights)[written[:, 0]], ~written[written[:, 0]]

        def quality(favour: float) -> float:
            return float(np.mean(1 / (logits + favour * blank >= logits[:, :1]).sum(axis=1))) if len(logits) else bar

        weights[-1] += max((favour for favour in _FAVOURS if quality(favour) >= bar), default=_FAVOURS[0])
        return weights

    def _contests(
        self, texts: Sequence[str], text: Dense, read: Dense, sought: Indices, weights: Dense
    ) -> tuple[Dense, Mask]:
        """The signals of each sought node and then of its rivals, and which of them have text."""
        cases, sides = [], []
        for block, signals in self._signals(texts, text, read):
            logits, own = self._logits(signals, weights), np.arange(len(block))[:, None]
            rivals = []
            for side in (self._written, ~self._written):
                among = np.where(side & (np.arange(len(side)) != sought[block, None]), logits, -np.inf)
                rivals.append(top_columns(among, min(_RIVALS, max(int(side.sum()) - 1, 0))))
            columns = np.hstack([sought[block, None], *rivals])
            picked, written = np.stack([each[own, columns] for each in signals], axis=-1), self._written[columns]
            cases.append(np.concatenate([picked * written[..., None], picked * ~written[..., None]], axis=-1))
            sides.append(written)
        return np.vstack(cases), np.vstack(sides)

    def _logits(self, signals: list[Dense], weights: Dense) -> Dense:
        by_node = np.where(self._written, *weights.reshape(2, -1, 1))
        return np.asarray(sum(signal * weight for signal, weight in zip(signals, by_node, strict=True)))

    def _signals(self, texts: Sequence[str], text: Dense, read: Dense) -> Iterator[tuple[Indices, list[Dense]]]:
        def best(scores: Dense, hops: int = 1) -> Dense:
            shares = special.softmax(scores, axis=1).astype(np.float32).T
            return np.asarray(np.log(1e-4 + (self._shared @ (self._shared @ shares if hops > 1 else shares)).T) / 4)

        for block in blocks(np.arange(len(texts)), len(self._text)):
            asked = [texts[row] for row in block]
            meaning, words, pairs = text[block] @ self._text.T, self._words.scores(asked), self._pairs.scores(asked)
            words_around = (self._mean @ words.T).T * self._scale
            # The share of each node's name that the description has.
            named = (self._headings**2 @ binary(self._words.of(asked)).T).toarray() ** 2
            signals = {
                "meaning": meaning,
                "place": unit(read[block]) @ self._places.T,
                "meaning around": text[block] @ self._around.T,
                "words": words,
                "root of words": np.sqrt(words),
                "words around": words_around,
                "root of words around": np.sqrt(words_around),
                "root of pairs": np.sqrt(pairs),
                "root of pairs around": np.sqrt((self._mean @ pairs.T).T * self._scale),
                "best neighbours by meaning": best(15 * meaning),
                "best neighbours by words": best(40 * words),
                "best neighbours by both": best(both := 8 * meaning + 15 * words + 6 * np.sqrt(pairs)),
                "best two hops away": best(both, hops=2),
                "named": named.T,
                "neighbours named": np.sqrt((self._shared @ named).T),
                "degree": np.log1p(self._degree, dtype=np.float32),
                "constant": np.ones(1, dtype=np.float32),
            }
            yield block, [np.broadcast_to(signals[name], meaning.shape) for name in _PRIORS]
