"""Changes that make a query mean what was asked, where DuckDB alone would refuse it or misread a column."""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import TYPE_CHECKING

from graphwright.errors import InputError
from graphwright.graph.values import GAP_MARK
from graphwright.queries.binder import Binder, Origin, Scope, output_named_by
from graphwright.queries.catalog import Catalog
from graphwright.queries.dialects import LIKES
from graphwright.queries.engine import Engine
from graphwright.queries.identities import Identities
from graphwright.queries.syntax import (
    Node,
    alternatives,
    arguments_of,
    as_typed,
    constant,
    function_name,
    identifier,
    is_word,
    literal,
)

if TYPE_CHECKING:
    from graphwright.graph.typed import Typed

_EQUALITIES = ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM", "COMPARE_NOT_DISTINCT_FROM")
_WITH_NULLS = {"COMPARE_EQUAL": "COMPARE_NOT_DISTINCT_FROM", "COMPARE_NOTEQUAL": "COMPARE_DISTINCT_FROM"}
_LISTS = ("COMPARE_IN", "COMPARE_NOT_IN")
_ON_TEXT = (
    *LIKES,
    *("substr", "substring", "left", "right", "length", "lower", "upper", "trim", "instr", "replace", "starts_with"),
)
_MIDDLES = ("median", "quantile_cont")
_SPREADS = ("stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop", "mad")
_ON_ORDER = (*_MIDDLES, *_SPREADS, "min", "max", "quantile", "quantile_disc", "sum", "total", "avg", "mean", "product")
_ON_EVERY_ARGUMENT = ("greatest", "least", "+", "-", "*", "/", "//", "%", "round", "floor", "ceil", "abs", "corr")
_ON_SECOND_ARGUMENT = ("arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by")
_EXACT_IN_A_FLOAT = 2**52


