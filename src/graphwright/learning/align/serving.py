"""A trained aligner at work on a graph, which may have changed since."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import special

from graphwright.graph.data import Indices
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.adjacency import ties
from graphwright.learning.align.aligner import Aligner
from graphwright.learning.align.inputs import Scaler, averaging
from graphwright.learning.align.networks import Pair
from graphwright.learning.align.prediction import predict, smoothed
from graphwright.learning.align.retrieval import PRIOR, Finder
from graphwright.learning.matrices import Dense, filled_rows
from graphwright.models.embedding.encoder import unit


class Aligned:
    def __init__(self, aligner: Aligner, graph: Snapshot, vectors: Dense) -> None:
        self.aligner, self._graph, self._pair = aligner, graph, Pair.of(aligner)
        self._scaler = Scaler.stored_in(aligner.weights, aligner.settings.features)
        self._rows, self._text = self._scaler.rows(graph.nodes, vectors), self._scaler.text(vectors)
        self._latent = aligner.settings.method == "latent"

    @cached_property
    def classes(self) -> Dense:
        """A prediction aligner's chance of each class, for each node."""
        return predict(self._pair, self._graph.texts.documents, self._text, self._rows, averaging(ties(self._graph)))

    @cached_property
    def places(self) -> Dense:
        """A unit vector for each node. For a prediction aligner, the cosine is how far two nodes' chances overlap."""
        links = ties(self._graph)
        places = self._pair.place(self._rows, averaging(links)) if self._latent else np.sqrt(self.classes)
        return unit(places * (filled_rows(self._rows) | (np.diff(links.indptr) > 0))[:, None])

    def classes_given(self, rows: Indices, codes: Indices) -> Dense:
        """The same, with the labels that these nodes are known to have."""
        share = float(self.aligner.weights["smoothing"][0])
        return smoothed(self.classes, averaging(ties(self._graph)), rows, codes, share)

    def search(self, texts: Sequence[str], vectors: Dense) -> Iterator[Dense]:
        text = self._scaler.text(vectors)
        read = self._pair.reader.read(texts, text)
        read = read if self._latent else np.sqrt(special.softmax(read, axis=1)).astype(np.float32)
        return self._finder.chances(texts, text, read, self.aligner.weights.get("mix", PRIOR))

    @cached_property
    def _finder(self) -> Finder:
        texts = self._graph.texts
        return Finder(texts.documents, texts.headings, self._text, self.places, ties(self._graph))
