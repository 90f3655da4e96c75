"""Link prediction for one graph: its rankers, its evidence, and the relation that a new link would have."""

from collections import Counter
from functools import cached_property

from graphwright.graph.snapshot import Snapshot
from graphwright.learning.array_cache import ArrayCache
from graphwright.learning.links.content import Content
from graphwright.learning.links.evidence import Witness
from graphwright.learning.links.ranker import Ranker
from graphwright.learning.links.reuse import Lineage
from graphwright.learning.links.structure import weighted_adjacency
from graphwright.learning.matrices import Sparse, transposed
from graphwright.models.embedding.embedder import Embedder


class Predictor:
    def __init__(self, graph: Snapshot, embedder: Embedder | None, cache: ArrayCache, seed: int) -> None:
        """`embedder` is None for a graph without text."""
        self.graph, self._cache, self._seed = graph, cache, seed
        self._encoder = embedder.version if embedder else ""
        self.content = Content(graph, embedder, cache)
        self._links = weighted_adjacency(graph.trusted_links, len(graph.nodes), graph.directed)
        same = graph.trusted_links is graph.links
        self._existing = self._links if same else weighted_adjacency(graph.links, len(graph.nodes), graph.directed)

    @cached_property
    def forward(self) -> Ranker:
        """Ranks targets for a source."""
        return self._ranker(self._links, self._existing)

    @cached_property
    def backward(self) -> Ranker:
        """Ranks sources for a target."""
        return (
            self._ranker(transposed(self._links), transposed(self._existing)) if self.graph.directed else self.forward
        )

    @cached_property
    def witness(self) -> Witness:
        return Witness(self.graph, self._links, self.content)

    def relation_for(self, source: int, target: int) -> str | None:
        """The relation that is most usual at both ends, with the whole graph's habits to break ties."""
        links, overall = self.graph.trusted_links, self._relation_counts
        if len(overall) <= 1:
            return next(iter(overall), None)
        rows = (
            (links.leaving(source), links.entering(target))
            if self.graph.directed
            else map(links.touching, (source, target))
        )
        first, second = (Counter(links.relations[row] for row in each) for each in rows)
        share = {relation: count / len(links) for relation, count in overall.items()}
        return max(share, key=lambda each: (first[each] + share[each]) * (second[each] + share[each]) / share[each])

    @cached_property
    def _relation_counts(self) -> Counter[str | None]:
        return Counter(self.graph.trusted_links.relations)

    def _ranker(self, links: Sparse, existing: Sparse) -> Ranker:
        graph = self.graph
        nodes = [key + document for key, document in zip(graph.nodes.id_strings, graph.texts.documents, strict=True)]
        lineage = Lineage(links, nodes, f"{graph.directed} {self._encoder}", self._cache)
        return Ranker(links, existing, graph.directed, self.content, lineage, self._cache, self._seed)
