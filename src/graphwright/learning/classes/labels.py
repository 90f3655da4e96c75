"""The labels that a graph has, as codes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import Indices, Nodes, find_column
from graphwright.graph.names import fold
from graphwright.graph.origins import MODEL_PREFIX, origin_of
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import as_text, plain
from graphwright.progress import note

MOST_CLASSES = 1000


class Labels(NamedTuple):
    classes: list[Any]  # as the graph spells them
    rows: Indices
    codes: Indices


def companions(column: str) -> tuple[str, str]:
    """The attributes that say where a written label came from, and how sure it is."""
    return origin_of(column), f"{column}_confidence"


def guess_mark(label: Any) -> str:
    """It holds the guess, so that a label which a person has changed since is no longer taken for one."""
    return f"{MODEL_PREFIX}classify:{as_text(_whole(label))}"


def without_labels(graph: Snapshot, column: str | None) -> Snapshot:
    """So that no text or feature gives a label away."""
    if column is None or column not in graph.nodes.columns:
        return graph
    return graph.remember(("without", column), lambda: graph.without((column, *companions(column))))


def _whole(cell: Any) -> Any:
    return int(cell) if isinstance(cell := plain(cell), float) and cell.is_integer() else cell


def read_labels(nodes: Nodes, column: str | None, listed: Sequence[str] = ()) -> Labels:
    """A label that a model wrote and nobody approved counts as blank."""
    cells = [_whole(cell) for cell in nodes.columns.get(column or "", ())]
    origins = nodes.columns.get(find_column(nodes.columns, companions(column or "")[:1]) or "") or [None] * len(cells)
    given = {
        row: cell[0] if isinstance(cell, list) and len(cell) == 1 else cell
        for row, cell in enumerate(cells)
        if cell not in (None, []) and cell == cell and as_text(cell).strip() and origins[row] != guess_mark(cell)
    }
    if several := [row for row, cell in given.items() if isinstance(cell, list | dict)]:
        raise InputError(f"{nodes.id_strings[several[0]]} has several labels in {column}. A node can have only one.")
    spellings: dict[str, list[Any]] = {}
    for label in [*(label for label, _ in Counter(given.values()).most_common()), *given.values(), *listed]:
        spellings.setdefault(fold(as_text(label)), []).append(label)
    if merged := [" and ".join(map(repr, each)) for each in spellings.values() if len(set(map(as_text, each))) > 1]:
        note(f"Taking as one class: {'; '.join(merged[:5])}{' and more' * (len(merged) > 5)}.")
    if len(spellings) > MOST_CLASSES:
        raise InputError(
            f"There are {len(spellings):,} classes, and the limit is {MOST_CLASSES:,}. Is {column} a label?"
        )
    codes = {key: code for code, key in enumerate(spellings)}
    return Labels(
        [each[0] for each in spellings.values()],
        np.array(list(given), dtype=np.int64),
        np.array([codes[fold(as_text(label))] for label in given.values()], dtype=np.int64),
    )
