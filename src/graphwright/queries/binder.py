"""Finding the tables and columns that a query names, by SQL's rules of scope, and refusing what a query may not do.

DuckDB binds the query again. What is not found here is left for it to find, or to report.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from graphwright.errors import InputError
from graphwright.queries.catalog import Catalog
from graphwright.queries.syntax import Node, alternatives, arguments_of, children, constant, function_name, is_word
from graphwright.queries.table import Column, Table

ONLY_SELECT = "A query is one SELECT statement, and cannot change the graph."
REACH = "reach"
_TABLE_FUNCTIONS = (REACH, "range", "generate_series", "unnest", "json_each", "json_tree")
_CLOSED_FUNCTIONS = ("current_setting", "json_serialize_plan", "write_log")  # they reach past the graph's tables
_PASSING_ON = ("any_value", "first", "last", "trim", "nullif", "lower", "upper")


@dataclass(eq=False)
class Use:
    """One place where a query reads one of the graph's tables."""

    table: Table
    node: Node
    alias: str
    whole: bool = False  # every visible column is read
    needed: dict[Column, None] = field(default_factory=dict)


class Origin(NamedTuple):
    """The graph's column that an expression stands for. There is a `use` only where it names that column directly."""

    column: Column
    use: Use | None = None


Outputs = list[tuple[str, Origin | None]]


class Source(NamedTuple):
    """An item of a FROM clause."""

    alias: str
    outputs: Outputs
    use: Use | None = None
    known: bool = True  # `outputs` has all its columns


@dataclass(eq=False)
class Scope:
    node: Node
    outer: Scope | None
    tables: Mapping[str, tuple[Node, Outputs]]  # those of WITH clauses, each with its definition
    sources: list[Source] = field(default_factory=list)
    outputs: Outputs = field(default_factory=list)
    aliases: dict[str, Origin | None] = field(default_factory=dict)

    def chain(self) -> Iterator[Scope]:
        yield self
        yield from self.outer.chain() if self.outer else ()


