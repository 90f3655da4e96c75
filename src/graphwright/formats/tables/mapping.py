"""How tables refer to each other: which columns are a row's id, and which hold another table's keys."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from graphwright.errors import InputError
from graphwright.formats.source import read_text
from graphwright.graph.terms import singular


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Reference(_Strict):
    table: str
    column: str
    relation: str
    also: dict[str, str] = Field({}, exclude_if=lambda pairs: not pairs)  # the other columns of a composite key

    def pairs(self, header: str) -> dict[str, str]:
        """Each column that refers, with the one that it refers to."""
        return {header: self.column} | self.also


class TableRole(_Strict):
    """The id is a column or several; with an empty list, the rows are numbered.

    Without an id, a table's rows are links, from its first reference to each of the others.
    """

    id: str | list[str] | None
    kind: str
    references: dict[str, Reference] = {}

    @property
    def id_columns(self) -> list[str]:
        return [self.id] if isinstance(self.id, str) else self.id or []

    def in_words(self) -> str:
        if self.id is None:
            return "each row is a link"
        return f"each row is one {self.kind}, by {' and '.join(self.id_columns) or 'its number'}"


class TableMapping(_Strict):
    tables: dict[str, TableRole]

    @staticmethod
    def read(path: Path) -> TableMapping:
        try:
            return TableMapping.model_validate_json(read_text(path))
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                f"{path} is not a mapping: {'.'.join(map(str, problem['loc']))} {problem['msg']}."
            ) from error

    @staticmethod
    def from_keys(ids: Mapping[str, Sequence[str]], references: Mapping[str, dict[str, Reference]]) -> TableMapping:
        """A table gives links if it has two references and no id of its own, and no other table refers to it."""
        referred_to = {each.table for own in references.values() for each in own.values()}
        kinds = [singular(name) for name in ids]
        roles = {}
        for (name, key), kind in zip(ids.items(), kinds, strict=True):
            own = references[name]
            has_own_id = len(key) == 1 and not any(key[0] in each.pairs(header) for header, each in own.items())
            gives_links = len(own) == 2 and not has_own_id and name not in referred_to
            if gives_links:
                list(own.values())[1].relation = name
            roles[name] = TableRole(
                id=None if gives_links else key[0] if len(key) == 1 else list(key),
                kind=kind if kinds.count(kind) == 1 else name,
                references=own,
            )
        return TableMapping(tables=roles)

    def sentences(self) -> list[str]:
        def told(header: str, reference: Reference) -> str:
            own, theirs = (" and ".join(side) for side in zip(*reference.pairs(header).items(), strict=True))
            return f"{own} -[{reference.relation}]-> {reference.table}.{theirs}"

        return [
            f"{name}: " + "; ".join([role.in_words(), *(told(*each) for each in role.references.items())])
            for name, role in self.tables.items()
        ]


def reference_from(pairs: Mapping[str, str], table: str) -> Reference:
    """The relation is called after the column, or after the table where the columns say nothing."""
    (header, column), *others = pairs.items()
    stem = re.sub(r"(?i:(^|[\s_.-])(ids?|keys?|ref))$|(?<=[a-z])I[dD]s?$", "", header).lower()
    relation = stem if stem and not others else singular(table)
    return Reference(table=table, column=column, relation=relation, also=dict(others))
