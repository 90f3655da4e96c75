"""The process in which DuckDB runs. It is started as a script, and answers each request on stdin with one on stdout.

DuckDB's own limits do not cover every function: `repeat` and `range` can take gigabytes and cannot be interrupted.
A process can be measured from outside, and ended.
"""

import json
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import duckdb
import polars as pl

_CLOSED_OFF: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}
_SETUP = """
    SET TimeZone = 'UTC';
    SET errors_as_json = true;
    SET enable_progress_bar = false;
    SET ieee_floating_point_ops = false;
    SET error_on_division_by_zero = false;
    CREATE MACRO iif(condition, yes, no) AS CASE WHEN condition THEN yes ELSE no END;
    CREATE MACRO total(cell) AS coalesce(sum(cell), 0)::DOUBLE;
    CREATE MACRO _truncated(cell) AS CASE
        WHEN abs(TRY_CAST(cell AS DOUBLE)) < 1e15 THEN trunc(TRY_CAST(cell AS DOUBLE))::BIGINT ELSE cell::BIGINT
    END;
    CREATE MACRO _moved(moment, step) AS CASE
        WHEN step IS NULL OR step = 'utc' THEN moment
        WHEN step = 'start of day' THEN date_trunc('day', moment)
        WHEN step = 'start of month' THEN date_trunc('month', moment)
        WHEN step = 'start of year' THEN date_trunc('year', moment)
        ELSE moment + ltrim(step, '+')::INTERVAL
    END;
    CREATE MACRO datetime(moment, a := NULL, b := NULL, c := NULL) AS _moved(_moved(_moved(
        CASE
            WHEN moment::VARCHAR = 'now' THEN now()::TIMESTAMP
            WHEN a = 'unixepoch' THEN to_timestamp(moment::VARCHAR::DOUBLE)::TIMESTAMP
            ELSE moment::VARCHAR::TIMESTAMP
        END,
    nullif(a::VARCHAR, 'unixepoch')), b::VARCHAR), c::VARCHAR);
    CREATE MACRO _date(moment, a := NULL, b := NULL, c := NULL) AS datetime(moment, a, b, c)::DATE;
    CREATE MACRO _formatted(form, moment, a := NULL, b := NULL) AS strftime(datetime(moment, a, b), form);
    CREATE MACRO _seconds(form, moment, a := NULL, b := NULL) AS epoch(datetime(moment, a, b))::BIGINT;
    CREATE MACRO julianday(moment, a := NULL, b := NULL) AS julian(datetime(moment, a, b)) - 0.5;
    CREATE MACRO _only(cell, complaint) AS CASE
        WHEN min(cell) IS NOT DISTINCT FROM max(cell) AND count(cell) IN (0, count(*)) THEN min(cell)
        ELSE error(complaint)
    END;
    SET enable_external_access = false;
    SET lock_configuration = true;
"""
_MOST_DIGITS = 4000  # Python prints no longer integer


class _Stream:
    """Given the frame itself, DuckDB would ask for PyArrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.__arrow_c_stream__ = frame.__arrow_c_stream__


class _Databases:
    """One for each graph, so that no query sees another graph's tables."""

    def __init__(self) -> None:
        self._open: dict[int, duckdb.DuckDBPyConnection] = {}

    def keep(self, numbers: Sequence[int]) -> None:
        for number in self._open.keys() - numbers:
            self._open.pop(number).close()
        for number in numbers - self._open.keys():
            self._open[number] = duckdb.connect(config=_CLOSED_OFF)
            self._open[number].execute(_SETUP)

    def change(self, number: int, sql: str, frame: pl.DataFrame | None) -> None:
        """Runs one of our own statements, which may read `frame`."""
        database = self._open[number]
        if frame is not None:
            database.register("frame", _Stream(frame))
        database.execute(sql)
        database.unregister("frame")

    def convert(self, number: int, function: str, text: str) -> str:
        """Between a query and its syntax tree."""
        return str(self._open[number].execute(f"SELECT {function}(?)", [text]).fetchall()[0][0])

    def select(self, number: int, sql: str, most: int) -> tuple[list[str], list[Sequence[Any]]]:
        database = self._open[number]
        database.execute("BEGIN TRANSACTION READ ONLY")
        try:
            described = database.execute(sql).description
            rows: list[Sequence[Any]] = list(database.fetchmany(most))
        finally:
            database.abort()
            with suppress(duckdb.TransactionException):
                database.rollback()
        exact = [place for place, each in enumerate(described) if str(each[1]).startswith(("DECIMAL", "BIGNUM"))]
        if exact:
            rows = [[_number(cell) if place in exact else cell for place, cell in enumerate(row)] for row in rows]
        return [each[0] for each in described], rows


def _number(cell: Any) -> Any:
    """An integer or a float where that is exact."""
    if isinstance(cell, str):
        return int(cell) if len(cell) <= _MOST_DIGITS else cell
    if isinstance(cell, Decimal) and cell == cell.to_integral_value():
        return int(cell)
    return float(cell) if isinstance(cell, Decimal) and Decimal(repr(float(cell))) == cell else cell


def _details(error: Exception) -> dict[str, str]:
    with suppress(ValueError):
        return dict(json.loads(str(error).partition(": ")[2]))
    return {"exception_message": str(error) or type(error).__name__}


def _listen(requests: queue.SimpleQueue[Any]) -> None:
    """Once the program that asked has ended, so does this one, even in the middle of a query."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies, databases = os.fdopen(os.dup(1), "wb"), _Databases()
    os.dup2(2, 1)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        method, arguments = requests.get()
        try:
            reply = pickle.dumps((getattr(databases, method)(*arguments), None))
        except Exception as error:  # a value that Python cannot hold is an error of the query too
            reply = pickle.dumps((None, _details(error)))
        replies.write(reply)
        replies.flush()
        del arguments, reply


if __name__ == "__main__":
    _serve()
