"""A graph's content in columns. Nothing here is changed once it is built."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphwright.graph.source_tables import SourceTable

NodeId = Hashable
Attributes = dict[str, Any]
Columns = dict[str, Sequence[Any]]  # None marks a missing value
Indices = NDArray[np.int64]

RELATION = "relation"
USUAL_RELATIONS = (RELATION, "relationship", "predicate", "interaction", "labelE", "type", "label")
KIND = "kind"
USUAL_KINDS = (KIND, "type", "labelV", "node_type", "labels", "entity_type")


class Link(NamedTuple):
    source: NodeId
    target: NodeId
    attributes: Attributes

    @property
    def relation(self) -> str | None:
        return _relation(self.attributes[name] for name in relation_columns(tuple(self.attributes)))

    def key(self, directed: bool) -> tuple[Hashable, str | None]:
        """What makes two links the same link, whatever else they say."""
        return (self.source, self.target) if directed else frozenset((self.source, self.target)), self.relation


@lru_cache(maxsize=256)
def relation_columns(names: tuple[str, ...]) -> list[str]:
    return [column for usual in USUAL_RELATIONS if (column := find_column(names, [usual]))]


def _relation(values: Iterable[object]) -> str | None:
    return next((str(value) for value in values if value is not None and value != ""), None)


def repeats(relation: str | None, existing: Iterable[str | None]) -> bool:
    """Whether a new link would repeat one between the same nodes. A second link needs a relation of its own."""
    return any(relation is None or relation.casefold() == (other or "").casefold() for other in existing)


def to_columns(rows: Sequence[Mapping[str, Any]]) -> Columns:
    names = dict.fromkeys(name for row in rows for name, value in row.items() if value is not None)
    return {str(name): [row.get(name) for row in rows] for name in names}


def row_of(columns: Columns, row: int) -> Attributes:
    return {name: values[row] for name, values in columns.items() if values[row] is not None}


def taken(cells: Sequence[Any], rows: Indices) -> list[Any]:
    return list(map(cells.__getitem__, rows.tolist()))


def has_any(cells: Sequence[Any], rows: Indices) -> bool:
    return any(cells[row] is not None for row in np.ascontiguousarray(rows).data)


def find_column(columns: Iterable[str], wanted: Iterable[str]) -> str | None:
    """The first of the `wanted` names that is a column, in any letter case."""
    names = list(columns)
    folded = {str(name).casefold(): name for name in reversed(names)}
    for name in wanted:
        if found := (name if name in names else folded.get(name.casefold())):
            return found
    return None


@dataclass(frozen=True, eq=False)
class Nodes:
    ids: list[NodeId]
    columns: Columns = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[tuple[NodeId, Attributes]]:
        return ((node, row_of(self.columns, row)) for row, node in enumerate(self.ids))

    @cached_property
    def rows(self) -> dict[NodeId, int]:
        return {node: row for row, node in enumerate(self.ids)}

    @cached_property
    def id_strings(self) -> list[str]:
        """Each id as a distinct string: beside the node "1", the node 1 is "1 (int)"."""
        keys = list(map(str, self.ids))
        if keys != self.ids and len(taken := Counter(keys)) < len(keys):
            for row, node in enumerate(self.ids):
                while taken[keys[row]] > 1 and not isinstance(node, str):
                    keys[row] += f" ({type(node).__name__})"
                    taken[keys[row]] += 1
        return keys


@dataclass(frozen=True, eq=False)
class Links:
    """Links as rows of `Nodes`."""

    sources: Indices
    targets: Indices
    columns: Columns = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def relations(self) -> list[str | None]:
        columns = [self.columns[name] for name in relation_columns(tuple(self.columns))]
        if len(columns) == 1 and set(map(type, columns[0])) == {str} and all(columns[0]):
            return list(columns[0])
        return [_relation(values) for values in zip(*columns, strict=True)] if columns else [None] * len(self)

    @cached_property
    def relation_codes(self) -> tuple[list[str | None], Indices]:
        """The different relations in order of appearance, and each link's place among them."""
        if not relation_columns(tuple(self.columns)):
            return [None], np.zeros(len(self), dtype=np.int64)
        places = {name: place for place, name in enumerate(dict.fromkeys(self.relations))}
        return list(places), np.fromiter(map(places.__getitem__, self.relations), np.int64, len(self))

    def with_relation(self, relation: str | None) -> Indices:
        names, codes = self.relation_codes
        return np.flatnonzero(codes == names.index(relation)) if relation in names else codes[:0]

    def pairs(self, directed: bool = True) -> Iterator[tuple[int, int]]:
        """Each link's ends. Without direction, the lower row comes first."""
        ends = (self.sources, self.targets) if directed else np.sort([self.sources, self.targets], axis=0)
        return zip(ends[0].tolist(), ends[1].tolist(), strict=True)

    def take(self, rows: Indices) -> Links:
        columns: Columns = {name: taken(values, rows) for name, values in self.columns.items()}
        return Links(self.sources[rows], self.targets[rows], columns)

    def extended(self, more: Links) -> Links:
        columns: Columns = {
            name: [*self.columns.get(name, [None] * len(self)), *more.columns.get(name, [None] * len(more))]
            for name in self.columns | more.columns
        }
        return Links(np.append(self.sources, more.sources), np.append(self.targets, more.targets), columns)

    def with_reverses(self, two_way: NDArray[np.bool_] | bool = True) -> Links:
        """These links, and a link back for each of the `two_way` ones."""
        back = self.take(np.flatnonzero(two_way & (self.sources != self.targets)))
        return self.extended(Links(back.targets, back.sources, back.columns))

    def leaving(self, node: int) -> Indices:
        return _rows_with(node, *self._by_source)

    def entering(self, node: int) -> Indices:
        return _rows_with(node, *self._by_target)

    def neighbours(self, nodes: Indices, forwards: bool) -> tuple[Indices, Indices]:
        """How many links leave each node, or enter it, and the other ends of all those, node after node."""
        ends, order = self._by_source if forwards else self._by_target
        firsts = ends.searchsorted(nodes)
        counts = ends.searchsorted(nodes, side="right") - firsts
        rows = order[np.repeat(firsts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())]
        return counts, (self.targets if forwards else self.sources)[rows]

    def touching(self, node: int) -> Indices:
        return np.union1d(self.leaving(node), self.entering(node))

    def between(self, source: int, target: int, directed: bool) -> Indices:
        leaving, entering = self.leaving(source), self.entering(target)
        shorter = min(leaving, entering, key=len)
        rows: Indices = shorter[(self.sources[shorter] == source) & (self.targets[shorter] == target)]
        return rows if directed else np.union1d(rows, self.between(target, source, directed=True))

    @cached_property
    def _by_source(self) -> tuple[Indices, Indices]:
        return _sorted_index(self.sources)

    @cached_property
    def _by_target(self) -> tuple[Indices, Indices]:
        return _sorted_index(self.targets)


