"""Making the schema from a graph's source tables, kinds and relations."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
import polars as pl

from graphwright.graph.citations import CITING
from graphwright.graph.data import Indices, distinct, relation_columns
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.source_tables import SourceColumn, SourceTable
from graphwright.graph.terms import singular
from graphwright.graph.typed import typed
from graphwright.operations.quoting import has_quotes
from graphwright.prompts.words import words_of
from graphwright.queries.catalog import catalog_of
from graphwright.queries.syntax import literal
from graphwright.queries.table import NODE_ID, Column, Table
from graphwright.questions.classes import NodeClass, classes_of
from graphwright.questions.schema import Entity, Field, Reference, Schema, squeezed
from graphwright.questions.vocabulary import identifier

Namer = Callable[[Sequence[str], Sequence[str]], str]  # from some names and a fact or two, to a noun for them

_UNNAMED_RELATION = "linked_to"
_EXAMPLES = 3


def schema_of(graph: Snapshot, namer: Namer | None = None) -> Schema:
    """Without a `namer`, a graph that has no kinds is one table."""
    return graph.remember(("schema", namer is None), lambda: _Builder(graph, namer).build())


class _Builder:
    def __init__(self, graph: Snapshot, namer: Namer | None) -> None:
        self._graph, self._catalog, self._namer = graph, catalog_of(graph), namer
        self._entities: list[Entity] = []
        self._references: list[Reference] = []
        self._by_kind: dict[str, Entity] = {}
        self._sources: dict[SourceTable, Entity] = {}
        self._unshown = {
            *relation_columns(tuple(graph.links.columns)),
            graph.origin_column,
            "id",
            "source",
            "target",
            "relation",
        }
        self._unshown |= set(CITING) if has_quotes(graph) else set()

    def build(self) -> Schema:
        graph, catalog = self._graph, self._catalog
        for source in (each for each in graph.tables if None not in (each.kinds, each.relations)):
            self._add_source(source)
        for kind, rows in graph.kinds.members.items():
            if kind not in self._by_kind:
                self._by_kind[kind] = self._add_nodes(kind, catalog.of_kind(kind), rows)
        for each in classes_of(graph) if self._namer and not self._entities else ():
            self._add_class(each)
        everything = self._add_nodes("nodes", catalog.nodes, np.arange(len(graph.nodes)))
        everything.hidden = len(self._entities) > 1
        covered = {relation for source in self._sources for relation in self._add_keys(source)}
        names, codes = graph.links.relation_codes
        for code, relation in enumerate(names):
            if relation not in covered and len(rows := np.flatnonzero(codes == code)):
                self._add_relation(relation, rows, everything)
        return Schema(self._entities, self._references, (catalog.links if graph.directed else catalog.both_ways).name)

    def _add_entity(self, name: str, table: Table, noun: str) -> Entity:
        name = _free(identifier(name), (each.name for each in self._entities))
        self._entities.append(entity := Entity(name, table.name, table.of, words_of(noun) or noun))
        return entity

    def _add_field(self, entity: Entity, column: Column, **settings: bool) -> Field:
        name = _free(identifier(column.name), (each.name for each in entity.fields))
        read = partial(_cells_of, column)
        added = Field(name, column.name, entity, read, attributes=column.attributes or (column.name,), **settings)  # type: ignore[arg-type]
        entity.fields.append(added)
        return added

    def _add_source(self, source: SourceTable) -> None:
        table = self._catalog.of_source(source)
        kinds = [kind for kind in source.kinds or () if kind in self._graph.kinds.members]
        if table.of == "nodes":
            rows = [self._graph.kinds.members[kind] for kind in kinds]
            entity = self._add_nodes(table.name, table, distinct(np.concatenate([np.zeros(0, np.int64), *rows])))
        else:
            entity = self._add_entity(table.name, table, singular(table.name))
            for column in table.visible:
                self._add_field(entity, column)
        self._sources[source] = entity
        self._by_kind |= dict.fromkeys(kinds, entity)

    def _add_nodes(self, name: str, table: Table, rows: Indices) -> Entity:
        graph = self._graph
        entity = self._add_entity(name, table, singular(name))
        entity.rows = rows
        for column in table.visible:
            is_given = column.in_source or column.attributes or column.role == "name"
            if is_given or (column.name == "kind" and graph.kinds.members):
                self._add_field(entity, column, is_key=column.role in ("key", "id"))
        naming = graph.texts.namings.get(graph.kinds.of(int(rows[0]))) if len(rows) else None
        parts = naming.names[0] if naming and naming.names else []
        entity.label = entity.field_called("name") or (entity.field_called(parts[0]) if len(parts) == 1 else None)
        if entity.label is None and parts:
            entity.label = self._add_field(entity, table.columns["name"], hidden=True)
        if entity.key is None:
            entity.fields.append(Field("id", NODE_ID, entity, partial(_cells_of, table.columns[NODE_ID]), True, True))
        for column in (each for each in table.columns.values() if each.is_measure):
            self._add_field(entity, column, hidden=True, is_measure=True)
        return entity

    def _add_class(self, members: NodeClass) -> None:
        assert self._namer
        graph, table = self._graph, self._catalog.nodes
        names = [graph.texts.names[row] for row in members.rows[:: len(members.rows) // _EXAMPLES or 1][:_EXAMPLES]]
        first = (int(graph.links.with_relation(end.relation)[0]) for end in members.ends[:2])
        facts = [
            f"{graph.texts.names[graph.links.sources[link]]} {graph.links.relations[link]} "
            f"{graph.texts.names[graph.links.targets[link]]}"
            for link in first
        ]
        entity = self._add_nodes(self._namer(tuple(names), tuple(facts)), table, members.rows)
        ends = (
            f"SELECT {side} FROM {self._catalog.links.name} WHERE relation IN ({', '.join(map(literal, relations))})"
            for side in ("source", "target")
            if (relations := [end.relation for end in members.ends if end.side == side])
        )
        entity.condition = f"{{0}}.{NODE_ID} IN ({_escaped(' UNION '.join(ends))})"
        for each in (each for each in entity.fields if not each.is_measure):
            each.read = partial(_gathered, each.read, members.rows)
        entity.fields = [each for each in entity.fields if each.is_measure or each.read().count()]
        if entity.label and not (figures := typed("", entity.label.read().to_list())).is_text:
            kind = figures.values.dtype
            entity.label.cast = "BIGINT" if kind.is_integer() else "DOUBLE" if kind.is_numeric() else "DATE"
            entity.label.read = lambda: figures.values

    def _add_keys(self, source: SourceTable) -> list[str]:
        """Returns the relations that they stand for."""
        entity, covered = self._sources[source], list(source.relations or ())
        for column in (each for each in source.columns if each.place in ("source", "target", "reference")):
            own = next((each for each in entity.fields if each.column == column.name), None)
            target = self._by_kind.get(column.kind or "")
            if own is None or target is None or column.separator:
                entity.fields = [each for each in entity.fields if each is not own or not column.separator]
                continue
            other = self._key_column(target, column)
            columns = (column.name, other) if other else (f"_{column.place}", NODE_ID)
            if other or column.place != "reference":
                self._references.append(Reference(own.name, entity, target, columns, column.relation, own))
                self._references[-1].from_one, self._references[-1].links = (
                    own.values.is_unique().all(),
                    len(own.values),
                )
                covered += [column.relation or ""] if column.place == "reference" else []
        return covered

    @staticmethod
    def _key_column(target: Entity, column: SourceColumn) -> str | None:
        key = target.field_called(column.key) if column.key else target.key
        return key.column if key and key.column != NODE_ID else None

    def _add_relation(self, relation: str | None, rows: Indices, everything: Entity) -> None:
        links, name = self._graph.links, identifier(relation or _UNNAMED_RELATION)
        ends = links.sources[rows], links.targets[rows]
        if not self._graph.directed:
            ends = np.concatenate(ends), np.concatenate(ends[::-1])
        sources, targets = (self._holding(each, everything) for each in ends)
        columns = [each for each in self._catalog.links.visible if each.name not in self._unshown]
        if columns := [each for each in columns if each.typed.values.gather(rows).count()]:
            self._add_links(name, relation, rows, columns, sources, targets)
            return
        to_one, from_one = (len(distinct(each)) == len(each) for each in ends)
        for source in sources:
            own = ends[1][np.isin(ends[0], source.rows)]  # type: ignore[arg-type]
            reached = self._holding(own, everything)
            free = name if source.field_called(name) is None else f"{name}_link"
            for target in [everything, *reached] if len(reached) > 1 else reached:
                self._references.append(
                    Reference(free, source, target, None, relation, None, to_one, from_one, len(own))
                )

    def _add_links(
        self, name: str, relation: str | None, rows: Indices, columns: list[Column], *ends: list[Entity]
    ) -> None:
        """A relation whose links have attributes is a table."""
        entity = self._add_entity(name, self._catalog.links, name)
        entity.condition = f"{{0}}.relation {f'= {_escaped(literal(relation))}' if relation else 'IS NULL'}"
        entity.joined_table = "" if self._graph.directed else self._catalog.both_ways.name
        is_plain = all(len(each) == 1 for each in ends) and ends[0] != ends[1]
        for side, entities in zip(("source", "target"), ends, strict=True):
            general = [each for each in self._entities if each.hidden and len(entities) > 1]
            for target in [*general, *entities]:
                shown = target.name if is_plain else side
                self._references.append(Reference(shown, entity, target, (f"_{side}", NODE_ID), relation))
        for column in columns:
            added = self._add_field(entity, column)
            added.read = partial(_gathered, added.read, rows)

    def _holding(self, nodes: Indices, everything: Entity) -> list[Entity]:
        """The fewest entities that hold these nodes, the largest share first."""
        found, left = [], distinct(nodes)
        shown = [each for each in self._entities if each.rows is not None and not each.hidden]
        for entity in sorted(shown, key=lambda each: -np.isin(nodes, each.rows).sum()):  # type: ignore[arg-type]
            if (inside := np.isin(left, entity.rows)).any():  # type: ignore[arg-type]
                found.append(entity)
                left = left[~inside]
        return found or [everything]


def _cells_of(column: Column) -> pl.Series:
    return column.typed.values


def _gathered(read: Callable[[], pl.Series], rows: Indices) -> pl.Series:
    return read().gather(rows)


def _escaped(sql: str) -> str:
    return sql.replace("{", "{{").replace("}", "}}")


def _free(name: str, taken: Iterable[str]) -> str:
    """A name that SQL takes without quotes, and that differs from the others in more than case."""
    used, name = set(map(squeezed, taken)), f"_{name}" if name[0].isdigit() else name
    numbered = (f"{name}_{number}" for number in range(2, len(used) + 3))
    return next(each for each in (name, *numbered) if squeezed(each) not in used)
