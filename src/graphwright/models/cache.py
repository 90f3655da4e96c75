"""What a model gave, kept on disk: one SQLite file for each model."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Self

from graphwright.files import cache_folder
from graphwright.progress import note

_KEYS_A_QUERY = 900


class BlobCache:
    """A cache is never a reason to fail: one that is damaged or full is set aside, with a note."""

    def __init__(self, kind: str, version: str, enabled: bool = True) -> None:
        self._kind, self._database = kind, sqlite3.connect(":memory:")
        self._path = cache_folder(kind) / f"{version}.sqlite" if enabled else None
        with self._or_set_aside():
            self._open(str(self._path or ":memory:"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        return {key: value for found in self.in_batches(keys) for key, value in found.items()}

    def in_batches(self, keys: Sequence[str]) -> Iterator[dict[str, bytes]]:
        """The keys that are known, with their values."""
        with self._or_set_aside():
            for start in range(0, len(keys), _KEYS_A_QUERY):
                batch = keys[start : start + _KEYS_A_QUERY]
                query = f"SELECT * FROM {self._kind} WHERE key IN ({','.join('?' * len(batch))})"
                if found := dict(self._database.execute(query, batch)):
                    yield found

    def everything(self) -> list[bytes]:
        with self._or_set_aside():
            return [value for _, value in self._database.execute(f"SELECT * FROM {self._kind}")]
        return []

    def put(self, values: Mapping[str, bytes]) -> None:
        with self._or_set_aside(), self._database:
            self._database.executemany(
                f"INSERT OR IGNORE INTO {self._kind} VALUES (?, ?)", values.items() if self._path else ()
            )

    def _open(self, path: str) -> None:
        self._database.close()
        self._database = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._database.execute(f"CREATE TABLE IF NOT EXISTS {self._kind} (key TEXT PRIMARY KEY, value BLOB NOT NULL)")

    @contextmanager
    def _or_set_aside(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            note(f"Working without the cache {self._path}: {error}.")
            self._open(":memory:")
            if self._path and not isinstance(error, sqlite3.OperationalError):  # damaged, and not merely busy or full
                self._path.unlink(missing_ok=True)
