"""A graph from tables that refer to each other, with no table of links."""

from collections.abc import Mapping, Sequence

import polars as pl

from graphwright.errors import InputError
from graphwright.files import atomic_path, check_writable
from graphwright.formats.options import ReadOptions
from graphwright.formats.tables.assemble import attributes_of, distinct_rows, prefixed
from graphwright.formats.tables.joining import LinkRows, NodeRows, join
from graphwright.formats.tables.mapping import Reference, TableMapping, infer, keys_of, split_references
from graphwright.formats.tables.table import Table
from graphwright.graph.data import KIND, RELATION, Columns, GraphData
from graphwright.progress import note


def from_linked_tables(tables: Sequence[Table], mapping: TableMapping, options: ReadOptions) -> GraphData:
    by_name = _checked(tables, mapping)
    for name, role in mapping.tables.items():
        by_name[name] = distinct_rows(by_name[name], role.id) if role.id else by_name[name]
    ids = {name: keys_of(by_name[name], role.id) for name, role in mapping.tables.items() if role.id}
    # Person 1 is not company 1. Numbers that do not overlap today will in a later export, and ids must not change then.
    numbered = sum(bool(each.str.contains(r"^\d+$").any()) for each in ids.values())
    if numbered > 1 or pl.concat([pl.Series(dtype=pl.String), *ids.values()]).is_duplicated().any():
        kinds = [role.kind for role in mapping.tables.values()]
        ids = {
            name: prefixed(kind if kinds.count(kind := mapping.tables[name].kind) == 1 else name, each)
            for name, each in ids.items()
        }
    nodes, links = [], []
    for name, role in mapping.tables.items():
        table = by_name[name]
        ends = {header: _resolved(table, header, each, by_name, ids) for header, each in role.references.items()}
        # A column with a reference that leads nowhere also stays an attribute, so that nothing is lost.
        used = [header for header, (_, whole) in ends.items() if whole]
        columns = attributes_of(table, [role.id, *used], {})
        if role.id:
            own_name = {} if role.id.lower().endswith("id") else {role.id: keys_of(table, role.id).to_list()}
            renamed = {
                f"{column} (column)" if column == KIND else column: values
                for column, values in (own_name | columns).items()
            }
            nodes.append(NodeRows(ids[name], {KIND: [role.kind] * len(ids[name])} | renamed))
            sources, columns = pl.DataFrame({"source": ids[name]}).with_row_index("row"), {}
        else:
            sources = ends.pop(next(iter(ends)))[0].rename({"node": "source"})
        for header, (targets, _) in ends.items():
            pairs = sources.join(targets, on="row", maintain_order="left_right")
            attributes: Columns = {column: [values[row] for row in pairs["row"]] for column, values in columns.items()}
            links.append(
                LinkRows(
                    pairs["source"],
                    pairs["node"],
                    {RELATION: [role.references[header].relation] * len(pairs), **attributes},
                )
            )
    return join(nodes, links, options.directed, expect_listed=False)


def mapping_for(tables: Sequence[Table], options: ReadOptions) -> TableMapping:
    """The user's mapping, or one that is inferred and shown."""
    if options.mapping:
        mapping = TableMapping.read(options.mapping)
    else:
        mapping = infer(tables)
        for sentence in mapping.sentences():
            note(sentence)
    if options.save_mapping:
        check_writable(options.save_mapping, force=False)
        with atomic_path(options.save_mapping) as scratch:
            scratch.write_text(mapping.model_dump_json(indent=2) + "\n", "utf-8")
    return mapping


def _checked(tables: Sequence[Table], mapping: TableMapping) -> dict[str, Table]:
    by_name = {table.name: table for table in tables}

    def check(name: str, column: str | None) -> None:
        if name not in by_name:
            raise InputError(f"The mapping names the table {name!r}. There are: {', '.join(by_name)}.")
        if column is not None and column not in by_name[name].headers:
            raise InputError(
                f"The mapping names the column {column!r}, but {name} has: {', '.join(by_name[name].headers)}."
            )

    for name, role in mapping.tables.items():
        check(name, role.id)
        if role.id is None and len(role.references) < 2:
            raise InputError(f"In the mapping, {name} needs an id, or two references to make links of.")
        for column, reference in role.references.items():
            check(name, column)
            check(reference.table, reference.column)
            if reference.table not in mapping.tables or mapping.tables[reference.table].id is None:
                raise InputError(f"In the mapping, {name}.{column} refers to {reference.table}, which needs an id.")
    return by_name


def _resolved(
    table: Table, header: str, reference: Reference, tables: Mapping[str, Table], ids: Mapping[str, pl.Series]
) -> tuple[pl.DataFrame, bool]:
    """The `node` that each `row` refers to, and whether every reference was found."""
    keys = keys_of(tables[reference.table], reference.column)
    if keys.drop_nulls().is_duplicated().any():
        raise InputError(
            f"{table.name}.{header} cannot refer to {reference.table}.{reference.column}, whose values repeat."
        )
    wanted = (
        pl.DataFrame({"key": split_references(keys_of(table, header), keys)})
        .with_row_index("row")
        .explode("key")
        .drop_nulls()
    )
    found = wanted.join(
        pl.DataFrame({"key": keys, "node": ids[reference.table]}), on="key", how="left", maintain_order="left"
    )
    if len(stale := found.filter(pl.col("node").is_null())):
        note(
            f"{table.place}: {len(stale)} values of {header}, such as {stale['key'][0]!r}, "
            f"are not in {reference.table} and give no link."
        )
    return found.drop_nulls().drop("key"), not len(stale)
