"""A graph as a table of nodes and a table of links."""

import codecs
import csv
import io
import re
from collections.abc import Callable
from typing import IO, Any

import polars as pl

from graphwright.formats.tables import excel, parquet
from graphwright.formats.tables.cells import reads_as_text
from graphwright.formats.tables.table import NEEDS_GUARD
from graphwright.graph.data import Columns, GraphData, find_column
from graphwright.graph.parsing import serial_dates
from graphwright.graph.values import as_text, plain

_FORMULA_OR_PADDED = re.compile(NEEDS_GUARD)
# A workbook's text cells never run, but reading trims them.
_PADDED = re.compile(rf"'{NEEDS_GUARD}|(?s:(?:\s|# ).*|.*\s)")


def node_columns(data: GraphData, ids: list[Any]) -> Columns:
    return _beside({"id": ids}, data.nodes.columns)


def link_columns(data: GraphData, ids: list[Any]) -> Columns:
    structure: Columns = {
        "source": [ids[row] for row in data.links.sources],
        "target": [ids[row] for row in data.links.targets],
    }
    if not data.directed:  # in Gephi's way, if that name is free
        taken = find_column(data.links.columns, ["type"])
        structure |= {"directed": [False] * len(data.links)} if taken else {"type": ["Undirected"] * len(data.links)}
    return _beside(structure, data.links.columns)


def _beside(structure: Columns, attributes: Columns) -> Columns:
    return structure | {
        f"{name} (attribute)" if name in structure else name: values for name, values in attributes.items()
    }


def _for_spreadsheets(columns: Columns, needs_guard: re.Pattern[str], declare: bool = True) -> Columns:
    """Text stays text: behind an apostrophe if it would run or be trimmed, and declared if it looks like numbers."""

    def guarded(value: Any) -> Any:
        if (value := plain(value)) is None or isinstance(value, int | float):
            return value
        text = as_text(value).encode(errors="replace").decode()
        return f"'{text}" if needs_guard.fullmatch(text) else text

    result: Columns = {}
    for name, values in columns.items():
        cells = list(map(guarded, values))
        is_text = name not in ("id", "source", "target") and all(isinstance(value, str | None) for value in values)
        declared = declare and is_text and not reads_as_text(name, pl.Series(cells, dtype=pl.String))
        result[guarded(f"{name}:string" if declared else _number_header(name, cells) if declare else name)] = cells
    return result


def _number_header(name: str, cells: list[Any]) -> str:
    """Declared, where the numbers would be read back as a spreadsheet's dates."""
    types = set(map(type, cells)) - {type(None)}
    if not types <= {int, float} or serial_dates(name, pl.Series(cells, dtype=pl.Float64, strict=False)) is None:
        return name
    return f"{name}:double" if float in types else f"{name}:long"


def _delimited(
    table: Callable[[GraphData, list[Any]], Columns], separator: str
) -> Callable[[GraphData, IO[bytes]], None]:
    def write(data: GraphData, file: IO[bytes]) -> None:
        _write_delimited(_for_spreadsheets(table(data, data.nodes.id_strings), _FORMULA_OR_PADDED), separator, file)

    return write


def _write_delimited(columns: Columns, separator: str, file: IO[bytes]) -> None:
    text = io.StringIO(newline="")
    # A spreadsheet set to another separator would split a cell there, and could run the second half.
    risky = any(
        re.search(r"[;,\t]\s*[=+\-@]", cell)
        for name, cells in columns.items()
        for cell in (name, *cells)
        if isinstance(cell, str)
    )
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL)
    writer.writerows([list(columns), *zip(*columns.values(), strict=True)])
    file.write(text.getvalue().encode())


write_csv = _delimited(link_columns, ",")
write_tsv = _delimited(link_columns, "\t")
write_nodes_csv = _delimited(node_columns, ",")


def write_excel(data: GraphData, file: IO[bytes]) -> None:
    tables = {"nodes": node_columns, "edges": link_columns}
    excel.write_sheets(
        {name: _for_spreadsheets(table(data, data.nodes.id_strings), _PADDED) for name, table in tables.items()}, file
    )


def write_table(columns: Columns, sheet: str, suffix: str, file: IO[bytes]) -> None:
    """One table that is no graph, for a spreadsheet."""
    if suffix == ".xlsx":
        excel.write_sheets({sheet: columns}, file)
    else:
        file.write(codecs.BOM_UTF8)  # without which Excel takes it for a legacy encoding
        _write_delimited(
            _for_spreadsheets(columns, _FORMULA_OR_PADDED, declare=False), "\t" if suffix == ".tsv" else ",", file
        )


def write_parquet(data: GraphData, file: IO[bytes]) -> None:
    whole_numbers = all(type(node) is int and abs(node) < 2**63 for node in data.nodes.ids)
    parquet.write_table(link_columns(data, data.nodes.ids if whole_numbers else data.nodes.id_strings), file)
