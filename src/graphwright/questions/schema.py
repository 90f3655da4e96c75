"""The graph as a model is shown it: entities with fields, and references between them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from graphwright.graph.data import Indices
from graphwright.graph.names import SHORT_TEXT, fold
from graphwright.prompts.examples import ValueType
from graphwright.queries.table import LINK_ROW, NODE_ID, Contents

_FEW_VALUES = 5
_LONGEST_SHOWN = 20  # characters of a value
_YEARS = 1000, 2100


@dataclass(eq=False)
class Field:
    name: str  # as the model writes it
    column: str  # as the engine knows it
    entity: Entity
    read: Callable[[], pl.Series]
    is_key: bool = False
    hidden: bool = False  # it is in no prompt's list of tables
    is_measure: bool = False
    cast: str = ""  # for names that are numbers or dates
    attributes: tuple[str, ...] = ()  # of the graph

    def __repr__(self) -> str:
        return f"{self.entity.name}.{self.name}"

    @cached_property
    def values(self) -> pl.Series:
        """Without nulls. A list counts as its items."""
        cells = self.read()
        return (cells.explode() if self.is_list else cells).drop_nulls()

    @cached_property
    def is_list(self) -> bool:
        return not self.is_measure and isinstance(self.read().dtype, pl.List)

    @cached_property
    def type(self) -> ValueType:
        if self.is_measure or self.values.dtype.is_numeric():
            return "number"
        return "truth" if self.values.dtype == pl.Boolean else "date" if self.values.dtype.is_temporal() else "text"

    @cached_property
    def holds_years(self) -> bool:
        is_number = self.type == "number" and not self.is_key and not self.is_measure and len(self.values) > 0
        return is_number and bool((self.values.is_between(*_YEARS) & (self.values % 1 == 0)).all())

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """Its short texts, by their folded form."""
        found: dict[str, list[str]] = {}
        for text in self.values.unique(maintain_order=True) if self.values.dtype == pl.String else ():
            if len(text) <= 4 * SHORT_TEXT:
                found.setdefault(fold(text), []).append(text)
        return found

    @cached_property
    def categories(self) -> list[str]:
        """All its values, if they are few, short and repeated."""
        if self.type != "text" or self.values.dtype != pl.String or self.is_key or self is self.entity.label:
            return []
        different = self.values.unique().sort()
        if len(different) > _FEW_VALUES or len(different) == len(self.values):
            return []
        return different.to_list() if all(len(each) <= _LONGEST_SHOWN for each in different) else []

    @cached_property
    def is_flag(self) -> bool:
        if self.type == "number":
            return not self.is_key and not self.is_measure and set(self.values.unique().head(3)) == {0, 1}
        return self.type == "truth"


@dataclass(eq=False)
class Entity:
    """A table whose rows are nodes or links."""

    name: str
    table: str
    of: Contents
    noun: str  # for one row
    fields: list[Field] = field(default_factory=list)
    label: Field | None = None  # what people call a row
    rows: Indices | None = None  # its nodes
    condition: str = ""  # picks its rows from the table, whose alias is {0}
    joined_table: str = ""  # in an undirected graph, the table that has each link from both ends
    hidden: bool = False

    def __repr__(self) -> str:
        return self.name

    @property
    def row_id(self) -> str:
        return NODE_ID if self.of == "nodes" else LINK_ROW

    @property
    def key(self) -> Field | None:
        return next((each for each in self.fields if each.is_key), None)

    def field_called(self, name: str) -> Field | None:
        return next((each for each in self.fields if squeezed(each.name) == squeezed(name)), None)


@dataclass(eq=False)
class Reference:
    """A way from the rows of one entity to those of another: by equal `columns`, or else over links of a relation."""

    name: str
    source: Entity
    target: Entity
    columns: tuple[str, str] | None = None
    relation: str | None = None
    own_field: Field | None = None  # that holds the other's key
    to_one: bool = True
    from_one: bool = False
    links: int = 0

    def __repr__(self) -> str:
        return f"{self.source.name}.{self.name}"


@dataclass(eq=False)
class Schema:
    entities: list[Entity]
    references: list[Reference]
    links: str  # the table that relations are followed in

    def entity_called(self, name: str) -> Entity | None:
        return next((each for each in self.entities if squeezed(each.name) == squeezed(name)), None)

    def references_from(self, entity: Entity) -> list[Reference]:
        return [each for each in self.references if each.source is entity]

    def references_of(self, entity: Entity) -> list[Reference]:
        return [each for each in self.references if entity in (each.source, each.target)]

    @property
    def shown(self) -> list[Entity]:
        return [each for each in self.entities if not each.hidden]

    def fields(self) -> Iterator[Field]:
        """Those that hold the graph's own values."""
        return (each for entity in self.shown for each in entity.fields if not each.is_measure)

    @cached_property
    def names(self) -> set[str]:
        """Of everything, in lower case."""
        parts = [*self.entities, *self.references, *(each for entity in self.entities for each in entity.fields)]
        return {each.name.lower() for each in parts}  # type: ignore[attr-defined]

    @cached_property
    def foreign_keys(self) -> set[Field]:
        return {each.own_field for each in self.references if each.own_field}

    @cached_property
    def hierarchy(self) -> Reference | None:
        """The reference that makes a tree of one entity, as who reports to whom does. Of several, the fullest."""
        trees = [each for each in self.references if each.source is each.target and each.to_one != each.from_one]
        return max(trees, key=lambda each: each.links, default=None)

    def line_for(self, entity: Entity) -> str:
        targets: dict[str, list[str]] = {}
        for reference in self.references_from(entity):
            if not reference.target.hidden:
                targets.setdefault(reference.name, []).append(reference.target.name)
        parts = {each.name: _described(each) for each in entity.fields if not each.hidden}
        parts |= {name: f"{name} -> {' or '.join(own)}" for name, own in targets.items()}
        order = [*targets, *parts] if entity.of == "links" else parts
        return f"{entity.name}({', '.join(parts[name] for name in dict.fromkeys(order))})"


def squeezed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _described(column: Field) -> str:
    if column.is_flag:
        return f"{column.name}: {'true|false' if column.type == 'truth' else '1|0'}"
    if column.categories:
        return f"{column.name}: {'|'.join(map(repr, column.categories))}"
    return f"{column.name}: date" if column.type == "date" and "date" not in column.name.lower() else column.name
