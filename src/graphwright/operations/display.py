"""A result as HTML, for a notebook."""

from collections.abc import Sequence
from html import escape
from typing import Any

_ROWS = 20
_LETTERS = 300


def as_html(fields: dict[str, Any]) -> str:
    """Lists of records become tables, and the other fields a table before them."""
    tables = {
        name: value
        for name, value in fields.items()
        if value and isinstance(value, list) and isinstance(value[0], dict)
    }
    plain = [
        f"<tr><th>{escape(name)}</th><td>{_cell(value)}</td></tr>"
        for name, value in fields.items()
        if name not in tables and value not in (None, [], {})
    ]
    return f"<table>{''.join(plain)}</table>" + "".join(_table(name, rows) for name, rows in tables.items())


def table_as_html(columns: Sequence[str], rows: Sequence[Sequence[Any]], notes: Sequence[str]) -> str:
    size = f"The first {_ROWS} of {len(rows):,} rows." if len(rows) > _ROWS else ""
    return _grid(" ".join([size, *notes]).strip(), columns, rows[:_ROWS])


def _table(name: str, rows: list[dict[str, Any]]) -> str:
    columns = list(dict.fromkeys(key for row in rows[:_ROWS] for key, value in row.items() if value not in (None, [])))
    caption = name + (f": the first {_ROWS} of {len(rows):,}" if len(rows) > _ROWS else "")
    return _grid(caption, columns, [[row.get(column) for column in columns] for row in rows[:_ROWS]])


def _grid(caption: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    head = "".join(f"<th>{escape(column)}</th>" for column in columns)
    body = "".join("<tr>" + "".join(f"<td>{_cell(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><caption>{escape(caption)}</caption><tr>{head}</tr>{body}</table>"


def _cell(value: Any) -> str:
    def text(item: Any) -> str:
        if isinstance(item, dict):
            return (
                item.get("text")
                or item.get("reading")
                or ", ".join(f"{key}: {text(each)}" for key, each in item.items())
            )
        return "; ".join(map(text, item)) if isinstance(item, list) else "" if item is None else str(item)

    whole = str(text(value))
    return escape(whole[:_LETTERS] + "…" * (len(whole) > _LETTERS))
