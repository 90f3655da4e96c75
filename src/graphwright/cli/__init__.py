"""The `graphwright` command."""

import atexit
import gc
import logging
import sys

from graphwright.errors import GraphwrightError
from graphwright.graph.text_safety import one_line
from graphwright.progress import logger


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"Note: {one_line(record.getMessage())}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # The process is ours, and most of its objects last until it ends: modules, and a graph's columns.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        arguments = sys.argv[1:]
    from graphwright.cli import asking, completing, extracting, learning, reading, storing, viewing  # noqa: F401  (they register the commands)
    from graphwright.cli.app import app_for

    logger.handlers, logger.propagate = [_Notes()], False
    try:
        app_for(arguments[0] if arguments else "")(arguments, prog_name="graphwright")
    except (GraphwrightError, OSError) as error:
        print(f"Error: {one_line(str(error))}", file=sys.stderr)
        sys.exit(2)
