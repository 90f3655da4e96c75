"""A table that a query can read. Its columns are listed when it is named, and computed when they are."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from graphwright.graph.typed import Typed

# What a column says of a node: its id in the graph, its key in the table that it came from, its name, or anything else.
Role = Literal["id", "key", "name", "value"]
Contents = Literal["nodes", "links"]

NODE_ID, NODE_ROW, LINK_ROW = "_id", "_row", "_link"


@dataclass(eq=False)
class Column:
    name: str
    compute: Callable[[], Typed]
    role: Role = "value"
    hidden: bool = False  # left out of `SELECT *`
    node_rows: Column | None = None  # holds the row of the node that each cell speaks of
    node_ids: Column | None = None  # and that node's id
    is_measure: bool = False
    in_source: bool = False  # a source table has it under this name
    id_prefix: str = ""  # which, before a key, makes the id of the node that it stands for
    attributes: tuple[str, ...] = ()  # of the graph, that it shows

    @cached_property
    def typed(self) -> Typed:
        return self.compute()


@dataclass(eq=False)
class Table:
    name: str
    of: Contents
    list_columns: Callable[[], Iterable[Column]]

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By their names in lower case. Of two with one name, the first counts."""
        found: dict[str, Column] = {}
        for column in self.list_columns():
            found.setdefault(column.name.lower(), column)
        return found

    @property
    def visible(self) -> list[Column]:
        return [column for column in self.columns.values() if not column.hidden]

    @property
    def own_rows(self) -> Column:
        """The row in the graph of each node or link."""
        return self.columns[NODE_ROW if self.of == "nodes" else LINK_ROW]
