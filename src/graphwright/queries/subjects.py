"""Which nodes and links the rows of a result are about."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphwright.graph.data import Indices
from graphwright.graph.snapshot import Snapshot
from graphwright.queries.binder import Origin, Outputs, Scope, Use
from graphwright.queries.syntax import Node
from graphwright.queries.table import Column


def traced_columns(query: Node, scope: Scope, with_links: bool) -> list[tuple[Column, Use]]:
    """The columns to add to a query so that each row says which node and which links it came from.

    That is possible only where rows are not merged, and not needed for a node whose id is shown.
    """
    is_merged = query["type"] != "SELECT_NODE" or query["group_expressions"] or query["group_sets"]
    if is_merged or query["aggregate_handling"] != "STANDARD_HANDLING":
        return []
    direct = [origin for _, origin in scope.outputs if origin and origin.use]
    if not direct or any(each["type"] == "DISTINCT_MODIFIER" for each in query["modifiers"]):
        return []
    uses = [source.use for source in scope.sources if source.use and source.use.table.of == "links"]
    links = [(use.table.own_rows, use) for use in uses] if with_links else []
    if any(origin and origin.column.role == "id" for _, origin in scope.outputs):
        return links
    first = next(
        (each for each in sorted(direct, key=lambda each: each.column.role == "value") if each.column.node_rows), None
    )
    return [(first.column.node_rows, first.use), *links] if first and first.use and first.column.node_rows else links


def origins_of(names: Sequence[str], outputs: Outputs) -> list[Origin | None]:
    """For each column of a result. A join may have merged some of those that `*` stood for."""
    if len(names) == len(outputs):
        return [origin for _, origin in outputs]
    by_name = {name.lower(): origin for name, origin in reversed(outputs)}
    return [by_name.get(name.lower()) for name in names]


def nodes_shown(graph: Snapshot, origins: Sequence[Origin | None], rows: Sequence[Sequence[Any]]) -> list[int]:
    """Those whose ids the rows hold, or else whose keys or names they hold, if each is that of one node."""
    columns = {place: origin.column for place, origin in enumerate(origins) if origin}
    if ids := [place for place, column in columns.items() if column.role == "id"]:
        found = map(rows_by_id(graph).get, dict.fromkeys(row[place] for row in rows for place in ids))
        return [row for row in found if row is not None]
    for place, column in columns.items():
        if column.role != "value" and (nodes := nodes_with(column, [row[place] for row in rows])) is not None:
            return list(dict.fromkeys(nodes.tolist()))
    return []


def rows_by_id(graph: Snapshot) -> dict[Any, int]:
    """By the id as a query has it."""

    def build() -> dict[Any, int]:
        return graph.nodes.rows | {key: row for row, key in enumerate(graph.nodes.id_strings)}

    return graph.remember(
        "rows by id", lambda: graph.nodes.rows if graph.nodes.ids == graph.nodes.id_strings else build()
    )


def nodes_with(column: Column, values: Sequence[Any]) -> Indices | None:
    """The node that has each of these keys or names. None if several nodes have one of them."""
    import polars as pl

    if not column.node_rows or column.typed.values.dtype.is_nested():
        return None
    wanted = pl.DataFrame({"value": pl.Series(values, dtype=column.typed.values.dtype, strict=False)})
    known = pl.DataFrame({"value": column.typed.values, "row": column.node_rows.typed.values})
    known = known.filter(pl.col("value").is_in(wanted["value"].implode())).drop_nulls().unique()
    if known["value"].is_duplicated().any():
        return None
    return wanted.join(known, on="value", maintain_order="left")["row"].to_numpy().astype(np.int64)
