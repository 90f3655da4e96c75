"""Writing SQL, and reading the syntax trees of DuckDB's `json_serialize_sql`."""

import re
from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]

_KEYWORDS = re.compile(
    "all|and|any|array|as|asc|at|both|by|case|cast|check|column|create|default|desc|describe|distinct|do|else|end|false|"
    "for|foreign|from|full|group|having|in|inner|into|is|join|left|like|limit|not|null|offset|on|only|or|order|"
    "outer|pivot|primary|references|right|select|show|similar|some|table|then|to|true|union|unique|using|when|where|window|with"
)


def identifier(name: str) -> str:
    return '"' + _sendable(name).replace('"', '""') + '"'


def as_typed(name: str) -> str:
    """A name as a person would write it in a query: in quotes only where it needs them."""
    is_plain = re.fullmatch(r"[^\W\d]\w*", name) and not _KEYWORDS.fullmatch(name.lower())
    return name if is_plain else identifier(name)


def literal(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return repr(value) if abs(value) != float("inf") else f"'{value}'::DOUBLE"
    pieces = ("'" + piece.replace("'", "''") + "'" for piece in _sendable(str(value), keep_nul=True).split("\0"))
    return " || chr(0) || ".join(pieces)


def _sendable(text: str, keep_nul: bool = False) -> str:
    text = text.encode(errors="replace").decode()
    return text if keep_nul else text.replace("\0", "?")


def children(node: Node | list[Any]) -> Iterator[Node]:
    for value in node.values() if isinstance(node, dict) else node:
        if isinstance(value, dict):
            yield value
        elif isinstance(value, list):
            yield from children(value)


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def arguments_of(call: Node) -> list[Node]:
    return [each["expression"] for each in call["arguments"]]


def function_name(node: Node) -> str:
    """Empty for anything but a call."""
    return str(node["function_name"]).lower() if node.get("class") in ("FUNCTION", "WINDOW") else ""


def rename(call: Node, name: str) -> None:
    call.update(function_name=name, qualified_name={"path": [name]})


def alternatives(node: Node) -> list[Node]:
    """The expressions of which one becomes this one's value."""
    if node["type"] == "CASE_EXPR":
        return [*(check["then_expr"] for check in node["case_checks"]), node["else_expr"]]
    if node["type"] == "OPERATOR_COALESCE":
        return list(node["children"])
    return arguments_of(node)[1:] if function_name(node) == "iif" else []


def constant(node: Node, kind: str) -> str | None:
    """The text of a constant of this kind, such as STRING or INTEGER."""
    is_wanted = node.get("class") == "CONSTANT" and node["literal"]["kind"] == kind
    return str(node["literal"]["text"]) if is_wanted else None


def is_word(node: Node) -> bool:
    """Whether it is constant text that DuckDB could take for no number, date or truth value."""
    text = constant(node, "STRING")
    return text is not None and not re.search(r"\d|^(true|false)$", text)


def become(node: Node, other: Node) -> None:
    """Replaces a node where it stands. It keeps its alias."""
    alias = node.get("alias", "")
    node.clear()
    node.update(other, alias=alias)
