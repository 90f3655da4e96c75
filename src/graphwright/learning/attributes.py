"""Node attributes as categories and numbers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphwright.graph.data import Indices, Nodes
from graphwright.graph.kinds import Kinds
from graphwright.graph.names import SHORT_TEXT
from graphwright.graph.origins import is_unapproved, origin_of
from graphwright.graph.values import plain
from graphwright.learning.matrices import Dense, Sparse, matrix

_MOST_COLUMNS = 12
_MOST_KINDS = 100
_SAMPLE = 100


class Category(NamedTuple):
    column: str
    members: Sparse  # node by value; a list gives a node several
    values: list[Any]


class Number(NamedTuple):
    column: str
    quantiles: Dense  # NaN where a node has no value


def categories(nodes: Nodes, leave_out: Collection[str] = ()) -> list[Category]:
    """Attributes with short values that some nodes share. The best filled come first."""
    found = []
    for column, cells in nodes.columns.items():
        if column in leave_out:
            continue
        held = [(row, value) for row, cell in enumerate(cells) for value in _values(cell)]
        values = [value for value, count in Counter(value for _, value in held).items() if 1 < count < len(nodes)]
        if values:
            codes = {value: code for code, value in enumerate(values)}
            pairs = np.array([(row, codes[value]) for row, value in held if value in codes], dtype=np.int64)
            found.append(Category(column, matrix(pairs[:, 0], pairs[:, 1], (len(nodes), len(values))), values))
    return sorted(found, key=lambda category: -category.members.nnz)[:_MOST_COLUMNS]


def _values(cell: Any) -> list[Any]:
    items = cell if isinstance(cell, list | tuple) else [cell]
    usable = (
        item for item in items if isinstance(item, int) or (isinstance(item, str) and 0 < len(item) <= SHORT_TEXT)
    )
    return list(dict.fromkeys(usable))


def numbers(nodes: Nodes) -> list[Number]:
    """Numbers and dates as quantiles, which makes every scale and outlier harmless."""
    found = []
    for column, cells in nodes.columns.items():
        values = as_numbers(column, cells)
        known = np.sort(values[np.isfinite(values)])
        if 2 * len(known) > len(values) and known[0] < known[-1]:
            middle = (known.searchsorted(values) + known.searchsorted(values, side="right")) / (2 * len(known))
            found.append(Number(column, np.where(np.isfinite(values), middle, np.nan).astype(np.float32)))
    return found[:_MOST_COLUMNS]


def vector_columns(nodes: Nodes) -> dict[str, Dense]:
    """Attributes that hold a list of numbers, such as PyG's `x`. A node without one gets zeros."""
    found = {}
    for column, cells in nodes.columns.items():
        if any(map(is_unapproved, nodes.columns.get(origin_of(column), ()))):
            continue  # written by `embed`, from what is read anyway, and perhaps from a label
        lists = {row: plain(cell) for row, cell in enumerate(cells) if isinstance(cell, list | tuple | np.ndarray)}
        if 2 * len(lists) > len(cells) and len(set(map(len, lists.values()))) == 1:
            values = np.array(list(lists.values()), dtype=None if _all_numbers(lists.values()) else object)
            if values.dtype != object and values.size:
                found[column] = np.zeros((len(cells), values.shape[1]), dtype=np.float32)
                found[column][list(lists)] = np.nan_to_num(np.clip(values, -1e18, 1e18))
    return found


def _all_numbers(lists: Iterable[Sequence[Any]]) -> bool:
    return set(map(type, chain.from_iterable(lists))) <= {int, float}


def as_numbers(name: str, cells: Sequence[Any]) -> NDArray[np.float64]:
    """NaN for a cell that is no number or date. Text counts where the column spells numbers."""
    types = set(map(type, cells))
    if str in types and (spelled := spelled_numbers(name, cells)) is not None:
        cells, types = spelled, {float}
    if types <= {str, type(None)}:
        return np.full(len(cells), np.nan)
    if types <= {float, type(None)}:
        values = np.array(cells, dtype=float)
        return np.where(np.abs(values) < 1e300, values, np.nan)
    return np.array([_as_number(cell) for cell in cells], dtype=float)


def spelled_numbers(name: str, cells: Sequence[Any]) -> list[float] | None:
    """For a column of text such as $9,500.00, its numbers."""
    sample = islice((cell for cell in cells if isinstance(cell, str)), _SAMPLE)
    if not any(len(cell) <= SHORT_TEXT and re.search(r"\d", cell) for cell in sample):
        return None
    from graphwright.graph.typed import typed

    values = typed(name, cells).numbers()
    return values.tolist() if np.isfinite(values).any() else None


def _as_number(cell: Any) -> float:
    cell = plain(cell)
    if isinstance(cell, date):
        return cell.toordinal()
    return float(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) and abs(cell) < 1e300 else np.nan


def kinds(found: Kinds) -> Indices:
    """Each node's kind as its place in the alphabet, and -1 where it has none."""
    names = sorted(filter(None, found.groups))
    codes = np.full(len(found.codes), -1)
    for code, name in enumerate(names if len(names) <= _MOST_KINDS else []):
        codes[found.groups[name]] = code
    return codes
