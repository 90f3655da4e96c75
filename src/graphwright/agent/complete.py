"""Completing a graph: the ranker and the model propose, the model reviews, and the accepted links are added."""

import math
from collections import deque
from typing import Literal

from graphwright.agent.propose import propose
from graphwright.agent.review import Reviewer, Verdict
from graphwright.agent.trust import Trust, measure_trust
from graphwright.errors import ReplyError
from graphwright.graph.origins import COMPLETED, ORIGIN
from graphwright.graph.selection import known_relation, select
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.links.predictor import Candidate, Predictor
from graphwright.learning.matrices import Mask
from graphwright.operations.base import Node, Result, Top
from graphwright.operations.link_results import (
    NOTES,
    Evidence,
    NamedLink,
    RankerKind,
    confidence_of,
    evidence_of,
    named,
)
from graphwright.operations.links import Limits, best_candidates, ranker_kind
from graphwright.operations.proposals import Refusal
from graphwright.operations.workspace import Workspace
from graphwright.progress import progress
from graphwright.prompts.asking import Asker

REVIEWS_PER_LINK = 3
_CANDIDATES_SHOWN = 5  # beside a node's surroundings, which for a new node are empty


Proposer = Literal["ranker", "model"]


class CompleteArguments(Limits):
    top: Top = 5
    node: Node = None
    apply: bool = True


class Decision(NamedLink):
    confidence: float
    reason: str
    evidence: list[Evidence]
    proposed_by: Proposer
    verdict: Literal["yes", "no"] | None  # None for a link that was not reviewed, or whose review failed


class Completion(Result):
    added: list[Decision]
    rejected: list[Decision]
    applied: bool
    model: str
    trust: Trust
    ranker: RankerKind
    note: str | None


def complete(workspace: Workspace, arguments: CompleteArguments) -> Completion:
    graph = workspace.graph.snapshot()
    row = None if arguments.node is None else graph.names.find(arguments.node)
    relation, targets = known_relation(graph, arguments.relation), select(graph, arguments.kind, arguments.where)
    asker = Asker(workspace.chat_model)
    predictor = workspace.predictor(graph)
    most_reviews = REVIEWS_PER_LINK * arguments.top
    ranked = best_candidates(predictor, row, most_reviews + arguments.top, relation, targets)
    ranked = [each for each in ranked if not len(graph.links.between(*each[:2], graph.directed))]
    reviewer = Reviewer(asker, graph)
    trust = measure_trust(reviewer, predictor)
    proposed, refused = _proposals(asker, predictor, ranked, row, arguments.top, relation, targets)

    waiting = _queue(graph, ranked, proposed, arguments.top)
    added: list[Decision] = []
    rejected: list[Decision] = []
    with progress("Reviewing links", arguments.top, "accepted") as bar:
        while waiting and len(added) < arguments.top and len(added) + len(rejected) < most_reviews:
            candidate, proposer = waiting.popleft()
            facts = predictor.evidence(candidate)
            verdict = reviewer.review(candidate, facts)
            link = {**named(graph, *candidate[:2]), "relation": candidate.relation}
            about = {**link, "evidence": evidence_of(graph, facts), "proposed_by": proposer}
            if isinstance(verdict, ReplyError):
                confidence = confidence_of(candidate.logit)
                rejected.append(Decision(**about, confidence=confidence, reason=str(verdict), verdict=None))
                continue
            logit = candidate.logit + trust.shift(verdict.log_odds)
            rivals = sorted((each.logit for each, _ in waiting), reverse=True)
            objection = _objection(trust, verdict, logit, rivals[arguments.top - len(added) - 1 :])
            decision = Decision(
                **about,
                confidence=confidence_of(logit),
                reason=objection or verdict.fact.text,
                verdict="yes" if verdict.accepts else "no",
            )
            (rejected if objection else added).append(decision)
            bar.update(not objection)
    reviewer.require_a_verdict()
    rejected += [
        _unreviewed(
            Refusal(**named(graph, *each[:2]), relation=each.relation, reason="Likelier links came first."),
            confidence_of(each.logit),
        )
        for each, proposer in waiting
        if proposer == "model"
    ]
    added.sort(key=lambda decision: -decision.confidence)
    if arguments.apply:
        _add(workspace, added, asker.name)
    return Completion(
        added=added,
        rejected=rejected + [_unreviewed(refusal) for refusal in refused],
        applied=arguments.apply,
        model=asker.name,
        trust=trust,
        ranker=ranker_kind(predictor),
        note=NOTES[ranker_kind(predictor)],
    )


