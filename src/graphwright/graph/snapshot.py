"""A graph at one moment, with the look-ups that readers share."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from graphwright.graph.data import GraphData, Links, Nodes
from graphwright.graph.kinds import Kinds
from graphwright.graph.link_layout import layout_of
from graphwright.graph.names import Names, spelling_among
from graphwright.graph.origins import ORIGIN, is_unapproved, origins_in
from graphwright.graph.texts import NodeTexts


@dataclass(frozen=True, eq=False)
class Snapshot(GraphData):
    texts: NodeTexts = field(kw_only=True)
    names: Names = field(kw_only=True)
    _kept: dict[Hashable, Any] = field(default_factory=dict, kw_only=True, repr=False, init=False)

    def remember[Kept](self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        """Something that follows from this snapshot alone, computed once."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]  # type: ignore[no-any-return]

    def remember_latest[Kept](self, key: Hashable, variant: object, compute: Callable[[], Kept]) -> Kept:
        """The same for something large, of which only the latest variant is kept."""
        if (kept := self._kept.get(key)) is None or kept[0] != variant:
            kept = self._kept[key] = variant, compute()
        return kept[1]

    @cached_property
    def trusted_links(self) -> Links:
        """The links that count as truth: all but those that a model added and nobody approved."""
        guessed = [is_unapproved(origin) for origin in self.link_origins]
        return self.links.take(np.flatnonzero(np.logical_not(guessed))) if any(guessed) else self.links

    @cached_property
    def link_origins(self) -> Sequence[Any]:
        """One for each link, or none at all."""
        return origins_in(self.links.columns)

    @cached_property
    def origin_column(self) -> str:
        """The attribute of links that holds our mark. Any other `origin` is the graph's own."""
        return layout_of(self.links.columns).name_for(ORIGIN)

    def known_relation(self, relation: str) -> str | None:
        """The graph's own spelling of a relation, if it has it."""
        return spelling_among(relation, self.relation_counts)

    @cached_property
    def relation_counts(self) -> dict[str, int]:
        """The most frequent first."""
        names, codes = self.links.relation_codes
        counts = sorted(
            zip(names, np.bincount(codes, minlength=len(names)).tolist(), strict=True), key=lambda each: -each[1]
        )
        return {name: count for name, count in counts if name is not None}

    @property
    def kinds(self) -> Kinds:
        return self.texts.kinds

    def pair(self, source: int, target: int) -> tuple[int, int]:
        """Two rows as a key, which in an undirected graph is the same in either order."""
        return (source, target) if self.directed or source < target else (target, source)

    def without(self, columns: Collection[str]) -> Snapshot:
        """The same graph as if its nodes lacked these attributes, in their names and texts too."""
        nodes = Nodes(
            self.nodes.ids, {name: cells for name, cells in self.nodes.columns.items() if name not in columns}
        )
        texts = self.texts.of(nodes)
        return Snapshot(nodes, self.links, self.directed, self.attributes, self.tables, texts=texts, names=Names(texts))

    def label(self, row: int) -> str:
        return self.names.labels[row]
