"""The steps that lead from one set of nodes to the next."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from graphwright.errors import InputError
from graphwright.graph.data import Indices, Links
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments, Node, Top
from graphwright.operations.conditions import Condition, holds, sortable
from graphwright.operations.findings import counted
from graphwright.operations.measures import Measured, node_values
from graphwright.operations.selection import known_relation, select_links, values_in
from graphwright.operations.workspace import Workspace

Direction = Literal["out", "in", "both"]

ANY = "*"
_CLOSE_IN_MEANING = 0.7  # of the best match's cosine
_MOST_CLOSE = 10
_MOST_APART = 200  # starts that are each kept out of their own result


@dataclass(frozen=True)
class Selection:
    rows: Indices
    reading: str
    scored_by: str = ""
    scores: dict[int, Any] = field(default_factory=dict)
    hint: str = ""  # what would have matched, where nothing did


class Follow(Arguments):
    """Go to the nodes at the other end of links."""

    follow: str = Field(description="A relation, or * for any.")
    direction: Direction = Field("out", description="out: links that start at these nodes. in: that end at them.")
    hops: int = Field(1, ge=1, description="Above 1: every other node within this many links.")
    exactly: bool = Field(False, description="Only the nodes that are exactly `hops` away.")
    shared: bool = Field(False, description="Only nodes linked to all of these nodes, as for common neighbours.")
    where: list[Condition] = Field([], description="Conditions on the links' attributes.")

    def apply(self, workspace: Workspace, graph: Snapshot, rows: Indices) -> Selection:
        relation = _relation(graph, self.follow)
        links, direction = select_links(graph, relation, self.where), self.direction if graph.directed else "both"
        apart = len(rows) and (self.shared or (self.hops > 1 and len(rows) <= _MOST_APART))
        reached = np.full(len(graph.nodes), self.shared)
        for group in rows[:, None] if apart else [rows]:
            own = _within(links, group, direction, self.hops, len(reached))
            if self.exactly and self.hops > 1:
                own &= ~_within(links, group, direction, self.hops - 1, len(reached))
            reached = reached & own if self.shared else reached | own
            if self.shared and not reached.any():
                break
        words = {"out": "follow {} outwards", "in": "follow {} inwards", "both": "follow {} either way"}[direction]
        reading = (words if graph.directed else "follow {}").format(f"{relation} links" if relation else "links")
        reading += "".join(f" with {condition.in_words()}" for condition in self.where)
        reading += (
            f", {'exactly' if self.exactly else 'up to'} {self.hops} deep"
            if 1 < self.hops < len(graph.nodes)
            else ", to any depth" * (self.hops > 1)
        )
        reading += ", to the nodes that they share" if self.shared else ""
        return Selection(np.flatnonzero(reached), reading)

    def links_between(self, graph: Snapshot, starts: Indices, ends: Indices) -> Links:
        links = select_links(graph, _relation(graph, self.follow), self.where)
        forwards = np.isin(links.sources, starts) & np.isin(links.targets, ends)
        backwards = np.isin(links.targets, starts) & np.isin(links.sources, ends)
        ways = {"out": forwards, "in": backwards, "both": forwards | backwards}
        return links.take(np.flatnonzero(ways[self.direction if graph.directed else "both"]))


class Filter(Condition, Measured):
    """Keep the nodes whose attribute or measure has this value."""

    def apply(self, workspace: Workspace, graph: Snapshot, rows: Indices) -> Selection:
        name, values = node_values(graph, self.attribute, self.relation, self.weight)
        kept = rows[holds([values[row] for row in rows.tolist()], self)]
        unknown = not len(kept) and self.op == "=" and isinstance(self.value, str) and not holds(values, self).any()
        hint = f"The values of {name} are: {values_in(values)}." if unknown else ""
        return Selection(kept, f"keep {self.model_copy(update={'attribute': name}).in_words()}", hint=hint)


class LinkedTo(Arguments):
    """Keep the nodes that have a link with this node, in either direction."""

    linked_to: Node
    relation: str | None = None
    negate: bool = Field(False, description="Keep the other nodes that have none.")

    def apply(self, workspace: Workspace, graph: Snapshot, rows: Indices) -> Selection:
        row, relation = graph.names.find(self.linked_to), _relation(graph, self.relation)
        linked = _within(select_links(graph, relation), np.array([row]), "both", 1, len(graph.nodes))[rows]
        reading = f"keep those {'not ' * self.negate}linked to {graph.label(row)}" + f" by {relation}" * bool(relation)
        return Selection(rows[~linked & (rows != row) if self.negate else linked], reading)


class Rank(Measured):
    """Sort the nodes by an attribute or measure, and keep the first few."""

    rank_by: str
    order: Literal["highest", "lowest"] = "highest"
    keep: Top = Field(1, description="How many to keep. Nodes that tie with the last are kept too.")

    def apply(self, workspace: Workspace, graph: Snapshot, rows: Indices) -> Selection:
        name, values = node_values(graph, self.rank_by, self.relation, self.weight)
        kept = ranked({row: values[row] for row in rows.tolist()}, name, self.order, self.keep)
        how_many = (
            "the" if self.keep == 1 else f"the {self.keep} with the" if self.keep < len(rows) else "all, from the"
        )
        reading = f"keep {how_many} {self.order} {name}"
        return Selection(np.array(kept, dtype=np.int64), reading, name, {row: values[row] for row in kept})


class About(Arguments):
    """Keep the nodes whose text is closest in meaning to a description."""

    about: str = Field(min_length=1)
    keep: Top | None = Field(None, description="How many. By default, those nearly as close as the closest.")

    def apply(self, workspace: Workspace, graph: Snapshot, rows: Indices) -> Selection:
        vectors = workspace.vectors(graph)
        rows = rows[vectors[rows].any(axis=1)]
        cosines = vectors[rows] @ workspace.embedder.embed([self.about], queries=True)[0]
        best = np.argsort(-cosines, kind="stable")[: self.keep or _MOST_CLOSE]
        if self.keep is None and len(best):
            best = best[cosines[best] >= min(cosines[best[0]], _CLOSE_IN_MEANING * cosines[best[0]])]
        scores = {int(rows[each]): round(float(cosines[each]), 2) for each in best}
        reading = f"keep the {counted(len(best), 'node')} closest in meaning to {self.about!r}"
        return Selection(rows[best], reading, "cosine", scores)


_KEYS: dict[str, type[Arguments]] = {
    "follow": Follow,
    "rank_by": Rank,
    "linked_to": LinkedTo,
    "about": About,
    "attribute": Filter,
}


def _as_its_step(step: Any) -> Any:
    """By its key, so that a mistake in one kind of step is not reported for all five."""
    if isinstance(step, Arguments):
        return step
    if not isinstance(step, dict) or not (kinds := [kind for key, kind in _KEYS.items() if key in step]):
        raise ValueError(f"A step is an object with one of the keys {', '.join(_KEYS)}")
    return kinds[0].model_validate(step)


NodeStep = Annotated[Follow | Filter | LinkedTo | Rank | About, BeforeValidator(_as_its_step)]


def ranked(values: dict[int, Any], name: str, order: str, keep: int) -> list[int]:
    """The keys with the first `keep` values, and those that tie with the last."""
    keys = {row: key for row, value in values.items() if (key := sortable(value)) is not None}
    if not keys:  # names sort by the alphabet
        keys = {row: value.casefold() for row, value in values.items() if isinstance(value, str)}
    if len({isinstance(key, str) for key in keys.values()}) > 1:
        raise InputError(f"{name} holds both numbers and dates, so it cannot be sorted.")
    rows = sorted(keys, key=keys.__getitem__, reverse=order == "highest")
    return rows[:keep] + [row for row in rows[keep:] if keys[row] == keys[rows[keep - 1]]]


def _relation(graph: Snapshot, relation: str | None) -> str | None:
    means_any = relation in (ANY, "any", "") and graph.known_relation(relation or "") is None
    return None if means_any else known_relation(graph, relation)


def _within(links: Links, rows: Indices, direction: Direction, hops: int, size: int) -> Any:
    """A mask of the nodes that these reach. Several hops do not lead a single start back to itself."""
    reached, expanded, frontier = np.zeros(size, dtype=bool), np.zeros(size, dtype=bool), rows
    for _ in range(hops):
        expanded[frontier] = True
        ahead = links.targets[links.leaving_any(frontier)] if direction != "in" else frontier[:0]
        behind = links.sources[links.entering_any(frontier)] if direction != "out" else frontier[:0]
        found = np.unique(np.append(ahead, behind))
        reached[found] = True
        if not len(frontier := found[~expanded[found]]):
            break
    reached[rows] &= hops == 1 or len(rows) > 1
    return reached
