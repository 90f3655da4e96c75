"""Making edits again on another export."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from graphwright.graph.data import Attributes, GraphData, Link, NodeId, relation_columns
from graphwright.graph.editor import Editor, edits_in, updated
from graphwright.graph.journal import Change, LinkChange, NodeChange
from graphwright.graph.memory import MemoryStorage
from graphwright.graph.origins import is_guess
from graphwright.graph.terms import words_in
from graphwright.graph.values import comparable, same

_IDS = (("id",), ("key",), ("uuid",))


class Replay:
    """`kept` gives a node as the graph has it now."""

    def __init__(self, export: GraphData, kept: Callable[[NodeId], Attributes | None]) -> None:
        self.storage, self._export, self._kept = MemoryStorage(export), export, kept
        self._siblings: Counter[object] = Counter()  # a step's changes, by their ends and relation
        self._vacated: set[tuple[NodeId, str]] = set()  # sources whose removed link the export has given up too
        self._edit = Editor(self.storage, lambda node: node)
        # The links that edits have reached: as the journal has each, and as it is here.
        self._reached: dict[object, list[tuple[Attributes, Attributes]]] = defaultdict(list)
        self.conflicts: list[str] = []

    def make(self, changes: list[Change]) -> list[Change]:
        """Those of one step. Returns what they changed here."""
        links = [each for each in changes if isinstance(each, LinkChange)]
        self._siblings = Counter((self._key(each.link), each.before is None) for each in links)
        self._edit.changes = []
        for change in changes:
            if change.merged_into is not None:
                self._merge(change)
            elif isinstance(change, NodeChange):
                self._node(change)
            else:
                self._link(change)
        return self._edit.changes

    def _merge(self, change: Change) -> None:
        """The merge itself is made again, so that the export's new links follow it."""
        if isinstance(change, NodeChange) and change.after is None:
            if self.storage.node(change.node) is None:  # what it handed over stays
                self._edit.apply(NodeChange(change.node, None, change.before))
            self._keep(change.merged_into)
            self._edit.merge_nodes(change.merged_into, change.node)

    def _node(self, change: NodeChange) -> None:
        theirs = self.storage.node(change.node)
        if change.after is None:
            if theirs is not None:
                self._edit.remove_node(change.node)
        elif theirs is None:
            if change.before is not None:
                self.conflicts.append(f"The export no longer has {change.node}, which stays because it was edited.")
                self._edit.apply(NodeChange(change.node, None, change.before))
            self._edit.apply(NodeChange(change.node, change.before, change.after))
        else:
            self._edit.apply(NodeChange(change.node, theirs, self._edited(theirs, change, str(change.node))))

    def _link(self, change: LinkChange) -> None:
        ends, what = (change.source, change.target), f"{change.source} -> {change.target}"
        theirs = self._counterpart(change)
        if change.after is None:
            if theirs is not None:
                self._edit.apply(LinkChange(*ends, theirs, None))
            else:
                self._vacated.add((change.source, _relation(change.link)))
            return
        if change.before is None:
            self._make_room(change.link)
        if theirs is None:
            if change.before is not None:
                self.conflicts.append(f"The export no longer has {what}, which stays because it was edited.")
            for end in ends:
                self._keep(end)
            ours = change.after
        elif change.before is None and is_guess(change.after):
            ours = theirs  # a model's guess that the export confirms becomes the export's own link
        else:
            ours = self._edited(theirs, change, what)
        self._edit.apply(LinkChange(*ends, theirs, ours))
        self._reached[self._key(change.link)].append((change.after, ours))

    def _counterpart(self, change: LinkChange) -> Attributes | None:
        """The version here of an edited link. Parallel links are told apart by their attributes."""
        wanted = change.link if change.before is None else Link(change.source, change.target, change.before)
        between = self.storage.links_between(change.source, change.target)
        alike = [link for link in between if _relation(link) == _relation(wanted)]
        has_gained_relations = change.before is not None and wanted.relation is None and not self._has_bare_links
        free = [link.attributes for link in (between if has_gained_relations and not alike else alike)]
        reached = self._reached[self._key(wanted)]
        for number, (_, ours) in reversed(list(enumerate(reached))):
            if (place := _place_of(ours, free)) is None:  # it went with one of its ends
                del reached[number]
            else:
                del free[place]
        if change.before is not None:
            place = _place_of(change.before, [journal for journal, _ in reached])
            place = _closest(change.before, [ours for _, ours in reached], free) if place is None else place
            if place is not None:
                return reached.pop(place)[1]
        for attributes in (each for each in (change.before, change.after) if each is not None):
            if (place := _closest(attributes, free)) is not None:
                return free[place]
        # Where such links are never parallel, the two ends tell which it is.
        is_alone = len(free) == 1 and not reached and self._siblings[self._key(wanted), change.before is None] <= 1
        if is_alone and _relation(wanted) not in self._parallel and not _are_unrelated(wanted.attributes, free[0]):
            return free[0]
        if free and change.before is not None:
            self.conflicts.append(
                f"The export has {change.source} -> {change.target} with other values, as another link."
            )
        return None

    def _make_room(self, link: Link) -> None:
        """If an edit moved a node's one such link, and the export moves it elsewhere, the edit wins."""
        if (link.source, _relation(link)) not in self._vacated or _relation(link) in self._manifold:
            return
        for other in self.storage.links_of(link.source):
            is_rival = (
                other.source == link.source and other.target != link.target and _relation(other) == _relation(link)
            )
            if is_rival and not self._reached[self._key(other)]:
                self.conflicts.append(
                    f"{link.source} stays linked to {link.target}; the export now has {other.target}."
                )
                self._edit.apply(LinkChange(*other, None))

    def _key(self, link: Link) -> object:
        return link.key(self.storage.directed)[0], _relation(link)

    @cached_property
    def _parallel(self) -> set[str]:
        """The relations of which some two nodes have several links."""
        return self._repeated(self._export.links.pairs(self._export.directed))

    @cached_property
    def _manifold(self) -> set[str]:
        """The relations of which some node has several links."""
        return self._repeated(self._export.links.sources.tolist())

    @cached_property
    def _has_bare_links(self) -> bool:
        return None in self._export.links.relations

    def _repeated(self, keys: Iterable[object]) -> set[str]:
        counts = Counter(zip(keys, self._export.links.relations, strict=True))
        return {(relation or "").casefold() for (_, relation), count in counts.items() if count > 1}

    def _keep(self, node: NodeId) -> None:
        if self.storage.node(node) is None:
            if (attributes := self._kept(node)) is not None:
                self.conflicts.append(f"The export no longer has {node}, which stays because an edit needs it.")
            self._edit.apply(NodeChange(node, None, attributes or {}))

    def _edited(self, theirs: Attributes, change: Change, what: str) -> Attributes:
        before, edits = change.before or {}, edits_in(change)
        if isinstance(change, LinkChange) and change.before is None:  # the export may call its relations otherwise
            edits = {name: edits[name] for name in edits if name not in relation_columns(tuple(edits))[:1]}
        for name, ours in edits.items():
            if comparable(theirs.get(name)) not in (comparable(before.get(name)), comparable(ours)):
                self.conflicts.append(f"{name} of {what} stays {ours!r}; the export now has {theirs.get(name)!r}.")
        return updated(theirs, edits)


