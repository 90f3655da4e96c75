"""The cache folder: where it is, what is in it, and keeping it within its size."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from graphwright.errors import InputError

MODELS = ("chat", "downloads")  # these take long to make again and hold nothing of the user's, so they are not evicted
_DERIVED = ("vectors*", "facts*", "recall*", "learned*")
_USUAL_LIMIT = "10"  # gigabytes


def cache_root() -> Path:
    return Path(os.environ.get("GRAPHWRIGHT_CACHE") or user_cache_path("graphwright")).expanduser()


def cache_folder(*parts: str) -> Path:
    """A folder in the cache, created for this user alone. Where it cannot be, writing to it will say why."""
    folder = cache_root().joinpath(*parts)
    with suppress(OSError):
        cache_root().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def limit() -> int:
    """In bytes, for all but the models."""
    given = os.environ.get("GRAPHWRIGHT_CACHE_GB") or _USUAL_LIMIT
    try:
        return max(0, int(float(given) * 1e9))
    except ValueError, OverflowError:
        raise InputError(f"GRAPHWRIGHT_CACHE_GB must be a number of gigabytes, not {given!r}.") from None


def folders(with_models: bool) -> list[Path]:
    """Only our own, since GRAPHWRIGHT_CACHE may name a folder that holds other things too."""
    patterns = [*_DERIVED, *MODELS] if with_models else _DERIVED
    found = (folder for pattern in patterns for folder in sorted(cache_root().glob(pattern)))
    return [each for each in found if each.is_dir() and (each.name.partition("-")[2] or "0").isdecimal()]


def files_in(folder: Path) -> list[tuple[Path, os.stat_result]]:
    found = []
    for path in folder.rglob("*"):
        with suppress(OSError):  # another process may have just removed it
            found += [(path, path.stat())] if path.is_file() else []
    return found


def evict() -> None:
    """The files that were used longest ago go, until the rest is within the limit."""
    files = [each for folder in folders(with_models=False) for each in files_in(folder)]
    room = limit()
    for path, status in sorted(files, key=lambda each: -each[1].st_mtime_ns):
        if status.st_size <= room:
            room -= status.st_size
        elif path.suffix in (".sqlite", ".npz"):
            with suppress(OSError):
                path.unlink()


def clear(with_models: bool) -> None:
    for folder in folders(with_models):
        shutil.rmtree(folder)