def distinct(rows: Indices) -> Indices:
    """Sorted. For many rows, quicker than `np.unique`."""
    return np.flatnonzero(np.bincount(rows))


def first_places(numbers: NDArray[Any]) -> NDArray[np.int32]:
    """Where each different one of these small numbers first appears, in order."""
    firsts = np.full(int(numbers.max(initial=0)) + 1, len(numbers), dtype=np.int32)
    np.minimum.at(firsts, numbers, np.arange(len(numbers), dtype=np.int32))
    return np.sort(firsts[firsts < len(numbers)])


def _sorted_index(ends: Indices) -> tuple[Indices, Indices]:
    """A stable order, from one plain sort of numbers that hold both the end and its place."""
    both = np.sort(ends << 32 | np.arange(len(ends)))
    return both >> 32, both & 0xFFFFFFFF


def _rows_with(node: int, ends: Indices, order: Indices) -> Indices:
    return order[ends.searchsorted(node) : ends.searchsorted(node, side="right")]


def index_links(links: Sequence[Link], rows: Mapping[NodeId, int]) -> Links:
    return Links(
        np.array([rows[link.source] for link in links], dtype=np.int64),
        np.array([rows[link.target] for link in links], dtype=np.int64),
        to_columns([link.attributes for link in links]),
    )


@dataclass(frozen=True, eq=False)
class GraphData:
    nodes: Nodes
    links: Links
    directed: bool
    attributes: Attributes = field(default_factory=dict)
    tables: tuple[SourceTable, ...] = ()  # those that it was read from

    @staticmethod
    def from_rows(
        nodes: Mapping[NodeId, Attributes], links: Sequence[Link], directed: bool, attributes: Attributes | None = None
    ) -> GraphData:
        """Build from plain rows. A link's end that `nodes` lacks becomes a node without attributes."""
        every: dict[NodeId, Attributes] = dict(nodes) | {
            end: {} for link in links for end in link[:2] if end not in nodes
        }
        table = Nodes(list(every), to_columns(list(every.values())))
        return GraphData(table, index_links(links, table.rows), directed, attributes or {})

    def has_parallel_links(self) -> bool:
        return len(set(self.links.pairs(self.directed))) < len(self.links)

    def link(self, row: int) -> Link:
        ids, links = self.nodes.ids, self.links
        return Link(ids[links.sources[row]], ids[links.targets[row]], row_of(links.columns, row))

    def each_link(self) -> Iterator[Link]:
        ids, links = self.nodes.ids, self.links
        return (
            Link(ids[source], ids[target], row_of(links.columns, row))
            for row, (source, target) in enumerate(links.pairs())
        )
