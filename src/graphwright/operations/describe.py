"""A graph's size and schema."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphwright.graph.data import Columns
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import plain
from graphwright.operations.base import Arguments, Node, Result
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace
from graphwright.queries.catalog import Catalog, catalog_of

_HUBS = 5
_TYPE_NAMES = {"str": "text", "int": "integer", "float": "number", "bool": "boolean"}


class DescribeArguments(Arguments):
    pass


class Hub(Result):
    node: Node
    name: str
    links: int


class Kind(Result):
    """The nodes whose main kind this is."""

    nodes: int
    table: str
    name: list[str]
    text: list[str]
    attributes: dict[str, str]


class Join(Result):
    """The links of one relation between two kinds."""

    relation: str | None
    source: str | None
    target: str | None
    links: int


class Description(Result):
    nodes: int
    edges: int
    directed: bool
    isolated_nodes: int
    unapproved_edges: int
    name: list[str]
    text: list[str]
    node_attributes: dict[str, str]
    edge_attributes: dict[str, str]
    kinds: dict[str, Kind]
    relations: dict[str, int]
    joins: list[Join]
    hubs: list[Hub]
    tables: dict[str, list[str]]  # for queries, with their columns; those of single relations are left out
    references: dict[str, str]  # for `table.column`, the table that it refers to


@operation("describe_graph", "List the size, kinds, relations and tables.")
def describe(workspace: Workspace, arguments: DescribeArguments) -> Description:
    graph = workspace.graph.snapshot()
    catalog = catalog_of(graph)
    degree = np.bincount(np.append(graph.links.sources, graph.links.targets), minlength=len(graph.nodes))
    hubs = [row for row in np.argsort(-degree, kind="stable")[:_HUBS].tolist() if degree[row]]
    return Description(
        nodes=len(graph.nodes),
        edges=len(graph.links),
        directed=graph.directed,
        isolated_nodes=int((degree == 0).sum()),
        unapproved_edges=len(graph.links) - len(graph.trusted_links),
        name=graph.texts.name_columns,
        text=graph.texts.text_columns,
        node_attributes=_types(graph.nodes.columns),
        edge_attributes=_types(graph.links.columns),
        kinds={kind: _kind(graph, catalog, kind) for kind in graph.kinds.groups if kind},
        relations=graph.relation_counts,
        joins=_joins(graph),
        hubs=[Hub(node=graph.nodes.ids[row], name=graph.label(row), links=int(degree[row])) for row in hubs],
        tables={table.name: [column.name for column in table.visible] for table in catalog.main_tables},
        references={
            f"{table.name}.{column.name}": catalog.of_kind(column.kind).name
            for table in graph.tables
            for column in table.columns
            if column.kind and column.kind in graph.kinds.members and not column.separator
        },
    )


def _kind(graph: Snapshot, catalog: Catalog, kind: str) -> Kind:
    naming = graph.texts.namings[kind]
    own = {name: cells for name, cells in graph.texts.columns[kind].items() if name != graph.kinds.column}
    return Kind(
        nodes=len(graph.kinds.groups[kind]),
        table=catalog.of_kind(kind).name,
        name=naming.name_columns,
        text=naming.texts,
        attributes=_types(own),
    )


def _joins(graph: Snapshot) -> list[Join]:
    """The commonest first."""
    if not graph.kinds.members or not len(graph.links):
        return []
    kinds, (relations, codes) = [None, *graph.kinds.members], graph.links.relation_codes
    ends = [graph.kinds.codes[rows] + 1 for rows in (graph.links.sources, graph.links.targets)]
    shape = len(relations), len(kinds), len(kinds)
    cells = np.ravel_multi_index((codes, *(ends if graph.directed else np.sort(ends, axis=0))), shape)
    different, counts = np.unique(cells, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return [
        Join(relation=relations[relation], source=kinds[source], target=kinds[target], links=count)
        for relation, source, target, count in zip(
            *np.unravel_index(different[order], shape), counts[order].tolist(), strict=True
        )
    ]


def _types(columns: Columns) -> dict[str, str]:
    return {name: _type_of(values) for name, values in columns.items()}


def _type_of(values: Sequence[Any]) -> str:
    examples = dict(zip(map(type, values), values, strict=True)).values()
    names = {type(plain(value)).__name__ for value in examples if value is not None}
    return " or ".join(sorted(_TYPE_NAMES.get(name, name) for name in names))
