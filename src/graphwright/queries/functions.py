"""What the graph computes for a query: `reach`, `similarity`, and measures over a relation or a weight."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from numpy.typing import NDArray

from graphwright.errors import InputError
from graphwright.graph import reach
from graphwright.graph.data import Indices, Links
from graphwright.graph.measures import MEASURES
from graphwright.graph.selection import bare_links, known_relation
from graphwright.queries.binder import REACH, Binder, Scope
from graphwright.queries.catalog import Catalog
from graphwright.queries.engine import Engine
from graphwright.queries.process import Limits
from graphwright.queries.syntax import Node, arguments_of, become, constant, function_name, literal
from graphwright.queries.table import NODE_ID, Column, Table

if TYPE_CHECKING:
    from graphwright.graph.typed import Typed

Similarity = Callable[[str], NDArray[Any]]  # each node's closeness to a text, or NaN
NodesOf = Callable[[Node, Scope], list[Indices]]  # runs a subquery, and gives the nodes in each of its columns

SIMILARITY = "similarity"
MOST_PAIRS = 20_000_000
_PARAMETERS = {
    REACH: ("start", "hops", "relation", "direction", "each", "links"),
    SIMILARITY: ("id", "text"),
    **dict.fromkeys(MEASURES, ("id", "relation", "weight")),
}


@dataclass
class _Reached:
    starts: Indices
    nodes: Indices
    hops: Indices


class Functions:
    """Each call gives a table that lasts for one query."""

    def __init__(self, catalog: Catalog, limits: Limits, similarity: Similarity, nodes_of: NodesOf) -> None:
        self._catalog, self._graph, self._limits = catalog, catalog.graph, limits
        self._similarity, self._nodes_of = similarity, nodes_of
        self._deadline = time.monotonic() + limits.seconds
        self._values: dict[tuple[str | None, ...], Table] = {}
        self.tables: list[Table] = []
        self.reads_links = False

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise self._limits.out_of_time()

    def reach_table(self, call: Node, scope: Scope) -> Table:
        """Its rows are found once a column is read, by when the tables before it can be."""
        given, layout = _bound(call), self._catalog.layout
        each = "each" in given and _constant(REACH, "each", given["each"], "BOOLEAN") == "true"

        reached = cache(partial(self._reach, given, scope, each))

        def columns() -> Iterator[Column]:
            node = layout.node_columns(lambda: reached().nodes)
            yield from (replace(node[name], hidden=False) for name in ("id", "name"))
            yield Column("hops", lambda: layout.cells.rows(reached().hops))
            start = layout.id_column("start", "_start_row", lambda: reached().starts)
            start.hidden = not each
            yield from (start, *filter(None, [start.node_rows]), *node.values())

        self.reads_links = True
        self.tables.append(Table(REACH, "nodes", columns))
        return self.tables[-1]

    def replace_call(self, call: Node, binder: Binder, engine: Engine) -> None:
        """A call becomes a look-up in a table of the function's value for each node."""
        name, given = function_name(call), _bound(call)
        wanted = _PARAMETERS[name][1:]
        if "id" not in given or (name == SIMILARITY and "text" not in given):
            raise InputError(f"Call it as {name}({', '.join(_PARAMETERS[name])}).")
        key = name, *(_constant(name, each, given[each], "STRING") if each in given else None for each in wanted)
        if key not in self._values:
            self._values[key] = self._value_table(name, key[1:])
            self.tables.append(self._values[key])
        self._as_id(name, node := given["id"], binder, engine)
        table = self._values[key]
        rows = engine.provide(table, [table.columns["_key"], table.columns["_value"]])
        become(call, node)
        engine.fill(call, f"(SELECT _value FROM ({rows}) WHERE _key = _)")

    def _value_table(self, name: str, arguments: Sequence[str | None]) -> Table:
        self.check_time()
        cells, rows = self._catalog.layout.cells, np.arange(len(self._graph.nodes))
        values: Callable[[], Typed]
        if name == SIMILARITY:
            values = partial(cells.figures, self._similarity(arguments[0] or ""))
        else:
            values = partial(cells.measure, name, rows, known_relation(self._graph, arguments[0]), arguments[1])
            self.reads_links = True
        return Table(name, "nodes", lambda: [Column("_key", lambda: cells.ids(rows)), Column("_value", values)])

    def _as_id(self, function: str, node: Node, binder: Binder, engine: Engine) -> None:
        """Any column of a node, such as its key, stands for it. So does its name."""
        origin = binder.origin(node)
        if (name := constant(node, "STRING")) is not None:
            engine.fill(node, literal(self._graph.nodes.id_strings[self._graph.names.find(name, guess=False)]))
        elif origin and origin.column.role != "id":
            if not (origin.use and origin.column.node_ids and origin.column.role != "value"):
                raise InputError(
                    f"{function} takes a node's id first, and {origin.column.name} is none. Use {NODE_ID}."
                )
            binder.redirect(node, origin.column.node_ids, origin.use)

    def _reach(self, given: dict[str, Node], scope: Scope, each: bool) -> _Reached:
        graph = self._graph
        if "start" not in given:
            raise InputError(f"Call it as {REACH}({', '.join(_PARAMETERS[REACH])}).")
        hops, relation, direction = (
            _constant(REACH, name, given[name], kind) if name in given else None
            for name, kind in (("hops", "INTEGER"), ("relation", "STRING"), ("direction", "STRING"))
        )
        if (direction := (direction or "out").lower()) not in get_args(reach.Direction):
            raise InputError(f"The direction of {REACH} is 'out', 'in' or 'both'.")
        if hops and int(hops) < 0:
            raise InputError(f"The hops of {REACH} cannot be negative.")
        links = (
            self._links(given["links"], scope)
            if "links" in given
            else bare_links(graph, known_relation(graph, relation))
        )
        way: Any = direction if graph.directed else "both"
        search = reach.from_each if each else reach.from_nearest
        levels, count = [], 0
        for level in search(
            links, len(graph.nodes), self._starts(given["start"], scope), way, int(hops or len(graph.nodes))
        ):
            self.check_time()
            levels.append((level.starts, level.nodes, np.full(len(level.nodes), level.hops)))
            if (count := count + len(level.nodes)) > MOST_PAIRS:
                raise InputError(f"{REACH} is limited to {MOST_PAIRS:,} rows. Give it fewer starts or hops.")
        nothing = np.zeros(0, dtype=np.int64)
        return _Reached(*(np.concatenate(parts) for parts in zip((nothing,) * 3, *levels, strict=True)))

    def _starts(self, node: Node, scope: Scope) -> Indices:
        if node["class"] == "SUBQUERY":
            return np.unique(self._nodes_of(node, scope)[0])
        names = []
        for each in arguments_of(node) if function_name(node) == "list_value" else [node]:
            if each["class"] != "CONSTANT":
                raise InputError(
                    f"{REACH} starts at a name in single quotes, a list of names or a subquery. To see what each "
                    f"node reaches, write {REACH}((SELECT {NODE_ID} FROM ...), each := true) and join on `start`."
                )
            names.append(each["literal"]["text"])
        return np.unique(np.array([self._graph.names.find(name, guess=False) for name in names], dtype=np.int64))

    def _links(self, node: Node, scope: Scope) -> Links:
        ends = self._nodes_of(node, scope) if node["class"] == "SUBQUERY" else []
        if len(ends) != 2:
            raise InputError(
                f"The links of {REACH} are a subquery of two columns, as in (SELECT source, target FROM links)."
            )
        return Links(ends[0], ends[1])


def is_graph_function(node: Node) -> bool:
    return node["class"] == "FUNCTION" and function_name(node) in (SIMILARITY, *MEASURES)


def _bound(call: Node) -> dict[str, Node]:
    """The arguments by name. NULL leaves one out."""
    name = function_name(call)
    parameters, given = _PARAMETERS[name], {}
    for place, argument in enumerate(call["arguments"]):
        parameter = argument["name"].lower() or "".join(parameters[place : place + 1])
        if parameter not in parameters or parameter in given:
            raise InputError(f"Call it as {name}({', '.join(parameters)}).")
        given[parameter] = argument["expression"]
    return {parameter: node for parameter, node in given.items() if constant(node, "NULL_LITERAL") is None}


def _constant(function: str, parameter: str, node: Node, kind: str) -> str:
    if (text := constant(node, kind)) is None:
        wanted = {"STRING": "text in single quotes", "INTEGER": "a whole number", "BOOLEAN": "true or false"}[kind]
        raise InputError(f"For `{parameter}`, {function} takes {wanted}.")
    return text
