"""Progress bars and notes, both on stderr."""

import logging
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

logger = logging.getLogger("graphwright")
_SILENT = ContextVar("silent", default=False)


def note(message: str) -> None:
    """Tell the user of a choice that was made for them."""
    if not _SILENT.get():
        logger.warning("%s", message)


@contextmanager
def silence() -> Iterator[None]:
    """No notes, for work that the user did not ask for."""
    token = _SILENT.set(True)
    try:
        yield
    finally:
        _SILENT.reset(token)


def progress(task: str, total: int, unit: str, shown: bool = True) -> tqdm[NoReturn]:
    """A bar that appears only once the work has taken a second."""
    from tqdm import tqdm

    live = sys.stderr.isatty()
    return tqdm(
        desc=task,
        total=total,
        unit=f" {unit}",
        delay=1,
        mininterval=0.2 if live else 5,
        leave=not live,
        disable=not shown,
    )


def size_in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{math.ceil(size / 1e6)} MB"