def _queue(
    graph: Snapshot, ranked: list[Candidate], proposed: list[Candidate], count: int
) -> deque[tuple[Candidate, Proposer]]:
    """Best first. The model's proposals come no later than right after the ranker's best `count`."""
    latest = ranked[count].logit if len(ranked) > count else -math.inf
    entries: list[tuple[float, Candidate, Proposer]] = [(max(each.logit, latest), each, "model") for each in proposed]
    taken = {graph.pair(*each[:2]) for each in proposed}
    entries += [(each.logit, each, "ranker") for each in ranked if graph.pair(*each[:2]) not in taken]
    return deque(entry[1:] for entry in sorted(entries, key=lambda entry: -entry[0]))


def _objection(trust: Trust, verdict: Verdict, logit: float, replacements: list[float]) -> str | None:
    """Why a link is rejected. A measured verdict rejects by moving a link below the one that would replace it."""
    if not trust.measured:
        return None if verdict.accepts else "The model did not find it plausible."
    if replacements and logit < replacements[0]:
        return f"After the review it is less likely than the next candidate, at {confidence_of(replacements[0]):.2f}."
    return None


def _proposals(
    asker: Asker,
    predictor: Predictor,
    ranked: list[Candidate],
    row: int | None,
    count: int,
    relation: str | None,
    targets: Mask | None,
) -> tuple[list[Candidate], list[Refusal]]:
    """The model's own links, scored by the ranker."""
    graph = predictor.graph
    if not ranked:
        return [], []
    around = (
        [] if row is None else [row, *(end for each in ranked[:_CANDIDATES_SHOWN] for end in each[:2] if end != row)]
    )
    checked = propose(asker, graph, around, count)
    candidates: list[Candidate] = []
    refused = list(checked.rejected)
    for link in checked.links:
        source, target = graph.nodes.rows[link.source], graph.nodes.rows[link.target]
        sought = [source if row == target else target, *([source] if row is None and not graph.directed else [])]
        if row not in (None, source, target):
            cause = f"It is not a link of {graph.label(row or 0)}."
        elif (relation and link.relation not in (None, relation)) or (
            targets is not None and not targets[sought].any()
        ):
            cause = "It is not what was asked for."
        elif len(graph.links.between(source, target, graph.directed)) or graph.pair(source, target) in {
            graph.pair(*each[:2]) for each in candidates
        }:
            cause = "The two are linked already, by another relation."
        elif predictor.layout.relations and link.relation and link.relation not in predictor.layout.relations:
            cause = f"The graph has no relation {link.relation!r}."
        elif (scored := predictor.between(source, target, link.relation or relation)) and predictor.feedback.rules_out(
            *scored[0][:3]
        ):
            cause = "It was rejected in a review."
        elif scored:
            candidates.append(scored[0])
            continue
        else:
            cause = "The graph never links nodes of these kinds in this way."
        refused.append(Refusal(**dict(link), reason=cause))
    return candidates, refused


def _unreviewed(refusal: Refusal, confidence: float = 0.0) -> Decision:
    return Decision(**dict(refusal), confidence=confidence, evidence=[], proposed_by="model", verdict=None)


def _add(workspace: Workspace, added: list[Decision], model: str) -> None:
    with workspace.graph.edit(COMPLETED, f"{len(added)} links reviewed by {model}") as edit:
        for link in added:
            marks = {ORIGIN: COMPLETED, "confidence": link.confidence, "reason": link.reason}
            edit.add_link(link.source, link.target, link.relation, marks)