class Binder:
    """`reach_table` gives the table for a call of `reach`."""

    def __init__(self, catalog: Catalog, reach_table: Callable[[Node, Scope], Table]) -> None:
        self._catalog, self._reach_table = catalog, reach_table
        self._origins: dict[int, tuple[Node, Origin]] = {}
        self.uses: list[Use] = []
        self.expressions: list[tuple[Node, Scope]] = []  # each after its own parts
        self.conditions: list[tuple[Node, Scope]] = []  # of WHERE and ON
        self.orderings: list[tuple[Node, Scope]] = []
        self.stars: list[tuple[Node, list[Use]]] = []
        self.unknown: list[tuple[Node, Scope]] = []
        self.scopes: dict[int, Scope] = {}  # by the id of a query's node

    def origin(self, node: Node) -> Origin | None:
        return self._origins[id(node)][1] if id(node) in self._origins else None

    def redirect(self, node: Node, column: Column, use: Use) -> None:
        """Makes a column's name stand for another column of its table."""
        node["column_names"] = [use.alias, column.name]
        self._origins[id(node)] = node, Origin(column, use)

    def note_needs(self) -> None:
        for _, (column, use) in self._origins.values():
            if use:
                use.needed[column] = None

    def query(self, node: Node, outer: Scope | None = None) -> Outputs:
        scope = self.scopes[id(node)] = Scope(node, outer, dict(outer.tables if outer else {}))
        if node["type"] not in ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE"):
            raise InputError(ONLY_SELECT)
        for entry in node["cte_map"]["map"]:
            outputs = _renamed(self._derived(entry["value"]["query_node"], scope), entry["value"]["aliases"])
            scope.tables = {**scope.tables, entry["key"].lower(): (entry, outputs)}
        if node["type"] == "SELECT_NODE":
            self._select(node, scope)
        else:
            self._combination(node, scope)
        for modifier in node["modifiers"]:
            self._modifier(modifier, scope)
        return scope.outputs

    def _derived(self, node: Node, outer: Scope) -> Outputs:
        return [(name, origin and Origin(origin.column)) for name, origin in self.query(node, outer)]

    def _combination(self, node: Node, scope: Scope) -> None:
        first, *others = node.get("children") or [node["left"], node["right"]]
        outputs = self._derived(first, scope)
        if node["type"] == "RECURSIVE_CTE_NODE":
            scope.tables = {**scope.tables, node["cte_name"].lower(): ({}, _renamed(outputs, node["aliases"]))}
        for other in others:
            theirs = [origin for _, origin in self._derived(other, scope)] + [None] * len(outputs)
            outputs = [(name, _common(own, more)) for (name, own), more in zip(outputs, theirs, strict=False)]
        scope.outputs, scope.sources = outputs, [Source("", outputs)]

    def _select(self, node: Node, scope: Scope) -> None:
        self._from(node["from_table"], scope)
        for item in node["select_list"]:
            self.expression(item, scope)
            origin = self.origin(item)
            if item["class"] == "STAR":
                scope.outputs += self._expanded(item, scope)
                continue
            if item["alias"]:
                scope.aliases[item["alias"].lower()] = origin and Origin(origin.column)
            elif item["class"] == "COLUMN_REF" and origin and origin.use:
                item["alias"] = origin.column.name  # so that it keeps its name, whatever is wrapped around it
            scope.outputs.append((item["alias"] or item.get("column_names", [""])[-1], origin))
        if node["where_clause"]:
            self.conditions.append((node["where_clause"], scope))
        for part in children([node[key] for key in ("where_clause", "group_expressions", "having", "qualify")]):
            self.expression(part, scope)

    def _modifier(self, modifier: Node, scope: Scope) -> None:
        if modifier["type"] != "ORDER_MODIFIER":
            self.expression(modifier, scope)
            return
        for key in (order["expression"] for order in modifier["orders"]):
            self.orderings.append((key, scope))
            if (output := output_named_by(key, scope)) is not None:
                self._note(key, output[1])
            elif key["class"] != "STAR":
                self.expression(key, scope)

    def _from(self, node: Node, scope: Scope) -> None:
        alias, first = node.get("alias", ""), len(scope.sources)
        match node["type"]:
            case "BASE_TABLE" if not node["schema_name"] and (defined := scope.tables.get(node["table_name"].lower())):
                self._add(node, Source(alias or node["table_name"], defined[1]), scope)
            case "BASE_TABLE":
                self._add_use(node, self._catalog.table(node["table_name"]), alias or node["table_name"], scope)
            case "SUBQUERY":
                self._add(node, Source(alias, self._derived(node["subquery"]["node"], scope)), scope)
            case "JOIN":
                self._join(node, scope)
            case "TABLE_FUNCTION":
                self._table_function(node, scope)
            case "PIVOT":
                self._from(node["source"], scope)
                _read_whole(scope.sources[first:])
                self.expression({key: part for key, part in node.items() if key not in ("source", "type")}, scope)
                scope.sources[first:] = [Source(alias, [], known=False)]
            case "EXPRESSION_LIST" | "EMPTY":
                self.expression({"values": node.get("values")}, scope)
                scope.sources += [Source(alias, [], known=False)] if "values" in node else []
            case "SHOW_REF" if node["query"]:
                self._derived(node["query"], scope)
                scope.sources.append(Source(alias, [], known=False))
            case _:
                raise InputError(f"{ONLY_SELECT} SHOW TABLES and DESCRIBE with a table's name work too.")

    def _join(self, node: Node, scope: Scope) -> None:
        first = len(scope.sources)
        self._from(node["left"], scope)
        middle = len(scope.sources)
        self._from(node["right"], scope)
        if node["ref_type"] == "NATURAL":
            _read_whole(scope.sources[first:])
        for name in node["using_columns"]:
            for side in scope.sources[first:middle], scope.sources[middle:]:
                self._note({}, _own(side, name)[1] or _hidden(side, name))
        if node["condition"]:
            self.conditions.append((node["condition"], scope))
        for part in children([node["condition"], node["ranking_expression"]]):
            self.expression(part, scope)

    def _table_function(self, node: Node, scope: Scope) -> None:
        call = node["function"]
        if (name := function_name(call)) not in _TABLE_FUNCTIONS:
            raise InputError(
                f"A query reads only the graph, so {name} is not allowed. It may use {', '.join(_TABLE_FUNCTIONS)}."
            )
        for argument in arguments_of(call):
            self.expression(argument, scope)
        if name == REACH:
            self._add_use(node, self._reach_table(call, scope), node["alias"] or REACH, scope)
        else:
            self._add(node, Source(node["alias"] or name, [], known=False), scope)

    def _add_use(self, node: Node, table: Table, alias: str, scope: Scope) -> None:
        self.uses.append(use := Use(table, node, alias, whole=bool(node["column_name_alias"])))
        self._add(node, Source(alias, [(each.name, Origin(each, use)) for each in table.visible], use), scope)

    def _add(self, node: Node, source: Source, scope: Scope) -> None:
        scope.sources.append(source._replace(outputs=_renamed(source.outputs, node["column_name_alias"])))

    def expression(self, node: Node, scope: Scope) -> None:
        """Takes any part of a tree that holds expressions."""
        if str(node.get("type")).endswith("_NODE"):
            self.query(node, scope)
            return
        if (name := function_name(node)) in _CLOSED_FUNCTIONS:
            raise InputError(f"A query reads only the graph, so {name} is not allowed.")
        for child in children(node):
            self.expression(child, scope)
        match node.get("class"):
            case "COLUMN_REF":
                self._column(node, scope)
            case "STAR":
                self.stars.append((node, _read_whole(_starred(node, scope))))
            case "POSITIONAL_REFERENCE":
                _read_whole(scope.sources)
            case "PARAMETER":
                raise InputError("A query takes no parameters. Write the value in its place.")
            case "SUBQUERY" if node["subquery_type"] == "SCALAR":
                outputs = self.scopes[id(node["subquery"]["node"])].outputs
                if outputs and (origin := outputs[0][1]):
                    self._note(node, Origin(origin.column))
            case "FUNCTION" if node["schema"]:  # name.upper()
                self._note({}, _resolve([each for each in (node["catalog"], node["schema"]) if each], scope)[1])
            case "FUNCTION" if name in _PASSING_ON and node["arguments"]:
                self._pass_on(node, arguments_of(node)[:1])
            case "OPERATOR" | "CASE" | "FUNCTION":
                self._pass_on(node, alternatives(node))
        if "class" in node:
            self.expressions.append((node, scope))
        elif "null_order" in node:  # the ORDER BY of a window or an aggregate
            self.orderings.append((node["expression"], scope))

    def _pass_on(self, node: Node, parts: list[Node]) -> None:
        """Text that stands for numbers or dates is still ranked as those when it is one of an expression's `parts`."""
        has_words = any(map(is_word, parts))
        for origin in filter(None, map(self.origin, parts)):
            typed = origin.column.typed if origin.column.role == "value" or has_words else None
            if typed and has_words and (typed.values.dtype.is_numeric() or typed.values.dtype.is_temporal()):
                typed = replace(typed, values=typed.values.cast(str), partly=typed.values)
            elif not typed or not _is_no_plain_text(origin):
                continue
            if len(parts) > 1 and typed.partly is not None and typed.partly.dtype.is_integer():
                typed = replace(typed, partly=typed.partly.cast(float))  # another part may have a fraction
            self._note(node, Origin(Column(origin.column.name, partial(replace, typed))))
            return

    def _column(self, node: Node, scope: Scope) -> None:
        found, origin = _resolve(node["column_names"], scope)
        self._note(node, origin)
        if not found:
            self.unknown.append((node, scope))

    def _note(self, node: Node, origin: Origin | None) -> None:
        if origin:
            self._origins[id(node)] = node, origin

    def _expanded(self, star: Node, scope: Scope) -> Outputs:
        if star["expr"] or star["rename_list"] or star["qualified_exclude_list"]:
            return []
        excluded = {name.lower() for name in star["exclude_list"]}
        replaced = {each["key"].lower() for each in star["replace_list"]}
        return [
            (name, None if name.lower() in replaced else origin)
            for source in _starred(star, scope)
            for name, origin in source.outputs
            if name.lower() not in excluded
        ]


