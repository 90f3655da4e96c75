"""The `graphwright` command."""

import logging
import sys

from graphwright.errors import GraphwrightError
from graphwright.graph.text_safety import one_line
from graphwright.progress import logger


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"Note: {one_line(record.getMessage())}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    from graphwright.cli import asking, completing, extracting, learning, reading, storing, viewing  # noqa: F401  (they register the commands)
    from graphwright.cli.app import app

    logger.handlers, logger.propagate = [_Notes()], False
    try:
        app(arguments, prog_name="graphwright")
    except (GraphwrightError, OSError) as error:
        print(f"Error: {one_line(str(error))}", file=sys.stderr)
        sys.exit(2)
