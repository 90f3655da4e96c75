"""pandas tables, in and out."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from graphwright.errors import InputError
from graphwright.formats.options import ReadOptions
from graphwright.formats.tables import headers
from graphwright.formats.tables.assemble import from_tables
from graphwright.formats.tables.table import Table, typed_series, typed_table
from graphwright.formats.tables.writing import link_columns, node_columns
from graphwright.graph.data import GraphData, NodeId, Nodes
from graphwright.graph.values import plain

if TYPE_CHECKING:
    import pandas as pd


def from_pandas(edges: pd.DataFrame, nodes: pd.DataFrame | None, options: ReadOptions) -> GraphData:
    link_cells = _columns(edges)
    ends = headers.find_ends(list(link_cells), options)
    node_cells = None if nodes is None else _columns(nodes)
    if nodes is not None and node_cells is not None and not headers.find(list(node_cells), *headers.ID_NAMES):
        index = list(map(plain, nodes.index))
        by_name = ends and headers.find(list(node_cells), "name") and not set(index) & set(link_cells[ends.source])
        node_cells = node_cells if by_name else {"id": index} | node_cells
    id_columns = [link_cells[header] for header in ends[:2]] if ends else []
    id_columns += (
        [node_cells[header]] if node_cells and (header := headers.find(list(node_cells), *headers.ID_NAMES)) else []
    )
    originals = _make_uniform(id_columns)
    data = from_tables([_table("nodes", node_cells)] if node_cells else [], [_table("edges", link_cells)], options)
    ids = [originals.get(node, node) for node in data.nodes.ids]
    return GraphData(Nodes(ids, data.nodes.columns), data.links, data.directed, tables=data.tables)


def _columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    if not hasattr(frame, "iloc"):
        raise InputError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    if repeated := [name for name, count in Counter(map(str, frame.columns)).items() if count > 1]:
        raise InputError(f"A table has two columns called {repeated[0]!r}. Rename one.")
    return {
        str(name): [
            None if missing else plain(value)
            for value, missing in zip(column.tolist(), column.isna().tolist(), strict=True)
        ]
        for name, column in frame.items()
    }


def _make_uniform(columns: list[list[Any]]) -> dict[NodeId, NodeId]:
    """Ids of mixed types are replaced by distinct strings, in place. Returns the way back."""
    for column in columns:  # pandas turns whole numbers into floats when one is missing
        column[:] = [int(node) if isinstance(node, float) and node.is_integer() else node for node in column]
    distinct = Nodes(list({node: None for column in columns for node in column if node is not None}))
    if {type(node) for node in distinct.ids} in ({int}, {str}):
        return {}
    for column in columns:
        column[:] = [None if node is None else distinct.id_strings[distinct.rows[node]] for node in column]
    return dict(zip(distinct.id_strings, distinct.ids, strict=True))


def _table(name: str, columns: dict[str, list[Any]]) -> Table:
    return typed_table(
        name, f"The table of {name}", pl.DataFrame([typed_series(*column) for column in columns.items()])
    )


def to_pandas(data: GraphData) -> tuple[pd.DataFrame, pd.DataFrame]:
    edges, nodes = link_columns(data, data.nodes.ids), node_columns(data, data.nodes.ids)
    return frame_of(list(edges), list(edges.values())), frame_of(list(nodes), list(nodes.values()))


def frame_of(names: Sequence[str], columns: Sequence[Sequence[Any]]) -> pd.DataFrame:
    """Integers among missing values stay exact. Names may repeat."""
    import pandas as pd

    def column(values: Sequence[Any]) -> Any:
        return pd.Series(values, dtype=object if {int, type(None)} <= set(map(type, values)) else None)

    return pd.DataFrame(dict(enumerate(map(column, columns)))).set_axis(list(names), axis="columns")
