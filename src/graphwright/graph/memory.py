"""A graph kept in memory: columns as they were read, with the edits on top."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from graphwright.graph.data import (
    Attributes,
    GraphData,
    Link,
    Links,
    NodeId,
    Nodes,
    index_links,
    row_of,
    to_columns,
)
from graphwright.graph.journal import Change, LinkChange, NodeChange, Step
from graphwright.graph.link_layout import SAMPLE, LinkLayout, layout_of
from graphwright.graph.source_tables import SourceTable, relations_in
from graphwright.graph.storage import LARGE, VolatileStorage
from graphwright.graph.values import same


class MemoryStorage(VolatileStorage):
    """An edit costs the same on any size of graph; the columns are rebuilt only for the next reader."""

    tells_of_every_write = True

    def __init__(self, data: GraphData) -> None:
        super().__init__()
        self._base = data
        self._edited_nodes: dict[NodeId, Attributes | None] = {}
        self._written: list[NodeId] = []
        self._removed_rows: set[int] = set()
        self._added_links: dict[tuple[NodeId, NodeId], list[Link]] = {}
        self._added_pairs: dict[NodeId, dict[tuple[NodeId, NodeId], None]] = {}  # by either end
        self._nodes: Nodes | None = data.nodes
        self._data: GraphData | None = data
        self._layout: LinkLayout | None = None

    @property
    def directed(self) -> bool:
        return self._base.directed

    @property
    def is_costly_to_read(self) -> bool:
        return self._nodes is None and len(self._base.nodes) > LARGE

    def read(self) -> GraphData:
        with self._lock:
            if self._data is None:
                nodes = self.read_nodes()
                self._data = replace(self._base, nodes=nodes, links=self._merged_links(nodes))
            return self._data

    def read_nodes(self) -> Nodes:
        with self._lock:
            if self._nodes is None:
                self._nodes = self._merged_nodes()
            return self._nodes

    def written_nodes(self) -> list[NodeId]:
        return self._written

    def follow(self, change: Change) -> None:
        """Make a change that was committed elsewhere."""
        with self._lock:
            self._write(change)

    def node(self, node: NodeId) -> Attributes | None:
        if node in self._edited_nodes:
            return self._edited_nodes[node]
        row = self._base.nodes.rows.get(node)
        return None if row is None else row_of(self._base.nodes.columns, row)

    def links_between(self, source: NodeId, target: NodeId) -> list[Link]:
        added = [link for pair in self._pairs(source, target) for link in self._added_links.get(pair, [])]
        return [self._base.link(row) for row in self._base_rows(source, target)] + added

    def links_of(self, node: NodeId) -> list[Link]:
        row = self._base.nodes.rows.get(node)
        rows = [] if row is None else self._base.links.touching(row).tolist()
        added = [link for pair in self._added_pairs.get(node, ()) for link in self._added_links[pair]]
        return [self._base.link(row) for row in rows if row not in self._removed_rows] + added

    def relations_like(self, relation: str) -> Iterable[str | None]:
        names, codes = self._base.links.relation_codes
        removed = Counter(codes[list(self._removed_rows)].tolist()) if relation not in names else Counter()
        gone = {code for code, count in removed.items() if count == np.count_nonzero(codes == code)}
        return chain(
            relations_in(self._base.tables),
            (name for code, name in enumerate(names) if code not in gone),
            (link.relation for links in reversed(self._added_links.values()) for link in links),
        )

    @property
    def tables(self) -> tuple[SourceTable, ...]:
        return self._base.tables

    @property
    def link_layout(self) -> LinkLayout:
        if self._layout is None:
            added = islice((link.attributes for links in self._added_links.values() for link in links), SAMPLE)
            if not self._base.links.columns:
                return layout_of(to_columns(list(added)))
            self._layout = layout_of((self.read() if self.last_step() else self._base).links.columns)
        return self._layout

    def record(self, step: Step) -> None:
        super().record(step)
        self._layout = None if step.is_update else self._layout

    def set_tables(self, tables: tuple[SourceTable, ...]) -> None:
        self._base, self._data = replace(self._base, tables=tables), None

    def _write(self, change: Change) -> None:
        self._data = None
        if isinstance(change, NodeChange):
            self._edited_nodes[change.node] = change.after
            self._written.append(change.node)
            self._nodes = None
            return
        if change.before is not None:
            self._remove(change)
        if change.after is not None:
            pair = change.source, change.target
            self._added_links.setdefault(pair, []).append(Link(*pair, change.after))
            for end in pair:
                self._added_pairs.setdefault(end, {})[pair] = None

    def _remove(self, change: LinkChange) -> None:
        for pair in self._pairs(change.source, change.target):
            links = self._added_links.get(pair, [])
            for position, link in enumerate(links):
                if same(link.attributes, change.before):
                    del links[position]
                    return
        rows = self._base_rows(change.source, change.target)
        self._removed_rows.add(next(row for row in rows if same(self._base.link(row).attributes, change.before)))

    def _pairs(self, source: NodeId, target: NodeId) -> list[tuple[NodeId, NodeId]]:
        return [(source, target)] if self.directed or source == target else [(source, target), (target, source)]

    def _base_rows(self, source: NodeId, target: NodeId) -> list[int]:
        rows = self._base.nodes.rows
        if source not in rows or target not in rows:
            return []
        between = self._base.links.between(rows[source], rows[target], self.directed)
        return [row for row in between.tolist() if row not in self._removed_rows]

    def _merged_nodes(self) -> Nodes:
        merged = dict(self._base.nodes) | self._edited_nodes
        kept = {node: attributes for node, attributes in merged.items() if attributes is not None}
        return Nodes(list(kept), to_columns(list(kept.values())))

    def _merged_links(self, nodes: Nodes) -> Links:
        links = self._base.links
        if self._removed_rows:
            links = links.take(np.delete(np.arange(len(links)), list(self._removed_rows)))
        if nodes is not self._base.nodes:
            new_row = np.array([nodes.rows.get(node, -1) for node in self._base.nodes.ids], dtype=np.int64)
            links = Links(new_row[links.sources], new_row[links.targets], links.columns)
        return links.extended(index_links([link for added in self._added_links.values() for link in added], nodes.rows))
