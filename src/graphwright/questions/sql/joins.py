"""The ways between entities, and the tree of joins that one SELECT needs."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graphwright.questions.schema import Entity, Reference, Schema

_LONGEST_PATH = 6
_MOST_PATHS = 50


class Hop(NamedTuple):
    reference: Reference
    forwards: bool

    @property
    def start(self) -> Entity:
        return self.reference.source if self.forwards else self.reference.target

    @property
    def end(self) -> Entity:
        return self.reference.target if self.forwards else self.reference.source

    @property
    def to_one(self) -> bool:
        return self.reference.to_one if self.forwards else self.reference.from_one

    def back(self) -> Hop:
        return Hop(self.reference, not self.forwards)


Path = tuple[Hop, ...]


def paths_between(schema: Schema, start: Entity, end: Entity, slack: int = 1) -> list[Path]:
    """The shortest, and those that are up to `slack` hops longer. None visits an entity twice."""
    found: list[Path] = []
    frontier: list[Path] = [()]
    for length in range(1, _LONGEST_PATH + 1):
        if found and length > len(found[0]) + slack:
            break
        longer = [(*path, hop) for path in frontier for hop in _hops_after(schema, start, path, end)]
        found += [path for path in longer if path[-1].end is end]
        frontier = [path for path in longer if path[-1].end is not end][: _MOST_PATHS * 20]
    return found[:_MOST_PATHS]


def _hops_after(schema: Schema, start: Entity, path: Path, end: Entity) -> Iterator[Hop]:
    here, visited = path[-1].end if path else start, [start, *(hop.end for hop in path)]
    for reference in schema.references_of(here):
        hop = Hop(reference, reference.source is here)
        if hop.end not in visited and (hop.end is end or not hop.end.hidden):
            yield hop


def connecting(schema: Schema, entities: Sequence[Entity]) -> set[Entity]:
    """These entities, and those on the way from the first to each other."""
    paths = (path for each in entities[1:] for path in paths_between(schema, entities[0], each, slack=0)[:1])
    return {*entities, *(hop.end for path in paths for hop in path)}


@dataclass(eq=False)
class Instance:
    """One use of an entity in a SELECT. A person and that person's manager are two."""

    entity: Entity
    alias: str
    neighbours: dict[Instance, Hop] = field(default_factory=dict)
    is_listed: bool = False  # the draft's FROM or JOIN names it

    def __repr__(self) -> str:
        return self.alias

    def __deepcopy__(self, memo: object) -> Instance:
        return self  # a copy of an expression still speaks of the same rows

    def join(self, other: Instance, hop: Hop) -> None:
        self.neighbours[other], other.neighbours[self] = hop, hop.back()

    def walk(self, parent: Instance | None = None) -> Iterator[tuple[Instance, Instance]]:
        """Each instance beyond this one with the one before it, leaving out the side of `parent`."""
        for other in self.neighbours:
            if other is not parent:
                yield self, other
                yield from other.walk(self)

    def side(self, parent: Instance | None = None) -> list[Instance]:
        return [self, *(other for _, other in self.walk(parent))]

    def way_to(self, goal: Instance) -> list[Instance]:
        """From this one to the goal, both included. Empty if they are not joined."""
        before = {other: near for near, other in self.walk()}
        way = [goal] if goal is self or goal in before else []
        while way and way[-1] is not self:
            way.append(before[way[-1]])
        return way[::-1]

    def reaches_one(self, goal: Instance) -> bool:
        way = self.way_to(goal)
        return all(near.neighbours[far].to_one for near, far in itertools.pairwise(way))
