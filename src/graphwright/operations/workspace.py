"""A graph together with the models and caches that work on it."""

import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from graphwright.errors import InputError
from graphwright.graph.editor import Editor
from graphwright.graph.graph import Graph, as_graph
from graphwright.graph.journal import Change
from graphwright.graph.origins import APPROVED_PREFIX, MODEL_PREFIX
from graphwright.graph.snapshot import Snapshot

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from graphwright.graph.nx_bridge import NxGraph
    from graphwright.learning.links.content import Content
    from graphwright.learning.links.predictor import Predictor
    from graphwright.models.chat.choose import ChatChoice
    from graphwright.models.embedding.embedder import Embedder, EmbeddingChoice
    from graphwright.models.embedding.encoder import Vectors


class ProposedEdit(NamedTuple):
    graph: Graph
    action: str  # the tool's name, without a prefix
    changes: list[Change]


EditHook = Callable[[ProposedEdit], bool | str | None]  # False or a reason refuses the edit


@dataclass
class Models:
    """Loaded when first needed, so an operation that needs none costs none."""

    model: "ChatChoice" = None
    base_url: str | None = None
    embedding_model: "EmbeddingChoice" = None
    embedding_base_url: str | None = None
    cache: bool = True

    @cached_property
    def chat_model(self) -> "BaseChatModel":
        from graphwright.models.chat.choose import choose_chat_model

        return choose_chat_model(self.model, self.base_url)

    @cached_property
    def embedder(self) -> "Embedder":
        from graphwright.models.embedding.embedder import Embedder

        return Embedder(self.embedding_model, self.embedding_base_url, use_cache=self.cache)


@dataclass
class _Learned:
    """What was computed from one graph. It holds snapshots only, so it does not keep that graph alive."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    predictor: "Predictor | None" = None
    vectors: "tuple[list[str], Vectors] | None" = None


class Workspace:
    """`approved` says that a person has agreed to each edit before it arrives here."""

    def __init__(
        self, graph: Graph, *, seed: int = 0, before_edit: EditHook | None = None, approved: bool = False, **models: Any
    ) -> None:
        if seed < 0:
            raise InputError("The seed cannot be negative.")
        self.graph, self.seed, self.models = graph, seed, Models(**models)
        self._before_edit, self._approved = before_edit, approved
        self._learned = _Learned()
        self._learned_of: WeakKeyDictionary[object, _Learned] = WeakKeyDictionary()

    def on(self, graph: "Graph | NxGraph") -> "Workspace":
        """The same models and settings for another graph, with which nothing else is shared."""
        other = copy.copy(self)
        other.graph, other._learned = as_graph(graph), self._learned_of.setdefault(graph, _Learned())
        return other

    @property
    def chat_model(self) -> "BaseChatModel":
        return self.models.chat_model

    @property
    def embedder(self) -> "Embedder":
        return self.models.embedder

    def origin(self, action: str) -> str:
        return action if action == "undo" else (APPROVED_PREFIX if self._approved else MODEL_PREFIX) + action

    @contextmanager
    def edit(self, action: str, reason: str = "") -> Iterator[Editor]:
        """A transaction whose changes the hook sees before the graph has them."""
        with self.graph.edit(self.origin(action), reason) as edit:
            yield edit
            if self._before_edit and edit.changes:
                with edit.set_aside():
                    verdict = self._before_edit(ProposedEdit(self.graph, action, list(edit.changes)))
                if verdict is False or isinstance(verdict, str):
                    raise InputError(f"The edit was refused{f': {verdict}' if verdict else '.'}")

    def vectors(self, graph: Snapshot) -> "Vectors":
        """A vector for each node's text."""
        documents, learned = graph.texts.documents, self._learned
        if not any(documents):
            raise InputError("No node has any text. Name the attributes that describe a node with --text.")
        with learned.lock:
            if learned.vectors is None or learned.vectors[0] != documents:
                learned.vectors = documents, self.embedder.embed(documents)
            return learned.vectors[1]

    def content(self, graph: Snapshot) -> "Content":
        from graphwright.learning.array_cache import ArrayCache
        from graphwright.learning.links.content import Content

        if len(graph.nodes) < 2:
            raise InputError("The graph has fewer than two nodes, so no link can be missing.")
        if (predictor := self._learned.predictor) is not None and predictor.graph.nodes is graph.nodes:
            return predictor.content
        return Content(graph, self.embedder if any(graph.texts.documents) else None, ArrayCache(self.models.cache))

    def predictor(self, graph: Snapshot) -> "Predictor":
        from graphwright.learning.array_cache import ArrayCache
        from graphwright.learning.links.predictor import Predictor

        learned = self._learned
        with learned.lock:
            if learned.predictor is None or learned.predictor.graph is not graph:
                learned.predictor = Predictor(graph, self.content(graph), ArrayCache(self.models.cache), self.seed)
            return learned.predictor
