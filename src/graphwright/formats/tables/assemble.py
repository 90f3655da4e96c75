"""What tables of nodes and tables of links say: their ids, ends, relations and attributes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from graphwright.errors import InputError
from graphwright.formats.options import ReadOptions
from graphwright.formats.tables import headers
from graphwright.formats.tables.cells import attribute, unguarded
from graphwright.formats.tables.joining import LinkRows, NodeRows, join
from graphwright.formats.tables.packing import as_column
from graphwright.formats.tables.table import Table, with_rows
from graphwright.graph.data import (
    KIND,
    RELATION,
    Columns,
    GraphData,
    find_column,
)
from graphwright.graph.texts import USUAL_NAMES
from graphwright.progress import note

_KIND_HEADERS = ("~label", ":label", "_labels")
_RELATION_HEADERS = ("~label", ":type")


def from_tables(node_tables: Sequence[Table], link_tables: Sequence[Table], options: ReadOptions) -> GraphData:
    spaces = {headers.id_space(header) for table in (*node_tables, *link_tables) for header in table.headers}
    spaced = len(spaces - {None}) > 1
    nodes = [_node_rows(table, spaced) for table in node_tables]
    links = []
    for table in link_tables:
        link_rows, implied = _link_rows(table, options, spaced, listed=bool(node_tables))
        links.append(_by_id(link_rows, nodes))
        nodes += implied
    return join(nodes, links, options.directed, expect_listed=bool(node_tables))


def id_cells(table: Table, header: str) -> pl.Series:
    """Ids as typed."""
    cells = table.frame[header]
    if cells.dtype.is_float():  # pandas turns whole numbers into floats when one is missing
        cells = cells.fill_nan(None)
        return (
            cells.cast(pl.Int64, strict=False)
            if (cells == cells.cast(pl.Int64, strict=False)).fill_null(True).all()
            else cells
        )
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        raise InputError(f"{table.place}: the column {header} must hold text or numbers of one type.")
    return cells if table.typed else unguarded(cells)


def attributes_of(table: Table, leave_out: Sequence[str | None], renames: dict[str | None, str]) -> Columns:
    columns: Columns = {}
    for header in table.headers:
        if header in renames and header not in leave_out:
            columns[renames[header]] = as_column(id_cells(table, header))
    for header in table.headers:
        if header not in leave_out and header not in renames and table.frame[header].count():
            name, values = attribute(table, header)
            name = name.removeprefix("~")
            columns[f"{name} (column)" if name in columns else name] = values
    return columns


def distinct_rows(table: Table, id_header: str) -> Table:
    """The table with one row for each id."""
    ids = table.frame[id_header]
    if ids.null_count():
        row = table.row_numbers.filter(ids.is_null())[0] + 1
        raise InputError(f"{table.place}: row {row} below the header has no {id_header}.")
    if not ids.is_duplicated().any():
        return table
    seen: dict[object, tuple[object, ...]] = {}
    for row in table.frame.filter(ids.is_duplicated()).iter_rows():
        node = row[table.headers.index(id_header)]
        if seen.setdefault(node, row) != row:
            raise InputError(f"{table.place}: two different rows have the {id_header} {node!r}.")
    return with_rows(table, ids.is_first_distinct())


def _in_space(table: Table, header: str, spaced: bool) -> pl.Series:
    space = headers.id_space(header)
    return prefixed(space, id_cells(table, header)) if spaced and space else id_cells(table, header)


def prefixed(kind: str, ids: pl.Series) -> pl.Series:
    return f"{kind}:" + ids.cast(pl.String)


def _node_rows(table: Table, spaced: bool) -> NodeRows:
    id_header = headers.find(table.headers, *headers.ID_NAMES)
    named = id_header or headers.find(table.headers, *USUAL_NAMES) or table.headers[0]
    table = distinct_rows(table, named)
    renames = {next((h for h in table.headers if h == "_labels" or headers.simplified(h) in _KIND_HEADERS), None): KIND}
    stored = headers.stored_id_name(named)
    if "_labels" in table.headers and not table.typed:  # APOC writes :Person
        table = replace(table, frame=table.frame.with_columns(pl.col("_labels").str.strip_prefix(":")))
    columns = attributes_of(table, [None if stored else named], renames | ({named: stored} if stored else {}))
    return NodeRows(_in_space(table, named, spaced), columns)


def _link_rows(table: Table, options: ReadOptions, spaced: bool, listed: bool) -> tuple[LinkRows, list[NodeRows]]:
    """The links of a table, and the nodes that it tells something about."""
    ends = headers.find_ends(table.headers, options)
    if ends is None:
        raise no_ends(table, options)
    sources, targets = (_in_space(table, header, spaced) for header in ends[:2])
    implied: list[NodeRows] = []
    if not ends.usual and not listed:
        sources, targets, implied = _two_kinds(table, ends, sources, targets, options)
    whole = sources.is_not_null() & targets.is_not_null()
    if not whole.all():
        row = table.row_numbers.filter(~whole)[0] + 1
        note(
            f"{table.place}: {(~whole).sum()} rows lack an end and give no link; "
            f"the first is row {row} below the header."
        )
        implied += [
            NodeRows(ids.filter(~whole).drop_nulls().unique(maintain_order=True), {}) for ids in (sources, targets)
        ]
        table, sources, targets = with_rows(table, whole), sources.filter(whole), targets.filter(whole)
    direction, one_way = direction_column(table)
    columns = attributes_of(table, [*ends[:2], direction], {relation_header(table, options): RELATION})
    return LinkRows(sources, targets, columns, one_way), implied


def no_ends(table: Table, options: ReadOptions) -> InputError:
    found = ", ".join(header[:40] for header in table.headers[:12])
    for wanted in (options.source, options.target):
        if wanted and not headers.find(table.headers, wanted):
            return InputError(f"{table.place} has no column {wanted!r}. It has: {found}.")
    return InputError(
        f"{table.place} has no source and target columns. Add a header row, or name two of these with --source and "
        f"--target: {found}."
    )


def relation_header(table: Table, options: ReadOptions) -> str | None:
    if not options.relation:
        usual = (h for h in table.headers if h == "_type" or headers.simplified(h) in (*_RELATION_HEADERS, RELATION))
        return next(usual, None)
    if (header := headers.find(table.headers, options.relation)) is None:
        raise InputError(
            f"{table.place} has no column {options.relation!r}. It has: {', '.join(table.headers[:12])}. "
            "To limit suggestions to a relation, use --only-relation."
        )
    return header


def direction_column(table: Table) -> tuple[str | None, pl.Series | None]:
    """Gephi's `Type` column, or one called `directed`."""
    for name, yes, no in (("type", "directed", "undirected"), ("directed", "true", "false")):
        header = find_column(table.headers, [name])
        if header and table.frame[header].count() and table.frame[header].dtype in (pl.String, pl.Boolean):
            words = table.frame[header].cast(pl.String).str.to_lowercase()
            if words.drop_nulls().is_in([yes, no]).all():
                return header, words.fill_null(strategy="forward").fill_null(strategy="backward") == yes
    return None, None


