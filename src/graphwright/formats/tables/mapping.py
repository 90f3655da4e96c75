"""Working out how tables refer to each other: which column is an id, and which holds another table's ids."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl
from pydantic import BaseModel, ConfigDict, ValidationError

from graphwright.errors import InputError
from graphwright.formats.source import read_text
from graphwright.formats.tables import headers
from graphwright.formats.tables.assemble import id_cells
from graphwright.formats.tables.table import Table
from graphwright.graph.texts import USUAL_NAMES
from graphwright.progress import note

_FOUND_SHARE = 0.8  # of a column's values that must be another table's ids, which leaves room for stale ones


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Reference(_Strict):
    table: str
    column: str
    relation: str


class TableRole(_Strict):
    """Without an id, a table's rows are links, from its first reference to each of the others."""

    id: str | None
    kind: str
    references: dict[str, Reference] = {}


class TableMapping(_Strict):
    tables: dict[str, TableRole]

    @staticmethod
    def read(path: Path) -> "TableMapping":
        try:
            return TableMapping.model_validate_json(read_text(path))
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                f"{path} is not a mapping: {'.'.join(map(str, problem['loc']))} {problem['msg']}."
            ) from error

    def sentences(self) -> list[str]:
        return [
            f"{name}: "
            + "; ".join(
                [
                    f"each row is a {role.kind}, by {role.id}" if role.id else "each row is a link",
                    *(
                        f"{column} -[{each.relation}]-> {each.table}.{each.column}"
                        for column, each in role.references.items()
                    ),
                ]
            )
            for name, role in self.tables.items()
        ]


def singular(name: str) -> str:
    word = name.strip().lower()
    if word.endswith("people"):
        return word.removesuffix("people") + "person"
    if re.search(r"[^aeiou](?<!mov)ies$", word):
        return word.removesuffix("ies") + "y"
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<![su])s$", "", word)


def keys_of(table: Table, header: str) -> pl.Series:
    return id_cells(table, header).cast(pl.String)


def split_references(cells: pl.Series, keys: pl.Series) -> pl.Series:
    """Each cell as a list: itself if it is a key, and otherwise what lies between its commas or semicolons."""
    frame = pl.DataFrame({"cell": cells})
    pieces = pl.col("cell").str.extract_all(r"[^,;|\n]+").list.eval(pl.element().str.strip_chars())
    return frame.select(
        pl.when(pl.col("cell").is_in(keys.implode())).then(pl.concat_list("cell")).otherwise(pieces)
    ).to_series()


def infer(tables: Sequence[Table]) -> TableMapping:
    ids = {table.name: _id_column(table, tables) for table in tables}
    targets = [
        (table, header)
        for table in tables
        for header in dict.fromkeys([ids[table.name], ids[table.name] and headers.find(table.headers, *USUAL_NAMES)])
        if header and not table.frame[header].drop_nulls().is_duplicated().any()
    ]
    roles = {}
    for table in tables:
        found = {
            header: _reference(table, header, targets) for header in _plain_headers(table) if header != ids[table.name]
        }
        references = {header: reference for header, reference in found.items() if reference}
        if ids[table.name] or len(references) > 1:
            roles[table.name] = TableRole(id=ids[table.name], kind=singular(table.name), references=references)
        else:
            note(f"{table.place} has no column of ids, and was left out.")
    for name, role in roles.items():
        if role.id is None and len(role.references) == 2:
            list(role.references.values())[1].relation = name
    return TableMapping(tables=roles)


def _plain_headers(table: Table) -> list[str]:
    return [name for name, kind in table.frame.schema.items() if kind == pl.String or kind.is_integer()]


def _id_column(table: Table, tables: Sequence[Table]) -> str | None:
    own = singular(table.name)
    candidates = _plain_headers(table)
    if named := headers.find(
        candidates, "id", f"{own}id", f"{table.name}id", f"{own}key", f"{own}code", f"{own}no", f"{own}number"
    ):
        return named
    foreign = [other for other in tables if other is not table]
    for header in filter(
        None,
        [
            headers.find(candidates, "key", "code", "sku", "uuid"),
            *candidates[:1],
            headers.find(candidates, *USUAL_NAMES),
        ],
    ):
        cells = table.frame[header]
        if (
            not cells.null_count()
            and not cells.is_duplicated().any()
            and not any(_names_table(header, other) for other in foreign)
        ):
            return header
    return None


def _names_table(header: str, table: Table) -> bool:
    """`company_id`, `Parent Company` and `companies` name the table of companies; `company_size` does not."""
    stem = re.sub(r"(ids?|keys?|codes?|no|number|ref|name)$", "", headers.simplified(header))
    return stem.endswith((headers.simplified(singular(table.name)), headers.simplified(table.name)))


def _reference(table: Table, header: str, targets: Sequence[tuple[Table, str]]) -> Reference | None:
    cells = keys_of(table, header).drop_nulls().unique(maintain_order=True).head(1000)
    fits = []
    for other, key in targets:
        if len(cells) and (other is not table or key != header):
            keys = keys_of(other, key)
            values = split_references(cells, keys).explode().drop_nulls()
            share = values.is_in(keys.implode()).sum() / max(len(values), 1)
            if share >= _FOUND_SHARE or (share > 0 and _names_table(header, other)):
                fits.append((other, key))
    named = [
        fit
        for fit in fits
        if _names_table(header, fit[0]) or (header == fit[1] and header.lower() not in ("id", *USUAL_NAMES))
    ]
    relation = re.sub(r"(?i:[\s_.-](ids?|keys?|ref))$|(?<=[a-z])I[dD]s?$", "", header)
    # An age or a quantity is among a table's row numbers by accident, so numbers need a header that says id.
    if not named and (
        (cells.str.contains(r"^[\d,;| ]+$").all() and relation == header and not re.search(r"(?i)(to|by)$", header))
        or header.lower() in USUAL_NAMES
    ):
        return None
    best = named or fits
    if len({other.name for other, _ in best}) > 1:
        choices = " or ".join(dict.fromkeys(other.name for other, _ in best))
        note(
            f"{table.place}: {header} could refer to {choices}, so it stays an attribute. "
            "Choose with --save-mapping and --mapping."
        )
        return None
    return Reference(table=best[0][0].name, column=best[0][1], relation=relation.lower()) if best else None
