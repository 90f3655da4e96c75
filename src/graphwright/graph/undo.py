"""Reversing a step of the journal."""

from collections.abc import Iterable
from dataclasses import replace

from graphwright.errors import InputError
from graphwright.graph.editor import Editor, edits_in, updated
from graphwright.graph.journal import FOLLOW, Change, LinkChange, NodeChange, Step, inverse
from graphwright.graph.standing import Standing, nodes_in, standing
from graphwright.graph.storage import Storage
from graphwright.graph.values import comparable, same


def to_undo(newest_first: Iterable[Step], number: int | None) -> tuple[Standing | None, list[Standing]]:
    """The step with this number or else the latest, and those after it. What a file says is not ours to undo."""
    later: list[Standing] = []
    for each in standing(newest_first):
        if number == each.step.number or (number is None and each.step.origin != FOLLOW):
            return each, later
        later.append(each)
    return None, later


def undo(edit: Editor, number: int | None = None) -> None:
    """Reverse the step with this number, or the latest. It is refused if a later edit depends on it."""
    own, later = to_undo(edit.storage.steps(), number)
    if own is None:
        raise InputError(
            "There is nothing to undo." if number is None else f"Step {number} is not an edit that is in effect."
        )
    step, directed = own.step, edit.storage.directed
    if step.origin == FOLLOW:
        raise InputError(f"Step {step.number} only follows the graph's file. To take it back, change the file.")
    updates = [each.step for each in later if each.step.is_update]
    # An update of store format 2 has no record of what it made of the edits.
    blocking = updates[:1] if updates and (step.is_update or updates[0].rebase is None) else []
    blocking += [each.step for each in later if not each.step.is_update and _builds_on(each, own, directed)]
    if blocking:
        raise InputError(f"Step {step.number} cannot be undone before step {blocking[0].number}, which builds on it.")
    _check_its_edits_stand(edit.storage, step)
    take_back(edit, step.number, [each for each in own.made if not _is_still_needed(each, own, later)])
    edit.undoes = step.number


def _is_still_needed(change: Change, own: Standing, later: list[Standing]) -> bool:
    """Whether it only kept a node that the export dropped, and a later edit has that node too."""
    if not isinstance(change, NodeChange) or change.before is not None:
        return False
    is_meant = any(
        isinstance(each, NodeChange) and (each.node, each.before) == (change.node, None) for each in own.meant
    )
    return not is_meant and any(change.node in nodes_in(each) for each in later if not each.step.is_update)


def _builds_on(later: Standing, earlier: Standing, directed: bool) -> bool:
    ids = earlier.step.rebase.ids if earlier.step.rebase else {}
    is_renumbered = not nodes_in(later).isdisjoint({*ids, *ids.values()})
    return is_renumbered or not _links_in(later.meant, directed).isdisjoint(
        _links_in([*earlier.meant, *earlier.made], directed)
    )


def _check_its_edits_stand(storage: Storage, update: Step) -> None:
    """Otherwise, undoing an update would bring back the older form of an edit that is gone."""
    for step in storage.steps() if update.rebase and update.rebase.changes else ():
        if step.number > update.number and update.rebase and step.undoes in update.rebase.changes:
            raise InputError(f"Step {update.number} cannot be undone, because step {step.undoes} has been since.")


def take_back(edit: Editor, number: int, changes: list[Change]) -> None:
    for change in map(inverse, reversed(changes)):
        if (fitted := _fitted(change, edit.storage)) is None:
            what = (
                f"the node {change.node}"
                if isinstance(change, NodeChange)
                else f"the link {change.source} -> {change.target}"
            )
            raise InputError(f"Step {number} cannot be undone, because {what} has changed since.")
        edit.apply(fitted)


def _links_in(changes: list[Change], directed: bool) -> set[object]:
    return {change.link.key(directed) for change in changes if isinstance(change, LinkChange)}


def _fitted(change: Change, storage: Storage) -> Change | None:
    """The change as it applies now. A node's other attributes may have changed since."""
    if isinstance(change, NodeChange):
        now = storage.node(change.node)
        if now is None or change.before is None or change.after is None:
            is_free = change.after is not None or not storage.links_of(change.node)
            return change if same(now, change.before) and is_free else None
        edits = edits_in(change)
        if any(comparable(now.get(name)) != comparable(change.before.get(name)) for name in edits):
            return None
        return change if same(now, change.before) else replace(change, before=now, after=updated(now, edits))
    if storage.node(change.source) is None or storage.node(change.target) is None:
        return None
    between = storage.links_between(change.source, change.target)
    return change if change.before is None or any(same(each.attributes, change.before) for each in between) else None
