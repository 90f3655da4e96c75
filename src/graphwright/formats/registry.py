"""Choosing the reader or writer for a path."""

import gzip
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import IO, cast

from graphwright.errors import GraphwrightError, InputError, first_line
from graphwright.files import atomic_path, check_writable
from graphwright.formats.options import ReadOptions
from graphwright.formats.source import is_gzipped, suffix_of
from graphwright.graph.data import GraphData


@dataclass(frozen=True)
class Format:
    """`reader` and `writer` are `module:function` in this package, imported when first used."""

    name: str
    suffixes: tuple[str, ...]
    reader: str
    writer: str | None = None


_TABLES = Format("a table", (".csv", ".tsv", ".tab"), "tables.reading:read")
FORMATS = (Format("GraphML", (".graphml", ".xml"), "graphml:read", "graphml:write"), _TABLES)


def read_graph(path: Path, options: ReadOptions) -> GraphData:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    chosen = _TABLES if path.is_dir() else _format_of(path, FORMATS, "read")
    module, function = chosen.reader.split(":")
    try:
        data: GraphData = getattr(import_module(f"{__package__}.{module}"), function)(path, options)
    except GraphwrightError:
        raise
    except ValueError as error:
        raise InputError(f"Cannot read {path} as {chosen.name}: {first_line(error)}.") from error
    return data if options.directed is None else replace(data, directed=options.directed)


def check_output(path: Path, force: bool) -> Format:
    chosen = _format_of(path, tuple(each for each in FORMATS if each.writer), "write")
    check_writable(path, force)
    return chosen


def write_graph(data: GraphData, path: Path, force: bool = False) -> None:
    module, function = str(check_output(path, force).writer).split(":")
    with atomic_path(path) as scratch, (gzip.open if is_gzipped(path) else open)(scratch, "wb") as file:
        getattr(import_module(f"{__package__}.{module}"), function)(data, cast(IO[bytes], file))


def _format_of(path: Path, formats: tuple[Format, ...], verb: str) -> Format:
    for each in formats:
        if suffix_of(path) in each.suffixes:
            return each
    known = ", ".join(suffix for each in formats for suffix in each.suffixes)
    raise InputError(f"Cannot {verb} {path}: its name must end in one of {known}.")
