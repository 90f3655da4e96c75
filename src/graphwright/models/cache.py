"""What a model gave, kept on disk: one SQLite file for each model."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Self

from graphwright.cache import cache_folder, evict
from graphwright.progress import note

_KEYS_A_QUERY = 900
_LAYOUT = 2


_tell_once = cache(note)


class BlobCache:
    """A cache is never a reason to fail: one that is damaged or full is set aside, with a note."""

    def __init__(self, kind: str, version: str, enabled: bool = True) -> None:
        self._kind, self._database = kind, sqlite3.connect(":memory:")
        self._path = cache_folder(f"{kind}-{_LAYOUT}") / f"{version}.sqlite" if enabled else None
        self._has_grown = False
        with self._or_set_aside():
            self._open(str(self._path or ":memory:"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()
        if self._path:
            with suppress(OSError):
                os.utime(self._path)  # it has been used, so it is evicted last
        if self._path and self._has_grown:
            evict()

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        return {key: value for found in self.in_batches(keys) for key, value in found.items()}

    def in_batches(self, keys: Sequence[str]) -> Iterator[dict[str, bytes]]:
        """The keys that are known, with their values."""
        with self._or_set_aside():
            for start in range(0, len(keys), _KEYS_A_QUERY):
                batch = keys[start : start + _KEYS_A_QUERY]
                query = f"SELECT * FROM {self._kind} WHERE key IN ({','.join('?' * len(batch))})"
                if found := _intact(self._database.execute(query, batch)):
                    yield found

    def everything(self) -> list[bytes]:
        with self._or_set_aside():
            return list(_intact(self._database.execute(f"SELECT * FROM {self._kind}")).values())
        return []

    def put(self, values: Mapping[str, bytes]) -> None:
        rows = [(key, value, _checksum(key, value)) for key, value in values.items()] if self._path else []
        with self._or_set_aside(), self._database:
            self._database.executemany(f"INSERT OR REPLACE INTO {self._kind} VALUES (?, ?, ?)", rows)
        self._has_grown = True

    def _open(self, path: str) -> None:
        self._database.close()
        self._database = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._database.execute(
            f"CREATE TABLE IF NOT EXISTS {self._kind} (key TEXT PRIMARY KEY, value BLOB, checksum INT)"
        )

    @contextmanager
    def _or_set_aside(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            _tell_once(f"Working without the cache {self._path}: {error}.")
            self._open(":memory:")
            if self._path and not isinstance(error, sqlite3.OperationalError):  # damaged, and not merely busy or full
                with suppress(OSError):
                    self._path.unlink()


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _intact(rows: Iterable[tuple[str, object, int]]) -> dict[str, bytes]:
    """SQLite does not notice damage inside a value. Such an entry is a miss."""
    return {
        key: value
        for key, value, checksum in rows
        if isinstance(value, bytes) and _checksum(str(key), value) == checksum
    }
