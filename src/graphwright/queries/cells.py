"""Computing the cells of the graph's tables."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphwright.graph.data import Indices, Links
from graphwright.graph.measures import caveat, measure
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.source_tables import SourceColumn
from graphwright.graph.typed import Typed, text_series, typed, typed_key
from graphwright.graph.values import as_text

NO_ROW = -1


class Cells:
    """Each method gives a column for some rows of nodes or of links. A row may be `NO_ROW`, which gives a null."""

    def __init__(self, graph: Snapshot) -> None:
        self._graph = graph

    def rows(self, rows: Indices) -> Typed:
        return Typed(_positions(rows).cast(pl.Int32))

    def ids(self, rows: Indices) -> Typed:
        ids, places = self._ids, _positions(rows)
        return Typed(ids.values.gather(places), partly=None if ids.partly is None else ids.partly.gather(places))

    def names(self, rows: Indices) -> Typed:
        return Typed(self._names.gather(_positions(rows)))

    def kinds(self, rows: Indices) -> Typed:
        return _labels(list(self._graph.kinds.members), self._graph.kinds.codes[rows])

    def relations(self, rows: Indices) -> Typed:
        names, codes = self._graph.links.relation_codes
        return _labels(names, np.append(codes, NO_ROW)[rows])

    def measure(self, name: str, rows: Indices, relation: str | None = None, weight: str | None = None) -> Typed:
        figures = measure(self._graph, name, relation, weight)[rows]
        return Typed(pl.Series(figures), caveat=caveat(self._graph, name, relation, weight))

    def figures(self, values: NDArray[Any]) -> Typed:
        return Typed(pl.Series(values, dtype=pl.Float64, nan_to_null=True))

    def attribute(self, name: str, cells: Sequence[Any], source: SourceColumn | None) -> Typed:
        """`source` says what the reader of a table knew of the column."""
        found = typed(name, cells, keep_text=bool(source and (source.text or source.doubt)))
        return replace(found, doubt=source.doubt) if source and source.doubt and found.is_text else found

    def key(self, column: SourceColumn, rows: Indices, stored: Sequence[Any] | None = None) -> Typed:
        """The keys of these nodes in a source table. `stored` has the cells that led to no node."""
        if column.key:
            cells = self._graph.nodes.columns.get(column.key) or [None] * len(self._graph.nodes)
            own = stored or [None] * len(rows)
            values = [cell if row == NO_ROW else cells[row] for row, cell in zip(rows.tolist(), own, strict=True)]
            found = typed(column.key, values, keep_text=True)
            return typed_key(found.values, column.text) if found.is_text else found
        keys = self._ids.values.gather(_positions(rows)).cast(pl.String).str.strip_prefix(column.prefix)
        return typed_key(keys if stored is None else keys.fill_null(_as_keys(stored)), keep_text=column.text)

    def reference(self, column: SourceColumn, rows: Indices, stored: Sequence[Any] | None) -> Typed:
        """The key of the node that each of these links to, or of all of them where the source listed several."""
        links = self._references(column, rows)
        if column.separator:
            keys = self.key(replace(column, text=True), links.targets).values.cast(pl.String)
            pairs = pl.DataFrame({"row": links.sources, "key": keys}).group_by("row")
            listed = pl.DataFrame({"row": rows}).join(
                pairs.agg(pl.col("key").str.join(column.separator)), on="row", how="left", maintain_order="left"
            )["key"]
            return Typed(listed if stored is None else _as_keys(stored).fill_null(listed))
        found = self.key(column, self.referred_to(column, rows), stored)
        if several := np.count_nonzero(np.bincount(links.sources) > 1):
            remark = f"{several:,} nodes have several {column.relation} links, and {column.name} shows only the latest."
            return replace(found, caveat=remark)
        return found

    def referred_to(self, column: SourceColumn, rows: Indices) -> Indices:
        links, latest = self._references(column, rows), np.full(len(self._graph.nodes), NO_ROW)
        np.maximum.at(latest, links.sources, np.arange(len(links)))
        return np.append(links.targets, NO_ROW).take(latest[rows])

    def _references(self, column: SourceColumn, rows: Indices) -> Links:
        """A model's guess is left out, since a key cannot carry its mark."""
        links = self._graph.trusted_links
        picked = links.with_relation(column.relation)
        members = self._graph.kinds.members.get(column.kind or "", rows[:0])
        picked = picked[np.isin(links.sources[picked], rows) & np.isin(links.targets[picked], members)]
        return Links(links.sources[picked], links.targets[picked])

    @cached_property
    def _ids(self) -> Typed:
        """Ids that are digits stay text, and are ranked as numbers."""
        ids = self._graph.nodes.ids
        if set(map(type, ids)) == {int} and max(map(abs, ids)) < 2**63:  # type: ignore[arg-type]
            return Typed(pl.Series(ids, dtype=pl.Int64))
        text = text_series(self._graph.nodes.id_strings)
        numbers = typed_key(text).values
        return Typed(text, partly=numbers if numbers.dtype.is_integer() else None)

    @cached_property
    def _names(self) -> pl.Series:
        return text_series(self._graph.texts.captions)


def _positions(rows: Indices) -> pl.Series:
    positions = pl.Series(rows, dtype=pl.Int64)
    return positions.set(positions == NO_ROW, None) if len(rows) and rows.min() == NO_ROW else positions


def _labels(names: Sequence[str | None], codes: Indices) -> Typed:
    return Typed(text_series(names).gather(_positions(codes)))


def _as_keys(cells: Sequence[Any]) -> pl.Series:
    whole = (int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in cells)
    return text_series([None if cell is None else as_text(cell) for cell in whole])
