"""The column in which a table says which of its links are directed."""

import polars as pl

from graphwright.formats.tables.table import Table
from graphwright.graph.data import find_column

# Gephi's words in its translations, as stems. Kumu adds "mutual".
_TYPE_HEADERS = ("type", "tipo", "typ", "tipus", "тип", "类型", "タイプ", "direction")
_DIRECTED = r"(directed|dirig[eéi]\w*|orient(é|e|at)\w*|gerichte?t?|řízen\w+|ориентированн\w+|有向的?)"
_UNDIRECTED = rf"((un|on|ne|не|no[n]?[ -]?|não ){_DIRECTED}|[無无]向的?|mutual)"
_COLUMNS = (*((name, _DIRECTED, _UNDIRECTED) for name in _TYPE_HEADERS), ("directed", "true", "false"))


def direction_column(table: Table) -> tuple[str | None, pl.Series | None]:
    """Gephi's `Type`, Kumu's `Direction`, or one called `directed`; and for each link whether it is one-way."""
    for name, yes, no in _COLUMNS:
        header = find_column(table.headers, [name])
        if header and table.frame[header].count() and table.frame[header].dtype in (pl.String, pl.Boolean):
            words = table.frame[header].cast(pl.String)
            one_way, two_way = (words.str.contains(f"(?i)^{pattern}$") for pattern in (yes, no))
            if (one_way | two_way).all():
                return header, one_way.fill_null(strategy="forward").fill_null(strategy="backward")
    return None, None
