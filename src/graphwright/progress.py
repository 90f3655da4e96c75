"""Progress bars and notes, both on stderr."""

import logging
import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

logger = logging.getLogger("graphwright")


def note(message: str) -> None:
    """Tell the user of a choice that was made for them."""
    logger.warning("%s", message)


def progress(task: str, total: int, unit: str) -> "tqdm[NoReturn]":
    """A bar that appears only once the work has taken a second."""
    from tqdm import tqdm

    live = sys.stderr.isatty()
    return tqdm(desc=task, total=total, unit=f" {unit}", delay=1, mininterval=0.2 if live else 5, leave=not live)