class Rewriter:
    def __init__(self, sql: str, catalog: Catalog, engine: Engine, binder: Binder) -> None:
        self._text, self._engine, self._binder = sql.encode(), engine, binder
        self._unknown = {id(node) for node, _ in binder.unknown}
        self.notes: list[str] = []
        self._identities = Identities(catalog.graph, engine, binder, self.notes)

    def rewrite(self) -> None:
        for node, _ in self._binder.expressions:
            if node["type"] in (*_EQUALITIES, *_LISTS):
                self._beside_a_gap(node, _operands(node))
                self._equality(_operands(node))
            elif options := alternatives(node):
                self._alternatives(options)
            elif node["class"] in ("COMPARISON", "BETWEEN"):
                self._inequality(_operands(node))
            elif node["class"] == "SUBQUERY" and node["subquery_type"] == "ANY":
                self._membership(node)
            elif function_name(node) and node["arguments"]:
                self._call(node)
        for key, scope in self._binder.orderings:
            self._ordering(key, scope)
        for condition, scope in self._binder.conditions:
            self._identities.join_by_rows(condition, scope)

    def _equality(self, operands: list[Node]) -> None:
        self._unquote(operands)
        if any(map(_is_figure, operands)) and any(map(self._has_fractions, operands)):
            for operand in operands:  # so that 8.5 is '8.50'
                self._engine.fill(operand, "coalesce(TRY_CAST(_ AS DOUBLE)::VARCHAR, _::VARCHAR)")
            return
        for one, other in _pairs(operands):
            first, second = self._binder.origin(one), self._binder.origin(other)
            if first and first.column.role == "id":
                self._identities.compare(first, other)
            elif first and (not second or second.column.role != "id"):
                self._beside_text(first.column.typed, other)

    def _beside_text(self, own: Typed, other: Node) -> None:
        """DuckDB would turn all the text into numbers, and fail on the first that is none."""
        theirs = self._typed(other)
        if own.is_text and (constant(other, "INTEGER") or (theirs and theirs.values.dtype.is_integer())):
            self._engine.fill(other, "_::VARCHAR")

    def _beside_a_gap(self, node: Node, operands: list[Node]) -> None:
        """Among numbers or dates, a mark such as NA has become null."""
        for one, other in _pairs(operands) if node["type"] in _WITH_NULLS else ():
            typed, mark = self._typed(one), constant(other, "STRING")
            if typed and not typed.is_text and mark is not None and re.search(GAP_MARK, mark or "-"):
                node["type"] = _WITH_NULLS[node["type"]]
                self._engine.fill(other, "NULL")
                self.notes.append(f"{mark!r} is taken for any missing value.")

    def _alternatives(self, options: list[Node]) -> None:
        """DuckDB wants them all of one type."""
        for option in options:
            if not (typed := self._typed(option)):
                continue
            if typed.partly is not None and any(map(_is_figure, options)):
                self._as_measured(option)
            elif not typed.is_text and any(map(is_word, options)):
                self._engine.fill(option, "_::VARCHAR")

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
                self._engine.fill(operand, "_::VARCHAR")  # as in SQLite, '2019' comes just before 1 January
            elif typed.doubt or all(re.search(r"\d", text) for text in texts):
                self._as_measured(operand)

    def _call(self, node: Node) -> None:
        name, arguments = function_name(node), arguments_of(node)
        typed = self._typed(arguments[0]) if name in (*_ON_TEXT, *_MIDDLES) else None
        if name in LIKES:
            self._unquote(arguments)
        is_figure = typed and (typed.values.dtype.is_numeric() or typed.values.dtype.is_temporal())
        if name in _ON_TEXT and (is_figure or function_name(arguments[0]) in ("_date", "datetime")):
            self._engine.fill(arguments[0], "_::VARCHAR")
        elif name in _MIDDLES and typed and _has_large_integers(typed):
            self._engine.fill(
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
            self._engine.fill(key, ".".join(map(identifier, path)))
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
        self._engine.fill(node, f"TRY_CAST(_ AS {'DATE' if str(partly.dtype) == 'Date' else kind})")
        if len(others := origin.column.typed.values.filter(partly.is_null()).drop_nulls()):
            what = "date" if partly.dtype.is_temporal() else "number"
            self.notes.append(
                f"Text in {origin.column.name} that is no {what}, such as {others[0][:40]!r}, counts as missing "
                f"({len(others):,} of {origin.column.typed.values.count():,} values)."
            )

    def _check_order(self, origin: Origin | None) -> None:
        if origin and (doubt := origin.column.typed.doubt):
            name = as_typed(origin.column.name)
            raise InputError(
                f"{name} cannot be ranked or added up, because {doubt}. Say how to read it, "
                f"as in strptime({name}, '%d/%m/%Y') for dates or replace({name}, ',', '')::DOUBLE for numbers."
            )

    def _unquote(self, operands: list[Node]) -> None:
        """SQLite and MySQL take "France" for text where no column has that name."""
        if not any(map(self._binder.origin, operands)):
            return
        for node in operands:
            start = node.get("query_location", 0)
            if id(node) in self._unknown and len(node["column_names"]) == 1 and self._text[start : start + 1] == b'"':
                self._unknown.discard(id(node))
                self.notes.append(f'No column is called "{node["column_names"][0]}", so that is taken as text.')
                self._engine.fill(node, literal(node["column_names"][0]))

    def _has_fractions(self, node: Node) -> bool:
        typed = self._typed(node)
        return typed is not None and typed.partly is not None and typed.partly.dtype.is_float()

    def _typed(self, node: Node) -> Typed | None:
        return origin.column.typed if (origin := self._binder.origin(node)) else None


def _is_figure(node: Node) -> bool:
    return bool(constant(node, "INTEGER") or constant(node, "NUMERIC"))


def _operands(node: Node) -> list[Node]:
    return node.get("children") or [node[key] for key in ("input", "left", "right", "lower", "upper") if key in node]


def _pairs(operands: list[Node]) -> Iterator[tuple[Node, ...]]:
    """The first with each of the others, both ways round."""
    for other in operands[1:]:
        yield from permutations([operands[0], other])


def _has_large_integers(typed: Typed) -> bool:
    values = typed.measured
    return typed.digits or (
        values.dtype.is_integer() and not values.is_between(-_EXACT_IN_A_FLOAT, _EXACT_IN_A_FLOAT).all()
    )
