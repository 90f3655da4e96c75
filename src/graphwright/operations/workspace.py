"""A graph together with the models and caches that work on it."""

import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from graphwright.errors import InputError
from graphwright.graph.editor import Editor
from graphwright.graph.graph import Graph, as_graph
from graphwright.graph.journal import Change
from graphwright.graph.origins import APPROVED_PREFIX, MODEL_PREFIX, ORIGIN, USER
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.classes.labels import without_labels
from graphwright.models.chosen import Models
from graphwright.models.runtimes import import_extra
from graphwright.operations.limits import COMPARING, RANKING

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from graphwright.array_cache import ArrayCache
    from graphwright.graph.nx_bridge import NxGraph
    from graphwright.learning.align.aligner import Aligner
    from graphwright.learning.align.serving import Aligned
    from graphwright.learning.links.content import Content
    from graphwright.learning.links.predictor import Predictor
    from graphwright.learning.similarity import Neighbours
    from graphwright.models.embedding.embedder import Embedder
    from graphwright.models.embedding.encoder import Vectors


class ProposedEdit(NamedTuple):
    graph: Graph
    action: str  # the tool's name, without a prefix
    changes: list[Change]


EditHook = Callable[[ProposedEdit], bool | str | None]  # False or a reason refuses the edit


@dataclass
class _Learned:
    """What was computed from one graph. It holds snapshots only, so it does not keep that graph alive."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    predictors: dict[bool, Predictor] = field(default_factory=dict)  # of the graph, and of its latest projection
    vectors: list[tuple[list[str], Neighbours]] = field(default_factory=list)  # of the latest two sets of texts
    aligner: Aligner | None = None
    embedder: Embedder | None = None


class Workspace:
    """`approved` says that a person has agreed to each edit before it arrives here."""

    def __init__(
        self, graph: Graph, *, seed: int = 0, before_edit: EditHook | None = None, approved: bool = False, **models: Any
    ) -> None:
        if seed < 0:
            raise InputError("The seed cannot be negative.")
        self.graph, self.seed, self.models = graph, seed, Models(**models)
        self._before_edit, self._approved = before_edit, approved
        self._own_reason: str | None = None
        self._learned = _Learned()
        self._given_aligner: Aligner | None = None
        self._learned_of: WeakKeyDictionary[object, _Learned] = WeakKeyDictionary()

    def on(self, graph: Graph | NxGraph) -> Workspace:
        """The same models and settings for another graph, with which nothing else is shared."""
        other = copy.copy(self)
        other.graph, other._learned = as_graph(graph), self._learned_of.setdefault(graph, _Learned())
        return other

    @property
    def chat_model(self) -> BaseChatModel:
        return self.models.chat_model

    @property
    def embedder(self) -> Embedder:
        if self._learned.embedder is None:
            self._learned.embedder = self.models.embedder_for(self.graph.snapshot().texts)
        return self._learned.embedder

    @property
    def aligner(self) -> Aligner | None:
        return self._given_aligner or self._learned.aligner

    def with_aligner(self, aligner: Aligner | None) -> Workspace:
        other = copy.copy(self)
        other._given_aligner = aligner
        return other

    def keep_aligner(self, aligner: Aligner) -> None:
        self._learned.aligner = aligner

    def aligned(self, graph: Snapshot) -> Aligned | None:
        if (aligner := self.aligner) is None:
            return None
        aligner.check_embedder(self.embedder.name)
        import_extra("torch_geometric", "An aligner")
        from graphwright.learning.align.serving import Aligned

        graph = without_labels(graph, aligner.settings.label)
        return graph.remember(aligner, lambda: Aligned(aligner, graph, self.vectors(graph)))

    def origin(self, action: str) -> str:
        if action == "undo":
            return action
        return USER if self._own_reason is not None else (APPROVED_PREFIX if self._approved else MODEL_PREFIX) + action

    def mark(self, action: str) -> dict[str, str]:
        """The attributes that say where a new link came from. One that the user made needs none."""
        return {} if self._own_reason is not None else {ORIGIN: self.origin(action)}

    def as_approved(self) -> Workspace:
        other = copy.copy(self)
        other._approved = True
        return other

    def for_the_user(self, reason: str = "") -> Workspace:
        """One whose edits are a person's own, and no model's."""
        other = copy.copy(self)
        other._own_reason = reason
        return other

    @contextmanager
    def edit(self, action: str, reason: str = "") -> Iterator[Editor]:
        """A transaction whose changes the hook sees before the graph has them."""
        with self.graph.edit(self.origin(action), self._own_reason or reason) as edit:
            yield edit
            if self._before_edit and edit.changes:
                with edit.set_aside():
                    verdict = self._before_edit(ProposedEdit(self.graph, action, list(edit.changes)))
                if verdict is False or isinstance(verdict, str):
                    raise InputError(f"The edit was refused{f': {verdict}' if verdict else '.'}")

    def vectors(self, graph: Snapshot, texts: list[str] | None = None) -> Vectors:
        """A vector for each node's text, by default its name and description."""
        return self.neighbours(graph.texts.documents if texts is None else texts).vectors

    def neighbours(self, texts: list[str]) -> Neighbours:
        """The search among the vectors of these texts."""
        from graphwright.learning.similarity import Neighbours

        COMPARING.check(self.graph.snapshot())
        if not any(texts):
            raise InputError("No node has any text. Name the attributes that describe a node with --text.")
        learned = self._learned
        with learned.lock:
            if not (found := [vectors for known, vectors in learned.vectors if known is texts or known == texts]):
                found = [Neighbours(self.embedder.embed(texts), self.cache)]
                learned.vectors = [*learned.vectors[-1:], (texts, found[0])]
            return found[0]

    @property
    def cache(self) -> ArrayCache:
        from graphwright.array_cache import ArrayCache

        return ArrayCache(self.models.cache)

    def content(self, graph: Snapshot) -> Content:
        from graphwright.learning.links.content import Content

        RANKING.check(graph)
        if len(graph.nodes) < 2:
            raise InputError("The graph has fewer than two nodes, so no link can be missing.")
        for predictor in list(self._learned.predictors.values()):
            if predictor.graph.nodes is graph.nodes:
                return predictor.content
        return Content(graph, self.embedder if any(graph.texts.documents) else None, self.cache)

    def predictor(self, graph: Snapshot, projected: bool = False) -> Predictor:
        from graphwright.learning.links.feedback import Feedback
        from graphwright.learning.links.predictor import Predictor

        learned = self._learned
        with learned.lock:
            if (predictor := learned.predictors.get(projected)) is None or predictor.graph is not graph:
                predictor = Predictor(graph, self.content(graph), self.cache, self.seed, self.models.cluster)
                learned.predictors[projected] = predictor
            if (decisions := self.graph.storage.decisions()) != predictor.feedback.decisions:
                predictor.feedback = Feedback(graph, decisions)
            return predictor
