"""Reversing a step of the journal."""

from collections.abc import Iterable, Iterator

from graphwright.errors import InputError
from graphwright.graph.editor import Editor
from graphwright.graph.journal import UPDATE, Change, LinkChange, NodeChange, Step, inverse
from graphwright.graph.storage import Storage
from graphwright.graph.values import same


def standing(newest_first: Iterable[Step]) -> Iterator[Step]:
    """The steps that are still in effect: not undone, and not an undo themselves."""
    undone = set()
    for step in newest_first:
        if step.undoes is not None:
            undone.add(step.undoes)
        elif step.number not in undone:
            yield step


def undo(edit: Editor, number: int | None = None) -> None:
    """Reverse the step with this number, or the latest. It is refused if a later edit depends on it."""
    later: list[Step] = []
    for step in standing(edit.storage.steps()):
        if number in (None, step.number):
            break
        later.append(step)
    else:
        raise InputError(
            "There is nothing to undo." if number is None else f"Step {number} is not an edit that is in effect."
        )
    own = _links_in(step, edit.storage.directed)
    for other in later:
        # An update was worked out with this step in effect, even where it changed nothing that the step did.
        if other.origin == UPDATE or own & _links_in(other, edit.storage.directed):
            raise InputError(f"Step {step.number} cannot be undone before step {other.number}, which builds on it.")
    take_back(edit, step)
    edit.undoes = step.number


def take_back(edit: Editor, step: Step) -> None:
    for change in map(inverse, reversed(step.changes)):
        if not _fits(change, edit.storage):
            what = (
                f"the node {change.node}"
                if isinstance(change, NodeChange)
                else f"the link {change.source} -> {change.target}"
            )
            raise InputError(f"Step {step.number} cannot be undone, because {what} has changed since.")
        edit.apply(change)


def _links_in(step: Step, directed: bool) -> set[object]:
    return {change.link.key(directed) for change in step.changes if isinstance(change, LinkChange)}


def _fits(change: Change, storage: Storage) -> bool:
    if isinstance(change, NodeChange):
        return same(storage.node(change.node), change.before) and (
            change.after is not None or not storage.links_of(change.node)
        )
    if storage.node(change.source) is None or storage.node(change.target) is None:
        return False
    return change.before is None or any(
        same(link.attributes, change.before) for link in storage.links_between(change.source, change.target)
    )
