"""Reading a graph from a table, a workbook or a folder of tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from graphwright.errors import InputError
from graphwright.formats import edge_list
from graphwright.formats.options import ReadOptions
from graphwright.formats.source import stem_of, suffix_of
from graphwright.formats.tables import delimited, excel, headers, parquet
from graphwright.formats.tables.assemble import from_tables, no_ends, with_rows
from graphwright.formats.tables.table import Table
from graphwright.graph.data import GraphData
from graphwright.progress import note

_DELIMITED = (".csv", ".tsv", ".tab")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_NODES = re.compile(r"(.*[\W_])?(nodes?|vertices|elements)([\W_].*)?", re.IGNORECASE)
_LINKS = re.compile(r"(.*[\W_])?(edges?|links|relationships|connections)([\W_].*)?", re.IGNORECASE)


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    if (suffix := suffix_of(path)) in _WORKBOOKS:
        return excel.read_tables(path, options)
    if suffix == ".parquet":
        return [parquet.read_table(path)]
    return [(delimited if suffix in _DELIMITED else edge_list).read_table(path, options)]


def read(path: Path, options: ReadOptions) -> GraphData:
    tables = [table for file in _files(path, options) for table in read_tables(file, options)]
    extra = read_tables(options.nodes, ReadOptions(encoding=options.encoding)) if options.nodes else []
    if len(tables) == 1 and "_start" in tables[0].headers:
        return from_tables(*_split_apoc(tables[0]), options)
    with_ends = [
        table
        for table in tables
        if headers.find_ends(table.headers, options) and (len(tables) == 1 or not _NODES.fullmatch(table.name))
    ]
    named = [table for table in tables if _LINKS.fullmatch(table.name)]
    links = [table for table in named if table in with_ends] or with_ends
    if links and not options.mapping and not options.save_mapping:
        return from_tables(_node_tables([table for table in tables if table not in links]) + extra, links, options)
    if len(tables) == 1 and suffix_of(path) in _DELIMITED and delimited.lacks_header(tables[0]):
        return from_tables(extra, [edge_list.read_table(path, options)], options)
    if (
        options.source
        or options.target
        or options.nodes
        or (named and any(_NODES.fullmatch(table.name) for table in tables))
    ):
        raise no_ends((named or tables)[0], options)
    return _linked(tables, options)


def _linked(tables: Sequence[Table], options: ReadOptions) -> GraphData:
    from graphwright.formats.tables.linked import from_linked_tables, mapping_for

    if len(tables) == 1 and not options.mapping and not headers.find(tables[0].headers, *headers.ID_NAMES):
        raise no_ends(tables[0], options)
    mapping = mapping_for(tables, options)
    if not mapping.tables:
        raise no_ends(tables[0], options)
    return from_linked_tables(tables, mapping, options)


def _files(path: Path, options: ReadOptions) -> Sequence[Path]:
    """In a folder with files called nodes and edges, only those count: the rest may be test sets."""
    if not path.is_dir():
        return [path]
    suffixes = (*_DELIMITED, *_WORKBOOKS, ".parquet")
    files = [file for file in sorted(path.iterdir()) if suffix_of(file) in suffixes and file.name[0] not in ".~"]
    if not files:
        raise InputError(f"The folder {path} has no tables, such as edges.csv.")
    kept = [file for file in files if _LINKS.fullmatch(stem_of(file)) or _NODES.fullmatch(stem_of(file))]
    if options.mapping or not all(any(name.fullmatch(stem_of(file)) for file in kept) for name in (_NODES, _LINKS)):
        return files
    if others := [file.name for file in files if file not in kept]:
        note(f"Only the tables of nodes and edges were read, not {', '.join(others[:10])}.")
    return kept


def _node_tables(tables: list[Table]) -> list[Table]:
    named = [table for table in tables if _NODES.fullmatch(table.name)]
    chosen = named or [
        table
        for table in tables
        if headers.find(table.headers, *headers.ID_NAMES, "name", "label")
        and not headers.find_ends(table.headers, ReadOptions())
    ]
    for table in tables:
        if table not in chosen:
            note(f"{table.place} is no table of nodes or links, and was left out.")
    return chosen


def _split_apoc(table: Table) -> tuple[list[Table], list[Table]]:
    """Neo4j's APOC export has nodes and links in one table."""
    is_link = table.frame["_start"].is_not_null()
    halves = (with_rows(table, rows) for rows in (~is_link, is_link))
    nodes, links = (
        replace(half, frame=half.frame.select(column.name for column in half.frame if column.count()))
        for half in halves
    )
    return [nodes] if (~is_link).any() else [], [links] if is_link.any() else []
