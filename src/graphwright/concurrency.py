"""Doing several slow things at once, in threads or on a cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from graphwright.cluster import Cluster

Given = TypeVar("Given")
Made = TypeVar("Made")


def in_order(
    work: Callable[[Given], Made], items: Iterable[Given], workers: "int | Cluster"
) -> Generator[Made, None, None]:
    """At most `workers` at a time. After an error or an interruption, nothing more is started."""
    if workers == 1:
        yield from map(work, items)
        return
    with _in_threads(work, workers) if isinstance(workers, int) else workers.running(work) as (start, at_once):
        results: deque[Callable[[], Made]] = deque()
        for item in items:
            results.append(start(item))
            if len(results) >= 2 * at_once:
                yield results.popleft()()
        while results:
            yield results.popleft()()


@contextmanager
def _in_threads(
    work: Callable[[Given], Made], count: int
) -> Iterator[tuple[Callable[[Given], Callable[[], Made]], int]]:
    pool = ThreadPoolExecutor(count)
    try:
        yield lambda item: pool.submit(copy_context().run, work, item).result, count
    finally:
        pool.shutdown(cancel_futures=True)
