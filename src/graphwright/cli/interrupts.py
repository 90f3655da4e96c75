"""Making Ctrl-C end the command, whatever its threads are waiting for."""

import os
import signal
from threading import Timer
from typing import NoReturn

_SECONDS_TO_CLEAN_UP = 3
_INTERRUPTED = 128 + signal.SIGINT


def end_on_interrupt() -> None:
    """Python waits for every thread of a pool, and tools run in those. Writes are atomic, so none is left half done."""

    def interrupt(*_: object) -> NoReturn:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait
        deadline = Timer(_SECONDS_TO_CLEAN_UP, os._exit, [_INTERRUPTED])
        deadline.daemon = True
        deadline.start()
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a job in the background ignores it
        signal.signal(signal.SIGINT, interrupt)
