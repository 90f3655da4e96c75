"""Finding nodes by name while they are being edited, without indexing them all again after each edit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from graphwright.graph.data import Attributes, NodeId, find_column, row_of
from graphwright.graph.names import Names, fold, marks_agree
from graphwright.graph.text_safety import one_line
from graphwright.graph.texts import local_name
from graphwright.graph.values import as_text, items_of, same

_STALE = 10  # it is built again once one node in so many has changed, which keeps the cost of an edit constant


class _Changed(NamedTuple):
    attributes: Attributes | None
    spellings: tuple[list[str], list[str]]  # its names, and its identifiers


class Directory:
    """The names at one moment, with the nodes that have changed since on top."""

    def __init__(self, names: Names) -> None:
        self._names, self._nodes = names, names.texts.nodes
        self._changed: dict[NodeId, _Changed] = {}
        self._by_spelling: dict[str, set[NodeId]] = defaultdict(set)
        self._attribute_names: dict[str, None] = {}
        self.texts, self.is_stale = names.texts, False

    def note(self, node: NodeId, attributes: Attributes | None) -> None:
        """`attributes` are the node's new ones, or None if it is gone."""
        self.is_stale = self.is_stale or len(self._changed) * _STALE >= len(self._nodes)
        if self.is_stale:
            return
        own = ([], []) if attributes is None else self._spellings(node, attributes)
        self._changed[node] = _Changed(attributes, own)
        self._attribute_names |= dict.fromkeys(attributes or ())
        for spelling in (*own[0], *own[1]):
            self._by_spelling[fold(spelling)].add(node)

    def find(self, wanted: NodeId, current: Callable[[NodeId], Attributes | None]) -> NodeId | None:
        """The one node that it plainly means. Where there are none or several, only the whole index can say more."""
        found = self.matches(str(wanted))
        if not all(same(current(node), self._attributes(node)) for node in found):  # as NetworkX allows
            self.is_stale = True
            return None
        return found[0] if len(found) == 1 else None

    def _attributes(self, node: NodeId) -> Attributes | None:
        return (
            self._changed[node].attributes
            if node in self._changed
            else row_of(self._nodes.columns, self._nodes.rows[node])
        )

    def label(self, node: NodeId) -> str | None:
        """Its name, if that alone finds it. A node that is gone goes by its id."""
        if (node not in self._changed and node not in self._nodes.rows) or self._attributes(node) is None:
            return str(node)
        if node not in self._changed:
            label: str | None = self._names.labels[self._nodes.rows[node]]
        else:
            label = self._changed[node].spellings[0][-1]
            label = label if label == one_line(label) and (label != str(node) or not self.texts.prose_columns) else None
        return label if label and self.matches(label) == [node] else None

    def values(self, attribute: str) -> tuple[str, Iterator[Any]]:
        """The graph's own spelling of an attribute, and its values."""
        name = find_column([*self._nodes.columns, *self._attribute_names], [attribute]) or attribute
        cells = zip(self._nodes.ids, self._nodes.columns.get(name, ()), strict=False)
        unchanged = (cell for node, cell in cells if node not in self._changed)
        changed = ((each.attributes or {}).get(name) for each in self._changed.values())
        return name, (cell for cell in chain(unchanged, changed) if cell is not None)

    def matches(self, text: str) -> list[NodeId]:
        """The nodes with this id or name, or else with this identifier."""
        folded = fold(text)
        for place, rows in enumerate((self._names.called, self._names.identified)):
            unchanged = [node for row in rows(text) if (node := self._nodes.ids[row]) not in self._changed]
            changed = [
                node
                for node in self._by_spelling.get(folded, ())
                if any(
                    fold(each) == folded and marks_agree(text, each) for each in self._changed[node].spellings[place]
                )
            ]
            if unchanged or changed:
                return unchanged + changed
        return []

    def _spellings(self, node: NodeId, attributes: Attributes) -> tuple[list[str], list[str]]:
        texts = self.texts
        kind = attributes.get(texts.kinds.column or "")
        naming = texts.namings.get(None if kind is None else as_text(kind))
        if naming is None or (not naming.names and attributes.keys() - self._nodes.columns.keys()):
            self.is_stale = True  # a new kind or attribute may change what names a node
            return [], []
        name = next(filter(None, (_joined(attributes.get(each) for each in parts) for parts in naming.names)), "")
        cells = (attributes.get(column) for column in self._names.identifying([*self._nodes.columns, *attributes]))
        identifiers = [each for cell in cells for each in items_of(cell) if isinstance(each, str)]
        return [str(node), name or local_name(str(node))], identifiers


def _joined(parts: Iterable[object]) -> str:
    return " ".join(filter(None, (as_text(each).strip() for each in parts if each is not None)))
