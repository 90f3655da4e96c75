"""Vectors kept on disk: one SQLite file for each model."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Self

import numpy as np

from graphwright.files import cache_folder
from graphwright.models.embedding.encoder import Vectors
from graphwright.progress import note

_KEYS_A_QUERY = 900


class VectorCache:
    """A cache is never a reason to fail: one that is damaged or full is set aside, with a note."""

    def __init__(self, version: str) -> None:
        self._path = cache_folder("vectors") / f"{version}.sqlite"
        self._database = sqlite3.connect(":memory:")
        with self._or_set_aside():
            self._open(str(self._path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def get(self, keys: Sequence[str]) -> dict[str, Vectors]:
        found: dict[str, Vectors] = {}
        with self._or_set_aside():
            for start in range(0, len(keys), _KEYS_A_QUERY):
                batch = keys[start : start + _KEYS_A_QUERY]
                rows = self._database.execute(
                    f"SELECT * FROM vectors WHERE key IN ({','.join('?' * len(batch))})", batch
                )
                found |= {key: np.frombuffer(vector, np.float32) for key, vector in rows}
        return found

    def everything(self) -> list[Vectors]:
        with self._or_set_aside():
            return [np.frombuffer(vector, np.float32) for _, vector in self._database.execute("SELECT * FROM vectors")]
        return []

    def put(self, vectors: Mapping[str, Vectors]) -> None:
        with self._or_set_aside(), self._database:
            rows = ((key, vector.tobytes()) for key, vector in vectors.items())
            self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def _open(self, path: str) -> None:
        self._database.close()
        self._database = sqlite3.connect(path, timeout=60)
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)")

    @contextmanager
    def _or_set_aside(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            note(f"Working without the vector cache {self._path}: {error}.")
            self._open(":memory:")
            if not isinstance(error, sqlite3.OperationalError):  # damaged, and not merely busy or full
                self._path.unlink(missing_ok=True)
