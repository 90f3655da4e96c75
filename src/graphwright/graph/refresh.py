"""Bringing a graph up to date with a newer export, keeping the edits made since the older one.

The edits in the journal are made again on the new export. The graph is then changed into that result.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from graphwright.graph.data import Attributes, GraphData, Link, NodeId
from graphwright.graph.editor import Editor, updated
from graphwright.graph.journal import Change, LinkChange, NodeChange
from graphwright.graph.memory import MemoryStorage
from graphwright.graph.origins import ORIGIN, is_unapproved
from graphwright.graph.undo import standing
from graphwright.graph.values import same

UPDATE = "update"


def refresh(edit: Editor, export: GraphData) -> list[str]:
    """Returns where the export and an edit disagree. The edit wins each time."""
    current = edit.storage.read()
    replay = _Replay(export, current)
    for step in reversed([step for step in standing(edit.storage.steps()) if step.origin != UPDATE]):
        for change in step.changes:
            replay.make(change)
    for change in _difference(current, replay.storage.read()):
        edit.apply(change)
    return replay.conflicts


class _Replay:
    def __init__(self, export: GraphData, current: GraphData) -> None:
        self.storage = MemoryStorage(export)
        self._edit = Editor(self.storage, lambda node: node)
        self._current = MemoryStorage(current)
        self.conflicts: list[str] = []

    def make(self, change: Change) -> None:
        if change.merged_into is not None:
            # The merge itself is made again, so that the export's new links follow it.
            if isinstance(change, NodeChange) and change.after is None and self.storage.node(change.node) is not None:
                self._keep(change.merged_into)
                self._edit.merge_nodes(change.merged_into, change.node)
        elif isinstance(change, NodeChange):
            self._node(change)
        else:
            self._link(change)

    def _node(self, change: NodeChange) -> None:
        theirs = self.storage.node(change.node)
        if change.after is None:
            if theirs is not None:
                self._edit.remove_node(change.node)
        elif theirs is None:
            if change.before is not None:
                self.conflicts.append(f"The export no longer has {change.node}, which stays because it was edited.")
            self._edit.apply(NodeChange(change.node, None, change.after))
        else:
            self._edit.apply(NodeChange(change.node, theirs, self._edited(theirs, change, str(change.node))))

    def _link(self, change: LinkChange) -> None:
        ends = change.source, change.target
        known = Link(*ends, change.before if change.before is not None else change.after or {})
        alike = [link for link in self.storage.links_between(*ends) if link.relation == known.relation]
        theirs = max(alike, key=lambda link: _agreement(link.attributes, known.attributes), default=None)
        if change.after is None:
            if theirs:
                self._edit.apply(LinkChange(*theirs, None))
        elif theirs is None:
            if change.before is not None:
                self.conflicts.append(
                    "The export no longer has {} -> {}, which stays because it was edited.".format(*ends)
                )
            for end in ends:
                self._keep(end)
            self._edit.apply(LinkChange(*ends, None, change.after))
        elif change.before is not None or not is_unapproved(
            change.after.get(ORIGIN)
        ):  # else the export confirms a guess
            self._edit.apply(LinkChange(*theirs, self._edited(theirs.attributes, change, "{} -> {}".format(*ends))))

    def _keep(self, node: NodeId) -> None:
        if self.storage.node(node) is None:
            if (attributes := self._current.node(node)) is not None:
                self.conflicts.append(f"The export no longer has {node}, which stays because an edit needs it.")
            self._edit.apply(NodeChange(node, None, attributes or {}))

    def _edited(self, theirs: Attributes, change: Change, what: str) -> Attributes:
        before, after = change.before or {}, change.after or {}
        edits = {name: after.get(name) for name in before | after if not _equal(before.get(name), after.get(name))}
        for name, ours in edits.items():
            if not _equal(theirs.get(name), before.get(name)) and not _equal(theirs.get(name), ours):
                self.conflicts.append(f"{name} of {what} stays {ours!r}; the export now has {theirs.get(name)!r}.")
        return updated(theirs, edits)


def _equal(first: Any, second: Any) -> bool:
    return same({"": first}, {"": second})


def _agreement(first: Attributes, second: Attributes) -> int:
    return sum(_equal(first.get(name), second.get(name)) for name in first | second) - len(first | second)


def _difference(old: GraphData, new: GraphData) -> Iterator[Change]:
    """The changes that turn `old` into `new`, in an order in which every link has its ends."""
    old_nodes, new_nodes = dict(old.nodes), dict(new.nodes)
    yield from (NodeChange(node, old_nodes.get(node), attributes) for node, attributes in new_nodes.items())

    def key(link: Link) -> tuple[object, str | None]:
        return link[:2] if old.directed else frozenset(link[:2]), link.relation

    unmatched: dict[object, list[Link]] = defaultdict(list)
    for link in old.each_link():
        unmatched[key(link)].append(link)
    different = []
    for link in new.each_link():
        alike = unmatched.get(key(link), [])
        twin = next((place for place, each in enumerate(alike) if same(each.attributes, link.attributes)), None)
        if twin is None:
            different.append(link)
        else:
            del alike[twin]
    for link in different:
        alike = unmatched.get(key(link), [])
        yield LinkChange(*alike.pop(0), link.attributes) if alike else LinkChange(*link[:2], None, link.attributes)
    yield from (LinkChange(*link, None) for links in unmatched.values() for link in links)
    yield from (NodeChange(node, attributes, None) for node, attributes in old_nodes.items() if node not in new_nodes)
