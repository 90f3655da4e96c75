"""The nodes that a classifier is about, in a graph that may hold other kinds too."""

from functools import cached_property

import numpy as np
from scipy import sparse

from graphwright.graph.data import Indices, Nodes, taken
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.adjacency import smoothing, ties
from graphwright.learning.hybrid import nodes_at
from graphwright.learning.matrices import Dense, Sparse


class Population:
    """What is typical or rare is judged among `rows` alone. The other nodes count only as their surroundings."""

    def __init__(self, graph: Snapshot, rows: Indices) -> None:
        self.graph, self.rows = graph, rows
        self.is_everyone = len(rows) == len(graph.nodes)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def nodes(self) -> Nodes:
        return nodes_at(self.graph.nodes, self.rows)

    @cached_property
    def documents(self) -> list[str]:
        return taken(self.graph.texts.documents, self.rows)

    @cached_property
    def links(self) -> Sparse:
        """Those with both ends in the population."""
        return sparse.csr_array(ties(self.graph)[self.rows][:, self.rows])

    @property
    def is_linked(self) -> bool:
        return bool(np.diff(ties(self.graph).indptr)[self.rows].any())

    @cached_property
    def mix(self) -> Sparse:
        """Of the whole graph."""
        return smoothing(ties(self.graph))

    def own(self, values: Dense) -> Dense:
        """Of a row for each node of the graph, the population's."""
        return values if self.is_everyone else values[self.rows]

    def padded(self, values: Dense) -> Dense:
        """The reverse of `own`, with zeros for the other nodes."""
        if self.is_everyone:
            return values
        result = np.zeros((len(self.graph.nodes), values.shape[1]), dtype=np.float32)
        result[self.rows] = values
        return result

    def smoothed(self, values: Dense) -> Dense:
        """Mixed over two hops, which may pass through nodes of any kind."""
        return self.own(self.mix @ (self.mix @ self.padded(values)))
