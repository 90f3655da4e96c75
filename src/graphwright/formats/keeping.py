"""Where the edits to a graph go when its own file cannot keep them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Lock

from graphwright.errors import InputError
from graphwright.formats.opening import open_store, save_graph
from graphwright.formats.store import Store
from graphwright.graph.editor import Editor
from graphwright.graph.graph import Graph
from graphwright.graph.journal import UPDATE
from graphwright.graph.refresh import refresh
from graphwright.graph.snapshot import Snapshot
from graphwright.progress import note


class KeptGraph(Graph):
    """A graph from a plain file. Its first edit moves it into the store at `path`, and the file is left alone."""

    def __init__(self, graph: Graph, path: Path) -> None:
        super().__init__(graph.storage, name=graph.name_columns, text=graph.text_columns)
        self.path = path
        self._moving = Lock()

    @contextmanager
    def edit(self, origin: str = "user", reason: str = "") -> Iterator[Editor]:
        self.keep()
        with super().edit(origin, reason) as editor:
            yield editor

    def snapshot(self) -> Snapshot:
        self._follow()
        return super().snapshot()

    def last_step(self) -> int:
        self._follow()
        return super().last_step()

    def _follow(self) -> None:
        if self.path.exists():  # another process may have made the first edit
            self.keep()

    def keep(self) -> None:
        with self._moving:
            if not isinstance(self.storage, Store):
                if not self.path.exists():
                    save_graph(self, self.path, force=False)
                self.storage = Store(self.path)


def store_beside(source: Path) -> Path:
    source = source.expanduser().resolve()
    return source.with_name(f"{source.name}.gw")


def kept(graph: Graph, source: Path, read_only: bool = False) -> tuple[Graph, Path]:
    """The graph with every edit that was ever made to it, brought up to date with its file, and the store for those."""
    if isinstance(graph.storage, Store):
        return graph, graph.storage.path
    path = store_beside(source)
    if not path.exists():
        return KeptGraph(graph, path), path
    stored = Graph(open_store(path).storage, name=graph.name_columns, text=graph.text_columns)
    if stored.directed != graph.directed:
        raise InputError(
            f"The edits in {path} need the {'' if stored.directed else 'un'}directed graph. Open it so, or move them."
        )
    stored = stored.copy() if read_only else stored
    with stored.edit(UPDATE, f"from {source.name}") as edit:
        conflicts = refresh(edit, replace(graph.storage.read(), directed=stored.directed))
    note(f"Going on with the edits in {path}. " + " ".join(f"Kept: {conflict}" for conflict in conflicts))
    return stored, path