def _relation(link: Link) -> str:
    return (link.relation or "").casefold()


def _shared(first: Attributes, second: Attributes) -> dict[str, bool]:
    """The attributes that both have, beside the relation, and whether they agree."""
    names = (first.keys() & second.keys()) - {*relation_columns(tuple(first))[:1]}
    return {name: comparable(first[name]) == comparable(second[name]) for name in names}


def _are_unrelated(first: Attributes, second: Attributes) -> bool:
    """One value may have been corrected, but hardly every one of several."""
    return len(shared := _shared(first, second)) > 1 and not any(shared.values())


def _place_of(wanted: Attributes, candidates: list[Attributes]) -> int | None:
    return next((place for place, each in enumerate(candidates) if same(each, wanted)), None)


def _closest(wanted: Attributes, candidates: list[Attributes], rivals: Iterable[Attributes] = ()) -> int | None:
    """The one that fits best, if any does, and no rival does better."""
    if (place := _place_of(wanted, candidates)) is not None:
        return place
    fits = [(fit, -place) for place, each in enumerate(candidates) if (fit := _fit(wanted, each)) is not None]
    least = max((fit for each in rivals if (fit := _fit(wanted, each)) is not None), default=None)
    return -max(fits)[1] if fits and (least is None or max(fits)[0] > least) else None


def _fit(wanted: Attributes, other: Attributes) -> tuple[bool, int] | None:
    """How well two versions of a link agree, if they may be one: in all that both have, in most, or in their ids.

    An id may be no more than a row's place, so it counts for less than all else together.
    """
    shared = _shared(wanted, other)
    agreeing, ids = {name for name in shared if shared[name]}, {name for name in shared if words_in(name) in _IDS}
    is_whole = shared.keys() - ids <= agreeing
    may_be_one = is_whole or (ids <= agreeing and 2 * len(agreeing) >= len(shared) + (0 if ids else 1))
    return (is_whole, len(agreeing)) if may_be_one else None
