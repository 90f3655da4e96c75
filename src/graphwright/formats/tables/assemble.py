"""What tables of nodes and tables of links say: their ids, ends, relations and attributes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from graphwright.errors import InputError
from graphwright.formats.options import ReadOptions
from graphwright.formats.tables import headers
from graphwright.formats.tables.cells import ReadColumn, attribute, unguarded
from graphwright.formats.tables.directions import direction_column
from graphwright.formats.tables.ends import ends_of, label_header, with_spaces_as_separators
from graphwright.formats.tables.joining import LinkRows, NodeRows, join
from graphwright.formats.tables.packing import as_column
from graphwright.formats.tables.sources import link_sources, node_sources
from graphwright.formats.tables.table import Table, with_rows
from graphwright.graph.data import (
    KIND,
    RELATION,
    USUAL_KINDS,
    Columns,
    GraphData,
    find_column,
)
from graphwright.graph.naming import USUAL_NAMES
from graphwright.graph.source_tables import SourceColumn
from graphwright.graph.terms import singular
from graphwright.progress import note

_KIND_HEADERS = ("~label", ":label", "_labels")
_RELATION_HEADERS = ("~label", ":type")


def from_tables(node_tables: Sequence[Table], link_tables: Sequence[Table], options: ReadOptions) -> GraphData:
    spaces = {headers.id_space(header) for table in (*node_tables, *link_tables) for header in table.headers}
    spaced = len(spaces - {None}) > 1
    read_nodes = [_node_rows(table, spaced) for table in node_tables]
    nodes = _with_kinds([rows for rows, _ in read_nodes], node_tables)
    sources = node_sources(node_tables, nodes, [columns for _, columns in read_nodes])
    links, link_columns = [], []
    for table in link_tables:
        rows, implied, columns = _link_rows(table, options, spaced, listed=bool(node_tables))
        rows, key = _by_id(_as_listed(rows, nodes), nodes)
        links.append(rows)
        link_columns.append(
            [replace(each, key=key) if each.place in ("source", "target") else each for each in columns]
        )
        nodes += implied
    data = join(nodes, links, options.directed, expect_listed=bool(node_tables))
    return replace(data, tables=(*sources, *link_sources(link_tables, links, link_columns)))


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


def without_zero_fractions(ids: pl.Series) -> pl.Series:
    """pandas writes 1 as 1.0 in a column with a missing value."""
    if ids.dtype != pl.String or not ids.count() or not ids.str.contains(r"^-?\d+\.0$").all():
        return ids
    return ids.str.strip_suffix(".0")


def read_columns(
    table: Table, renames: dict[str | None, str], leave_out: Sequence[str | None] = (), reserved: Sequence[str] = ()
) -> dict[str, ReadColumn]:
    """By header, without the empty ones. `renames` gives the attributes for columns that are taken as typed."""
    read: dict[str, ReadColumn] = {}
    for header in table.headers:
        if header in renames and header not in leave_out:
            column = SourceColumn(header, attribute=renames[header], text=True)
            read[header] = ReadColumn(column, as_column(id_cells(table, header)))
    taken = {*reserved, *(each.column.attribute for each in read.values())}
    for header in table.headers:
        if header not in leave_out and header not in renames and table.frame[header].count():
            column, cells = attribute(table, header)
            name = column.name.removeprefix("~")
            taken.add(name := f"{name} (column)" if name in taken else name)
            read[header] = ReadColumn(replace(column, attribute=name), cells)
    return read


def _attributes(read: dict[str, ReadColumn]) -> Columns:
    return {str(column.attribute): cells for column, cells in read.values()}


def _described(table: Table, read: dict[str, ReadColumn], keys: Sequence[SourceColumn]) -> list[SourceColumn]:
    known = {header: each.column for header, each in read.items()} | {each.name: each for each in keys}
    return [known.get(header) or SourceColumn(header) for header in table.headers]


def distinct_rows(table: Table, ids: pl.Series) -> Table:
    """The table with one row for each id."""
    if ids.null_count():
        row = table.row_numbers.filter(ids.is_null())[0] + 1
        raise InputError(f"{table.place}: row {row} below the header has no {ids.name}.")
    if not (repeated := ids.is_duplicated()).any():
        return table
    seen: dict[object, tuple[object, ...]] = {}
    for node, row in zip(ids.filter(repeated), table.frame.filter(repeated).iter_rows(), strict=True):
        if seen.setdefault(node, row) != row:
            raise InputError(f"{table.place}: two different rows have the {ids.name} {node!r}.")
    note(f"{table.place}: {len(ids) - ids.n_unique():,} rows repeat an earlier one, and count once.")
    return with_rows(table, ids.is_first_distinct())


def _space_of(header: str, spaced: bool) -> str:
    return f"{space}:" if spaced and (space := headers.id_space(header)) else ""


def prefixed(prefix: str, ids: pl.Series) -> pl.Series:
    return prefix + ids.cast(pl.String) if prefix else ids


def id_header(table: Table) -> str:
    """Of a table of nodes."""
    return headers.find(table.headers, headers.NODEXL_ID, *headers.ID_NAMES, *USUAL_NAMES) or table.headers[0]


def _node_rows(table: Table, spaced: bool) -> tuple[NodeRows, list[SourceColumn]]:
    named = id_header(table)
    table = distinct_rows(table, table.frame[named])
    renames = {next((h for h in table.headers if h == "_labels" or headers.simplified(h) in _KIND_HEADERS), None): KIND}
    stored = headers.stored_id_name(named)
    read = read_columns(table, renames | ({named: stored} if stored else {}), [None if stored else named])
    for header in () if table.typed else [header for header in read if header in renames]:
        read[header] = read[header]._replace(cells=_labels(table.frame[header]))
    key = SourceColumn(named, "id", prefix=_space_of(named, spaced))
    columns = _described(table, read, [key])
    columns = [replace(each, name=stored) if each is key and stored else each for each in columns]
    return NodeRows(prefixed(key.prefix, id_cells(table, named)), _attributes(read)), columns


def _labels(cells: pl.Series) -> list[object]:
    """Neo4j's importer and Neptune write several as `Film;Sequel`, and APOC as `:Film:Sequel`."""
    lists = unguarded(cells).str.split(";")
    if cells.str.starts_with(":").all():
        lists = cells.str.extract_all("[^:]+")
    return [each[0] if each and len(each) == 1 else each for each in lists.to_list()]


