"""Which columns the tables of nodes and of links have."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from graphwright.graph.data import KIND, RELATION, Columns, Indices, has_any, taken
from graphwright.graph.measures import MEASURES
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.source_tables import SourceColumn, SourceTable
from graphwright.queries.table import LINK_ROW, NODE_ID, NODE_ROW, Column, Role

if TYPE_CHECKING:
    from graphwright.graph.typed import Typed
    from graphwright.queries.cells import Cells

Rows = Callable[[], Indices]

_RESERVED = (NODE_ID, NODE_ROW, LINK_ROW, "_source", "_target", "_source_row", "_target_row")


class Layout:
    """Listing columns loads no table library, so that `describe` can show them."""

    def __init__(self, graph: Snapshot) -> None:
        self._graph = graph

    @cached_property
    def cells(self) -> Cells:
        from graphwright.queries.cells import Cells

        return Cells(self._graph)

    def of_all_nodes(self, source: SourceTable | None) -> Iterator[Column]:
        """`source` is the table of nodes that the graph was read from, whose own headers work too."""
        graph, rows = self._graph, np.arange(len(self._graph.nodes))
        node = self.node_columns(lambda: rows)
        own = {name: cells for name, cells in graph.nodes.columns.items() if not self._is_shown_already(name)}
        shown = ["id", KIND, "name"] if graph.kinds.members or KIND not in own else ["id", "name"]
        yield from (replace(node[name], hidden=False) for name in shown)
        yield from self._attributes(own, rows, node[NODE_ID], besides=shown)
        yield from (replace(each, hidden=True) for each in (self.of_source_nodes(source, rows) if source else ()))
        yield from node.values()

    def of_kind(self, rows: Indices) -> Iterator[Column]:
        node = self.node_columns(lambda: rows)
        own = {name: cells for name, cells in self._graph.nodes.columns.items() if name != self._graph.kinds.column}
        attributes = self._attributes(own, rows, node[NODE_ID])
        yield replace(node[NODE_ID], hidden=False)
        if "name" not in (column.name.lower() for column in attributes):
            yield replace(node["name"], hidden=False)
        yield from attributes
        yield from self._attributes(self._graph.nodes.columns, rows, node[NODE_ID], hidden=True)
        yield from node.values()

    def of_source_nodes(self, source: SourceTable, rows: Indices) -> Iterator[Column]:
        node, columns = self.node_columns(lambda: rows), self._graph.nodes.columns
        for each in source.columns:
            stored = partial(_cells_at, columns.get(each.attribute or ""), rows)
            if each.place == "id" and source.kinds is None and not each.prefix:
                column = node[NODE_ID]
            else:
                column = _beside(node[NODE_ID], "", partial(self._source_cells, each, rows, stored), self._role(each))
            yield self._of_source(column, each)
        known = {self._graph.kinds.column, *(each.attribute for each in source.columns)}
        added = {name: cells for name, cells in columns.items() if name not in known}
        yield from self._attributes(added, rows, node[NODE_ID], besides=[each.name for each in source.columns])
        yield from node.values()

    def of_links(self, rows: Indices, source: SourceTable | None = None, both_ways: bool = False) -> Iterator[Column]:
        links = self._graph.links
        sources, targets = links.sources[rows], links.targets[rows]
        if both_ways:
            back = sources != targets
            rows, sources, targets = (
                np.append(a, b[back]) for a, b in ((rows, rows), (sources, targets), (targets, sources))
            )
        link = self._link_columns(rows, lambda: sources, lambda: targets)
        shown = ["source", "target", RELATION]
        yield from (replace(link[name], hidden=False) for name in shown)
        own = {name: cells for name, cells in links.columns.items() if name.lower() != RELATION}
        yield from self._attributes(own, rows, None, besides=shown)
        if source:
            yield from (replace(each, hidden=True) for each in self.of_source_links(source, rows, rows[:0]))
        yield from link.values()

    def of_source_links(self, source: SourceTable, rows: Indices, nodes: Indices) -> Iterator[Column]:
        """`nodes` stand for the rows that lacked an end."""
        graph = self._graph

        def ends(place: str) -> Indices:
            own = (graph.links.sources if place == "source" else graph.links.targets)[rows]
            column = next((each for each in source.columns if each.place == place), None)
            return np.append(own, self.cells.referred_to(column, nodes)) if column and len(nodes) else own

        def stored(attribute: str) -> Sequence[Any]:
            own = _cells_at(graph.links.columns.get(attribute), rows)
            return [*own, *_cells_at(graph.nodes.columns.get(attribute), nodes)] if len(nodes) else own

        def keys(column: SourceColumn) -> Typed:
            is_kept = column.attribute in graph.links.columns or len(nodes)
            return self.cells.key(column, ends(column.place), stored(column.attribute or "") if is_kept else None)

        link = self._link_columns(
            np.append(rows, np.full(len(nodes), -1)), partial(ends, "source"), partial(ends, "target")
        )
        for each in source.columns:
            if each.place == "attribute":
                column = Column("", partial(self._source_cells, each, rows, partial(stored, each.attribute or "")))
            elif each.kind or each.key or each.prefix:
                column = _beside(link[each.place], "", partial(keys, each), "key")
            else:
                column = link[each.place]
            yield self._of_source(column, each)
        known = {RELATION, *(each.attribute for each in source.columns)}
        for name, cells in graph.links.columns.items():
            if name not in known and has_any(cells, rows):
                compute = partial(self._source_cells, SourceColumn(name), rows, partial(stored, name))
                yield Column(name, compute, hidden=name == graph.origin_column)
        yield from link.values()

    def node_columns(self, rows: Rows) -> dict[str, Column]:
        """What every table of nodes has, all hidden."""
        own = self.id_column(NODE_ID, NODE_ROW, rows)
        columns = [
            own,
            replace(own, name="id"),
            _beside(own, "name", lambda: self.cells.names(rows()), "name"),
            _beside(own, KIND, lambda: self.cells.kinds(rows())),
            *(replace(_beside(own, name, partial(self._measure, name, rows)), is_measure=True) for name in MEASURES),
        ]
        return _hidden([*columns, *filter(None, [own.node_rows])])

    def _measure(self, name: str, rows: Rows) -> Typed:
        return self.cells.measure(name, rows())

    def _link_columns(self, rows: Indices, sources: Rows, targets: Rows) -> dict[str, Column]:
        """What every table of links has, all hidden."""
        columns = [
            Column(LINK_ROW, lambda: self.cells.rows(rows)),
            Column(RELATION, lambda: self.cells.relations(rows)),
        ]
        for name, ends in ("source", sources), ("target", targets):
            end = self.id_column(f"_{name}", f"_{name}_row", ends)
            names = _beside(end, f"{name}_name", partial(self._names, ends), "name")
            columns += [end, replace(end, name=name), names, *filter(None, [end.node_rows])]
        return _hidden(columns)

    def _names(self, rows: Rows) -> Typed:
        return self.cells.names(rows())

    def id_column(self, name: str, rows_name: str, rows: Rows) -> Column:
        node_rows = Column(rows_name, lambda: self.cells.rows(rows()), hidden=True)
        column = Column(name, lambda: self.cells.ids(rows()), "id", hidden=True, node_rows=node_rows)
        column.node_ids = column
        return column

    def _of_source(self, column: Column, source: SourceColumn) -> Column:
        """A key may also lead to a column other than the one that ids are made of."""
        ids = {(each.prefix, each.key) for table in self._graph.tables for each in table.columns if each.place == "id"}
        prefix = source.prefix if (source.prefix, source.key) in ids else ""
        return replace(column, name=source.name, hidden=False, in_source=True, id_prefix=prefix)

    def _source_cells(self, column: SourceColumn, rows: Indices, stored: Callable[[], Sequence[Any]]) -> Typed:
        if column.place == "id":
            return self.cells.key(column, rows)
        if column.place == "reference":
            return self.cells.reference(
                column, rows, stored() if column.attribute in self._graph.nodes.columns else None
            )
        return self.cells.attribute(column.name, stored(), column)

    def _role(self, column: SourceColumn) -> Role:
        return (
            "key" if column.place == "id" else "name" if column.attribute in self._graph.texts.name_columns else "value"
        )

    def _is_shown_already(self, attribute: str) -> bool:
        """Whether the column `kind` or `name` holds all that this attribute does."""
        graph = self._graph
        if attribute == graph.kinds.column and attribute.lower() == KIND:
            return bool(graph.kinds.members) and list not in set(map(type, graph.nodes.columns[attribute]))
        namings = [naming for kind, naming in graph.texts.namings.items() if attribute in graph.texts.columns[kind]]
        return attribute.lower() == "name" and all(each.names[:1] == [[attribute]] for each in namings)

    def _attributes(
        self, columns: Columns, rows: Indices, node: Column | None, besides: Sequence[str] = (), hidden: bool = False
    ) -> list[Column]:
        """SQL ignores case, so `Title` and `title` are one column, unless something has both."""
        spellings = defaultdict(list)
        for name, cells in columns.items():
            if has_any(cells, rows):
                spellings[name.lower()].append(name)
        found, used = [], {name.lower() for name in besides}
        for names in spellings.values():
            for together in [names] if _never_together([columns[name] for name in names]) else zip(names):
                name = together[0] or "unnamed"
                while name.lower() in used or name.lower() in _RESERVED:
                    name += "_attribute"
                used.add(name.lower())
                compute = partial(self._attribute, together[0], [columns[each] for each in together], rows)
                role: Role = "name" if node and together[0] in self._graph.texts.name_columns else "value"
                found.append(replace(_beside(node, name, compute, role), hidden=hidden, attributes=tuple(together)))
        return found

    def _attribute(self, name: str, columns: list[Sequence[Any]], rows: Indices) -> Typed:
        cells, *others = (_cells_at(each, rows) for each in columns)
        for more in others:
            cells = [other if cell is None else cell for cell, other in zip(cells, more, strict=True)]
        declared = (each for table in self._graph.tables for each in table.columns if each.place == "attribute")
        source = next((each for each in declared if each.attribute == name and (each.text or each.doubt)), None)
        return self.cells.attribute(name, cells, source)


def _beside(node: Column | None, name: str, compute: Callable[[], Typed], role: Role = "value") -> Column:
    """A column that speaks of the node whose id is in `node`."""
    return Column(name, compute, role, node_rows=node and node.node_rows, node_ids=node and node.node_ids)


def _hidden(columns: list[Column]) -> dict[str, Column]:
    for column in columns:
        column.hidden = True
    return {column.name: column for column in columns}


def _cells_at(cells: Sequence[Any] | None, rows: Indices) -> Sequence[Any]:
    if cells is None:
        return [None] * len(rows)
    return cells if np.array_equal(rows, np.arange(len(cells))) else taken(cells, rows)


def _never_together(columns: list[Sequence[Any]]) -> bool:
    return len(columns) < 2 or all(
        len([cell for cell in row if cell is not None]) < 2 for row in zip(*columns, strict=True)
    )
