"""The tables of a SQLite file, and the keys that they declare."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from graphwright.errors import InputError
from graphwright.formats.source import is_gzipped, read_bytes
from graphwright.formats.tables.keys import is_unique
from graphwright.formats.tables.mapping import Reference, reference_from
from graphwright.formats.tables.table import MAX_CELLS, Table, typed_series, typed_table
from graphwright.graph.data import find_column
from graphwright.graph.source_tables import SQLITE
from graphwright.progress import note


class Database(NamedTuple):
    tables: list[Table]
    ids: dict[str, Sequence[str]]
    references: dict[str, dict[str, Reference]]


def read_database(path: Path) -> Database:
    try:
        with closing(_connect(path)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.executescript("PRAGMA trusted_schema = OFF; BEGIN")  # one state of a file that is in use
            tables = [_table(database, path, name) for name in _table_names(database, path)]
            ids = {table.name: _primary_key(database, table.name) for table in tables}
            by_name = {table.name: table for table in tables}
            return Database(tables, ids, {table.name: _references(database, table, by_name, ids) for table in tables})
    except sqlite3.Error as error:
        raise InputError(f"Cannot read {path} as SQLite: {error}.") from error


def _connect(path: Path) -> sqlite3.Connection:
    if not is_gzipped(path):
        return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
    database = sqlite3.connect(":memory:")
    database.deserialize(read_bytes(path))
    return database


def _table_names(database: sqlite3.Connection, path: Path) -> list[str]:
    """A view or a search index only repeats what the tables hold."""
    types = dict(database.execute("SELECT name, type FROM pragma_table_list WHERE schema = 'main'"))
    listed = [name for (name,) in database.execute("SELECT name FROM sqlite_master") if not name.startswith("sqlite_")]
    if skipped := [name for name in listed if types.get(name) in ("view", "virtual")]:
        note(f"{path}: views and virtual tables were left out: {', '.join(skipped[:10])}.")
    if not (names := list(dict.fromkeys(name for name in listed if types.get(name) == "table"))):
        raise InputError(f"{path} has no tables.")
    return names


def _table(database: sqlite3.Connection, path: Path, name: str) -> Table:
    quoted = '"' + name.replace('"', '""') + '"'
    count = database.execute(f"SELECT count(*) FROM {quoted}").fetchone()[0]
    cursor = database.execute(f"SELECT * FROM {quoted}")
    names = [column[0] for column in cursor.description]
    if count * len(names) > MAX_CELLS:
        raise InputError(f"The table {name} of {path} has more than the limit of {MAX_CELLS:,} cells.")
    columns: list[Sequence[Any]] = list(zip(*cursor, strict=True)) or [()] * len(names)
    frame = pl.DataFrame([typed_series(*each) for each in zip(names, columns, strict=True)])
    return replace(typed_table(name, f"The table {name}", frame), dialect=SQLITE)


def _primary_key(database: sqlite3.Connection, table: str) -> Sequence[str]:
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [table])]


def _references(
    database: sqlite3.Connection, table: Table, tables: dict[str, Table], ids: dict[str, Sequence[str]]
) -> dict[str, Reference]:
    """In the order of their columns. SQLite accepts a key that leads to no table, or to values that repeat."""
    declared = defaultdict(list)
    listing = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    for number, parent, own, theirs in database.execute(listing, [table.name]):
        declared[number, parent].append((own, theirs))
    found: dict[str, Reference] = {}
    for (_, parent), pairs in sorted(declared.items(), key=lambda each: len(each[1])):
        own = [find_column(table.headers, [column]) or column for column, _ in pairs]
        other = tables.get(find_column(tables, [parent]) or "")
        wanted = ids.get(other.name, ()) if other and pairs[0][1] is None else [column for _, column in pairs]
        theirs = [found_one for column in wanted if other and (found_one := find_column(other.headers, [column]))]
        # A column that is part of several keys stands first in only one of them.
        ordered = sorted(zip(own, theirs, strict=False), key=lambda pair: pair[0] in found)
        if other and len(theirs) == len(own) and is_unique(other, *theirs) and ordered[0][0] not in found:
            found[ordered[0][0]] = reference_from(dict(ordered), other.name)
        else:
            note(f"{table.place}: {', '.join(own)} does not lead to one row of {parent}, so it stays an attribute.")
    return {header: found[header] for header in table.headers if header in found}
