"""Writing files safely."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from graphwright.errors import InputError

PathLike = str | os.PathLike[str]


def fingerprint(*parts: str | bytes | memoryview) -> str:
    """A cache key for these parts, in this order."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()[:32]


def check_writable(path: Path, force: bool, suffixes: Sequence[str] = ()) -> None:
    """Refuse a path that cannot or must not be written, so that long work does not end in that refusal."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not force:
        raise InputError(f"{path} exists. Choose another name, or overwrite it with --force (force=True in Python).")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: the folder is read-only.")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` once the block succeeds, so that a failure leaves the old file whole."""
    target = path.resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}.partial{''.join(path.suffixes[-2:])}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A scratch folder that takes the place of `path` once the block succeeds."""
    target = path.resolve()
    scratch, old = (target.with_name(f".{uuid.uuid4().hex}.{state}") for state in ("partial", "old"))
    try:
        scratch.mkdir()
        yield scratch
        if target.exists():
            target.rename(old)
        scratch.rename(target)
    except OSError as error:
        if old.exists():
            old.rename(target)
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    shutil.rmtree(old) if old.is_dir() else old.unlink(missing_ok=True)
