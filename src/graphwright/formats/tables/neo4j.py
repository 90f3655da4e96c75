"""The files of Neo4j's importer and of its Graph Data Science library, which keep a table's header apart."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from graphwright.formats.source import stem_of
from graphwright.formats.tables import headers
from graphwright.formats.tables.table import Table

_PART = re.compile(r"[_-](part)?\d+$")
_ABOUT_THE_EXPORT = ("graph_info.csv", "node-schema.csv", "relationship-schema.csv", "graph-property-schema.csv")


def header_file(path: Path) -> Path | None:
    """`NAME_header.csv` serves `NAME.csv`, and its parts such as `NAME_0.csv` or `NAME-part1.csv`."""
    stems = dict.fromkeys([stem_of(path), _PART.sub("", stem_of(path))])
    return next(
        (file for stem in stems for mark in "_-" if (file := path.with_name(f"{stem}{mark}header.csv")).exists()), None
    )


def without_header_files(files: Sequence[Path]) -> list[Path]:
    """A part may be empty, since each thread of an export writes its own."""
    found = {file: header for file in files if (header := header_file(file))}
    unwanted = {*found.values(), *(file for file in found if not file.stat().st_size)}
    return [file for file in files if file not in unwanted and not (found and file.name in _ABOUT_THE_EXPORT)]


def with_implied_columns(table: Table) -> Table:
    """A label or type that only the header's options or the file's name give, and no column that is to be ignored."""
    roles = {headers.simplified(header): header for header in table.headers}
    if not roles.keys() & {":id", ":startid"}:
        return table
    frame = table.frame.drop(header for header in table.headers if header.upper().endswith(":IGNORE"))
    column = ":TYPE" if ":startid" in roles else ":LABEL"
    given = re.search(r"\{.*\blabel\s*:\s*(\w+)", roles.get(":id", "")) or re.fullmatch(
        r"(?:nodes|relationships)_(.+)_\d+", table.name
    )
    if given and column.lower() not in roles:
        frame = frame.with_columns(pl.lit(given[1]).alias(column))
    return replace(table, frame=frame)
