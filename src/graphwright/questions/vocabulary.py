"""What a graph offers a query: its kinds, attributes, relations and values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from graphwright.graph.citations import CITING
from graphwright.graph.data import Columns, Indices, distinct, relation_columns
from graphwright.graph.measures import CENTRALITIES
from graphwright.graph.names import SHORT_TEXT, fold
from graphwright.graph.origins import ORIGIN
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.typed import typed
from graphwright.graph.values import is_date, is_number, items_of
from graphwright.operations.quoting import has_quotes
from graphwright.prompts.examples import Role, ValueType

MEASURE_TERMS = ("degree", "community", *CENTRALITIES)
ANALYSIS_TERMS = ("cycle", "components", "diameter", "density", "triangles", "matching", "order", "flow")
BUILT_IN = (*MEASURE_TERMS, *ANALYSIS_TERMS)
_MOST_KINDS = 50
_MOST_CATEGORIES = 5000
_SAMPLE = 200
_YEARS = range(1000, 2051)


class Attribute(NamedTuple):
    name: str
    type: ValueType


class Vocabulary:
    def __init__(self, graph: Snapshot) -> None:
        self.graph = graph
        self.kind_column = graph.kinds.column
        self.kinds = self._kinds()
        self.relations = list(graph.relation_counts)
        self.attributes = [
            each for each in _attributes(graph.nodes.columns) if each.name != ORIGIN or not has_quotes(graph)
        ]
        hidden = {*relation_columns(tuple(graph.links.columns)), graph.origin_column, "id", *CITING * has_quotes(graph)}
        self.link_attributes = [each for each in _attributes(graph.links.columns) if each.name not in hidden]

    @property
    def terms(self) -> list[str]:
        """The names that a question can speak of."""
        attributes = (each.name for each in (*self.attributes, *self.link_attributes))
        return list(dict.fromkeys([*self.kinds, *self.relations, *attributes]))

    @cached_property
    def roles(self) -> dict[str, Role]:
        """What each term is, by its identifier."""
        roles = {each.name: Role("link attributes", each.type) for each in self.link_attributes}
        roles |= dict.fromkeys(self.kinds, Role("kinds"))
        roles |= {
            each.name: Role("attributes", each.type)
            for each in self.attributes
            if each.name not in (self.kind_column, "name")
        }
        roles |= dict.fromkeys(self.relations, Role("relations"))
        return {identifier(name): role for name, role in roles.items()}

    def is_shared(self, attribute: str, value: str) -> bool:
        """Whether a value stands for a group of nodes, as a country does, and not for one."""
        return attribute in self._categories or list(self.graph.nodes.columns.get(attribute, ())).count(value) != 1

    @cached_property
    def values(self) -> dict[str, dict[str, str]]:
        """For each short text, folded, the attributes that have it and how they spell it."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for columns, attributes in (
            (self.graph.links.columns, self.link_attributes),
            (self.graph.nodes.columns, self.attributes),
        ):
            for name in (each.name for each in attributes if each.type == "text"):
                texts = {item for cell in columns[name] for item in items_of(cell) if isinstance(item, str)}
                for text in sorted(texts - self.kinds.keys()):
                    if 0 < len(text) <= SHORT_TEXT:
                        found[fold(text)].setdefault(name, text)
        return dict(found)

    @cached_property
    def _categories(self) -> dict[str, list[str]]:
        values = defaultdict(list)
        for spellings in self.values.values():
            for attribute, value in spellings.items():
                values[attribute].append(value)
        return {
            name: each
            for name, each in values.items()
            if len(each) < min(_MOST_CATEGORIES, 0.7 * len(self.graph.nodes))
        }

    def ends(self, relation: str | None) -> tuple[Indices, Indices]:
        """The nodes at which links of this relation start, and those at which they end."""
        return self._ends[relation]

    def one_way(self, relation: str | None) -> bool:
        """Whether the relation joins different kinds of node, so that each node has only one way to follow it."""
        sources, targets = self.ends(relation)
        if len(self.kinds) > 1:
            return not any(members[sources].any() and members[targets].any() for members in self.kinds.values())
        return False

    def kinds_among(self, rows: Indices) -> list[str]:
        return [kind for kind, members in self.kinds.items() if members[rows].any()]

    @cached_property
    def _ends(self) -> dict[str | None, tuple[Indices, Indices]]:
        links = self.graph.links
        picked: dict[str | None, Any] = {name: links.with_relation(name) for name in self.relations} | {
            None: slice(None)
        }
        return {name: (distinct(links.sources[rows]), distinct(links.targets[rows])) for name, rows in picked.items()}

    def _kinds(self) -> dict[str, Any]:
        members, everyone = self.graph.kinds.members, np.arange(len(self.graph.nodes))
        return {kind: np.isin(everyone, rows) for kind, rows in members.items()} if len(members) <= _MOST_KINDS else {}


@lru_cache(maxsize=4096)
def identifier(name: str) -> str:
    """A name as it stands in a query."""
    return re.sub(r"\W+", "_", name).strip("_")[:SHORT_TEXT] or "_"


def spelled(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """Each name under an identifier of its own."""
    found: dict[str, str] = {}
    for name in names:
        key = identifier(name)
        while key in found or key in taken:
            key += "_"
        found[key] = name
    return found


def _attributes(columns: Columns) -> list[Attribute]:
    return [Attribute(name, _type_of(name, cells)) for name, cells in columns.items()]


def _type_of(name: str, cells: Sequence[Any]) -> ValueType:
    present = [cell for cell in cells if cell is not None]
    items = [item for cell in present[:: len(present) // _SAMPLE + 1] for item in items_of(cell)]
    if items and all(isinstance(item, str) for item in items) and not all(map(is_date, items)):
        column = typed(name, items)  # text may spell numbers, dates or truth values
        if column.doubt:  # so that asking for its order is answered with the cause
            return "date" if "date" in column.doubt else "number"
        items = column.measured.drop_nulls().to_list()
    if len(items) > 2 and all(isinstance(item, int) and item in _YEARS for item in items):
        return "date"
    tests: dict[ValueType, Any] = {"truth": lambda item: isinstance(item, bool), "number": is_number, "date": is_date}
    return next((name for name, test in tests.items() if 2 * sum(map(test, items)) > len(items)), "text")
