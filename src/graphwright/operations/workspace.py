"""A graph together with the models and caches that work on it."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from graphwright.errors import InputError
from graphwright.graph.graph import Graph
from graphwright.graph.snapshot import Snapshot

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from graphwright.learning.links.content import Content
    from graphwright.learning.links.predictor import Predictor
    from graphwright.models.chat.choose import ChatChoice
    from graphwright.models.embedding.embedder import Embedder, EmbeddingChoice
    from graphwright.models.embedding.encoder import Vectors


class Workspace:
    """Models are loaded when first needed, so an operation that needs none costs none."""

    def __init__(
        self,
        graph: Graph,
        *,
        model: "ChatChoice" = None,
        base_url: str | None = None,
        embedding_model: "EmbeddingChoice" = None,
        embedding_base_url: str | None = None,
        cache: bool = True,
        seed: int = 0,
    ) -> None:
        if seed < 0:
            raise InputError("The seed cannot be negative.")
        self.graph = graph
        self._chat_choice = model, base_url
        self._embedding_choice = embedding_model, embedding_base_url
        self._cache, self.seed = cache, seed
        self._lock = threading.Lock()
        self._predictor: Predictor | None = None
        self._vectors: tuple[list[str], Vectors] | None = None

    @cached_property
    def chat_model(self) -> "BaseChatModel":
        from graphwright.models.chat.choose import choose_chat_model

        return choose_chat_model(*self._chat_choice)

    @cached_property
    def embedder(self) -> "Embedder":
        from graphwright.models.embedding.embedder import Embedder

        return Embedder(*self._embedding_choice, use_cache=self._cache)

    def vectors(self, graph: Snapshot) -> "Vectors":
        """A vector for each node's text."""
        documents = graph.texts.documents
        if not any(documents):
            raise InputError("No node has any text. Name the attributes that describe a node with --text.")
        with self._lock:
            if self._vectors is None or self._vectors[0] != documents:
                self._vectors = documents, self.embedder.embed(documents)
            return self._vectors[1]

    def content(self, graph: Snapshot) -> "Content":
        from graphwright.learning.array_cache import ArrayCache
        from graphwright.learning.links.content import Content

        if len(graph.nodes) < 2:
            raise InputError("The graph has fewer than two nodes, so no link can be missing.")
        if self._predictor is not None and self._predictor.graph.nodes is graph.nodes:
            return self._predictor.content
        return Content(graph, self.embedder if any(graph.texts.documents) else None, ArrayCache(self._cache))

    def predictor(self, graph: Snapshot) -> "Predictor":
        from graphwright.learning.array_cache import ArrayCache
        from graphwright.learning.links.predictor import Predictor

        with self._lock:
            if self._predictor is None or self._predictor.graph is not graph:
                self._predictor = Predictor(graph, self.content(graph), ArrayCache(self._cache), self.seed)
            return self._predictor
