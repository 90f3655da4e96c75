"""A file's bytes and text, within the limits on size."""

import gzip
import zlib
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from graphwright.errors import EmptyError, InputError

MAX_BYTES = 2 << 30
MAX_EXPANSION = 250  # real graph files compress 3 to 50 times
ANY_EXPANSION_BYTES = 32 << 20
_START_BYTES = 1 << 14


def suffix_of(path: Path) -> str:
    """The extension that tells the format, looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem_of(path: Path) -> str:
    return Path(path.stem).stem if is_gzipped(path) else path.stem


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _expansion_limit(packed_bytes: int) -> int:
    return min(MAX_BYTES, max(ANY_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes))


def _too_expanded(path: Path, limit: int) -> InputError:
    return InputError(f"{path} unpacks to over {limit >> 20} MiB, the limit for a compressed file of its size.")


def check_unpacked_size(path: Path, archive: ZipFile, packed_bytes: int) -> None:
    if sum(part.file_size for part in archive.infolist()) > (limit := _expansion_limit(packed_bytes)):
        raise _too_expanded(path, limit)


def read_bytes(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        if size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 30} GiB.")
        data = _unzipped(path, _expansion_limit(size)) if is_gzipped(path) else path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if not data or data.isspace():
        raise EmptyError(f"{path} is empty.")
    return data


def _unzipped(path: Path, limit: int) -> bytes:
    # Measured first, so that a bomb is refused without being held in memory.
    with gzip.open(path) as file:
        if file.seek(limit + 1) > limit:
            raise _too_expanded(path, limit)
        file.rewind()
        return file.read()


def read_start(path: Path) -> str:
    """Enough of a file's text to tell its format by. What is wrong with the file is left for its reader to say."""
    from bs4 import UnicodeDammit

    with suppress(OSError, EOFError, zlib.error), gzip.open(path) if is_gzipped(path) else path.open("rb") as file:
        return UnicodeDammit(file.read(_START_BYTES), user_encodings=["utf-8", "latin-1"]).unicode_markup or ""
    return ""


def read_text(path: Path, encoding: str | None = None) -> str:
    """UTF-8, UTF-16 with its byte-order mark or Windows-1252, unless `encoding` names another."""
    from bs4 import UnicodeDammit

    data = read_bytes(path)
    if encoding is None:
        return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} as {encoding}: {error}.") from error


def read_with_plain_newlines(path: Path, encoding: str | None) -> str:
    return _plain_newlines(read_text(path, encoding))


def _plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def split_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its 0-based number."""
    lines = _plain_newlines(text).split("\n")
    return [(number, line.strip()) for number, line in enumerate(lines) if line.strip()]
