"""Tables that hold links without a source and a target column, reshaped into tables that have them."""

from dataclasses import replace

import polars as pl

from graphwright.formats.tables import headers
from graphwright.formats.tables.neo4j import with_implied_columns
from graphwright.formats.tables.table import Table, with_rows

_CYTOSCAPE_NAME = r"^(?P<source>.+) \((?P<interaction>[^()]*)\) (?P<target>.+)$"


def reshaped(table: Table) -> list[Table]:
    """The table itself, unless it has one of these shapes."""
    if table.typed or not len(table.frame):
        return [table]
    if "_start" in table.headers and "_id" in table.headers:
        return _from_apoc(table)
    if len(table.headers) > 2 and table.headers[1:] == table.frame.to_series().to_list() and _is_numeric(table):
        return [_from_matrix(table)]
    name = headers.find(table.headers, "name", "shared name")
    if name and headers.find(table.headers, "interaction") and not headers.find(table.headers, "source"):
        ends = table.frame[name].str.extract_groups(_CYTOSCAPE_NAME).struct.unnest().drop("interaction")
        if not ends["source"].null_count():
            return [replace(table, frame=ends.hstack(table.frame))]
    return [with_implied_columns(table)]


def _is_numeric(table: Table) -> bool:
    return all(column.str.contains(r"\d").all() for column in table.frame[:, 1:])


def _from_apoc(table: Table) -> list[Table]:
    """Neo4j's APOC export has nodes and links in one table."""
    is_link = table.frame["_start"].is_not_null()
    halves = {name: with_rows(table, rows) for name, rows in (("nodes", ~is_link), ("edges", is_link)) if rows.any()}
    return [
        replace(half, name=name, frame=half.frame.select(column.name for column in half.frame if column.count()))
        for name, half in halves.items()
    ]


def _from_matrix(table: Table) -> Table:
    """An adjacency matrix, as Gephi writes it. A node without links gets a row without a target."""
    square = table.frame.rename({table.headers[0]: "\x00"})
    cells = square.unpivot(index="\x00", variable_name="target", value_name="weight").rename({"\x00": "source"})
    links = cells.filter(~pl.col("weight").str.contains(r"^0([.,]0*)?$"))
    alone = set(table.headers[1:]) - {*links["source"], *links["target"]}
    frame = pl.concat([links, pl.DataFrame({"source": sorted(alone)}, schema={"source": pl.String})], how="diagonal")
    return replace(table, frame=frame, row_numbers=pl.int_range(len(frame), eager=True))
