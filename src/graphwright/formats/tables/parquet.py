"""Parquet files, which carry their own types."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import polars as pl

from graphwright.errors import InputError, first_line
from graphwright.formats.source import MAX_BYTES, read_bytes, stem_of
from graphwright.formats.tables.table import MAX_CELLS, Table, typed_table
from graphwright.graph.values import as_text, plain


def read_table(path: Path) -> Table:
    # From bytes, because Polars would treat a path as a pattern or an address.
    scan = pl.scan_parquet(io.BytesIO(read_bytes(path)))
    try:
        if scan.select(pl.len()).collect().item() * len(scan.collect_schema()) > MAX_CELLS:
            raise InputError(f"{path} has more than the limit of {MAX_CELLS:,} cells.")
        frame = scan.collect().with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{path} is not a whole Parquet file: {first_line(error)}.") from error
    if sum(column.str.len_bytes().cast(pl.Int64).sum() for column in frame.select(pl.col(pl.String))) > MAX_BYTES:
        raise InputError(f"{path} unpacks to more text than the limit of {MAX_BYTES >> 30} GiB.")
    return typed_table(stem_of(path), str(path), frame.drop("__index_level_0__", strict=False))


def write_table(columns: Mapping[str, Sequence[Any]], file: IO[bytes]) -> None:
    pl.DataFrame([_series(name, list(map(plain, values))) for name, values in columns.items()]).write_parquet(file)


def _series(name: str, values: Sequence[Any]) -> pl.Series:
    """A column of mixed types becomes text."""
    types = {type(value) for value in values if value is not None}
    if len(types) == 1 or types == {int, float}:
        try:
            series = pl.Series(name, values, dtype=pl.Float64 if float in types else None)
            if series.dtype != pl.Object and dict not in types:
                return series
        except TypeError, ValueError, OverflowError, pl.exceptions.PolarsError:
            pass
    return pl.Series(name, [None if value is None else as_text(value) for value in values], dtype=pl.String)
