"""From a path to a `Graph` and back, whether it is a store or a file of another format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from graphwright.errors import InputError
from graphwright.formats import store_layout
from graphwright.formats.options import ReadOptions
from graphwright.formats.registry import check_output, is_store, read_graph, write_graph
from graphwright.formats.store import Store
from graphwright.graph.graph import Graph
from graphwright.progress import note


def open_graph(
    path: Path, options: ReadOptions, name: str | Sequence[str] = (), text: str | Sequence[str] = ()
) -> Graph:
    if not is_store(path):
        return Graph(read_graph(path, options), name=name, text=text)
    if not path.is_file():
        raise InputError(f"{path} does not exist. Make a store with: graphwright convert FILE {path}")
    store = Store(path)
    name, text = name or store.settings["name"], text or store.settings["text"]
    if options.directed in (None, store.directed):
        return Graph(store, name=name, text=text)
    note(f"{path} is {'' if store.directed else 'un'}directed, so this is a copy, and edits to it are not stored.")
    return Graph(replace(store.read(), directed=not store.directed), name=name, text=text)


def open_store(path: Path) -> Graph:
    if not is_store(path):
        raise InputError(f"Only a .gw store keeps edits. Make one with: graphwright convert {path} graph.gw")
    return open_graph(path, ReadOptions())


def save_graph(graph: Graph, path: Path, force: bool) -> list[str]:
    """Returns what was left out. A store takes the journal along."""
    storage = graph.storage
    if isinstance(storage, Store) and path.exists() and path.samefile(storage.path):
        return []  # every edit is there already
    if not is_store(path):
        history = ["the history of edits"] if isinstance(storage, Store) and storage.last_step() else []
        return write_graph(storage.read(), path, force) + history + (["what was taught"] if storage.lessons() else [])
    check_output(path, force)
    if path.exists() and path.stat().st_size:
        store_layout.refuse_newer(path)
    frozen = graph.copy().storage
    settings = {"name": graph.name_columns, "text": graph.text_columns, "lessons": list(map(list, frozen.lessons()))}
    store_layout.create(path, frozen.read(), frozen.steps(), settings)
    return []