def _with_kinds(nodes: list[NodeRows], tables: Sequence[Table]) -> list[NodeRows]:
    """Tables of different things that name no kinds are each a kind."""
    if (
        len({tuple(table.headers) for table in tables}) < max(len(tables), 2)
        or any(find_column(rows.columns, USUAL_KINDS) for rows in nodes)
        or pl.concat([rows.ids.cast(pl.String) for rows in nodes]).is_duplicated().any()
    ):
        return nodes
    return [
        NodeRows(rows.ids, {KIND: [singular(table.name)] * len(rows.ids), **rows.columns})
        for rows, table in zip(nodes, tables, strict=True)
    ]


def _link_rows(
    table: Table, options: ReadOptions, spaced: bool, listed: bool
) -> tuple[LinkRows, list[NodeRows], list[SourceColumn]]:
    """The links of a table, the nodes that it tells something about, and where its columns went."""
    if (ends := ends_of(table, options)) is None:
        raise no_ends(table, options)
    if not (ends.usual or table.typed or options.source):
        note(
            f"{table.place}: links go from {ends.source!r} to {ends.target!r}. "
            "If that first row is itself a link, pass --format edgelist."
        )
    table = with_spaces_as_separators(table, ends)
    sources, targets = (id_cells(table, header) for header in ends[:2])
    if not listed and (sources.null_count() or targets.null_count()):
        sources, targets = (without_zero_fractions(ids) if ids.null_count() else ids for ids in (sources, targets))
    prefixes, kinds = [_space_of(header, spaced) for header in ends[:2]], []
    if not ends.usual and not listed and options.kinds != "same" and not _share_names(sources, targets, options):
        kinds = [re.sub(r"(?i:[\s_.-]id)$|(?<=[a-z])I[dD]$", "", header) for header in ends[:2]]
        prefixes = [f"{kind}:" for kind in kinds] if _overlap(table, ends, sources, targets, options) else prefixes
    sources, targets = prefixed(prefixes[0], sources), prefixed(prefixes[1], targets)
    implied = [
        NodeRows(each_once := ids.drop_nulls().unique(maintain_order=True), {KIND: [kind] * len(each_once)})
        for kind, ids in zip(kinds, (sources, targets), strict=False)
    ]
    implied += [] if listed else _labelled(table, ends, sources, targets)
    whole = sources.is_not_null() & targets.is_not_null()
    if not whole.all():
        if len(lone := pl.concat([ids.filter(~whole).cast(pl.String) for ids in (sources, targets)]).drop_nulls()):
            note(f"{table.place}: {len(lone):,} of its rows have one end, such as {lone[0]!r}, and give no link.")
        if not (with_an_end := sources.is_not_null() | targets.is_not_null()).all():
            row = table.row_numbers.filter(~with_an_end)[0] + 1
            note(f"{table.place}: rows with neither end are left out; the first is row {row} below the header.")
        implied += [
            NodeRows(ids.filter(~whole).drop_nulls().unique(maintain_order=True), {}) for ids in (sources, targets)
        ]
        table, sources, targets = with_rows(table, whole), sources.filter(whole), targets.filter(whole)
    direction, one_way = direction_column(table)
    read = read_columns(table, {relation_header(table, options): RELATION}, [*ends[:2], direction])
    keys = [
        SourceColumn(ends.source, "source", prefix=prefixes[0]),
        SourceColumn(ends.target, "target", prefix=prefixes[1]),
    ]
    columns = [each for each in _described(table, read, keys) if each.name != direction]
    return LinkRows(sources, targets, _attributes(read), one_way), implied, columns


