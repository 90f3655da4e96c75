"""The edits that can be made to a graph, each checked and written as reversible changes."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any

from graphwright.errors import InputError
from graphwright.graph.data import KIND, Attributes, Link, NodeId, find_column, relation_columns, repeats
from graphwright.graph.journal import Change, Decision, DocumentRead, LinkChange, NodeChange, Rebase, Step, inverse
from graphwright.graph.names import spelling_among
from graphwright.graph.naming import USUAL_NAMES
from graphwright.graph.origins import ORIGIN, is_mark
from graphwright.graph.storage import Storage
from graphwright.graph.values import MAX_DEPTH, comparable, same, too_deep

ALIASES = "aliases"

NewValues = Mapping[str, Any] | None


class Editor:
    """Edits within one transaction; `Graph.edit` makes one. An edit never rests on a guess at a name.

    Among new attribute values, None removes the attribute.
    """

    def __init__(self, storage: Storage, find: Callable[[NodeId], NodeId]) -> None:
        self.storage = storage
        self._find = find
        self.changes: list[Change] = []
        self.decisions: list[Decision] = []
        self.undoes: int | None = None
        self.rebase: Rebase | None = None
        self.document: DocumentRead | None = None
        self.step: Step | None = None  # once committed, unless nothing changed

    def add_node(self, node: NodeId, attributes: NewValues = None) -> None:
        if node is None or node == "" or not isinstance(node, Hashable):
            raise InputError(f"{node!r} cannot be a node's id.")
        node = int(node) if isinstance(node, bool) or (isinstance(node, float) and node.is_integer()) else node
        if self.storage.node(node) is not None:
            raise InputError(f"The node {node} exists already.")
        self.apply(self._without_keys(NodeChange(node, None, updated({}, attributes))))

    def change_node(self, node: NodeId, attributes: NewValues) -> None:
        node = self.resolve(node)
        before = self.storage.node(node) or {}
        self.apply(self._without_keys(NodeChange(node, before, updated(before, attributes))))

    def remove_node(self, node: NodeId) -> None:
        """Its links go with it."""
        node = self.resolve(node)
        for link in self.storage.links_of(node):
            self.apply(LinkChange(*link, None))
        self.apply(NodeChange(node, self.storage.node(node), None))

    def merge_nodes(self, keep: NodeId, other: NodeId) -> None:
        """`keep` takes over the links of `other`, the attributes that it lacks, and the other's names as aliases."""
        keep, other = self.resolve(keep), self.resolve(other)
        if keep == other:
            raise InputError(f"{keep} cannot be merged with itself.")
        first, own = len(self.changes), self.storage.links_of(keep)
        # A bare link that both have is one fact. Links with attributes, such as payments, are all kept.
        bare = {self._key(link) for link in own if _is_bare(link)}
        for link in self.storage.links_of(other):
            self.apply(LinkChange(*link, None))
            moved = Link(
                keep if link.source == other else link.source,
                keep if link.target == other else link.target,
                link.attributes,
            )
            if self._key(moved) not in bare or not _is_bare(moved):
                self.apply(LinkChange(*moved[:2], None, moved.attributes))
        kept, gone = self.storage.node(keep) or {}, self.storage.node(other) or {}
        self.apply(NodeChange(keep, kept, gone | kept | {ALIASES: _aliases(kept, gone, other)}))
        self.apply(NodeChange(other, gone, None))
        self.changes[first:] = [replace(change, merged_into=keep) for change in self.changes[first:]]

    def add_link(
        self, source: NodeId, target: NodeId, relation: str | None = None, attributes: NewValues = None
    ) -> Link:
        """Link two different nodes that exist. A relation that the graph has is spelled as it is there."""
        spelled = {self.storage.link_layout.relation: self._spelling(relation)}
        link = Link(self.resolve(source), self.resolve(target), updated(spelled, self.marked(attributes)))
        if link.source == link.target:
            raise InputError(f"{source} cannot be linked to itself.")
        if repeats(link.relation, (other.relation for other in self.storage.links_between(*link[:2]))):
            raise InputError(f"The link {source} -> {target} exists already.")
        self.apply(LinkChange(link.source, link.target, None, link.attributes))
        return link

    def change_link(
        self, source: NodeId, target: NodeId, relation: str | None = None, attributes: NewValues = None
    ) -> None:
        for link in self._links(source, target, relation):
            self.apply(LinkChange(*link, updated(link.attributes, attributes)))

    def move_link(
        self,
        source: NodeId,
        target: NodeId,
        relation: str | None,
        new_source: NodeId | None,
        new_target: NodeId | None,
        attributes: NewValues = None,
    ) -> None:
        """It keeps its attributes, and each end that is None."""
        ends = (source if new_source is None else new_source), (target if new_target is None else new_target)
        moved = Link(self.resolve(ends[0]), self.resolve(ends[1]), {})
        links = self._links(source, target, relation)
        if moved.source == moved.target:
            raise InputError(f"{ends[0]} cannot be linked to itself.")
        if repeats(links[0].relation, (other.relation for other in self.storage.links_between(*moved[:2]))):
            raise InputError(f"The link {ends[0]} -> {ends[1]} exists already.")
        for link in links:
            self.apply(LinkChange(*link, None))
            self.apply(LinkChange(moved.source, moved.target, None, updated(link.attributes, self.marked(attributes))))

    def remove_link(self, source: NodeId, target: NodeId, relation: str | None = None) -> None:
        """Parallel links of one relation go together."""
        for link in self._links(source, target, relation):
            self.apply(LinkChange(*link, None))

    def marked(self, attributes: NewValues) -> NewValues:
        """A link's new attributes, with any marks of ours kept apart from the graph's own values."""
        if not attributes or not is_mark(attributes.get(ORIGIN)):
            return attributes
        return {self.storage.link_layout.name_for(name): value for name, value in attributes.items()}

    def resolve(self, node: NodeId) -> NodeId:
        return node if self.storage.node(node) is not None else self._find(node)

    def apply(self, change: Change) -> None:
        if not same(change.before, change.after):
            self.storage.apply(change)
            self.changes.append(change)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Within the block, the graph is as it was before this transaction."""
        for change in reversed(self.changes):
            self.storage.apply(inverse(change))
        yield
        for change in self.changes:
            self.storage.apply(change)

    def _without_keys(self, change: NodeChange) -> NodeChange:
        """A source table's keys are read from ids and links, so an attribute of that name would have no effect."""
        before, after = change.before or {}, change.after or {}
        changed = [name for name, value in after.items() if comparable(value) != comparable(before.get(name))]
        tables = (table for table in self.storage.tables if after.get(KIND) in (table.kinds or ()))
        for column in (column for table in tables for column in table.columns if find_column(changed, [column.name])):
            if column.place == "reference":
                raise InputError(
                    f"{column.name} is read from links. Add or remove one with the relation {column.relation}."
                )
            if column.place == "id" and not column.attribute:
                raise InputError(f"{column.name} is part of the node's id, and cannot be set.")
        return change

    def _spelling(self, relation: str | None) -> str | None:
        if not relation:
            return None
        others: dict[str | None, None] = {}
        for other in self.storage.relations_like(relation := str(relation)):
            if other == relation:
                return relation
            others[other] = None
        return spelling_among(relation, filter(None, others)) or relation

    def _key(self, link: Link) -> object:
        return link.key(self.storage.directed)

    def _links(self, source: NodeId, target: NodeId, relation: str | None) -> list[Link]:
        between = self.storage.links_between(self.resolve(source), self.resolve(target))
        spelled = relation and spelling_among(relation, (link.relation or "" for link in between))
        links = [link for link in between if relation is None or (link.relation or "") == spelled]
        relations = ", ".join(sorted({repr(link.relation or "") for link in between}))
        if not links:
            other = f" with the relation {relation!r}. There is: {relations}" if between else ""
            raise InputError(f"There is no link {source} -> {target}{other}.")
        if len({link.relation for link in links}) > 1:
            raise InputError(f"Several relations link {source} -> {target}. Name one of {relations}.")
        return links


def updated(attributes: Attributes, new: NewValues) -> Attributes:
    if too_deep([dict(new or {})]):
        raise InputError(f"A value is nested deeper than the limit of {MAX_DEPTH}.")
    merged = attributes | {str(name): deepcopy(value) for name, value in (new or {}).items()}
    return {name: value for name, value in merged.items() if value is not None}


def edits_in(change: Change) -> Attributes:
    """The attributes that it sets, with None for each that it removes."""
    before, after = change.before or {}, change.after or {}
    return {
        name: after.get(name) for name in before | after if comparable(before.get(name)) != comparable(after.get(name))
    }


def _is_bare(link: Link) -> bool:
    """Whether it has no attribute but its relation, whatever that is called."""
    return list(link.attributes) == relation_columns(tuple(link.attributes))[:1]


def _aliases(kept: Attributes, gone: Attributes, gone_id: NodeId) -> list[str]:
    def listed(value: Any) -> list[Any]:
        return value if isinstance(value, list) else [] if value is None else [value]

    name = gone.get(find_column(gone, USUAL_NAMES) or "")
    names = [*listed(kept.get(ALIASES)), gone_id, *listed(name), *listed(gone.get(ALIASES))]
    return list(dict.fromkeys(map(str, names)))
