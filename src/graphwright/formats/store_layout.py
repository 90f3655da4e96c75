"""How a graph and its journal lie in a `.gw` file. Ids and attributes are JSON, tagged as in `graph.values`."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, replace
from datetime import datetime
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import numpy as np

from graphwright.errors import InputError
from graphwright.files import atomic_path
from graphwright.graph.data import Columns, GraphData, Links, Nodes, row_of, to_columns
from graphwright.graph.journal import Change, Decision, DocumentRead, LinkChange, NodeChange, Rebase, Step
from graphwright.graph.source_tables import SourceTable
from graphwright.graph.standing import decisions_in
from graphwright.graph.values import from_json, to_json

FORMAT_VERSION = 3
_FIRST_VERSION = 2
_APPLICATION_ID = b"GWRT"
_CHUNK_ROWS = 100_000
_ROWS_A_STATEMENT = 333  # every build of SQLite allows 999 values
_TABLES = f"""
    PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE nodes (row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, attributes TEXT NOT NULL);
    CREATE TABLE links (
        row INTEGER PRIMARY KEY,
        source INTEGER NOT NULL REFERENCES nodes,
        target INTEGER NOT NULL REFERENCES nodes,
        attributes TEXT NOT NULL
    );
    CREATE TABLE steps (
        number INTEGER PRIMARY KEY, time TEXT NOT NULL, origin TEXT NOT NULL, reason TEXT NOT NULL, undoes INTEGER
    );
    CREATE TABLE changes (
        step INTEGER NOT NULL REFERENCES steps,
        position INTEGER NOT NULL,
        change TEXT NOT NULL,
        PRIMARY KEY (step, position)
    );
    CREATE TABLE decisions (step INTEGER NOT NULL REFERENCES steps, decision TEXT NOT NULL);
"""
# Since version 3.
_RECORDS = (
    "CREATE TABLE records (step INTEGER REFERENCES steps, name TEXT, record TEXT NOT NULL, PRIMARY KEY (step, name))"
)
_IN_BULK = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA threads = 4;"
_INDEXES = "CREATE INDEX links_by_ends ON links (source, target); CREATE INDEX links_by_target ON links (target);"
_CAUSES = {
    "SQLITE_BUSY": "is kept locked by another program",
    "SQLITE_FULL": "cannot grow, because the disk is full; the edit was not made",
    "SQLITE_READONLY_DBMOVED": "was moved or replaced while it was open; open it again",
    "SQLITE_READONLY": "is read-only, or its folder is",
    "SQLITE_CORRUPT": "is damaged or cut short",
    "SQLITE_NOTADB": "is damaged or cut short",
}


class NewerStoreError(InputError):
    pass


def failure(path: Path, error: sqlite3.Error) -> InputError:
    code = getattr(error, "sqlite_errorname", "")
    cause = next((cause for name, cause in _CAUSES.items() if code.startswith(name)), f"cannot be used: {error}")
    return InputError(f"The store {path} {cause}.")


def check_header(path: Path) -> None:
    """Made without SQLite's locks or recovery, so that a file that is not ours to change stays untouched."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
            database.execute("PRAGMA writable_schema = ON")  # reads the header even of a file in the middle of a write
            check_version(database, path)
    except sqlite3.Error as error:
        raise failure(path, error) from error


def refuse_newer(path: Path) -> None:
    """Even --force does not replace a store that holds more than this version can see."""
    try:
        check_header(path)
    except NewerStoreError:
        raise
    except InputError:
        return


def check_version(database: sqlite3.Connection, path: Path) -> None:
    application, version = (
        database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
    )
    if application != int.from_bytes(_APPLICATION_ID) or version < _FIRST_VERSION:
        raise InputError(f"{path} is not a graphwright store.")
    if version > FORMAT_VERSION:
        raise NewerStoreError(
            f"{path} has format version {version}, and this graphwright reads up to {FORMAT_VERSION}. Upgrade it."
        )


