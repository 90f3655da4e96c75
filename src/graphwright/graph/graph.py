"""The graph that users hold."""

from __future__ import annotations  # `inspect.signature` would look up names that only type checkers import

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from graphwright.errors import InputError
from graphwright.graph.data import GraphData, Link, NodeId, Nodes
from graphwright.graph.directory import Directory
from graphwright.graph.editor import Editor
from graphwright.graph.journal import Step
from graphwright.graph.memory import MemoryStorage
from graphwright.graph.names import Names
from graphwright.graph.origins import USER
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.storage import Storage
from graphwright.graph.texts import NodeTexts
from graphwright.graph.undo import undo

if TYPE_CHECKING:
    from graphwright.graph.nx_bridge import NxGraph

_BEING_EDITED: ContextVar[tuple[Graph, ...]] = ContextVar("being_edited", default=())


class Graph:
    """Nodes and links with any attributes. Given a NetworkX graph, it reads and edits that very graph.
    Given nothing, it is empty and directed.

    `name` and `text` choose the attributes that name and describe a node, one or several each.
    """

    def __init__(
        self,
        source: NxGraph | GraphData | Storage | None = None,
        *,
        name: str | Sequence[str] = (),
        text: str | Sequence[str] = (),
    ) -> None:
        self.storage = _storage_for(source)
        self.name_columns = [name] if isinstance(name, str) else list(name)
        self.text_columns = [text] if isinstance(text, str) else list(text)
        self._latest: Snapshot | None = None
        self._names: Names | None = None
        self._directory: Directory | None = None
        self._written: list[NodeId] = []
        self._noted = 0  # how many of those the directory knows of
        self.memo: dict[str, Any] = {}  # what other layers keep for as long as the graph lives

    def __repr__(self) -> str:
        data = self.storage.read()
        return f"<Graph: {len(data.nodes)} nodes, {len(data.links)} {'' if data.directed else 'un'}directed links>"

    def _repr_svg_(self) -> str:
        from graphwright.drawing.picture import picture
        from graphwright.operations.scene import SceneArguments, scene
        from graphwright.operations.workspace import Workspace

        return picture(scene(Workspace(self), SceneArguments(top=100)))

    def last_step(self) -> int:
        """The number of the newest step of the history, or 0."""
        return self.storage.last_step()

    @property
    def directed(self) -> bool:
        return self.storage.directed

    def snapshot(self) -> Snapshot:
        """The graph as it is now. Later edits do not change it."""
        data, latest = self.storage.read(), self._latest
        if (
            latest is None
            or latest.nodes is not data.nodes
            or latest.links is not data.links
            or latest.tables != data.tables
        ):
            names = self._names_for(data.nodes)
            self._latest = latest = Snapshot(
                data.nodes, data.links, data.directed, data.attributes, data.tables, texts=names.texts, names=names
            )
        return latest

    def copy(self) -> Graph:
        """A graph in memory with the same content, history and lessons. Edits to either leave the other alone."""
        while True:
            steps, data = list(self.storage.steps()), self.storage.read()
            if len(steps) == self.storage.last_step():  # or else somebody wrote in between
                break
        storage = MemoryStorage(data)
        storage.set_lessons(self.storage.lessons())
        for step in reversed(steps):
            storage.record(step)
        return Graph(storage, name=self.name_columns, text=self.text_columns)

    def to_networkx(self, multigraph: bool | None = None) -> NxGraph:
        """A copy in NetworkX: a multigraph where there are parallel links, or if asked."""
        from graphwright.graph.nx_bridge import to_networkx

        return to_networkx(self.storage.read(), multigraph)

    @contextmanager
    def edit(self, origin: str = USER, reason: str = "") -> Iterator[Editor]:
        """A transaction: either every edit in the block is made, as one step in the journal, or none is."""
        if self in _BEING_EDITED.get():
            raise InputError("This graph is being edited already. Inside `with graph.edit() as edit`, use `edit`.")
        token = _BEING_EDITED.set((*_BEING_EDITED.get(), self))
        try:
            with self.storage.transaction():
                editor = Editor(self.storage, self.find_exactly)
                yield editor
                records = editor.undoes, editor.decisions, editor.rebase, editor.document
                if editor.changes or any(records):
                    number = self.storage.last_step() + 1
                    editor.step = Step(number, datetime.now(UTC), origin, reason, editor.changes, *records)
                    self.storage.record(editor.step)
        finally:
            _BEING_EDITED.reset(token)

    def add_edge(self, source: NodeId, target: NodeId, relation: str | None = None, **attributes: Any) -> Link:
        with self.edit() as edit:
            return edit.add_link(source, target, relation, attributes)

    def remove_edge(self, source: NodeId, target: NodeId, relation: str | None = None) -> None:
        with self.edit() as edit:
            edit.remove_link(source, target, relation)

    def undo(self, step: int | None = None) -> Step:
        """Reverse a step, by default the latest that is still in effect. Returns the step that records this."""
        with self.edit("undo") as edit:
            undo(edit, step)
        assert edit.step
        return edit.step

    def name_of(self, node: NodeId) -> str:
        return self.names_of([node])[node]

    def names_of(self, wanted: Iterable[NodeId]) -> dict[NodeId, str]:
        """A node that is gone goes by its id. So do all where naming them would mean reading a large graph."""
        wanted = list(wanted)
        if self._directory and self.storage.tells_of_every_write:
            with self.storage.holding_still():
                directory = self.directory()
                known = {node: label for node in wanted if (label := directory.label(node))}
            if known.keys() == set(wanted):
                return known
        if self.storage.is_costly_to_read:
            return {node: str(node) for node in wanted}
        nodes = self.storage.read_nodes()
        labels = self._names_for(nodes).labels
        return {node: labels[nodes.rows[node]] if node in nodes.rows else str(node) for node in wanted}

    def fresh_directory(self) -> Directory:
        """One that also knows of what was changed directly in a NetworkX graph."""
        self._directory = self._directory if self.storage.tells_of_every_write else None
        return self.directory()

    def _names_for(self, nodes: Nodes) -> Names:
        if (names := self._names) is None or names.texts.nodes is not nodes:
            self._names = names = Names(NodeTexts(nodes, self.name_columns, self.text_columns))
        return names

    def find_exactly(self, wanted: NodeId) -> NodeId:
        with self.storage.holding_still():
            if (found := self.directory().find(wanted, self.storage.node)) is not None:
                return found
            nodes = self.storage.read_nodes()
        return nodes.ids[self._names_for(nodes).find(wanted, guess=False)]

    def directory(self) -> Directory:
        """The names as they are now, at little cost after an edit. The storage must be held still meanwhile."""
        written = self.storage.written_nodes()
        if self._directory and self._written is written:
            for node in written[self._noted :]:
                self._directory.note(node, self.storage.node(node))
        if not self._directory or self._written is not written or self._directory.is_stale:
            self._directory = Directory(self._names_for(self.storage.read_nodes()))
        self._written, self._noted = written, len(written)
        return self._directory


def _storage_for(source: Any) -> Storage:
    if source is None:
        return MemoryStorage(GraphData.from_rows({}, [], directed=True))
    if isinstance(source, GraphData):
        return MemoryStorage(source)
    if hasattr(source, "links_between"):
        return source  # type: ignore[no-any-return]
    if hasattr(source, "is_multigraph"):
        from graphwright.graph.nx_bridge import NetworkXStorage

        return NetworkXStorage(source)
    raise InputError(f"Expected a NetworkX graph, not {type(source).__name__}. To read a file, use graphwright.load.")


def as_graph(graph: Graph | NxGraph) -> Graph:
    if graph is None:
        raise InputError("Expected a graph, not None.")
    return graph if isinstance(graph, Graph) else Graph(graph)
