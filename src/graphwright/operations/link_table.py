"""Suggested links as a table for a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

from graphwright.files import atomic_path, check_writable
from graphwright.graph.data import Columns
from graphwright.operations.links import Suggestion
from graphwright.operations.review import Waiting

_SUFFIXES = (".csv", ".tsv", ".xlsx")


def check_table(path: Path, force: bool) -> None:
    check_writable(path, force, _SUFFIXES)


def save_table(links: Sequence[Suggestion] | Sequence[Waiting], path: Path) -> None:
    from graphwright.formats.tables.writing import write_table

    fields = ("source", "source_name", "relation", "target", "target_name", "confidence")
    columns: Columns = {name: [getattr(link, name) for link in links] for name in fields}
    facts = (
        [link.reason, *link.evidence] if isinstance(link, Waiting) else [each.text for each in link.evidence or []]
        for link in links
    )
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        write_table(columns | {"evidence": [" ".join(each) for each in facts]}, path.suffix.lower(), file)
