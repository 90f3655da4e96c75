"""Starting the engine's process, and ending it when a request takes too much time or memory."""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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


class _Watchdog:
    """One thread for all requests, since most take less time than starting a thread does."""

    def __init__(self, child: subprocess.Popen[bytes]) -> None:
        self._child, self._measured = child, psutil.Process(child.pid)
        self._request: tuple[Limits, float] | None = None  # with the time at which it began
        self._wake = threading.Event()
        self.verdict: InputError | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def watching(self, limits: Limits | None) -> Iterator[None]:
        self._request = (limits, time.monotonic()) if limits else None
        self._wake.set()
        try:
            yield
        finally:
            self._request = None

    def end(self, owner: int) -> None:
        if os.getpid() == owner:
            self._child.kill()
            with suppress(OSError), self._child:
                pass
            self._wake.set()

    def _watch(self) -> None:
        with suppress(psutil.Error):
            while self._wake.wait() and self._child.returncode is None:
                self._wake.clear()
                request, before = self._request, self._memory()
                time.sleep(_WATCH_SECONDS)
                while request and self._request is request:
                    limits, began = request
                    is_late = time.monotonic() - began > limits.seconds
                    if is_late or self._memory() - before > limits.gigabytes * 1e9:
                        self.verdict = limits.out_of_time() if is_late else limits.out_of_memory()
                        self._child.kill()
                        return
                    time.sleep(_WATCH_SECONDS)

    def _memory(self) -> int:
        # On Windows, a virtual environment's python.exe only starts the real one.
        family = [self._measured, *self._measured.children()] if os.name == "nt" else [self._measured]
        return sum(int(each.memory_info().rss) for each in family)


class Process:
    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._watchdog = _Watchdog(self._child)
        self._end = weakref.finalize(self, self._watchdog.end, os.getpid())

    @property
    def is_running(self) -> bool:
        return self._end.alive and self._watchdog.verdict is None and self._child.poll() is None

    def call(self, method: str, *arguments: Any, limits: Limits | None = None) -> Any:
        assert self._child.stdin and self._child.stdout
        try:
            with self._watchdog.watching(limits):
                pickle.dump((method, arguments), self._child.stdin)
                self._child.stdin.flush()
                result, failure = pickle.load(self._child.stdout)
        except BaseException as error:
            self._end()  # its reply would be taken for that of the next request
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise self._watchdog.verdict or InputError("The query ended the engine's process.") from None
            raise
        if failure:
            raise EngineError(failure)
        return result