def _two_kinds(
    table: Table, ends: headers.Ends, sources: pl.Series, targets: pl.Series, options: ReadOptions
) -> tuple[pl.Series, pl.Series, list[NodeRows]]:
    """Keep user 1 and film 1 apart, and employee 1 and manager 1 together."""
    if options.kinds == "same":
        return sources, targets, []
    kinds = [re.sub(r"(?i:[\s_.-]id)$|(?<=[a-z])I[dD]$", "", header) for header in ends[:2]]
    left, right = (ids.cast(pl.String).drop_nulls() for ids in (sources, targets))
    shared = left.filter(left.is_in(right.implode()))
    if shared.len() and options.kinds is None:
        raise InputError(
            f"{table.place}: {shared[0]!r} is in both {ends.source} and {ends.target}. Say whether that is one node "
            "(--kinds same) or two (--kinds separate)."
        )
    if shared.len():
        sources, targets = prefixed(kinds[0], sources), prefixed(kinds[1], targets)
    each_once = [ids.drop_nulls().unique(maintain_order=True) for ids in (sources, targets)]
    return (
        sources,
        targets,
        [NodeRows(ids, {KIND: [kind] * len(ids)}) for kind, ids in zip(kinds, each_once, strict=True)],
    )


def _by_id(links: LinkRows, nodes: Sequence[NodeRows]) -> LinkRows:
    """Links that name their ends by the nodes' names and not by their ids."""
    if (
        len(nodes) != 1
        or not (column := find_column(nodes[0].columns, USUAL_NAMES))
        or links.sources.dtype != pl.String
    ):
        return links
    ids, ends = nodes[0].ids, pl.concat([links.sources, links.targets.cast(pl.String)])
    names = pl.Series(nodes[0].columns[column], dtype=pl.String, strict=False)
    known = (
        pl.DataFrame({"name": names, "id": ids.cast(pl.String)})
        .filter(~names.is_in(ids.cast(pl.String).implode()))
        .drop_nulls()
    )
    if ends.is_in(known["name"].implode()).sum() <= ends.is_in(ids.cast(pl.String).implode()).sum():
        return links
    if len(shared := ends.filter(ends.is_in(known.filter(pl.col("name").is_duplicated())["name"].implode()))):
        raise InputError(f"A link names {shared[0]!r}, but several nodes have that name. Use the id.")
    known = known.unique("name")
    sources, targets = (
        side.cast(pl.String).replace(known["name"], known["id"]) for side in (links.sources, links.targets)
    )
    return replace(links, sources=sources, targets=targets)
