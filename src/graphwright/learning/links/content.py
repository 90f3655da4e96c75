"""What nodes say of themselves, prepared once for every view of their links."""

from functools import cached_property

import numpy as np

from graphwright.files import fingerprint
from graphwright.graph.data import USUAL_KINDS, find_column
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.texts import NodeTexts
from graphwright.learning import attributes
from graphwright.learning.array_cache import ArrayCache, Arrays, pack, unpack
from graphwright.learning.matrices import Dense, Sparse, blocks, filled_rows, matrix, row_sums, top_columns, transposed
from graphwright.learning.mentions import find_mentions
from graphwright.learning.terms import shared_terms
from graphwright.models.embedding.embedder import Embedder
from graphwright.models.embedding.encoder import unit
from graphwright.progress import progress

_NEAREST = 20
_MOST_TEXTS_COMPARED = 100_000  # finding each text's nearest compares all pairs
_CENTRING_TEXTS = 20  # the mean of fewer texts than this says more about them than about texts in general


class Texts:
    """Vectors, terms and mentions."""

    def __init__(self, source: NodeTexts, embedder: Embedder, cache: ArrayCache) -> None:
        self._source, documents = source, source.documents
        self.documents = documents
        self.encoder = embedder.version
        self.key = fingerprint(embedder.version, *source.text_columns, *documents)
        self.raw_vectors = embedder.embed(documents)
        self.present = filled_rows(self.raw_vectors)
        mean = self.raw_vectors.sum(axis=0) / np.float32(self.present.sum() + _CENTRING_TEXTS)
        self.vectors = unit(self.raw_vectors - mean * self.present[:, None])
        self._arrays = cache.remember("texts", self.key, self._prepare)
        self.words, self.phrases, self.mentions, self.nearest = (
            unpack(name, self._arrays) for name in ("words", "phrases", "mentions", "nearest")
        )
        self.crowding: Dense = self._arrays["crowding"]  # how close a text's nearest texts are
        self.words_t, self.phrases_t, self.mentioned_by = map(transposed, (self.words, self.phrases, self.mentions))
        self.times_mentioned = row_sums(self.mentioned_by)

    @cached_property
    def vocabulary(self) -> list[str]:
        return self._arrays["vocabulary"].tobytes().decode().split("\n")

    def _prepare(self) -> Arrays:
        words = shared_terms(self.documents, words=1, leave_out=self._source.column_words)
        nearest, crowding = self._find_nearest(words.weights)
        return (
            pack("words", words.weights)
            | pack("phrases", shared_terms(self.documents, words=2).weights)
            | pack("mentions", find_mentions(self._source.descriptions, self._source.headings))
            | pack("nearest", nearest)
            | {"crowding": crowding, "vocabulary": np.frombuffer("\n".join(words.vocabulary).encode(), np.uint8)}
        )

    def _find_nearest(self, words: Sparse) -> tuple[Sparse, Dense]:
        """A graph that joins each text to those most like it."""
        size = len(self.documents)
        crowding = np.zeros(size, dtype=np.float32)
        rows = np.flatnonzero(self.present)
        if len(rows) > _MOST_TEXTS_COMPARED:
            return matrix(rows[:0], rows[:0], (size, size)), crowding
        vectors, words_t = self.vectors[rows], transposed(words[rows])
        columns, weights = [], []
        with progress("Comparing texts", len(rows), "texts") as bar:
            for block in blocks(np.arange(len(rows)), len(rows)):
                similarity = vectors[block] @ vectors.T + (words[rows[block]] @ words_t).toarray()
                similarity[np.arange(len(block)), block] = 0
                columns.append(top_columns(similarity, _NEAREST))
                weights.append(np.take_along_axis(similarity, columns[-1], axis=1).clip(0))
                bar.update(len(block))
        closeness = np.concatenate(weights)
        crowding[rows] = closeness.mean(axis=1)
        targets = rows[np.concatenate(columns)].ravel()
        nearest = matrix(rows.repeat(closeness.shape[1]), targets, (size, size), closeness.ravel() ** 3)
        nearest.eliminate_zeros()
        return nearest.maximum(nearest.T).tocsr(), crowding


class Content:
    def __init__(self, graph: Snapshot, embedder: "Embedder | None", cache: ArrayCache) -> None:
        """`embedder` is None for a graph without text."""
        self.size = len(graph.nodes)
        self.texts = Texts(graph.texts, embedder, cache) if embedder else None
        self.categories = attributes.categories(graph.nodes, leave_out=graph.texts.name_columns)
        self.numbers = attributes.numbers(graph.nodes)
        self.kind_column = find_column(graph.nodes.columns, USUAL_KINDS)
        self.kinds = attributes.kinds(graph.nodes)

    @cached_property
    def key(self) -> str:
        members = (part.tobytes() for each in self.categories for part in (each.members.indices, each.members.indptr))
        quantiles = (each.quantiles.tobytes() for each in self.numbers)
        return fingerprint(self.texts.key if self.texts else "", self.kinds.tobytes(), *members, *quantiles)