def no_ends(table: Table, options: ReadOptions) -> InputError:
    found = ", ".join(header[:40] for header in table.headers[:12])
    for wanted in (options.source, options.target):
        if wanted and not headers.find(table.headers, wanted):
            return InputError(f"{table.place} has no column {wanted!r}. It has: {found}.")
    return InputError(
        f"{table.place} has no source and target columns. If it has no header, pass --format list. Else name two of "
        f"these with --source and --target: {found}."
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


def _labelled(table: Table, ends: headers.Ends, sources: pl.Series, targets: pl.Series) -> list[NodeRows]:
    """The nodes' names, where the table has them beside the ids."""
    labels = [label_header(table, end) for end in ends[:2]]
    if not all(label and table.frame[label].dtype == pl.String for label in labels) or sources.dtype != targets.dtype:
        return []
    names = pl.concat([id_cells(table, str(label)).alias("name") for label in labels])
    named = pl.DataFrame({"id": pl.concat([sources.alias("id"), targets.alias("id")]), "name": names}).drop_nulls()
    named = named.unique("id", keep="first", maintain_order=True)
    return [NodeRows(named["id"], {"name": named["name"].to_list()})]


def _share_names(sources: pl.Series, targets: pl.Series, options: ReadOptions) -> bool:
    """Ann is one person in either column. Only a number may stand for two things."""
    if options.kinds or sources.dtype != pl.String or targets.dtype != pl.String:
        return False
    shared = sources.filter(sources.is_in(targets.drop_nulls().implode()))
    return bool(len(shared) and shared.str.contains(r"\p{L}").all())


def _overlap(table: Table, ends: headers.Ends, sources: pl.Series, targets: pl.Series, options: ReadOptions) -> bool:
    """User 1 and film 1 must be kept apart, and employee 1 and manager 1 together."""
    left, right = (ids.cast(pl.String).drop_nulls() for ids in (sources, targets))
    shared = left.filter(left.is_in(right.implode()))
    if shared.len() and options.kinds is None:
        raise InputError(
            f"{table.place}: {shared[0]!r} is in both {ends.source} and {ends.target}. Say whether that is one node "
            "(--kinds same) or two (--kinds separate)."
        )
    return bool(shared.len())


def _as_listed(links: LinkRows, nodes: Sequence[NodeRows]) -> LinkRows:
    """Ends that are written 1.0 where the table of nodes has 1."""

    def listed(ends: pl.Series) -> pl.Series:
        if not nodes or (whole := without_zero_fractions(ends)) is ends:
            return ends
        return ends if any(ends.is_in(rows.ids.cast(pl.String).implode()).any() for rows in nodes) else whole

    return replace(links, sources=listed(links.sources), targets=listed(links.targets))


def _by_id(links: LinkRows, nodes: Sequence[NodeRows]) -> tuple[LinkRows, str | None]:
    """Links may name their ends by the nodes' names and not by their ids. Then that attribute is returned too."""
    if (
        len(nodes) != 1
        or not (column := find_column(nodes[0].columns, USUAL_NAMES))
        or links.sources.dtype != pl.String
    ):
        return links, None
    ids, ends = nodes[0].ids, pl.concat([links.sources, links.targets.cast(pl.String)])
    names = pl.Series(nodes[0].columns[column], dtype=pl.String, strict=False)
    known = (
        pl.DataFrame({"name": names, "id": ids.cast(pl.String)})
        .filter(~names.is_in(ids.cast(pl.String).implode()))
        .drop_nulls()
    )
    if ends.is_in(known["name"].implode()).sum() <= ends.is_in(ids.cast(pl.String).implode()).sum():
        return links, None
    if len(shared := ends.filter(ends.is_in(known.filter(pl.col("name").is_duplicated())["name"].implode()))):
        raise InputError(f"A link names {shared[0]!r}, but several nodes have that name. Use the id.")
    known = known.unique("name")
    sources, targets = (
        side.cast(pl.String).replace(known["name"], known["id"]) for side in (links.sources, links.targets)
    )
    return replace(links, sources=sources, targets=targets), column
