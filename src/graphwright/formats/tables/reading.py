"""Reading a graph from one table or a folder of them."""

import re
from collections.abc import Sequence
from pathlib import Path

from graphwright.errors import InputError
from graphwright.formats.options import ReadOptions
from graphwright.formats.source import stem_of, suffix_of
from graphwright.formats.tables import delimited
from graphwright.formats.tables.assemble import from_tables
from graphwright.formats.tables.table import Table
from graphwright.graph.data import GraphData

TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_NODES = re.compile(r"(.*[\W_])?(nodes?|vertices)", re.IGNORECASE)
_LINKS = re.compile(r"(.*[\W_])?(edges?|links|relationships)", re.IGNORECASE)


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    return [delimited.read_table(path, options)]


def read(path: Path, options: ReadOptions) -> GraphData:
    tables = [table for file in _files(path) for table in read_tables(file, options)]
    links = [table for table in tables if _LINKS.fullmatch(table.name)] or tables
    nodes = [table for table in tables if table not in links]
    if options.nodes:
        nodes += read_tables(options.nodes, ReadOptions(encoding=options.encoding))
    return from_tables(nodes, links, options)


def _files(path: Path) -> Sequence[Path]:
    if not path.is_dir():
        return [path]
    files = [file for file in sorted(path.iterdir()) if suffix_of(file) in TABLE_SUFFIXES and file.name[0] not in ".~"]
    if not any(_LINKS.fullmatch(stem_of(file)) for file in files):
        raise InputError(f"The folder {path} has no edges.csv.")
    return [file for file in files if _LINKS.fullmatch(stem_of(file)) or _NODES.fullmatch(stem_of(file))]
