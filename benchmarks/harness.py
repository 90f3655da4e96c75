"""What the benchmarks share: timing, and tables."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

COMMAND = (sys.executable, "-m", "graphwright")


class Timed(NamedTuple):
    seconds: float
    result: Any


class Ran(NamedTuple):
    seconds: float
    gigabytes: float
    output: str


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> Timed:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return Timed(time.perf_counter() - start, result)


def in_turns(rivals: dict[str, Callable[[], Any]], rounds: int) -> dict[str, Timed]:
    """Each rival's median time and last result. They take turns, so that a busy moment falls on all."""
    runs = [{name: timed(work) for name, work in rivals.items()} for _ in range(rounds)]
    return {name: Timed(median(run[name].seconds for run in runs), runs[-1][name].result) for name in rivals}


def run(*command: object, **options: Any) -> Ran:
    """A process's time and peak memory. Linux counts its parent's memory too, so call this from a small process."""
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=errors, text=True, **options)
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        if status:
            errors.seek(0)
            raise RuntimeError(f"{command} failed: {errors.read()[-2000:]}")
    return Ran(seconds, usage.ru_maxrss * 1024 / 1e9, output)


def own_cache(folder: Path) -> dict[str, str]:
    """An environment in which nothing is cached yet."""
    return os.environ | {"GRAPHWRIGHT_CACHE": str(folder)}


def figure(number: float) -> str:
    """To three digits."""
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}" if number >= 0.01 else f"{number:.4f}"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 0.1 else f"{ratio:.1g}×"


def share(number: float) -> str:
    return f"{number:.3f}".removeprefix("0")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(figure(c) if isinstance(c, float) else str(c) for c in line)} |" for line in lines)
