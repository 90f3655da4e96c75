"""What nodes say of themselves, prepared once for every view of their links."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.files import fingerprint
from graphwright.graph.data import Indices
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.texts import NodeTexts
from graphwright.learning import attributes
from graphwright.learning.matrices import (
    Dense,
    Mask,
    Sparse,
    binary,
    blocks,
    filled_rows,
    inverse_power,
    matrix,
    pack,
    row_sums,
    top_columns,
    transposed,
    unpack,
)
from graphwright.learning.mentions import find_mentions
from graphwright.learning.similarity import MOST_ALWAYS_SCANNED, Neighbours
from graphwright.learning.terms import opening_terms, shared_terms
from graphwright.models.embedding.embedder import Embedder
from graphwright.models.embedding.encoder import unit
from graphwright.progress import progress

_NEAREST = 20
_MOST_WIDE_TEXTS, _NARROW = 200_000, 128  # the ranker keeps several sets of vectors, so many texts get short ones
_CENTRING_TEXTS = 20  # the mean of fewer texts than this says more about them than about texts in general


class Texts:
    """Vectors, terms and mentions."""

    def __init__(self, source: NodeTexts, embedder: Embedder, cache: ArrayCache) -> None:
        documents = source.documents
        self.encoder = embedder.version
        self.key = fingerprint(embedder.version, *source.text_columns, *documents)
        self.raw_vectors = embedder.embed(documents)
        self.present = filled_rows(self.raw_vectors)
        mean = self.raw_vectors.sum(axis=0) / np.float32(self.present.sum() + _CENTRING_TEXTS)
        self.vectors = _centred(self.raw_vectors, mean, self.present)
        self._arrays = cache.remember("texts", self.key, lambda: self._prepare(source))
        self.words, self.phrases, self.mentions, self.nearest = (
            unpack(name, self._arrays) for name in ("words", "phrases", "mentions", "nearest")
        )
        self.crowding: Dense = self._arrays["crowding"]  # how close a text's nearest texts are
        self.words_t, self.phrases_t, self.mentioned_by = map(transposed, (self.words, self.phrases, self.mentions))
        self.uses_word, self.openings = binary(self.words), unpack("openings", self._arrays)
        self.word_users, self.openings_t = transposed(self.uses_word), transposed(self.openings)
        self.word_rarity = inverse_power(row_sums(self.word_users))
        self.times_mentioned = row_sums(self.mentioned_by)

    @cached_property
    def vocabulary(self) -> list[str]:
        return self._arrays["vocabulary"].tobytes().decode().split("\n")

    def _prepare(self, source: NodeTexts) -> Arrays:
        words = shared_terms(source.documents, words=1, leave_out=source.column_words)
        nearest, crowding = self._find_nearest(words.weights)
        return (
            pack("words", words.weights)
            | pack("phrases", shared_terms(source.documents, words=2).weights)
            | pack("openings", opening_terms(source.documents, words))
            | pack("mentions", find_mentions(source.descriptions, source.headings))
            | pack("nearest", nearest)
            | {"crowding": crowding, "vocabulary": np.frombuffer("\n".join(words.vocabulary).encode(), np.uint8)}
        )

    def _find_nearest(self, words: Sparse) -> tuple[Sparse, Dense]:
        """A graph that joins each text to those most like it."""
        size, rows = len(self.vectors), np.flatnonzero(self.present)
        crowding = np.zeros(size, dtype=np.float32)
        columns, weights = [], []
        with progress("Comparing texts", len(rows), "texts") as bar:
            for block, others, similarity in (self._near_pairs if len(rows) > MOST_ALWAYS_SCANNED else self._all_pairs)(
                rows, words
            ):
                similarity[others == block[:, None]] = 0
                best = top_columns(similarity, _NEAREST)
                columns.append(np.take_along_axis(others, best, axis=1))
                weights.append(np.take_along_axis(similarity, best, axis=1).clip(0))
                bar.update(len(block))
        closeness = np.concatenate(weights)
        crowding[rows] = closeness.mean(axis=1)
        targets = np.concatenate(columns).ravel()
        nearest = matrix(rows.repeat(closeness.shape[1]), targets, (size, size), closeness.ravel() ** 3)
        nearest.eliminate_zeros()
        return nearest.maximum(nearest.T).tocsr(), crowding

    def _all_pairs(self, rows: Indices, words: Sparse) -> Iterator[tuple[Indices, Indices, Dense]]:
        """Some rows at a time, the rows that each is compared with, and their likeness in meaning and words."""
        vectors, words_t = self.vectors[rows], transposed(words[rows])
        for block in blocks(rows, len(rows)):
            similarity = self.vectors[block] @ vectors.T + (words[block] @ words_t).toarray()
            yield block, np.broadcast_to(rows, similarity.shape), similarity

    def _near_pairs(self, rows: Indices, words: Sparse) -> Iterator[tuple[Indices, Indices, Dense]]:
        """The same for those that are near in meaning."""
        neighbours = Neighbours(self.vectors, ArrayCache(enabled=False))
        for block in np.array_split(rows, len(rows) // 512 + 1):
            others, cosines = neighbours.nearest(self.vectors[block], _NEAREST + 10)
            others = np.where(others < 0, block[:, None], others)
            shared = row_sums(words[block.repeat(others.shape[1])] * words[others.ravel()])
            yield block, others, cosines + shared.reshape(others.shape)


def _centred(vectors: Dense, mean: Dense, present: Mask) -> Dense:
    if len(vectors) <= _MOST_WIDE_TEXTS or vectors.shape[1] <= _NARROW:
        return unit(vectors - mean * present[:, None])
    written = np.flatnonzero(present)
    sample = vectors[written[:: len(written) // 50_000 + 1]] - mean
    principal = np.linalg.eigh(sample.T @ sample)[1][:, -_NARROW:].astype(np.float32)
    return unit(vectors @ principal - mean @ principal * present[:, None])


class Content:
    def __init__(self, graph: Snapshot, embedder: Embedder | None, cache: ArrayCache) -> None:
        """`embedder` is None for a graph without text."""
        self.size = len(graph.nodes)
        self.texts = Texts(graph.texts, embedder, cache) if embedder else None
        self.categories = attributes.categories(graph.nodes, leave_out=graph.texts.name_columns)
        self.numbers = attributes.numbers(graph.nodes)
        self.kind_column = graph.kinds.column
        self.kinds = attributes.kinds(graph.kinds)

    @cached_property
    def key(self) -> str:
        members = (part.tobytes() for each in self.categories for part in (each.members.indices, each.members.indptr))
        quantiles = (each.quantiles.tobytes() for each in self.numbers)
        return fingerprint(self.texts.key if self.texts else "", self.kinds.tobytes(), *members, *quantiles)
