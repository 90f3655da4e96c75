"""The steps of the journal that are still in effect, as they stand after the updates that came later."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from graphwright.graph.data import NodeId
from graphwright.graph.journal import Change, Decision, NodeChange, Step


class Standing(NamedTuple):
    step: Step
    meant: list[Change]  # as they were first made, with today's ids
    made: list[Change]  # on the latest export
    decisions: list[Decision]  # with today's ids


def standing(newest_first: Iterable[Step]) -> Iterator[Standing]:
    """Those that are not undone, and not an undo themselves."""
    undone: set[int] = set()
    ids: dict[NodeId, NodeId] = {}
    rebased: dict[int, list[Change]] = {}
    for step in newest_first:
        if step.undoes is not None:
            undone.add(step.undoes)
        elif step.number not in undone:
            meant = [with_ids(change, ids) for change in step.changes] if ids else step.changes
            decisions = [with_ends(each, ids) for each in step.decisions]
            yield Standing(step, meant, rebased.get(step.number, step.changes), decisions)
            if step.rebase:
                ids = ids | {old: ids.get(new, new) for old, new in step.rebase.ids.items()}
                rebased = step.rebase.changes | rebased


def with_ids(change: Change, ids: Mapping[NodeId, NodeId]) -> Change:
    merged_into = ids.get(change.merged_into, change.merged_into)
    if isinstance(change, NodeChange):
        return replace(change, node=ids.get(change.node, change.node), merged_into=merged_into)
    source, target = (ids.get(end, end) for end in (change.source, change.target))
    return replace(change, source=source, target=target, merged_into=merged_into)


def with_ends(decision: Decision, ids: Mapping[NodeId, NodeId]) -> Decision:
    source, target = (ids.get(end, end) for end in (decision.source, decision.target))
    return decision._replace(source=source, target=target)


def nodes_in(edit: Standing) -> set[NodeId]:
    """All that it changes, links or decides on."""
    parts: list[Change | Decision] = [*edit.meant, *edit.decisions]
    return {
        node
        for each in parts
        for node in ((each.node,) if isinstance(each, NodeChange) else (each.source, each.target))
    }


def decisions_in(newest_first: Iterable[Step]) -> list[Decision]:
    """Oldest first."""
    return [decision for each in reversed(list(standing(newest_first))) for decision in each.decisions]
