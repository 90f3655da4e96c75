"""Habits from SQLite and MySQL that DuckDB would refuse, or read in another way."""

import re

from graphwright.queries.binder import Binder
from graphwright.queries.catalog import Catalog
from graphwright.queries.engine import Engine
from graphwright.queries.syntax import Node, arguments_of, constant, function_name, identifier, rename

# DuckDB reserves these, but a table in another database may be called so.
_FREE_ELSEWHERE = "show|describe|summarize|pivot|unpivot|analyse|authorization|collation|similar|overlaps|freeze|binary"
_PHRASES = re.compile(
    r"""'[^']*'|"[^"]*"|--.*|/\*(?s:.*?)\*/"""  # passed over
    r"|`(?P<ticked>[^`]+)`"
    r"|(?<![\w\])'\"])\[(?P<bracketed>[\d ]*[^\W\d][^\][,'\":]*)\]"
    r"|\bLIMIT\s+(?P<skipped>\d+)\s*,\s*(?P<kept>\d+)"
    rf"|(?<=[\s,(])(?P<word>{_FREE_ELSEWHERE})\b(?!\s*\(|\s+TO\b)"
    r"|(?<![\w.])(?P<date>date)\s*\(",  # DuckDB's parser turns this into a cast
    re.IGNORECASE,
)
_LIKES = {"~~": "~~*", "!~~": "!~~*", "like_escape": "ilike_escape", "not_like_escape": "not_ilike_escape"}
LIKES = (*_LIKES, *_LIKES.values())
_OF_SEVERAL = {"max": "greatest", "min": "least"}
_TRUTHS = ("COMPARISON", "CONJUNCTION", "BETWEEN")


def respelled(sql: str, catalog: Catalog) -> str:
    """Brackets are a list to DuckDB, so they hold a name only on a graph from SQLite."""

    def phrase(found: re.Match[str]) -> str:
        if found["ticked"] or (found["bracketed"] and catalog.from_sqlite):
            return identifier(found["ticked"] or found["bracketed"])
        if found["word"] and found["word"].lower() in (table.name.lower() for table in catalog.tables):
            return identifier(found["word"])
        if found["kept"]:
            return f"LIMIT {found['kept']} OFFSET {found['skipped']}"
        return "_date(" if found["date"] else found[0]

    return _PHRASES.sub(phrase, sql)


def translate(binder: Binder, engine: Engine, from_sqlite: bool) -> None:
    for node, _ in binder.expressions:
        if node["class"] == "CAST":
            _cast(node, engine, from_sqlite)
        elif function_name(node) and node["arguments"]:
            _call(node, binder, engine, from_sqlite)


def _cast(node: Node, engine: Engine, from_sqlite: bool) -> None:
    wanted = node["type_expr"]
    if wanted["type_name"] in ("FLOAT", "DECIMAL") and not wanted["children"]:  # to DuckDB, 32 bits and 3 decimals
        wanted.update(type_name="DOUBLE", qualified_name={"path": ["DOUBLE"]})
    elif wanted["type_name"] in ("INTEGER", "BIGINT") and from_sqlite:
        wanted.update(type_name="BIGINT", qualified_name={"path": ["BIGINT"]})
        engine.fill(node["child"], "_truncated(_)")


def _call(node: Node, binder: Binder, engine: Engine, from_sqlite: bool) -> None:
    name, arguments = function_name(node), arguments_of(node)
    if name in _LIKES and from_sqlite:
        rename(node, _LIKES[name])
    elif name in _OF_SEVERAL and len(arguments) > 1 and (from_sqlite or not constant(arguments[1], "INTEGER")):
        rename(node, _OF_SEVERAL[name])  # to DuckDB, max(x, 3) is the three largest
    elif name == "strftime" and len(arguments) > 1 and (form := constant(arguments[0], "STRING")) and "%" in form:
        rename(node, "_seconds" if form == "%s" else "_formatted")
    elif name == "avg" and _is_truth(arguments[0], binder):
        engine.fill(arguments[0], "_::INTEGER")


def _is_truth(node: Node, binder: Binder) -> bool:
    if origin := binder.origin(node):
        return origin.column.typed.values.dtype.to_python() is bool
    return node["class"] in _TRUTHS or node["type"].startswith(("OPERATOR_IS_", "COMPARE_"))
