"""The tables of a graph, by name."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import Indices
from graphwright.graph.names import fold
from graphwright.graph.selection import some
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.source_tables import SQLITE, SourceTable
from graphwright.queries.columns import Layout
from graphwright.queries.table import Column, Contents, Table

NODES, LINKS, BOTH_WAYS = "nodes", "links", "links_both_ways"


def catalog_of(graph: Snapshot) -> Catalog:
    return graph.remember("catalog", lambda: Catalog(graph))


class Catalog:
    """The tables that the graph was read from keep their names. Then come `nodes` and `links`, kinds and relations."""

    def __init__(self, graph: Snapshot) -> None:
        self.graph, self.layout = graph, Layout(graph)
        self.from_sqlite = any(table.dialect == SQLITE for table in graph.tables)
        self._tables: dict[str, Table] = {}
        self._cased: dict[str, Table] = {}  # of kinds and relations whose names differ from another's only in case
        self._kinds: dict[str, Table] = {}
        self._sources: dict[SourceTable, Table] = {}
        whole = {table.name.lower(): table for table in graph.tables if None in (table.kinds, table.relations)}
        all_nodes = whole[NODES] if NODES in whole and whole[NODES].kinds is None else None
        all_links = whole[LINKS] if LINKS in whole and whole[LINKS].relations is None else None
        for source in graph.tables:
            if source not in (all_nodes, all_links):
                self._add_source(source)
        self.nodes = self._add_general(NODES, "nodes", partial(self.layout.of_all_nodes, all_nodes))
        self.links = self._add_general(LINKS, "links", lambda: self.layout.of_links(self._all_links, all_links))
        self.both_ways = self._add_general(
            BOTH_WAYS, "links", lambda: self.layout.of_links(self._all_links, both_ways=True)
        )
        for kind, rows in graph.kinds.members.items():
            self._kinds.setdefault(kind, Table("", "nodes", partial(self.layout.of_kind, rows)))
        self._add_labelled({kind: self._kinds[kind] for kind in graph.kinds.members}, "_nodes")
        relations = {name: Table("", "links", partial(self._relation_columns, name)) for name in graph.relation_counts}
        self._add_labelled(relations, "_links")
        self._tables.setdefault("edges", self.links)

    def table(self, name: str) -> Table:
        """A space in a name may be written as an underscore."""
        if table := self._cased.get(name) or self._tables.get(name.lower()) or self._folded.get(fold(name)):
            return table
        names = [each.name for each in self.tables]
        raise InputError(
            f"No table is called {name[:200]!r}. There are: {some(names)}. SHOW TABLES lists their columns."
        )

    @property
    def tables(self) -> list[Table]:
        return list(dict.fromkeys([*self._tables.values(), *self._cased.values()]))

    @property
    def main_tables(self) -> list[Table]:
        """All but those of single relations, and those that only repeat `nodes` or `links`."""
        general = [self.nodes, self.links]
        shown = [[column.name for column in table.visible] for table in general]
        sources = [
            table
            for source, table in self._sources.items()
            if None not in (source.kinds, source.relations) or [column.name for column in table.visible] not in shown
        ]
        return list(dict.fromkeys([*sources, *general, *self._kinds.values()]))

    def of_kind(self, kind: str) -> Table:
        return self._kinds[kind]

    def of_source(self, source: SourceTable) -> Table:
        return self._sources[source]

    @cached_property
    def _folded(self) -> dict[str, Table]:
        return {fold(name): table for name, table in reversed(self._tables.items())}

    @property
    def _all_links(self) -> Indices:
        return np.arange(len(self.graph.links))

    def _add(self, name: str, table: Table, suffix: str) -> Table:
        while self._tables.setdefault(name.lower(), table) is not table:
            name += suffix
        table.name = table.name or name
        return table

    def _add_labelled(self, tables: dict[str, Table], suffix: str) -> None:
        first: dict[str, Table] = {}
        for label, table in tables.items():
            if (rival := first.setdefault(label.lower(), table)) is table or table.name:
                self._add(label, table, suffix)
                self._tables.setdefault(f"{label}{suffix}".lower(), table)
            else:
                table.name = label + rival.name[len(label) :]
                self._cased |= {table.name: table, label + suffix: table}

    def _add_general(self, name: str, of: Contents, columns: Callable[[], Iterator[Column]]) -> Table:
        """With an underscore in front, its name is one that no source takes."""
        table = Table("" if name not in self._tables else f"_{name}", of, columns)
        self._tables[f"_{name}"] = table
        return table if table.name else self._add(name, table, "")

    def _relation_columns(self, relation: str) -> Iterator[Column]:
        return self.layout.of_links(self.graph.links.with_relation(relation))

    def _add_source(self, source: SourceTable) -> None:
        if source.relations is None or source.relations:
            table = Table(
                "", "links", lambda: self.layout.of_source_links(source, self._links_in(source), self._nodes_in(source))
            )
        else:
            table = Table("", "nodes", lambda: self.layout.of_source_nodes(source, self._nodes_in(source)))
            if source.kinds and len(source.kinds) == 1:
                self._kinds.setdefault(source.kinds[0], table)
        self._sources[source] = self._add(source.name, table, "_table")

    def _nodes_in(self, source: SourceTable) -> Indices:
        if source.kinds is None:
            return np.arange(len(self.graph.nodes))
        return self._of_kinds(source.kinds)

    def _of_kinds(self, kinds: Sequence[str]) -> Indices:
        members = self.graph.kinds.members
        return np.unique(np.concatenate([np.zeros(0, np.int64), *(members[kind] for kind in kinds if kind in members)]))

    def _links_in(self, source: SourceTable) -> Indices:
        links = self.graph.links
        if source.relations is None:
            return self._all_links
        rows = np.sort(np.concatenate([links.with_relation(relation) for relation in source.relations]))
        for column in source.columns:
            if column.kind:
                ends = links.sources if column.place == "source" else links.targets
                rows = rows[np.isin(ends[rows], self._of_kinds([column.kind]))]
        return rows
