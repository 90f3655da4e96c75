"""Finding each node again in a newer export, where its id may have gone to another.

Ids are trusted unless a table has no key, or the nodes show that they were numbered afresh.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

from graphwright.errors import InputError
from graphwright.graph.data import Attributes, GraphData, NodeId, has_any
from graphwright.graph.names import fold, may_be_one, slips
from graphwright.graph.texts import NodeTexts
from graphwright.graph.values import comparable

type Key = Callable[[_Side, int], Hashable]
type Pairs = dict[int, int]  # from rows of the older export to rows of the newer
type Edited = Mapping[NodeId, Attributes]  # the nodes that edits touch, as they are now


class _Side:
    """One of the two exports."""

    def __init__(self, data: GraphData, name: Sequence[str]) -> None:
        self.data, self.ids = data, data.nodes.ids
        self.texts = NodeTexts(data.nodes, [each for each in name if each in data.nodes.columns])
        self.names = [" ".join(each.casefold().split()) for each in self.texts.given_names]
        self.groups = {kind: rows.tolist() for kind, rows in self.texts.kinds.groups.items()}
        self.cells: list[tuple[Hashable, ...]] = [()] * len(self.ids)  # of the attributes that both exports have
        self.labels: list[Hashable] = []  # by which a node's neighbours know it
        keyless = (table for table in data.tables if all(column.place != "id" for column in table.columns))
        self.keyless = {kind for table in keyless for kind in table.kinds or ()}

    def attributes(self, kind: str | None) -> list[str]:
        """Those that tell what a node is. One that only repeats the id does not."""
        rows, columns = self.texts.kinds.groups[kind], self.data.nodes.columns
        known = {*self.texts.namings[kind].name_columns, self.texts.kinds.column}
        return [
            name
            for name, cells in columns.items()
            if name not in known
            and has_any(cells, rows)
            and any(str(cells[row]) != str(self.ids[row]).rpartition(":")[2] for row in self.groups[kind])
        ]

    @cached_property
    def _ends(self) -> dict[int, list[tuple[str | None, bool, int]]]:
        found = defaultdict(list)
        for (source, target), relation in zip(self.data.links.pairs(), self.data.links.relations, strict=True):
            found[source].append((relation, True, target))
            found[target].append((relation, not self.data.directed, source))
        return found

    def links(self, row: int, only_outgoing: bool = False) -> frozenset[Hashable]:
        ends = (each for each in self._ends.get(row, ()) if each[1] or not only_outgoing)
        return frozenset((relation, is_outgoing, self.labels[other]) for relation, is_outgoing, other in ends)

    def id_widths(self, kind: str | None) -> set[int]:
        """Of how many cells the ids are made. The same several in both exports are a composite key."""
        return {len(re.split(r"(?<!\\),", self.data.nodes.id_strings[row])) for row in self.groups[kind]}


def _name(side: _Side, row: int) -> Hashable:
    return side.names[row]


def _row(side: _Side, row: int) -> Hashable:
    return side.names[row], side.cells[row], side.links(row, only_outgoing=True)


def _everything(side: _Side, row: int) -> Hashable:
    return side.names[row], side.cells[row], side.links(row)


# For nodes that have changed, from the surest sign to the least sure. An empty key tells nothing.
_LIKELY: list[Key] = [
    lambda side, row: side.names[row] and (side.names[row], side.cells[row]),
    lambda side, row: side.names[row] and (side.names[row], side.links(row)),
    _name,
    lambda side, row: side.names[row] and side.cells[row] and side.links(row) and (side.cells[row], side.links(row)),
]


class Matching(NamedTuple):
    ids: dict[NodeId, NodeId]  # for each node whose id changes
    found: set[NodeId]  # the older ids of the nodes that the export still has
    conflicts: list[str]


def match(old: GraphData, export: GraphData, edited: Edited, name: Sequence[str]) -> Matching:
    """An edited node that lost its id to another gets an unused one."""
    before, now = _Side(old, name), _Side(export, name)
    kinds = [kind for kind in before.groups if kind in now.groups]
    _describe(before, now, kinds)
    placed = [kind for kind in kinds if _has_places_for_ids(before, now, kind)]
    renumbered = [kind for kind in kinds if kind not in placed and _is_renumbered(before, now, kind)]
    pairs: Pairs = {}
    for kind in renumbered:
        pairs |= _followed(before, now, kind, edited)
    taken = set(pairs.values())
    for kind in before.groups.keys() - {*placed, *renumbered}:
        for row in before.groups[kind]:
            other = export.nodes.rows.get(before.ids[row])
            if other is not None and other not in taken and _is_same(before, row, now, other, edited):
                pairs[row] = other
    before.labels = [pairs.get(row, label) for row, label in enumerate(before.labels)]
    now.labels = [*range(len(now.ids))]
    for kind in placed:
        pairs |= _followed(before, now, kind, edited)
    moved = {before.ids[row]: now.ids[other] for row, other in pairs.items() if before.ids[row] != now.ids[other]}
    conflicts = []
    if len(moved) == 1 and (node := next(iter(moved))) in edited and node in export.nodes.rows:
        # One node with a new id looks just like one that was renamed, and whose name a newcomer has taken.
        was, has = before.texts.names[old.nodes.rows[node]], now.texts.names[export.nodes.rows[node]]
        conflicts.append(f"{node} was {was} and is now {has}. The edits went with {was}, to {moved[node]}.")
    for row, node in enumerate(before.ids):
        if row not in pairs and node in edited and node in export.nodes.rows:
            unused = (f"{node} ({number})" for number in count(2))
            moved[node] = next(each for each in unused if each not in old.nodes.rows and each not in export.nodes.rows)
            if before.names[row]:
                was, has = before.texts.names[row], now.texts.names[export.nodes.rows[node]]
                conflicts.append(f"{node} was {was} and is now {has}. The edits stay with {was}, as {moved[node]}.")
    return Matching(moved, {before.ids[row] for row in pairs}, conflicts)


def _describe(before: _Side, now: _Side, kinds: Iterable[str | None]) -> None:
    for kind in kinds:
        shared = sorted({*before.attributes(kind)} & {*now.attributes(kind)})
        for side in (before, now):
            columns = [side.data.nodes.columns[name] for name in shared]
            for row in side.groups[kind]:
                side.cells[row] = tuple(comparable(cells[row]) for cells in columns)
    for side in (before, now):
        side.labels = [
            name or (cells if _may_be_a_number(node) else node)
            for node, name, cells in zip(side.ids, side.names, side.cells, strict=True)
        ]


def _may_be_a_number(node: NodeId) -> bool:
    return any(map(str.isdigit, str(node)))


def _has_places_for_ids(before: _Side, now: _Side, kind: str | None) -> bool:
    """The rows of a table without a key go by their places, or by as many cells as told them apart."""
    if kind not in now.keyless:
        return kind in before.keyless
    return (widths := now.id_widths(kind)) == {1} or not widths <= before.id_widths(kind)


def _is_renumbered(before: _Side, now: _Side, kind: str | None) -> bool:
    """A node that is dropped, and a namesake with a new id, do not show that."""
    rows, others = before.groups[kind], now.groups[kind]
    has_names = any(before.names[row] for row in rows)
    if not any(_may_be_a_number(before.ids[row]) for row in rows):
        return False
    pairs = _unique_pairs(before, rows, now, others, _name) if has_names else {}
    if len(pairs) < len(rows):
        pairs = _unique_pairs(before, rows, now, others, _row) | pairs
    moved = [(row, other) for row, other in pairs.items() if _has_moved(before, row, now, other)]
    is_reused = any(
        before.ids[row] in now.data.nodes.rows or now.ids[other] in before.data.nodes.rows for row, other in moved
    )
    is_no_chance = has_names or 2 * len(pairs) >= min(len(rows), len(others))
    return is_no_chance and (is_reused or 2 * len(moved) > max(len(pairs), 2))


def _has_moved(before: _Side, row: int, now: _Side, other: int) -> bool:
    """Not if the node that has its id now is more like it: then only its name has gone to another."""
    heir = now.data.nodes.rows.get(before.ids[row])
    return heir != other and (heir is None or _kept(before, row, now, heir) <= _kept(before, row, now, other))


def _grouped(side: _Side, rows: Iterable[int], key: Key) -> dict[Hashable, list[int]]:
    found = defaultdict(list)
    for row in rows:
        found[key(side, row)].append(row)
    return found


def _unique_pairs(before: _Side, rows: Iterable[int], now: _Side, others: Iterable[int], key: Key) -> Pairs:
    theirs = _grouped(now, others, key)
    groups = _grouped(before, rows, key).items()
    return {own[0]: theirs[each][0] for each, own in groups if each and len(own) == 1 == len(theirs.get(each, ()))}


def _followed(before: _Side, now: _Side, kind: str | None, edited: Edited) -> Pairs:
    rows, others = dict.fromkeys(before.groups[kind]), dict.fromkeys(now.groups[kind])
    pairs: Pairs = {}

    def take(found: Pairs) -> None:
        for row, other in found.items():
            pairs[row] = other
            del rows[row], others[other]

    take(_twins(before, rows, now, others, _everything))
    take(_unique_pairs(before, rows, now, others, _row))
    take(_twins(before, [row for row in rows if not before.names[row]], now, others, _row))
    for key in _LIKELY:
        take(_unique_pairs(before, rows, now, others, key))
    namesakes = _grouped(now, others, _name)
    for row in list(rows):
        if before.names[row] in namesakes and before.names[row] and before.ids[row] in edited:
            raise InputError(
                f"The export numbers its rows afresh, and it cannot be told which of them is the "
                f"{before.texts.names[row]} that was edited. Export the rows with their old ids, "
                "or undo that edit in the store."
            )
        other = now.data.nodes.rows.get(before.ids[row])
        if other is not None and other in others and _is_respelled(before, row, now, other):
            take({row: other})
    return pairs


def _twins(before: _Side, rows: Iterable[int], now: _Side, others: Iterable[int], key: Key) -> Pairs:
    """Nodes that nothing tells apart keep their ids where they can, and else their order."""
    pairs: Pairs = {}
    theirs = _grouped(now, others, key)
    for each, own in _grouped(before, rows, key).items():
        by_id = {now.ids[other]: other for other in theirs.get(each, ())}
        pairs |= {row: by_id.pop(before.ids[row]) for row in own if before.ids[row] in by_id}
        pairs |= dict(zip((row for row in own if row not in pairs), by_id.values(), strict=False))
    return pairs


def _is_same(before: _Side, row: int, now: _Side, other: int, edited: Edited) -> bool:
    """Whether a node that keeps its id is at most renamed, and not replaced."""
    old, new, node = before.names[row], now.names[other], before.ids[row]
    if old == new or not old or not new or not _may_be_a_number(node):
        return True
    own = " ".join(str(edited.get(node, {}).get(each, "")) for each in before.texts.name_columns)
    is_as_edited = _words(own) == _words(new) and may_be_one(own, new)
    return is_as_edited or _is_respelled(before, row, now, other) or _kept(before, row, now, other) > 0.5


def _is_respelled(before: _Side, row: int, now: _Side, other: int) -> bool:
    """Maria and Mario are much alike too, so the rest must not speak against it."""
    shorter, longer = sorted((before.names[row], now.names[other]), key=len)
    if not shorter or not may_be_one(shorter, longer) or re.findall(r"\d+", shorter) != re.findall(r"\d+", longer):
        return False
    is_close = fold(longer).startswith(fold(shorter)) or bool(slips(shorter, [fold(longer)]))
    is_unopposed = not _features(before, row) or _kept(before, row, now, other) >= 0.5
    return _words(shorter) == _words(longer) or (is_close and is_unopposed)


def _words(name: str) -> list[str]:
    return sorted(fold(name).replace(",", " ").replace(".", " ").split())


def _features(side: _Side, row: int) -> set[Hashable]:
    return {*enumerate(side.cells[row]), *side.links(row)}


def _kept(before: _Side, row: int, now: _Side, other: int) -> float:
    """The share of one node's attributes and links that the other has too."""
    return len((ours := _features(before, row)) & _features(now, other)) / max(len(ours), 1)
