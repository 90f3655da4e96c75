"""The chains of steps that the search puts together. `compiler` turns them into SQL."""

from dataclasses import dataclass
from typing import Any, Literal

from graphwright.graph.reach import Direction

Summary = Literal["count", "sum", "mean", "median", "min", "max", "commonest"]
Order = Literal["highest", "lowest"]


@dataclass(frozen=True)
class Property:
    """An attribute, or a measure with the links that it counts."""

    name: str
    relation: str | None = None
    weight: str | None = None


@dataclass(frozen=True)
class Filter:
    """`op` is a comparison, contains, missing or present. A list means any of its values."""

    of: Property
    op: str = "="
    value: Any = None


@dataclass(frozen=True)
class Follow:
    relation: str | None
    direction: Direction = "out"
    hops: int = 1
    exactly: bool = False
    shared: bool = False  # only the nodes that all of these lead to
    where: tuple[Filter, ...] = ()


@dataclass(frozen=True)
class LinkedTo:
    node: str
    negate: bool = False


@dataclass(frozen=True)
class Rank:
    """Nodes that tie with the last are kept too."""

    of: Property
    order: Order = "highest"
    keep: int = 1


@dataclass(frozen=True)
class About:
    text: str


Step = Follow | Filter | LinkedTo | Rank | About


@dataclass(frozen=True)
class NodeQuery:
    start: tuple[str, ...] | None  # names, or None for all nodes
    steps: tuple[Step, ...] = ()
    report: Literal["nodes", "exists", "values"] | Summary = "nodes"
    of: Property | None = None
    group_by: str | None = None


@dataclass(frozen=True)
class LinkQuery:
    source: str | None = None
    target: str | None = None
    either_way: bool = False
    relation: str | None = None
    where: tuple[Filter, ...] = ()
    report: Literal["links", "exists", "values"] | Order | Summary = "links"
    attribute: str | None = None
    keep: int = 1