def create(path: Path, data: GraphData, steps: Iterable[Step], settings: dict[str, Any]) -> None:
    try:
        with atomic_path(path) as scratch, closing(sqlite3.connect(scratch)) as database:
            database.executescript(f"{_IN_BULK} {_TABLES} {_RECORDS}")
            everything = settings | {"directed": data.directed, "attributes": data.attributes}
            database.executemany(
                "INSERT INTO settings VALUES (?, ?)", [(name, to_json(value)) for name, value in everything.items()]
            )
            write_tables(database, data.tables)
            nodes, links = data.nodes, data.links
            rows = zip(
                range(len(nodes)), map(to_json, nodes.ids), _rows_as_json(nodes.columns, len(nodes)), strict=True
            )
            _insert(database, "nodes (row, id, attributes)", rows)
            ends = np.ascontiguousarray(links.sources).data, np.ascontiguousarray(links.targets).data
            _insert(
                database,
                "links (source, target, attributes)",
                zip(*ends, _rows_as_json(links.columns, len(links)), strict=True),
            )
            for step in steps:
                write_step(database, step)
            database.executescript(_INDEXES)
            _settle_journal(path.resolve())
    except sqlite3.Error as error:
        raise failure(path, error) from error


def _insert(database: sqlite3.Connection, table: str, rows: Iterator[tuple[Any, ...]]) -> None:
    """Many rows of three values to a statement, which is quicker than one at a time."""
    while values := list(chain.from_iterable(islice(rows, _ROWS_A_STATEMENT))):
        database.execute(f"INSERT INTO {table} VALUES {','.join(['(?,?,?)'] * (len(values) // 3))}", values)


def _settle_journal(path: Path) -> None:
    """A journal that a crash left beside an older file of this name would be played back into the new one."""
    journal = path.with_name(f"{path.name}-journal")
    if journal.exists() and path.exists():
        with closing(sqlite3.connect(path)) as old:
            old.execute("PRAGMA user_version")
    journal.unlink(missing_ok=True)


def _rows_as_json(columns: Columns, count: int) -> Iterator[str]:
    return (to_json(row_of(columns, row)) for row in range(count)) if columns else repeat("{}", count)


def read_settings(database: sqlite3.Connection) -> dict[str, Any]:
    stored = {name: from_json(value) for name, value in database.execute("SELECT name, value FROM settings")}
    tables = tuple(map(SourceTable.from_fields, stored.get("tables", [])))
    return {name: stored[name] for name in ("directed", "attributes", "name", "text")} | {
        "tables": tables,
        "source": stored.get("source"),
    }


def write_tables(database: sqlite3.Connection, tables: Iterable[SourceTable]) -> None:
    database.execute("INSERT OR REPLACE INTO settings VALUES ('tables', ?)", [to_json(list(map(asdict, tables)))])


def read_graph(database: sqlite3.Connection) -> GraphData:
    (rows, ids), node_columns = _read_table(database, "nodes", "row", "id")
    (sources, targets), link_columns = _read_table(database, "links", "source", "target")
    known, ends = np.array(rows, dtype=np.int64), np.array([sources, targets], dtype=np.int64)
    without_gaps = not len(known) or known[-1] - known[0] + 1 == len(known)
    places = (ends - known[:1].sum()).clip(0) if without_gaps else known.searchsorted(ends)
    if (known[places] != ends).any():
        raise ValueError("a link has lost its end")
    settings = read_settings(database)
    return GraphData(
        Nodes(ids, node_columns),
        Links(places[0], places[1], link_columns),
        settings["directed"],
        settings["attributes"],
        settings["tables"],
    )