def output_named_by(key: Node, scope: Scope) -> tuple[str, Origin | None] | None:
    """In ORDER BY, a number or a bare name is first of all a column of the result."""
    if place := constant(key, "INTEGER"):
        return scope.outputs[int(place) - 1] if 0 < int(place) <= len(scope.outputs) else None
    names = [name.lower() for name in key.get("column_names", [])]
    return next((output for output in scope.outputs if [output[0].lower()] == names), None)


def _resolve(names: list[str], scope: Scope) -> tuple[bool, Origin | None]:
    """Whether the name is found, and what it stands for. A table's own column comes before a measure of that name."""
    for each in scope.chain():
        for place in range(len(names) - 1):
            if qualified := [source for source in each.sources if source.alias.lower() == names[place].lower()]:
                found, origin = _own(qualified, names[place + 1])
                origin = origin if found else _hidden(qualified, names[place + 1])
                return found or bool(origin) or not qualified[0].known, origin
        found, origin = _own(each.sources, names[0])
        if found:
            return True, origin
        if names[0].lower() in each.aliases:
            return True, each.aliases[names[0].lower()]
        if not _is_outer_in_source(names[0], each) and (origin := _hidden(each.sources, names[0])):
            return True, origin
        if rows := [source for source in each.sources if source.alias.lower() == names[0].lower()]:
            _read_whole(rows)
            return True, None
    return any(not source.known for each in scope.chain() for source in each.sources), None


