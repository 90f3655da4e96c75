"""Changes that make a query mean what was asked, where DuckDB alone would refuse it or misread a column."""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import TYPE_CHECKING

from graphwright.errors import InputError
from graphwright.queries.binder import Binder, Origin, Scope, output_named_by
from graphwright.queries.catalog import Catalog
from graphwright.queries.engine import Engine
from graphwright.queries.syntax import Node, arguments_of, become, constant, function_name, identifier, literal, walk

if TYPE_CHECKING:
    from graphwright.graph.typed import Typed

_EQUALITIES = ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM", "COMPARE_NOT_DISTINCT_FROM")
_LISTS = ("COMPARE_IN", "COMPARE_NOT_IN")
_LIKES = {"~~": "~~*", "!~~": "!~~*", "like_escape": "ilike_escape", "not_like_escape": "not_ilike_escape"}
_ON_TEXT = (
    *_LIKES,
    *_LIKES.values(),
    *("substr", "substring", "left", "right", "length", "lower", "upper", "trim", "instr", "replace", "starts_with"),
)
_MIDDLES = ("median", "quantile_cont")
_ON_ORDER = (*_MIDDLES, "min", "max", "quantile", "quantile_disc", "sum", "avg", "mean", "stddev", "variance")
_ON_EVERY_ARGUMENT = ("greatest", "least", "+", "-", "*", "/", "//", "%", "round", "abs", "corr")
_ON_SECOND_ARGUMENT = ("arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by")
_EXACT_IN_A_FLOAT = 2**52


def fill(engine: Engine, node: Node, sql: str) -> None:
    """Replaces an expression by `sql`, in which `_` stands for that expression."""
    own, new = {**node, "alias": ""}, engine.template(f"SELECT {sql}")["select_list"][0]
    for place in [each for each in walk(new) if each.get("column_names") == ["_"]]:
        become(place, own)
    become(node, new)


