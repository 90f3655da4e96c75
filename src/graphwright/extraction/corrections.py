"""What people have changed in extracted facts, which reading a document again must respect."""

from collections.abc import Iterable

from graphwright.graph.citations import sources_of
from graphwright.graph.data import Link, NodeId
from graphwright.graph.editor import ALIASES
from graphwright.graph.journal import Change, LinkChange, NodeChange
from graphwright.graph.origins import EXTRACTED, mark_in
from graphwright.graph.sameness import name_key
from graphwright.graph.standing import Standing
from graphwright.graph.values import items_of


class Corrections:
    def __init__(self, newest_first: Iterable[Standing]) -> None:
        self.edited_nodes: set[NodeId] = set()
        self._removed_names: set[str] = set()
        self._edited: set[tuple[NodeId, NodeId, str]] = set()
        self._removed: set[tuple[NodeId, NodeId, str]] = set()
        for each in reversed(list(newest_first)):
            # Extraction merges spellings too, and moves their links and marks beforehand.
            is_a_merge = any(change.merged_into is not None for change in each.meant)
            if is_a_merge and all(change.merged_into is not None for change in each.meant):
                self.edited_nodes.add(each.meant[0].merged_into)
            for change in each.meant:
                if change.merged_into is not None:
                    self._note_merge(change)
                elif is_a_merge and each.step.origin.endswith("merge_nodes"):
                    continue
                elif isinstance(change, NodeChange):
                    self._note_node(change)
                else:
                    self._note_link(change)

    def has_removed(self, link: Link) -> bool:
        return _key(link) in self._removed

    def has_removed_a_node_called(self, name: str) -> bool:
        return name_key(name) in self._removed_names

    def has_edited(self, link: Link) -> bool:
        return _key(link) in self._edited

    def _note_merge(self, change: Change) -> None:
        if isinstance(change, NodeChange) and change.after is None:
            for keys in (self._edited, self._removed):
                keys |= {_merged(key, change) for key in keys if change.node in key[:2]}
            if change.node in self.edited_nodes:
                self.edited_nodes.add(change.merged_into)

    def _note_node(self, change: NodeChange) -> None:
        if change.after is not None:
            self.edited_nodes.add(change.node)
            self._removed_names.discard(name_key(str(change.node)))
        elif mark_in(change.before or {}) == EXTRACTED:
            names = [change.node, *items_of((change.before or {}).get(ALIASES))]  # an extracted node's id is its name
            self._removed_names |= {name_key(str(each)) for each in names}

    def _note_link(self, change: LinkChange) -> None:
        if change.before is not None and sources_of(change.before):
            self._removed.add(_key(Link(change.source, change.target, change.before)))
        if change.after is not None:
            self._removed.discard(_key(change.link))
            self._edited.add(_key(change.link))


def _key(link: Link) -> tuple[NodeId, NodeId, str]:
    return link.source, link.target, (link.relation or "").casefold()


def _merged(key: tuple[NodeId, NodeId, str], merge: NodeChange) -> tuple[NodeId, NodeId, str]:
    source, target = (merge.merged_into if end == merge.node else end for end in key[:2])
    return source, target, key[2]
