"""Comparing a node's id with its name, its key or another id."""

from collections.abc import Iterator

from graphwright.graph.snapshot import Snapshot
from graphwright.queries.binder import Binder, Origin, Scope
from graphwright.queries.engine import Engine
from graphwright.queries.syntax import Node, constant, literal


class Identities:
    def __init__(self, graph: Snapshot, engine: Engine, binder: Binder, notes: list[str]) -> None:
        self._graph, self._engine, self._binder, self._notes = graph, engine, binder, notes

    def compare(self, own: Origin, other: Node) -> None:
        """Makes `other` an id, as `own` is."""
        origin, written = self._binder.origin(other), constant(other, "STRING") or constant(other, "INTEGER")
        if origin and origin.use and origin.column.role == "key" and origin.column.node_ids:
            self._binder.redirect(other, origin.column.node_ids, origin.use)
        elif origin and origin.column.id_prefix:
            self._engine.fill(other, f"{literal(origin.column.id_prefix)} || _")
        elif written:
            self._name(own, other, written)
        elif origin and own.column.typed.is_text and origin.column.typed.values.dtype.is_integer():
            self._engine.fill(other, "_::VARCHAR")

    def _name(self, own: Origin, other: Node, written: str) -> None:
        """In a source table, that table's key comes before another node's name."""
        names, keys = self._graph.names, own.use.table.visible if own.use else []
        as_keys = [f"{key.id_prefix}{written}" for key in keys if key.id_prefix and key.node_ids is own.column.node_ids]
        meant = next((each for each in (*as_keys, written) if names.spelled(each)), None)
        if meant is None:
            self._notes.append(f"No node is called {written[:200]!r}.")
        if own.column.typed.is_text or (meant and constant(other, "STRING")):
            self._engine.fill(other, literal(self._graph.nodes.id_strings[names.find(meant)] if meant else written))

    def join_by_rows(self, condition: Node, scope: Scope) -> None:
        """Two ids are equal where their nodes' rows are, and integers are far quicker to join."""
        uses = [source.use for source in scope.sources if source.use]
        for node in _conjuncts(condition):
            sides = [node["left"], node["right"]] if node["type"] == "COMPARE_EQUAL" else []
            origins = [self._binder.origin(side) for side in sides]
            if all(each and each.column.role == "id" and each.use in uses for each in origins):
                for side, origin in zip(sides, origins, strict=True):
                    assert origin and origin.use and origin.column.node_rows
                    self._binder.redirect(side, origin.column.node_rows, origin.use)


def _conjuncts(condition: Node) -> Iterator[Node]:
    if condition["type"] == "CONJUNCTION_AND":
        for part in condition["children"]:
            yield from _conjuncts(part)
    else:
        yield condition
