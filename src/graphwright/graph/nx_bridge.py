"""NetworkX at the boundary: conversion both ways, and storage that is the user's own graph."""

import threading
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import networkx as nx

from graphwright.errors import InputError
from graphwright.graph.data import Attributes, GraphData, Link, NodeId, Nodes, to_columns
from graphwright.graph.journal import Change, LinkChange, NodeChange
from graphwright.graph.link_layout import LinkLayout, layout_of
from graphwright.graph.names import fold
from graphwright.graph.source_tables import SourceTable
from graphwright.graph.storage import LARGE, Journal, VolatileStorage
from graphwright.graph.values import same

if TYPE_CHECKING:
    type NxGraph = nx.Graph[Any]

KEY = "key"  # holds a multigraph's edge key where that is more than a counter

_JOURNALS: WeakKeyDictionary[NxGraph, Journal] = WeakKeyDictionary()


def from_networkx(graph: NxGraph) -> GraphData:
    nodes = {node: _present(attributes) for node, attributes in graph.nodes(data=True)}
    edges = graph.edges(keys=True, data=True) if isinstance(graph, nx.MultiGraph) else graph.edges(data=True)
    return GraphData.from_rows(nodes, [_link(*edge) for edge in edges], graph.is_directed(), dict(graph.graph))


def to_networkx(data: GraphData, multigraph: bool | None = None) -> NxGraph:
    """A multigraph only where the links need one, unless `multigraph` says otherwise."""
    parallel = data.has_parallel_links()
    if parallel and multigraph is False:
        raise InputError("This graph has parallel links, which only a multigraph can hold.")
    classes = (nx.MultiGraph, nx.MultiDiGraph) if multigraph or parallel else (nx.Graph, nx.DiGraph)
    graph: NxGraph = classes[data.directed]()
    graph.graph.update(data.attributes)
    graph.add_nodes_from(data.nodes)
    for link in data.each_link():
        _add(graph, link)
    return graph


def _present(attributes: Mapping[Any, Any]) -> Attributes:
    return {name: value for name, value in attributes.items() if value is not None}


def _link(source: NodeId, target: NodeId, *rest: Any) -> Link:
    """A link from an edge tuple, with or without a key before its data."""
    named = {KEY: rest[0]} if len(rest) == 2 and not isinstance(rest[0], int) else {}
    return Link(source, target, named | _present(rest[-1]))


def _add(graph: Any, link: Link) -> None:
    source, target, attributes = link
    key = attributes.get(KEY)
    if graph.is_multigraph() and isinstance(key, str | tuple) and not graph.has_edge(source, target, key):
        graph.add_edges_from([(source, target, key, {name: attributes[name] for name in attributes if name != KEY})])
    else:
        graph.add_edges_from([(source, target, attributes)])


class NetworkXStorage(VolatileStorage):
    """Edits go straight into the user's graph, and each read scans it, so their own changes are seen."""

    tells_of_every_write = False

    def __init__(self, graph: NxGraph) -> None:
        # Every wrapper of one graph shares a lock and a history.
        super().__init__(_JOURNALS.setdefault(graph, (threading.RLock(), [], [])))
        self._graph: Any = graph
        self._spellings: set[str | None] | None = None  # of relations
        self._written: list[NodeId] = []
        self._size = len(graph)
        self._layout: LinkLayout | None = None

    @property
    def directed(self) -> bool:
        return bool(self._graph.is_directed())

    @property
    def is_costly_to_read(self) -> bool:
        return len(self._graph) > LARGE

    def read(self) -> GraphData:
        with self._lock:
            return from_networkx(self._graph)

    def read_nodes(self) -> Nodes:
        with self._lock:
            return GraphData.from_rows(dict(self._graph.nodes(data=True)), [], self.directed).nodes

    def written_nodes(self) -> list[NodeId]:
        if self._size != len(self._graph):  # the user has added or removed nodes directly
            self._written, self._size = [], len(self._graph)
        return self._written

    def node(self, node: NodeId) -> Attributes | None:
        return _present(self._graph.nodes[node]) if node in self._graph else None

    def links_between(self, source: NodeId, target: NodeId) -> list[Link]:
        return [_link(*edge) for edge in self._edges(source, target)]

    def links_of(self, node: NodeId) -> list[Link]:
        pairs = [(node, other) for other in self._graph[node]]
        if self.directed:
            pairs += [(other, node) for other in self._graph.pred[node] if other != node]
        return [link for pair in pairs for link in self.links_between(*pair)]

    def relations_like(self, relation: str) -> Iterable[str | None]:
        """The graph is scanned again only if it has had another spelling, which may be gone by now."""
        relations = (_link(*edge).relation for edge in self._graph.edges(data=True))
        if self._spellings is None:
            self._spellings = set(relations)
            return self._spellings
        is_alone = all(each == relation or fold(each or "") != fold(relation) for each in self._spellings)
        return [] if is_alone else relations

    @property
    def tables(self) -> tuple[SourceTable, ...]:
        return ()

    @property
    def link_layout(self) -> LinkLayout:
        if self._layout is None:
            links = [attributes for *_, attributes in self._graph.edges(data=True)]
            if not links:
                return layout_of({})
            self._layout = layout_of(to_columns(links))
        return self._layout

    def set_tables(self, tables: tuple[SourceTable, ...]) -> None:
        """A NetworkX graph has no place for them."""

    def _edges(self, source: NodeId, target: NodeId) -> list[tuple[Any, ...]]:
        data = self._graph.get_edge_data(source, target)
        if data is None:
            return []
        if self._graph.is_multigraph():
            return [(source, target, key, attributes) for key, attributes in data.items()]
        return [(source, target, data)]

    def _write(self, change: Change) -> None:
        if nx.is_frozen(self._graph):
            raise InputError("This NetworkX graph is frozen or a view, so it cannot be edited. Pass graph.copy().")
        if isinstance(change, NodeChange):
            self.written_nodes().append(change.node)
            self._write_node(change)
            self._size = len(self._graph)
        else:
            self._write_link(change)

    def _write_node(self, change: NodeChange) -> None:
        if change.after is None:
            self._graph.remove_node(change.node)
            return
        self._graph.add_node(change.node)
        attributes = self._graph.nodes[change.node]
        for name in change.before or {}:
            del attributes[name]
        attributes.update(change.after)

    def _write_link(self, change: LinkChange) -> None:
        edges = self._edges(change.source, change.target)
        if change.before is not None:
            edge = next(edge for edge in reversed(edges) if same(_link(*edge).attributes, change.before))
            self._graph.remove_edge(*edge[:-1])
        elif edges and not self._graph.is_multigraph():
            kind = "MultiDiGraph" if self.directed else "MultiGraph"
            raise InputError(
                f"{change.source} and {change.target} are linked already, and a second link needs a NetworkX {kind}."
            )
        if change.after is not None:
            _add(self._graph, Link(change.source, change.target, change.after))
            if self._spellings is not None:
                self._spellings.add(change.link.relation)
