"""Formats that other packages add through the entry point group `graphwright.formats`."""

from collections.abc import Iterator
from importlib.metadata import entry_points
from pathlib import Path
from typing import IO, Any

from graphwright.errors import first_line
from graphwright.formats.catalogue import Format
from graphwright.formats.options import ReadOptions
from graphwright.graph.data import GraphData
from graphwright.progress import note


def installed() -> Iterator[Format]:
    for entry in entry_points(group="graphwright.formats"):
        try:
            found = _format(entry.name, entry.load())
        except Exception as error:  # one broken package must not hide the other formats
            note(f"The format {entry.name} from {entry.value} does not load: {first_line(error)}")
        else:
            yield found


def _format(name: str, plugin: Any) -> Format:
    """A plugin deals in NetworkX graphs, so that it needs none of our inner types."""
    from graphwright.graph.nx_bridge import from_networkx, to_networkx

    def read(path: Path, options: ReadOptions) -> GraphData:
        return from_networkx(plugin.read(path))

    def write(data: GraphData, file: IO[bytes]) -> None:
        plugin.write(to_networkx(data), file)

    suffixes = tuple(suffix.lower() for suffix in plugin.SUFFIXES)
    return Format(name.lower(), name, suffixes, read, write if hasattr(plugin, "write") else None)
