"""Choosing the reader or writer for a path."""

import gzip
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from graphwright.errors import GraphwrightError, InputError, first_line
from graphwright.files import atomic_path, check_writable
from graphwright.formats.losses import left_out
from graphwright.formats.options import ReadOptions
from graphwright.formats.source import is_gzipped, suffix_of
from graphwright.graph.data import GraphData
from graphwright.graph.values import MAX_DEPTH, too_deep
from graphwright.progress import silence

STORE_SUFFIX = ".gw"


@dataclass(frozen=True)
class Format:
    """`reader` and `writer` are `module:function` in this package, imported when first used."""

    name: str
    suffixes: tuple[str, ...]
    reader: str
    writer: str | None = None
    lossless: bool = False


_TABLES = "tables.reading:read"
_SQLITE = "tables.reading:read_sqlite"
_JSON = "json_graphs:read"
_FOLDER = Format("a folder of tables", (), _TABLES)
_FOLDER_FILES = {"nodes.csv": "tables.writing:write_nodes_csv", "edges.csv": "tables.writing:write_csv"}
FORMATS = (
    Format("GraphML", (".graphml", ".xml"), "graphml:read", "graphml:write", lossless=True),
    Format("GEXF", (".gexf",), "gexf:read", "gexf:write", lossless=True),
    Format("JSON", (".json",), _JSON, "json_graphs:write_node_link", lossless=True),
    Format("Cytoscape JSON", (".cyjs",), _JSON, "json_graphs:write_cytoscape", lossless=True),
    Format("GML", (".gml",), "gml:read", "gml:write"),
    Format("Pajek", (".net", ".paj"), "pajek:read", "pajek:write"),
    Format("DOT", (".dot", ".gv"), "dot:read", "dot:write"),
    Format("Turtle", (".ttl",), "rdf:read", "rdf:write_turtle"),
    Format("N-Triples", (".nt",), "rdf:read", "rdf:write_n_triples"),
    Format("CSV", (".csv",), _TABLES, "tables.writing:write_csv"),
    Format("TSV", (".tsv", ".tab"), _TABLES, "tables.writing:write_tsv"),
    Format("Excel", (".xlsx",), _TABLES, "tables.writing:write_excel"),
    Format("Excel", (".xlsm", ".xls"), _TABLES),
    Format("Parquet", (".parquet",), _TABLES, "tables.writing:write_parquet"),
    Format("SQLite", (".sqlite", ".sqlite3", ".db", ".db3"), _SQLITE),
    Format("SIF", (".sif",), _TABLES),
    Format("JSON", (".jsonl",), _JSON),
    Format("an edge list", (".txt", ".edges", ".edgelist", ".el", ".ncol"), _TABLES, "edge_list:write"),
)


def is_store(path: Path) -> bool:
    return path.suffix.lower() == STORE_SUFFIX


def read_graph(path: Path, options: ReadOptions) -> GraphData:
    if not os.path.exists(path):  # noqa: PTH110  (Path.exists raises for a name that is too long)
        raise InputError(f"{path} does not exist.")
    chosen = _FOLDER if path.is_dir() else _format_of(path, FORMATS, "read")
    has_tables = chosen.reader in (_TABLES, _SQLITE)
    if not has_tables and (options.nodes or options.mapping or options.save_mapping or options.relation):
        raise InputError(f"--nodes, --relation and mappings are for tables, and {path} is {chosen.name}.")
    if not has_tables and chosen.reader != _JSON and (options.source or options.target):
        raise InputError(f"--source and --target are for tables and JSON, and {path} is {chosen.name}.")
    with _naming_the_cause(f"Cannot read {path} as {chosen.name}"):
        data: GraphData = _function(chosen.reader)(path, options)
        columns = (*data.nodes.columns.values(), *data.links.columns.values(), data.nodes.ids, [data.attributes])
        if any(map(too_deep, columns)):
            raise RecursionError
    return data if options.directed is None else replace(data, directed=options.directed)


def check_output(path: Path, force: bool) -> None:
    """Refuse now what `write_graph` would refuse later. A name without an extension is a folder of two tables."""
    if is_store(path) and path.is_file() and not force:
        raise InputError(
            f"{path} exists. --update refreshes it and keeps its edits; --force replaces it, edits and all."
        )
    if path.suffix:
        if not is_store(path):
            _format_of(path, tuple(each for each in FORMATS if each.writer), "write")
        check_writable(path, force)
    elif path.is_dir():
        for name in _FOLDER_FILES:
            check_writable(path / name, force)
    else:
        check_writable(path, force=False)


def write_graph(data: GraphData, path: Path, force: bool = False) -> list[str]:
    """Returns what the format could not hold."""
    check_output(path, force)
    if not path.suffix:
        return _write_folder(data, path)
    chosen = _format_of(path, FORMATS, "write")
    with atomic_path(path) as scratch, _naming_the_cause(f"Cannot write {path} as {chosen.name}"):
        _write(str(chosen.writer), data, scratch)
        return [] if chosen.lossless else _read_back(data, scratch, chosen, ReadOptions())


def _write_folder(data: GraphData, folder: Path) -> list[str]:
    """Both tables are complete before either takes its name."""
    with ExitStack() as stack:
        if not folder.exists():
            folder.mkdir()
            stack.push(lambda failed, *_: folder.rmdir() if failed else None)
        nodes, edges = (stack.enter_context(atomic_path(folder / name)) for name in _FOLDER_FILES)
        for writer, scratch in zip(_FOLDER_FILES.values(), (nodes, edges), strict=True):
            _write(writer, data, scratch)
        return _read_back(data, edges, _FOLDER, ReadOptions(nodes=nodes))


def _write(writer: str, data: GraphData, path: Path) -> None:
    with path.open("wb") as file, ExitStack() as stack:
        _function(writer)(data, stack.enter_context(gzip.GzipFile("", "wb", 6, file)) if is_gzipped(path) else file)


def _read_back(data: GraphData, path: Path, chosen: Format, options: ReadOptions) -> list[str]:
    try:
        with silence():
            return left_out(data, read_graph(path, options))
    except InputError as error:
        raise InputError(
            f"This graph cannot be held by {chosen.name}. GraphML, GEXF, JSON and .gw hold any graph."
        ) from error


def _function(place: str) -> Callable[..., Any]:
    module, function = place.split(":")
    return getattr(import_module(f"{__package__}.{module}"), function)  # type: ignore[no-any-return]


@contextmanager
def _naming_the_cause(failure: str) -> Iterator[None]:
    try:
        yield
    except GraphwrightError:
        raise
    except RecursionError:
        raise InputError(f"{failure}: it is nested deeper than the limit of {MAX_DEPTH}.") from None
    except ValueError as error:
        raise InputError(f"{failure}: {first_line(error)}.") from error


def _format_of(path: Path, formats: tuple[Format, ...], verb: str) -> Format:
    for each in formats:
        if suffix_of(path) in each.suffixes:
            return each
    known = ", ".join([STORE_SUFFIX, *(suffix for each in formats for suffix in each.suffixes)])
    raise InputError(f"Cannot {verb} {path}: its name must end in one of {known}. All but a store may add .gz.")
