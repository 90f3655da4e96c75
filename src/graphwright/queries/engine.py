"""DuckDB, with the columns of a graph that queries have needed so far."""

import itertools
import json
import os
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from graphwright.queries.catalog import Catalog
from graphwright.queries.process import EngineError, Limits, Process
from graphwright.queries.syntax import Node, become, identifier, walk
from graphwright.queries.table import Column, Table

if TYPE_CHECKING:
    from graphwright.graph.typed import Typed

_MOST_GRAPHS = 4  # that one process keeps
_MOST_IDLE = 4
_LONG, _FEW_LABELS = 100_000, 5000
_LONGEST_HUGEINT = 37  # digits, with room for sums
_NUMBERS = itertools.count()


class _Database:
    """The names that tables and columns have in the engine."""

    def __init__(self) -> None:
        self.number = next(_NUMBERS)
        self.names: dict[Table | Column, str] = {}


class Engine:
    """It serves one query at a time. Queries that run side by side each get their own."""

    def __init__(self) -> None:
        self._process = Process()
        self._databases: weakref.WeakKeyDictionary[Catalog, _Database] = weakref.WeakKeyDictionary()
        self._open: set[int] = set()
        self._current = _Database()
        self._limits: Limits | None = None
        self._parsed: dict[str, str] = {}

    @property
    def is_running(self) -> bool:
        return self._process.is_running

    def use(self, catalog: Catalog, limits: Limits) -> None:
        self._limits, self._current = limits, self._databases.pop(catalog, _Database())
        self._databases[catalog] = self._current
        for older in list(self._databases)[:-_MOST_GRAPHS]:
            del self._databases[older]
        if (wanted := {each.number for each in self._databases.values()}) != self._open:
            self._process.call("keep", list(wanted))
            self._open = wanted

    def select(self, sql: str, most: int) -> tuple[list[str], list[Sequence[Any]]]:
        """The names of the columns, and the first `most` rows."""
        found: Any = self._process.call("select", self._current.number, sql, most, limits=self._limits)
        return found[0], found[1]

    def parse(self, sql: str) -> list[Node]:
        """The syntax tree of each statement. DuckDB gives one only for a SELECT."""
        parsed = json.loads(self._converted("json_serialize_sql", sql))
        if parsed["error"]:
            raise EngineError(parsed)
        return [statement["node"] for statement in parsed["statements"]]

    def template(self, sql: str) -> Node:
        """A new tree for one of our own statements, which recur."""
        if sql not in self._parsed:
            if len(self._parsed) > 1000:
                self._parsed.clear()
            self._parsed[sql] = json.dumps(self.parse(sql)[0])
        return dict(json.loads(self._parsed[sql]))

    def fill(self, node: Node, sql: str) -> None:
        """Replaces an expression by `sql`, in which `_` stands for that expression."""
        own, new = {**node, "alias": ""}, self.template(f"SELECT {sql}")["select_list"][0]
        for place in [each for each in walk(new) if each.get("column_names") == ["_"]]:
            become(place, own)
        become(node, new)

    def render(self, query: Node) -> str:
        statement = {"error": False, "statements": [{"node": query, "named_param_map": []}]}
        return self._converted("json_deserialize_sql", json.dumps(statement))

    def provide(self, table: Table, columns: Iterable[Column]) -> str:
        """A SELECT of these columns, which are loaded if they have not been."""
        names, wanted = self._current.names, list(columns)
        if missing := {f"c{next(_NUMBERS)}": column for column in wanted if column not in names}:
            self._load(table, missing)
        listed = ", ".join(f"{names[column]} AS {identifier(column.name)}" for column in wanted)
        return f"SELECT {listed} FROM {names[table]}"

    def drop(self, table: Table) -> None:
        if name := self._current.names.pop(table, None):
            for column in table.columns.values():
                self._current.names.pop(column, None)
            self._process.call("change", self._current.number, f"DROP TABLE {name}", None)

    def _converted(self, function: str, text: str) -> str:
        return str(self._process.call("convert", self._current.number, function, text, limits=self._limits))

    def _load(self, table: Table, columns: dict[str, Column]) -> None:
        import polars as pl

        frame = pl.DataFrame({name: column.typed.values for name, column in columns.items()})
        labels = [name for name, column in columns.items() if _is_repetitive(column)]
        types = {name: _type_of(column.typed) for name, column in columns.items()} | {
            name: f"::{name}" for name in labels
        }
        new = ", ".join(f"{name}{cast} AS {name}" for name, cast in types.items())
        enums = [
            f"CREATE TYPE {name} AS ENUM (SELECT DISTINCT {name} FROM frame WHERE {name} NOTNULL ORDER BY 1)"
            for name in labels
        ]
        names = self._current.names
        name = names.get(table) or f"_table{next(_NUMBERS)}"
        rows = f"{name}.*, {new} FROM {name} POSITIONAL JOIN frame" if table in names else f"{new} FROM frame"
        self._process.call(
            "change",
            self._current.number,
            "; ".join([*enums, f"CREATE OR REPLACE TABLE {name} AS SELECT {rows}"]),
            frame,
        )
        names |= {table: name} | {column: each for each, column in columns.items()}


def _is_repetitive(column: Column) -> bool:
    """A long column of few labels is filtered and grouped several times as fast as an ENUM, which acts as text."""
    values = column.typed.values
    is_plain = column.role == "value" and column.typed.is_text and column.typed.partly is None
    return is_plain and len(values) >= _LONG and values.count() > 0 and values.head(_LONG).n_unique() <= _FEW_LABELS


def _type_of(typed: Typed) -> str:
    if not typed.digits:
        return ""
    return "::HUGEINT" if (typed.values.str.len_bytes() <= _LONGEST_HUGEINT).all() else "::BIGNUM"


_IDLE: list[Engine] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_IDLE.clear)


@contextmanager
def engine_for(catalog: Catalog, limits: Limits) -> Iterator[Engine]:
    engine = _idle_engine() or Engine()
    try:
        engine.use(catalog, limits)
        yield engine
    finally:
        if engine.is_running and len(_IDLE) < _MOST_IDLE:
            _IDLE.append(engine)


def start_engine() -> None:
    """It starts in the background, so a command can read its graph meanwhile."""
    _IDLE.append(Engine())


def _idle_engine() -> Engine | None:
    """The one that was used last, which most likely has the graph."""
    try:
        while not (engine := _IDLE.pop()).is_running:
            pass
    except IndexError:
        return None
    return engine
