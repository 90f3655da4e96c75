"""Bringing a graph up to date with a newer export, keeping the edits made since the older one.

The edits in the journal are made again on the new export. The graph is then changed into that result.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from graphwright.errors import InputError
from graphwright.graph.data import Attributes, GraphData, Link, NodeId, Nodes
from graphwright.graph.editor import Editor, updated
from graphwright.graph.journal import UPDATE, Change, LinkChange, NodeChange, Step, inverse
from graphwright.graph.memory import MemoryStorage
from graphwright.graph.origins import ORIGIN, is_unapproved
from graphwright.graph.renumbering import keyless_kinds, with_old_ids
from graphwright.graph.undo import standing
from graphwright.graph.values import comparable, same

_SHARED_IDS = 0.25  # an export with fewer of the graph's ids has other ids, and no edit would find its place


def refresh(edit: Editor, export: GraphData) -> list[str]:
    """Returns where the export and an edit disagree. The edit wins each time."""
    current = edit.storage.read()
    edits = [step for step in standing(edit.storage.steps()) if step.origin != UPDATE]
    export = _with_ids_of(current, export, edits)
    if edits:
        if keyless_kinds(export) or keyless_kinds(current):
            links = (each for step in edits for each in step.changes if isinstance(each, LinkChange))
            edited = {*_edited_nodes(edits), *(end for each in links for end in (each.source, each.target))}
            export = with_old_ids(export, _without(edits, current), edited)
        _check_alike(current, export, edits)
    replay = _Replay(export, current)
    for step in reversed(edits):
        for change in step.changes:
            replay.make(change)
    for change in _difference(current, replay.storage.read()):
        edit.apply(change)
    if export.tables and export.tables != current.tables:
        edit.storage.set_tables(export.tables)
    return replay.conflicts


def _without(edits: list[Step], current: GraphData) -> GraphData:
    replay = _Replay(current, current)
    for change in (change for step in edits for change in reversed(step.changes)):
        replay.make(replace(inverse(change), merged_into=None))
    return replay.storage.read()


def _edited_nodes(edits: list[Step]) -> dict[NodeId, NodeChange]:
    """The earliest change to each node."""
    return {each.node: each for step in edits for each in reversed(step.changes) if isinstance(each, NodeChange)}


def _with_ids_of(current: GraphData, export: GraphData, edits: list[Step]) -> GraphData:
    """The node 7 is still itself when a text file calls it "7"."""
    known = {*current.nodes.ids, *_edited_nodes(edits)}
    spelled = {str(node): node for node in known if node not in export.nodes.rows}
    ids = [node if node in known else spelled.pop(str(node), node) for node in export.nodes.ids]
    return replace(export, nodes=Nodes(ids, export.nodes.columns))


def _check_alike(current: GraphData, export: GraphData, edits: list[Step]) -> None:
    edited = _edited_nodes(edits)
    imported = [node for node in current.nodes.ids if node not in edited] + [
        node for node, change in edited.items() if change.before is not None
    ]
    if sum(node in export.nodes.rows for node in imported) < _SHARED_IDS * min(
        len(imported), max(1, len(export.nodes))
    ):
        cause = f"hardly any of the graph's ids, such as {imported[0]!r}"
    elif (
        len(export.links)
        and not any(export.links.relations)
        and 2 * sum(map(bool, current.links.relations)) > len(current.links) + sum(len(step.changes) for step in edits)
    ):
        cause = "none of the graph's relations"
    else:
        return
    raise InputError(
        f"The export has {cause}, so the edits cannot be kept. Read it with the options that you first used."
    )


class _Replay:
    def __init__(self, export: GraphData, current: GraphData) -> None:
        self.storage = MemoryStorage(export)
        self._edit = Editor(self.storage, lambda node: node)
        self._current = MemoryStorage(current)
        self.conflicts: list[str] = []

    def make(self, change: Change) -> None:
        if change.merged_into is not None:
            # The merge itself is made again, so that the export's new links follow it.
            if isinstance(change, NodeChange) and change.after is None:
                if self.storage.node(change.node) is None:  # what it handed over stays
                    self._edit.apply(NodeChange(change.node, None, change.before))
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
        theirs = self._counterpart(change)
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
        # A model's guess that the export confirms becomes the export's own link.
        elif change.before is not None or not is_unapproved(change.after.get(ORIGIN)):
            self._edit.apply(LinkChange(*theirs, self._edited(theirs.attributes, change, "{} -> {}".format(*ends))))

    def _counterpart(self, change: LinkChange) -> Link | None:
        """The export's version of an edited link. Among parallel links, only an exact match is taken for it."""
        between = self.storage.links_between(change.source, change.target)
        for attributes in (each for each in (change.before, change.after) if each is not None):
            alike = [link for link in between if link.relation == Link(None, None, attributes).relation]
            if found := [link for link in alike if same(link.attributes, attributes)] or (
                alike if len(alike) == 1 else []
            ):
                return found[0]
        return None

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


def _equal(first: object, second: object) -> bool:
    return comparable(first) == comparable(second)


def _difference(old: GraphData, new: GraphData) -> Iterator[Change]:
    """The changes that turn `old` into `new`, in an order in which every link has its ends."""
    old_nodes, new_nodes = dict(old.nodes), dict(new.nodes)
    yield from (NodeChange(node, old_nodes.get(node), attributes) for node, attributes in new_nodes.items())

    def content(link: Link) -> object:
        return link.key(old.directed), *((name, comparable(link.attributes[name])) for name in sorted(link.attributes))

    twins: dict[object, list[Link]] = defaultdict(list)
    for link in old.each_link():
        twins[content(link)].append(link)
    different = []
    for link in new.each_link():
        if equal := twins.get(content(link)):
            equal.pop()
        else:
            different.append(link)
    unmatched: dict[object, list[Link]] = defaultdict(list)
    for link in chain.from_iterable(twins.values()):
        unmatched[link.key(old.directed)].append(link)
    for link in different:
        alike = unmatched.get(link.key(old.directed), [])
        yield LinkChange(*alike.pop(0), link.attributes) if alike else LinkChange(*link[:2], None, link.attributes)
    yield from (LinkChange(*link, None) for links in unmatched.values() for link in links)
    yield from (NodeChange(node, attributes, None) for node, attributes in old_nodes.items() if node not in new_nodes)
