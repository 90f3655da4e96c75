"""Completing a graph: the ranker lists links, the model moves them as far as it has earned, and the best are added."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from graphwright.completion.proposals import Proposed, proposals
from graphwright.completion.recall import Recall, has_names
from graphwright.completion.reviewer import Opinion, Reviewer
from graphwright.completion.trust import FEWEST_LINKS, Trust, measure_trust
from graphwright.completion.verdicts import Verdicts
from graphwright.graph.origins import COMPLETED, ORIGIN
from graphwright.graph.selection import known_relation, select
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.links.predictor import Candidate, Predictor
from graphwright.learning.links.ranker import MOST_QUESTIONS_SEARCHED
from graphwright.models.chat.choose import runs_in_process
from graphwright.models.chosen import Models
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
from graphwright.operations.links import Limits, Search, ranker_kind, search_for
from graphwright.operations.proposals import Refusal
from graphwright.operations.workspace import Workspace
from graphwright.progress import progress

LIKELIER_THAN_NOT = 0.5
_FIRST_LIST, _LONGEST_FIRST_LIST = 100, 20_000  # a longer one is ranked only if all of it passes
_REVIEWED_ABOVE_THE_CUT = 50  # those higher up are added whatever the model would say
_UNTESTED_WEIGHT, _UNTESTED_SHIFT = 0.25, 1.5  # log-odds, for the order alone
_PROPOSAL_SHIFT = 1.0
_REASON_SHIFT = 1.0  # from which what the model recalls, and not the graph, is the reason for a link

Proposer = Literal["ranker", "model"]


class CompleteArguments(Limits):
    top: Top | None = None
    min_confidence: Annotated[float, Field(gt=0, le=1)] | None = None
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
    expected_right: float  # the sum of their confidences
    min_confidence: float | None
    rejected: list[Decision]
    applied: bool
    model: str
    trust: Trust
    ranker: RankerKind
    note: str | None


class _Entry(NamedTuple):
    candidate: Candidate  # with the ranker's log-odds
    proposer: Proposer = "ranker"
    opinion: Opinion | None = None
    shift: float = 0.0  # of the log-odds
    lift: float = 0.0  # of the place in the list, by a model that could not be tested

    @property
    def confidence(self) -> float:
        return confidence_of(self.candidate.logit + self.shift)


class _Cut(NamedTuple):
    top: int | None
    least: float | None

    def chosen(self, entries: list[_Entry], predictor: Predictor) -> list[_Entry]:
        best_first = sorted(entries, key=lambda each: -(each.candidate.logit + each.shift + each.lift))
        passing = {each.candidate: each for each in best_first if each.confidence >= (self.least or 0)}
        return [passing[each] for each in predictor.one_for_each_pair(passing)[: self.top]]


def complete(workspace: Workspace, arguments: CompleteArguments) -> Completion:
    whole, models = workspace.graph.snapshot(), workspace.models
    row = None if arguments.node is None else whole.names.find(arguments.node)
    relation, targets = known_relation(whole, arguments.relation), select(whole, arguments.kind, arguments.where)
    if models.is_chat_chosen:
        _ = models.chat_model  # so that a mistake in its name shows, even where it is not needed
    search = search_for(workspace, whole, row, relation, targets)
    predictor = search.predictor
    cut = _Cut(arguments.top, arguments.min_confidence or (None if arguments.top else LIKELIER_THAN_NOT))
    by_ranker = _rankers_choice(search, cut)
    reviewer = _reviewer(models, predictor.graph)
    trust = measure_trust(reviewer, predictor, models) if reviewer else Trust(measured=False)
    # An untested model can only change the order, which matters only where the list is cut off.
    may_reorder = not trust.measured and not predictor.ranker.learned and len(by_ranker) == cut.top
    entries, refused = by_ranker, list[Refusal]()
    if has_say := trust.weight > 0 or may_reorder:
        entries, refused = _with_the_model(search, len(by_ranker), models, reviewer, trust)
    chosen = cut.chosen(entries, predictor)
    with progress("Finding reasons", len(chosen), "links") as bar:
        added: list[Decision] = []
        for entry in chosen:
            added.append(_decision(search, entry))
            bar.update()
    added.sort(key=lambda decision: -decision.confidence)
    if arguments.apply:
        _add(workspace, added, f"{len(added)} links" + (f", with the model {models.chat_title}" if has_say else ""))
    kept, displaced = ({each.candidate[:3] for each in own} for own in (chosen, by_ranker))
    passed_over = [
        _decision(search, each, _objection(each, cut))
        for each in entries
        if each.candidate[:3] not in kept and (each.proposer == "model" or each.candidate[:3] in displaced)
    ]
    notes = [search.projection.note if search.projection else None, NOTES[ranker_kind(predictor)]]
    if row is None and cut.top is None and predictor.ranker.roles.askable().sum() > MOST_QUESTIONS_SEARCHED:
        notes.append(f"Links were sought from the {MOST_QUESTIONS_SEARCHED:,} most promising places only.")
    return Completion(
        added=added,
        expected_right=round(sum(each.confidence for each in added), 1),
        min_confidence=cut.least,
        rejected=passed_over + [_unreviewed(each) for each in refused],
        applied=arguments.apply,
        model=models.chat_title,
        trust=trust,
        ranker=ranker_kind(predictor),
        note=" ".join(filter(None, notes)) or None,
    )


def _reviewer(models: Models, graph: Snapshot) -> Reviewer | None:
    """The default model's yes or no is no better than chance, so without names it is not even loaded."""
    if runs_in_process(models.model, models.base_url) and has_names(graph):
        return Recall(models, graph)
    return Verdicts(models, graph) if models.is_chat_chosen else None