def _is_outer_in_source(name: str, scope: Scope) -> bool:
    """Whether the source database would take the name for an outer query's column, as it has no hidden ones."""
    tables = (source.use.table for source in scope.sources if source.use)
    if not scope.outer or not all(any(column.in_source for column in table.visible) for table in tables):
        return False
    outer = (_own(each.sources, name) for each in scope.outer.chain())
    return next((not origin or origin.column.in_source for found, origin in outer if found), False)


def _own(sources: list[Source], name: str) -> tuple[bool, Origin | None]:
    found = [origin for source in sources for each, origin in source.outputs if each.lower() == name.lower()]
    return bool(found), _first_of(found)


def _hidden(sources: list[Source], name: str) -> Origin | None:
    uses = (source.use for source in sources if source.use)
    return _first_of([Origin(column, use) for use in uses if (column := use.table.columns.get(name.lower()))])


def _first_of(origins: list[Origin | None]) -> Origin | None:
    """Where several tables have the column, all provide it, so that DuckDB sees whether that is ambiguous."""
    if len(origins) < 2:
        return next(iter(origins), None)
    for origin in origins:
        if origin and origin.use:
            origin.use.needed[origin.column] = None
    return origins[0] and Origin(origins[0].column)


def _starred(star: Node, scope: Scope) -> list[Source]:
    return [source for source in scope.sources if star["relation_name"].lower() in ("", source.alias.lower())]


def _read_whole(sources: list[Source]) -> list[Use]:
    uses = [source.use for source in sources if source.use]
    for use in uses:
        use.whole = True
    return uses


def _renamed(outputs: Outputs, names: list[str]) -> Outputs:
    """A column under another name is no longer named directly."""
    origins = [origin and Origin(origin.column) for _, origin in outputs] + [None] * len(names)
    return [*zip(names, origins, strict=False), *outputs[len(names) :]]


def _common(first: Origin | None, second: Origin | None) -> Origin | None:
    """What the rows of two queries that are combined both stand for."""
    if first and second and (first.column is second.column or first.column.role == second.column.role == "id"):
        return first
    return next(filter(_is_no_plain_text, (first, second)), None)


def _is_no_plain_text(origin: Origin | None) -> bool:
    """Whether a column of text must not be ranked as words."""
    if not origin or origin.column.role != "value":
        return False
    return bool(origin.column.typed.doubt) or origin.column.typed.partly is not None
