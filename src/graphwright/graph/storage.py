"""What a graph needs from the place where it is kept."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from graphwright.graph.data import Attributes, GraphData, Link, NodeId, Nodes
from graphwright.graph.journal import Change, Decision, Step, inverse
from graphwright.graph.lessons import Lesson
from graphwright.graph.link_layout import LinkLayout
from graphwright.graph.source_tables import SourceTable
from graphwright.graph.standing import decisions_in

LARGE = 100_000  # nodes or links
type Journal = tuple[threading.RLock, list[Step], list[Lesson]]


class Storage(Protocol):
    @property
    def directed(self) -> bool: ...

    @property
    def is_costly_to_read(self) -> bool:
        """Whether reading the nodes now would take many times as long as an edit."""

    @property
    def tables(self) -> tuple[SourceTable, ...]:
        """Those that the graph was read from."""

    @property
    def link_layout(self) -> LinkLayout: ...

    def lessons(self) -> list[Lesson]:
        """What the user has taught, oldest first."""

    def set_lessons(self, lessons: list[Lesson]) -> None:
        """Inside a transaction."""

    def read(self) -> GraphData:
        """The content now. It may be the object returned last time if nothing has changed."""

    def read_nodes(self) -> Nodes:
        """The nodes alone, which after an edit to links costs nothing."""

    def transaction(self) -> AbstractContextManager[None]:
        """Shut other writers out, and keep either all that the block applies or none."""

    @property
    def tells_of_every_write(self) -> bool:
        """Whether nothing can change it but `apply`."""

    def holding_still(self) -> AbstractContextManager[object]:
        """Several reads that see one state."""

    def written_nodes(self) -> list[NodeId]:
        """A list that grows by each node that is written. A new list means that any node may have changed."""

    def node(self, node: NodeId) -> Attributes | None: ...

    def links_between(self, source: NodeId, target: NodeId) -> list[Link]: ...

    def links_of(self, node: NodeId) -> list[Link]: ...

    def relations_like(self, relation: str) -> Iterable[str | None]:
        """The links' relations, or at least those that may be this one in any spelling. They may repeat."""

    def set_tables(self, tables: tuple[SourceTable, ...]) -> None:
        """Note the tables that the graph is now read from, inside a transaction."""

    def apply(self, change: Change) -> None:
        """Make a change that the caller has checked, inside a transaction."""

    def record(self, step: Step) -> None: ...

    def last_step(self) -> int:
        """The number of the newest step, or 0."""

    def steps(self) -> Iterator[Step]:
        """The journal, newest first."""

    def decisions(self) -> list[Decision]:
        """Those of the steps that have not been undone, oldest first."""


class VolatileStorage:
    """Transactions and a journal for storage that lives in this process."""

    def __init__(self, journal: Journal | None = None) -> None:
        self._lock, self._steps, self._lessons = journal or (threading.RLock(), [], [])
        self._applied: list[Change] = []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            self._applied = []
            try:
                yield
            except BaseException:
                for change in reversed(self._applied):
                    self._write(inverse(change))
                raise

    def holding_still(self) -> AbstractContextManager[object]:
        return self._lock

    def apply(self, change: Change) -> None:
        self._write(change)
        self._applied.append(change)

    def lessons(self) -> list[Lesson]:
        return list(self._lessons)

    def set_lessons(self, lessons: list[Lesson]) -> None:
        self._lessons[:] = lessons

    def record(self, step: Step) -> None:
        self._steps.append(step)

    def last_step(self) -> int:
        return len(self._steps)

    def steps(self) -> Iterator[Step]:
        with self._lock:
            return reversed(self._steps)

    def decisions(self) -> list[Decision]:
        with self._lock:
            return decisions_in(reversed(self._steps))

    def _write(self, change: Change) -> None:
        raise NotImplementedError
