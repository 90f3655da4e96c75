"""Results as tables for a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

from graphwright.files import atomic_path, check_writable
from graphwright.graph.data import Columns
from graphwright.operations.links import Suggestion
from graphwright.operations.query import QueryResult
from graphwright.operations.review import Waiting

_SUFFIXES = (".csv", ".tsv", ".xlsx")


def check_table(path: Path, force: bool) -> None:
    check_writable(path, force, _SUFFIXES)


def save_links(links: Sequence[Suggestion] | Sequence[Waiting], path: Path) -> None:
    fields = ("source", "source_name", "relation", "target", "target_name", "confidence")
    columns: Columns = {name: [getattr(link, name) for link in links] for name in fields}
    facts = (
        [link.reason, *link.evidence] if isinstance(link, Waiting) else [each.text for each in link.evidence or []]
        for link in links
    )
    _save(columns | {"evidence": [" ".join(each) for each in facts]}, "links", path)


def save_rows(result: QueryResult, path: Path) -> None:
    """A header that repeats gets a number, as most programs need them to differ."""
    columns: Columns = {}
    for name, cells in zip(result.columns, result.by_column(), strict=True):
        spellings = (name, *(f"{name}_{number}" for number in range(2, len(columns) + 2)))
        columns[next(each for each in spellings if each not in columns)] = cells
    _save(columns, "query", path)


def _save(columns: Columns, sheet: str, path: Path) -> None:
    from graphwright.formats.tables.writing import write_table

    with atomic_path(path) as scratch, scratch.open("wb") as file:
        write_table(columns, sheet, path.suffix.lower(), file)
