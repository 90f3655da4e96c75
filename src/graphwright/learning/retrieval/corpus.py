"""A graph's passages, with the names that tie them together, as matrices."""

from collections.abc import Sequence

import numpy as np

from graphwright.graph.data import Indices, taken
from graphwright.graph.passages import DOCUMENT, MENTIONS, PART_OF, REFERS_TO, SUBJECTS, passage_rows
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import items_of
from graphwright.learning.matrices import Dense, Sparse, binary, matrix, scaled, transposed


class Corpus:
    """Its matrices have a row for each passage, in the order of `rows`, and a column for each node of the graph."""

    def __init__(self, graph: Snapshot) -> None:
        self.graph, self.rows = graph, passage_rows(graph.texts)
        self.texts, self.documents = self._cells("text"), self._cells(DOCUMENT)
        self.mentions, self.references, part_of = map(self._links, (MENTIONS, REFERS_TO, PART_OF))
        self.mentioned_in = transposed(self.mentions)
        self.owners: Indices = np.asarray(part_of.argmax(axis=1), dtype=np.int64)  # each passage's document
        self.parts = transposed(scaled(part_of, self._openness()))  # document by passage
        cells = graph.nodes.columns.get(SUBJECTS, ())
        self.subjects = [(row, str(name)) for row, cell in enumerate(cells) for name in items_of(cell)]

    def _cells(self, column: str) -> list[str]:
        cells: Sequence[object] = self.graph.nodes.columns.get(column) or [None] * len(self.graph.nodes)
        return [str(cell or "") for cell in taken(cells, self.rows)]

    def _links(self, relation: str) -> Sparse:
        links, size = self.graph.trusted_links, len(self.graph.nodes)
        own = links.with_relation(relation)
        return binary(matrix(links.sources[own], links.targets[own], (size, size)))[self.rows]

    def _openness(self) -> Dense:
        """How far a passage stands for its document's subject: the first fully, and each of many others little."""
        order = np.lexsort((taken(self.graph.nodes.columns["start"], self.rows), self.owners))
        _, firsts = np.unique(self.owners[order], return_index=True)
        shares = np.bincount(self.owners)[self.owners] ** -0.5
        shares[order[firsts]] = 1
        return np.asarray(shares, dtype=np.float32)
