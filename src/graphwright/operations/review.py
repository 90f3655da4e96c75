"""The links that wait for a person's decision, and recording it."""

from pydantic import Field

from graphwright.errors import InputError
from graphwright.graph.data import row_of
from graphwright.graph.journal import Decision, LinkChange
from graphwright.graph.origins import APART, APPROVED_PREFIX, ORIGIN, is_guess, is_unapproved, mark_in
from graphwright.graph.values import is_number
from graphwright.operations.base import Arguments, Node, Result, Top
from graphwright.operations.edits import LinkArguments
from graphwright.operations.history import StepMade, step_made
from graphwright.operations.link_results import NamedLink, named
from graphwright.operations.links import SuggestArguments, suggest_links
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace

ACTION = "review"


class QueueArguments(Arguments):
    top: Top = 20
    node: Node = None


class DecideArguments(LinkArguments):
    accept: bool
    confidence: float | None = Field(None, ge=0, le=1)


class Waiting(NamedLink):
    confidence: float | None
    reason: str
    evidence: list[str]
    through: list[Node]  # the other nodes that the evidence speaks of
    added: bool  # a model has put it in the graph already


class Queue(Result):
    links: list[Waiting]
    note: str | None


@operation("queue", "The links that wait for a decision.")
def review_queue(workspace: Workspace, arguments: QueueArguments) -> Queue:
    """First the links that a model added and nobody approved, and then the ranker's."""
    graph = workspace.graph.snapshot()
    row, links = None if arguments.node is None else graph.names.find(arguments.node), graph.links
    waiting: list[Waiting] = []
    for link in (link for link, origin in enumerate(graph.link_origins) if is_unapproved(origin)):
        own, ends = row_of(links.columns, link), (int(links.sources[link]), int(links.targets[link]))
        if row in (None, *ends) and len(waiting) < arguments.top:
            confidence, reason = mark_in(own, "confidence"), str(mark_in(own, "reason") or "A model added it.")
            confidence = confidence if is_number(confidence) and 0 <= confidence <= 1 else None
            waiting.append(
                Waiting(
                    **named(graph, *ends),
                    relation=links.relations[link],
                    confidence=confidence,
                    reason=reason,
                    evidence=[],
                    through=[],
                    added=True,
                )
            )
    if len(waiting) == arguments.top or len(graph.nodes) < 2:
        return Queue(links=waiting, note=None)
    found = suggest_links(workspace, SuggestArguments(top=arguments.top - len(waiting), node=arguments.node))
    for each in found.links:
        reason, *evidence = [fact.text for fact in each.evidence or []] or [""]
        through = list(
            dict.fromkeys(
                node for fact in each.evidence or [] for node in fact.nodes if node not in (each.source, each.target)
            )
        )
        ends = graph.nodes.rows[each.source], graph.nodes.rows[each.target]
        waiting.append(
            Waiting(
                **named(graph, *ends),
                relation=each.relation,
                confidence=each.confidence,
                reason=reason,
                evidence=evidence,
                through=through,
                added=False,
            )
        )
    return Queue(links=waiting, note=found.note)


@operation("decide", "Accept or reject a link.", "destroys")
def decide(workspace: Workspace, arguments: DecideArguments) -> StepMade:
    """One step. An accepted link counts as truth, and a rejected one is not suggested again."""
    from graphwright.learning.links.feedback import Feedback

    with workspace.graph.edit(ACTION) as edit:
        source, target, relation = (
            edit.resolve(arguments.source),
            edit.resolve(arguments.target),
            arguments.relation or None,
        )
        between = [link for link in edit.storage.links_between(source, target) if link.relation == relation]
        guessed = [link for link in between if is_guess(link.attributes)]
        decision = Decision(source, target, relation, arguments.accept, arguments.confidence)
        graph = workspace.graph.snapshot()
        rejected = Feedback(graph, edit.storage.decisions()).rules_out(
            graph.nodes.rows[source], graph.nodes.rows[target], relation
        )
        if not guessed and (between or rejected):
            raise InputError(
                f"That link has been {'accepted' if between else 'rejected'} already. To change that, undo it."
            )
        for link in guessed:
            approved = {
                name: APPROVED_PREFIX + ACTION
                for name in (ORIGIN, APART + ORIGIN)
                if is_unapproved(link.attributes.get(name))
            }
            edit.apply(LinkChange(*link, link.attributes | approved if arguments.accept else None))
        if arguments.accept and not guessed:
            edit.add_link(source, target, relation, {ORIGIN: APPROVED_PREFIX + ACTION})
        edit.decisions.append(decision)
    assert edit.step
    return step_made(workspace.graph, edit.step)