def _listed(search: Search, count: int) -> list[_Entry]:
    """The best `count` links between nodes that no relation joins yet, or all that there are."""
    graph, asked = search.predictor.graph, count
    while True:
        found = search.best(asked)
        new = [_Entry(each) for each in found if not len(graph.links.between(*each[:2], graph.directed))]
        if len(new) >= count or len(found) < asked:
            return new[:count]
        asked *= 2


def _rankers_choice(search: Search, cut: _Cut) -> list[_Entry]:
    predictor = search.predictor
    count = cut.top or min(_FIRST_LIST + predictor.ranker.link_count // 8, _LONGEST_FIRST_LIST)
    while len(chosen := cut.chosen(_listed(search, count), predictor)) == count and not cut.top:
        count *= 4
    return chosen


def _with_the_model(
    search: Search, count: int, models: Models, reviewer: Reviewer | None, trust: Trust
) -> tuple[list[_Entry], list[Refusal]]:
    """The ranker's best `count`, those that follow and the model's own, with its opinion of those near the cut."""
    predictor = search.predictor
    entries = _listed(search, count + (reviewer.depth(count, trust.measured) if reviewer else count))
    proposed = Proposed([], [])
    if (reviewer and not reviewer.hears_every_answer) or predictor.ranker.link_count < FEWEST_LINKS:
        proposed = proposals(models, search, [each.candidate for each in entries], count)
    own = {predictor.graph.pair(*each[:2]) for each in proposed.links}
    entries = [each for each in entries if predictor.graph.pair(*each.candidate[:2]) not in own]
    entries += [_Entry(each, "model", lift=0 if trust.measured else _PROPOSAL_SHIFT) for each in proposed.links]
    if reviewer is None:
        return entries, proposed.refused
    start = max(0, count - _REVIEWED_ABOVE_THE_CUT)
    open_ones = [each.candidate for each in entries[start:]]
    places = reviewer.shortlist(open_ones)
    for place, opinion in reviewer.review(open_ones, places, lambda at: predictor.evidence(open_ones[at])).items():
        entry, shift = entries[start + place], trust.shift(opinion.score)
        lift = 0 if trust.measured else _UNTESTED_WEIGHT * (opinion.score - reviewer.indifferent)
        if opinion.accepts is None:
            opinion = opinion._replace(accepts=shift + lift > 0)
        lift = entry.lift + max(-_UNTESTED_SHIFT, min(_UNTESTED_SHIFT, lift))
        entries[start + place] = entry._replace(opinion=opinion, shift=shift, lift=lift)
    return entries, proposed.refused


def _decision(search: Search, entry: _Entry, objection: str | None = None) -> Decision:
    graph, opinion = search.predictor.graph, entry.opinion
    facts = search.predictor.evidence(entry.candidate)
    reason, accepts = facts[0], None
    if opinion:
        accepts = opinion.accepts
        if opinion.fact and opinion.fact not in facts:
            facts = [*facts, opinion.fact]
        if opinion.fact and (opinion.fact.kind != "model" or entry.shift >= _REASON_SHIFT):
            reason = opinion.fact
    return Decision(
        **named(graph, *entry.candidate[:2]),
        relation=entry.candidate.relation,
        confidence=entry.confidence,
        reason=objection or (f"{reason.text} {search.projection.note}" if search.projection else reason.text),
        evidence=evidence_of(graph, facts),
        proposed_by=entry.proposer,
        verdict=None if accepts is None else "yes" if accepts else "no",
    )


def _objection(entry: _Entry, cut: _Cut) -> str:
    if cut.least is not None and entry.confidence < cut.least:
        return f"Its confidence is {entry.confidence:.2f}, which is below {cut.least:g}."
    return "After the model's review, other links came first."


def _unreviewed(refusal: Refusal) -> Decision:
    return Decision(**dict(refusal), confidence=0.0, evidence=[], proposed_by="model", verdict=None)


def _add(workspace: Workspace, added: list[Decision], reason: str) -> None:
    with workspace.graph.edit(COMPLETED, reason) as edit:
        for link in added:
            marks = {ORIGIN: COMPLETED, "confidence": link.confidence, "reason": link.reason}
            edit.add_link(link.source, link.target, link.relation, marks)