class Rewriter:
    def __init__(self, sql: str, catalog: Catalog, engine: Engine, binder: Binder) -> None:
        self._text, self._catalog, self._engine, self._binder = sql.encode(), catalog, engine, binder
        self._unknown = {id(node) for node, _ in binder.unknown}
        self.notes: list[str] = []

    def rewrite(self) -> None:
        for node, _ in self._binder.expressions:
            if node["type"] in (*_EQUALITIES, *_LISTS):
                self._equality(_operands(node))
            elif node["class"] in ("COMPARISON", "BETWEEN"):
                self._inequality(_operands(node))
            elif node["class"] == "SUBQUERY" and node["subquery_type"] == "ANY":
                self._membership(node)
            elif function_name(node) and node["arguments"]:
                self._call(node)
        for key, scope in self._binder.orderings:
            self._ordering(key, scope)
        for condition, scope in self._binder.conditions:
            for part in _conjuncts(condition):
                self._join_by_row(part, scope)

    def _equality(self, operands: list[Node]) -> None:
        self._unquote(operands)
        for one, other in _pairs(operands):
            first, second = self._binder.origin(one), self._binder.origin(other)
            if first and first.column.role == "id":
                self._beside_an_id(other, first)
            elif first and (not second or second.column.role != "id"):
                self._beside_text(first.column.typed, other)

    def _beside_an_id(self, other: Node, own: Origin) -> None:
        """A table's key or a node's name stands for that node's id."""
        graph, origin = self._catalog.graph, self._binder.origin(other)
        if origin and origin.use and origin.column.role == "key" and origin.column.node_ids:
            self._binder.redirect(other, origin.column.node_ids, origin.use)
        elif (name := constant(other, "STRING")) is not None and graph.names.spelled(name):
            if (meant := graph.nodes.id_strings[graph.names.find(name)]) != name:
                fill(self._engine, other, literal(meant))
        elif constant(other, "INTEGER") and own.column.typed.is_text:
            fill(self._engine, other, "_::VARCHAR")

    def _beside_text(self, own: "Typed", other: Node) -> None:
        """DuckDB would turn all the text into numbers, and fail on the first that is none."""
        if not own.is_text:
            return
        if own.partly is not None and (fraction := constant(other, "NUMERIC")):
            fill(self._engine, other, literal(repr(float(fraction)).removesuffix(".0")))
        elif constant(other, "INTEGER") or ((theirs := self._typed(other)) and theirs.values.dtype.is_integer()):
            fill(self._engine, other, "_::VARCHAR")

    def _membership(self, node: Node) -> None:
        inner = node["subquery"]["node"]
        if node["comparison_type"] not in _EQUALITIES:
            self._as_measured(node["child"])
        elif len(items := inner.get("select_list", [])) == 1:
            self._equality([node["child"], items[0]])

    def _inequality(self, operands: list[Node]) -> None:
        self._unquote(operands)
        texts = [text for each in operands if (text := constant(each, "STRING")) is not None]
        for operand in operands:
            if not (typed := self._typed(operand)):
                continue
            if typed.values.dtype.is_temporal() and any(re.fullmatch(r"\d{4}(-\d\d)?", text) for text in texts):
                fill(self._engine, operand, "_::VARCHAR")  # as in SQLite, '2019' comes just before 1 January
            elif typed.doubt or all(re.search(r"\d", text) for text in texts):
                self._as_measured(operand)

    def _call(self, node: Node) -> None:
        name, arguments = function_name(node), arguments_of(node)
        typed = self._typed(arguments[0]) if name in (*_ON_TEXT, *_MIDDLES) else None
        if name in _LIKES:
            self._unquote(arguments)
            if self._catalog.like_ignores_case:
                node["function_name"], node["qualified_name"] = _LIKES[name], {"path": [_LIKES[name]]}
        if name in _ON_TEXT and typed and (typed.values.dtype.is_numeric() or typed.values.dtype.is_temporal()):
            fill(self._engine, arguments[0], "_::VARCHAR")
        elif name in _MIDDLES and typed and _has_large_integers(typed):
            fill(
                self._engine,
                arguments[0],
                "TRY_CAST(_ AS HUGEINT)::DECIMAL(38, 1)" if typed.is_text else "_::DECIMAL(38, 1)",
            )
        elif name in _ON_ORDER:
            self._as_measured(arguments[0])
        elif name in (*_ON_SECOND_ARGUMENT, *_ON_EVERY_ARGUMENT):
            for argument in arguments[1:2] if name in _ON_SECOND_ARGUMENT else arguments:
                self._as_measured(argument)

    def _ordering(self, key: Node, scope: Scope) -> None:
        if key["class"] == "STAR":  # ORDER BY ALL
            for _, origin in scope.outputs:
                self._check_order(origin)
            return
        origin, output = self._binder.origin(key), output_named_by(key, scope)
        if origin and output and output[1] == origin and origin.column.typed.partly is not None:
            path = [origin.use.alias, origin.column.name] if origin.use else [output[0]]
            fill(self._engine, key, ".".join(map(identifier, path)))
            if scope.node["type"] == "SET_OPERATION_NODE":  # which can be sorted only by its bare columns
                outer = self._engine.template("SELECT * FROM (SELECT 1)") | {"modifiers": scope.node["modifiers"]}
                outer["from_table"]["subquery"]["node"] = scope.node | {"modifiers": []}
                scope.node.clear()
                scope.node.update(outer)
        self._as_measured(key)

    def _as_measured(self, node: Node) -> None:
        """Where order or size counts, the numbers or dates among a column's text are what is meant."""
        self._check_order(origin := self._binder.origin(node))
        if not origin or (partly := origin.column.typed.partly) is None:
            return
        kind = "TIMESTAMP" if partly.dtype.is_temporal() else "BIGINT" if partly.dtype.is_integer() else "DOUBLE"
        fill(self._engine, node, f"TRY_CAST(_ AS {'DATE' if str(partly.dtype) == 'Date' else kind})")
        if len(others := origin.column.typed.values.filter(partly.is_null()).drop_nulls()):
            what = "dates" if partly.dtype.is_temporal() else "numbers"
            self.notes.append(
                f"{origin.column.name} has {len(others):,} values that are no {what}, such as {others[0][:40]!r}. "
                "They count as missing."
            )

    def _check_order(self, origin: Origin | None) -> None:
        if origin and (doubt := origin.column.typed.doubt):
            name = origin.column.name
            way = (
                f"strptime({name}, '%d/%m/%Y')" if re.search("day|date", doubt) else f"replace({name}, ',', '')::DOUBLE"
            )
            raise InputError(f"{name} cannot be ranked or added up, because {doubt}. Say how to read it, as in {way}.")

    def _unquote(self, operands: list[Node]) -> None:
        """SQLite and MySQL take "France" for text where no column has that name."""
        if not any(map(self._binder.origin, operands)):
            return
        for node in operands:
            start = node.get("query_location", 0)
            if id(node) in self._unknown and len(node["column_names"]) == 1 and self._text[start : start + 1] == b'"':
                self._unknown.discard(id(node))
                self.notes.append(f'No column is called "{node["column_names"][0]}", so that is taken as text.')
                fill(self._engine, node, literal(node["column_names"][0]))

    def _join_by_row(self, node: Node, scope: Scope) -> None:
        """Two ids are equal where their nodes' rows are, and integers are far quicker to join."""
        sides = [node["left"], node["right"]] if node["type"] == "COMPARE_EQUAL" else []
        uses = [source.use for source in scope.sources if source.use]
        origins = [self._binder.origin(side) for side in sides]
        if sides and all(each and each.column.role == "id" and each.use in uses for each in origins):
            for side, origin in zip(sides, origins, strict=True):
                assert origin and origin.use and origin.column.node_rows
                self._binder.redirect(side, origin.column.node_rows, origin.use)

    def _typed(self, node: Node) -> "Typed | None":
        return origin.column.typed if (origin := self._binder.origin(node)) else None


def _operands(node: Node) -> list[Node]:
    return node.get("children") or [node[key] for key in ("input", "left", "right", "lower", "upper") if key in node]


def _pairs(operands: list[Node]) -> Iterator[tuple[Node, ...]]:
    """The first with each of the others, both ways round."""
    for other in operands[1:]:
        yield from permutations([operands[0], other])


def _conjuncts(condition: Node) -> Iterator[Node]:
    if condition["type"] == "CONJUNCTION_AND":
        for part in condition["children"]:
            yield from _conjuncts(part)
    else:
        yield condition


def _has_large_integers(typed: "Typed") -> bool:
    values = typed.measured
    return typed.digits or (
        values.dtype.is_integer() and not values.is_between(-_EXACT_IN_A_FLOAT, _EXACT_IN_A_FLOAT).all()
    )
