"""Long columns in little memory."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from graphwright.graph.data import Indices, first_places

_SLICE = 1 << 16
_PACKED: dict[Any, str] = {pl.Int64: "q", pl.Float64: "d"}


def coded(columns: Sequence[pl.Series]) -> tuple[pl.Series, Indices]:
    """The different values of these columns of one type, in order of first appearance, and each cell's place there."""
    if columns[0].dtype != pl.String:
        distinct = (cells := pl.concat(columns)).unique(maintain_order=True)
        places = cells.replace_strict(distinct, pl.int_range(len(distinct), eager=True), return_dtype=pl.Int64)
        return distinct, places.to_numpy(writable=True)
    # Each text is hashed once, and the rest is done with its number. A missing value gets the one after the last.
    numbers = pl.Categorical(pl.Categories.random())
    cells = pl.concat([column.cast(numbers) for column in columns])
    physical = cells.to_physical()
    missing = 1 + int(physical.drop_nulls().to_numpy().max(initial=0))
    firsts = first_places(codes := physical.fill_null(missing).to_numpy())
    place_of = np.zeros(missing + 1, dtype=np.int64)
    place_of[codes[firsts]] = np.arange(len(firsts))
    return cells.gather(firsts).cast(pl.String), place_of[codes]


def as_column(values: pl.Series) -> Sequence[Any]:
    """A long column of numbers is packed, and in a long column of repeated text each value is one object."""
    if len(values) > _SLICE and values.dtype in _PACKED and not values.null_count():
        packed = array(_PACKED[values.dtype])
        for chunk in values.get_chunks():
            packed.frombytes(chunk.to_numpy().data.cast("B"))
        return packed
    if len(values) <= _SLICE or values.dtype != pl.String or values.head(_SLICE).n_unique() > _SLICE // 4:
        return values.to_list()
    distinct, places = coded([values])
    return list(map(distinct.to_list().__getitem__, places.data))
