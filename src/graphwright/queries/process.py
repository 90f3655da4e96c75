"""Starting the engine's process, and ending it when a request takes too much time or memory."""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from graphwright.errors import InputError

_WATCH_SECONDS = 0.02


@dataclass(frozen=True)
class Limits:
    seconds: float
    rows: int
    gigabytes: float  # beyond what the graph's tables take

    def out_of_time(self) -> InputError:
        return InputError(
            f"The query was stopped at the limit of {self.seconds:g} seconds. Narrow it, or raise --timeout."
        )

    def out_of_memory(self) -> InputError:
        return InputError(
            f"The query was stopped at the limit of {self.gigabytes:g} GB of memory. Narrow it, or raise --memory."
        )


class EngineError(Exception):
    """DuckDB refused a statement. `details` has its message, and often the place in the statement."""

    def __init__(self, details: dict[str, str]) -> None:
        super().__init__(details.get("exception_message") or details.get("error_message"))
        self.details = details


class Process:
    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._end = weakref.finalize(self, _end, self._child, os.getpid())
        self._watched = psutil.Process(self._child.pid)
        self._stopped: InputError | None = None

    @property
    def is_running(self) -> bool:
        return self._end.alive and self._stopped is None and self._child.poll() is None

    def call(self, method: str, *arguments: Any, limits: Limits | None = None) -> Any:
        assert self._child.stdin and self._child.stdout
        done = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(limits, done), daemon=True) if limits else None
        try:
            if watcher:
                watcher.start()
            pickle.dump((method, arguments), self._child.stdin)
            self._child.stdin.flush()
            result, failure = pickle.load(self._child.stdout)
        except BaseException as error:
            self._end()  # its reply would be taken for that of the next request
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise self._stopped or InputError("The query ended the engine's process. Try a simpler one.") from None
            raise
        finally:
            done.set()
        if failure:
            raise EngineError(failure)
        return result

    def _watch(self, limits: Limits, done: threading.Event) -> None:
        with suppress(psutil.Error):
            deadline, ceiling = time.monotonic() + limits.seconds, self._memory() + limits.gigabytes * 1e9
            while not done.wait(_WATCH_SECONDS):
                if (late := time.monotonic() > deadline) or self._memory() > ceiling:
                    self._stopped = limits.out_of_time() if late else limits.out_of_memory()
                    self._child.kill()
                    return

    def _memory(self) -> int:
        # On Windows, a virtual environment's python.exe only starts the real one.
        family = [self._watched, *self._watched.children()] if os.name == "nt" else [self._watched]
        return sum(int(each.memory_info().rss) for each in family)


def _end(child: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:
        child.kill()
        with suppress(OSError), child:
            pass
