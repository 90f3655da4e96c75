"""The edits that can be made to a graph, each checked and written as reversible changes."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from graphwright.errors import InputError
from graphwright.graph.data import RELATION, Attributes, Link, NodeId
from graphwright.graph.journal import Change, LinkChange
from graphwright.graph.storage import Storage


class Editor:
    """Edits within one transaction; `Graph.edit` makes one. Nodes are named exactly: an edit never rests on a guess."""

    def __init__(self, storage: Storage, find: Callable[[NodeId], NodeId]) -> None:
        self._storage = storage
        self._find = find
        self.changes: list[Change] = []

    def add_link(
        self, source: NodeId, target: NodeId, relation: str | None = None, attributes: Mapping[str, Any] | None = None
    ) -> Link:
        """Link two existing nodes. A second link between them needs a relation of its own."""
        link = Link(
            self.resolve(source), self.resolve(target), _updated({}, {RELATION: relation} | dict(attributes or {}))
        )
        existing = self._storage.links_between(link.source, link.target)
        if any(link.relation in (None, other.relation) for other in existing):
            raise InputError(f"The link {source} -> {target} exists already.")
        self.apply(LinkChange(link.source, link.target, None, link.attributes))
        return link

    def resolve(self, node: NodeId) -> NodeId:
        return node if self._storage.node(node) is not None else self._find(node)

    def apply(self, change: Change) -> None:
        self._storage.apply(change)
        self.changes.append(change)


def _updated(attributes: Attributes, new: Mapping[str, Any]) -> Attributes:
    """`attributes` with the new values, where None removes one."""
    return {name: value for name, value in (attributes | deepcopy(dict(new))).items() if value is not None}
