"""Excel workbooks: each sheet is a table."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import polars as pl

from graphwright.errors import InputError
from graphwright.formats.options import ReadOptions
from graphwright.formats.source import check_unpacked_size, read_bytes
from graphwright.formats.tables.names import of_nodes_and_links
from graphwright.formats.tables.table import HEADER_SEARCH_ROWS, MAX_CELLS, Table, header_row, tidy
from graphwright.graph.values import as_text

MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

type Sheets = Mapping[str, list[list[Any]]]


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    data = read_bytes(path)
    try:
        if data.startswith(b"PK"):
            _check_size(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = {name: _cells(book.get_sheet_by_name(name, load_merged_cells=True)) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path} is not a whole Excel workbook, or has a password: {error}.") from error
    tables = []
    for name in names if options.mapping else _graph_sheets(sheets):
        if rows := [texts for row in sheets[name] if "".join(texts := list(map(_text, row))).strip()]:
            header, *body = rows[header_row(rows[:HEADER_SEARCH_ROWS], options) :]
            frame = pl.DataFrame(body, schema=dict.fromkeys(map(str, range(len(header))), pl.String), orient="row")
            tables.append(tidy(name, f"{path}, sheet {name}", header, frame, decimal_comma=False))
    if not tables:
        raise InputError(f"{path} is empty.")
    return [_as_nodexl_says(table, sheets) for table in tables]


def _graph_sheets(sheets: Sheets) -> Sequence[str]:
    """NodeXL adds many sheets of settings and reports. In other workbooks, any sheet may hold nodes."""
    return of_nodes_and_links(list(sheets), str) if _is_nodexl(sheets) else list(sheets)


def _is_nodexl(sheets: Sheets) -> bool:
    return any("Vertex 1" in row for row in sheets.get("Edges", [])[:3])


def _as_nodexl_says(table: Table, sheets: Sheets) -> Table:
    """Whether its links are directed is among its settings, and in its overall metrics."""
    if table.name != "Edges" or not _is_nodexl(sheets):
        return table
    pairs = (pair for name in ("Misc", "Overall Metrics") for row in sheets.get(name, []) for pair in pairwise(row))
    stated = next((value for key, value in pairs if key in ("Graph Directedness", "Graph Type")), None)
    return replace(table, frame=table.frame.with_columns(directed=pl.lit("false"))) if stated == "Undirected" else table


def _cells(sheet: Any) -> list[list[Any]]:
    """A cell that is merged over several rows belongs to each of them."""
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in cells[top + 1 : bottom + 1]:
            row[column : column + 1] = cells[top][column : column + 1]
    return cells


def _check_size(path: Path, data: bytes) -> None:
    """The parser unpacks every part, and allocates the whole rectangle between a sheet's farthest cells."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(path, archive, len(data))
        for part in archive.infolist():
            sheet = archive.read(part)  # stops at the declared size, and fails if that was a lie
            if wide := set(re.findall(rb"<(?:\w+:)?c [^>]*?r=[\"']([A-Z]{2,})\d+[\"'][^>]*(?<!/)>", sheet)):
                columns = max(
                    sum((letter - 64) * 26**place for place, letter in enumerate(name[::-1])) for name in wide
                )
            else:
                columns = 26
            rows = max(map(int, re.findall(rb" r=[\"'][A-Z]+(\d{4,12})[\"'][^>]*(?<!/)>", sheet)), default=1000)
            if rows * columns > MAX_CELLS:
                raise InputError(f"{path} has a sheet that spans more than the limit of {MAX_CELLS:,} cells.")


def _text(cell: Any) -> str:
    """Cells go through text, so that a number typed as text and a true number are read alike."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return as_text(cell)


def write_sheets(sheets: Mapping[str, Mapping[str, Sequence[Any]]], file: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    # Text is always written as text, so a cell that starts with = is never a formula.
    book = Workbook(file, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False})
    for name, columns in sheets.items():
        sheet = book.add_worksheet(name)
        for place, (header, values) in enumerate(columns.items()):
            for row, value in enumerate([header, *values]):
                if _write_cell(sheet, row, place, value):
                    raise InputError(
                        f"The column {header} exceeds Excel's {MAX_ROWS:,} rows or {MAX_CELL_CHARACTERS:,} characters."
                    )
    book.close()


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> int:
    """Zero on success."""
    if value is None:
        return 0
    if isinstance(value, bool):
        return int(sheet.write_boolean(row, column, value))
    if isinstance(value, int | float) and abs(value) < 1e15:
        return int(sheet.write_number(row, column, value))
    return int(sheet.write_string(row, column, as_text(value)))
