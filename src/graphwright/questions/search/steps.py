"""The chains of steps that the search puts together. `compiler` turns them into SQL."""

from dataclasses import dataclass
from typing import Literal

from graphwright.graph.reach import Direction


@dataclass(frozen=True)
class Follow:
    relation: str | None
    direction: Direction = "out"
    hops: int = 1
    exactly: bool = False
    shared: bool = False  # only the nodes that all of these lead to


@dataclass(frozen=True)
class OfKind:
    kind: str


@dataclass(frozen=True)
class Others:
    """Leaves out the nodes that the chain started at."""


@dataclass(frozen=True)
class About:
    text: str


Step = Follow | OfKind | Others | About


@dataclass(frozen=True)
class NodeQuery:
    start: tuple[str, ...] | None  # names, or None for all nodes
    steps: tuple[Step, ...] = ()
    report: Literal["nodes", "exists", "count", "values"] = "nodes"
    attribute: str | None = None


@dataclass(frozen=True)
class LinkQuery:
    source: str | None = None
    target: str | None = None
    either_way: bool = False
    relation: str | None = None
    report: Literal["links", "exists", "count", "values"] = "links"
    attribute: str | None = None