def _read_table(database: sqlite3.Connection, table: str, *fields: str) -> tuple[list[list[Any]], Columns]:
    """SQLite joins each chunk of a field into one JSON list, which is far quicker to decode than row by row."""
    lists: list[list[Any]] = [[] for _ in fields]
    columns: dict[str, list[Any]] = {}
    joined = ", ".join(f"'[' || group_concat({field}) || ']'" for field in (*fields, "attributes"))
    query = f"SELECT max(row), {joined} FROM (SELECT * FROM {table} WHERE row > ? ORDER BY row LIMIT {_CHUNK_ROWS})"
    last = -1
    while (chunk := database.execute(query, [last]).fetchone())[0] is not None:
        last, done = chunk[0], len(lists[0])
        for values, text in zip(lists, chunk[1:], strict=False):
            values += from_json(text)
        more = to_columns(from_json(chunk[-1])) if '"' in chunk[-1] else {}
        for name in [*columns, *(name for name in more if name not in columns)]:
            columns.setdefault(name, [None] * done).extend(more.get(name) or [None] * (len(lists[0]) - done))
    return lists, dict(columns)


def write_step(database: sqlite3.Connection, step: Step) -> None:
    texts = (text.encode(errors="replace").decode() for text in (step.origin, step.reason))
    database.execute(
        "INSERT INTO steps VALUES (?, ?, ?, ?, ?)", (step.number, step.time.isoformat(), *texts, step.undoes)
    )
    rows = ((step.number, position, to_json(vars(change))) for position, change in enumerate(step.changes))
    database.executemany("INSERT INTO changes VALUES (?, ?, ?)", rows)
    for decision in step.decisions:
        database.execute("INSERT INTO decisions VALUES (?, ?)", (step.number, to_json(decision._asdict())))
    records: dict[str, Any] = {"document": step.document._asdict()} if step.document else {}
    if step.rebase:
        changes = {number: list(map(vars, each)) for number, each in step.rebase.changes.items()}
        records |= {"ids": step.rebase.ids, "rebased": changes}
    if records and not _has_records(database):  # an older store is upgraded only once it needs to be
        database.execute(_RECORDS)
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    for name, record in records.items():
        database.execute("INSERT INTO records VALUES (?, ?, ?)", (step.number, name, to_json(record)))


def standing_decisions(database: sqlite3.Connection) -> list[Decision]:
    """Only the steps that bear on them are read, and without their changes."""
    renumbering = "OR number IN (SELECT step FROM records WHERE name = 'ids')" if _has_records(database) else ""
    numbers = database.execute(
        f"SELECT number FROM steps WHERE undoes IS NOT NULL OR number IN (SELECT step FROM decisions) {renumbering}"
        " ORDER BY number DESC"
    )
    return decisions_in(_read_head(database, number) for (number,) in numbers.fetchall())


def _has_records(database: sqlite3.Connection) -> bool:
    return bool(database.execute("PRAGMA user_version").fetchone()[0] >= 3)


def read_step(database: sqlite3.Connection, number: int) -> Step:
    rows = database.execute("SELECT change FROM changes WHERE step = ? ORDER BY position", [number])
    return replace(_read_head(database, number), changes=[_change(from_json(text)) for (text,) in rows])


def _read_head(database: sqlite3.Connection, number: int) -> Step:
    time, origin, reason, undoes = database.execute(
        "SELECT time, origin, reason, undoes FROM steps WHERE number = ?", [number]
    ).fetchone()
    rows = database.execute("SELECT decision FROM decisions WHERE step = ? ORDER BY rowid", [number])
    step = Step(
        number,
        datetime.fromisoformat(time),
        origin,
        reason,
        [],
        undoes,
        [Decision(**from_json(text)) for (text,) in rows],
    )
    if not _has_records(database):
        return step
    rows = database.execute("SELECT name, record FROM records WHERE step = ?", [number])
    records = {name: from_json(text) for name, text in rows}
    if "rebased" in records:
        changes = {number: list(map(_change, each)) for number, each in records["rebased"].items()}
        step = replace(step, rebase=Rebase(records["ids"], changes))
    return replace(step, document=DocumentRead(**records["document"])) if "document" in records else step


def as_stored(change: Change) -> Change:
    """The change as another process will read it."""
    return _change(from_json(to_json(vars(change))))


def _change(fields: dict[str, Any]) -> Change:
    return NodeChange(**fields) if "node" in fields else LinkChange(**fields)
