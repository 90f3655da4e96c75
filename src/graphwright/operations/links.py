"""Suggesting the links that a graph lacks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from graphwright.errors import InputError
from graphwright.graph.selection import known_relation, select
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments, Node, Result, Top
from graphwright.operations.link_results import (
    NOTES,
    Ends,
    Evidence,
    NamedLink,
    RankerKind,
    confidence_of,
    evidence_of,
    named,
)
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    from graphwright.learning.links.predictor import Candidate, Predictor, Question
    from graphwright.learning.links.projection import Projection
    from graphwright.learning.matrices import Mask


TwoKinds = Annotated[list[str], Field(min_length=2, max_length=2)]


class Limits(Arguments):
    relation: str | None = None
    kind: str | None = None
    where: dict[str, Any] = Field({})


class Query(Arguments):
    """One end of a link, and the other is sought; or both ends, and the relation is sought."""

    source: Node = None
    target: Node = None
    relation: str | None = None

    @model_validator(mode="after")
    def _an_end(self) -> Self:
        if self.source is None and self.target is None:
            raise ValueError("A query needs a source or a target")
        return self


class SuggestArguments(Limits):
    node: Node = None
    top: Top = 10
    between: TwoKinds | None = None
    explain: bool = True


class QueriesArguments(Limits):
    queries: dict[int, Query]
    top: Top = 10
    explain: bool = False


class ExplainArguments(Arguments):
    source: Node
    target: Node


class Suggestion(NamedLink):
    query: int | None
    confidence: float | None
    score: float | None = Field(None, exclude_if=lambda score: score is None)  # in place of a confidence
    evidence: list[Evidence] | None = Field(None, exclude_if=lambda evidence: evidence is None)

    def turned(self) -> Self:
        ends = Ends(source=self.target, target=self.source, source_name=self.target_name, target_name=self.source_name)
        return self.model_copy(update=ends)


class Suggestions(Result):
    links: list[Suggestion]
    ranker: RankerKind
    note: str | None


@operation("suggest_links", "List likely missing links, of a node or all.")
def suggest_links(workspace: Workspace, arguments: SuggestArguments) -> Suggestions:
    graph = workspace.graph.snapshot()
    row = None if arguments.node is None else graph.names.find(arguments.node)
    number, relation = None if row is None else 0, known_relation(graph, arguments.relation)
    if arguments.between and arguments.kind:
        raise InputError("Give a kind or the two kinds that links are between, not both.")
    first, second = arguments.between or (None, arguments.kind)
    sources, targets = select(graph, first, arguments.where if first else {}), select(graph, second, arguments.where)
    if row is not None and sources is not None and targets is not None:
        if not sources[row]:
            sources, targets = targets, sources
        if not sources[row]:
            raise InputError(f"{graph.label(row)} is not among the nodes that the links should be between.")
    search = search_for(workspace, graph, row, relation, targets, sources)
    predictor, projection = search.predictor, search.projection
    if not projection and sources is not None and targets is not None and not _ever_linked(graph, sources, targets):
        if relation:
            raise InputError(f"The graph never links {first} with {second}, so such pairs have no relation.")
        sources = sources if row is None else np.arange(len(sources)) == row
        shared = predictor.most_shared(sources, targets, arguments.top)
        return _suggestions(predictor, [(number, shared)], arguments.explain, "shared")
    return _suggestions(predictor, [(number, search.best(arguments.top))], arguments.explain, projection=projection)


@operation("answer_queries", "Fill in the blank end or relation of each query.")
def answer_queries(workspace: Workspace, arguments: QueriesArguments) -> Suggestions:
    from graphwright.learning.links.predictor import Question

    graph = workspace.graph.snapshot()
    questions = {
        number: Question(
            None if query.source is None else graph.names.find(query.source),
            None if query.target is None else graph.names.find(query.target),
            known_relation(graph, query.relation or arguments.relation),
        )
        for number, query in sorted(arguments.queries.items())
    }
    among = select(graph, arguments.kind, arguments.where)
    groups: dict[Projection | None, dict[int, Question]] = {}
    for number, question in questions.items():
        given = [end for end in question[:2] if end is not None]
        projection = _projection(graph, given[0], among, question.relation) if len(given) == 1 else None
        groups.setdefault(projection, {})[number] = question
    parts = [
        _answer_through(workspace, projection, own, among, arguments)
        if projection
        else _answer(workspace.predictor(graph), own, among, arguments)
        for projection, own in (groups or {None: {}}).items()
    ]
    return Suggestions(
        links=sorted((link for part in parts for link in part.links), key=lambda link: link.query or 0),
        ranker="learned" if all(part.ranker == "learned" for part in parts) else "prior",
        note=" ".join(dict.fromkeys(part.note for part in parts if part.note)) or None,
    )


def _answer(
    predictor: Predictor, questions: dict[int, Question], among: Mask | None, arguments: QueriesArguments
) -> Suggestions:
    open_ended = {number: each for number, each in questions.items() if each.source is None or each.target is None}
    answers = dict(zip(open_ended, predictor.answer(list(open_ended.values()), arguments.top, among), strict=True))
    for number, (source, target, relation) in questions.items():
        if source is not None and target is not None:
            answers[number] = predictor.between(source, target, relation)[: arguments.top]
    return _suggestions(predictor, list(answers.items()), arguments.explain)


def _answer_through(
    workspace: Workspace,
    projection: Projection,
    questions: dict[int, Question],
    among: Mask | None,
    arguments: QueriesArguments,
) -> Suggestions:
    """A projection's links start at the given end, whichever side that is on."""
    from graphwright.learning.links.predictor import Question

    predictor = workspace.predictor(projection.graph, projected=True)
    asked = [Question(projection.row_of(each.source or each.target or 0), None) for each in questions.values()]
    found = predictor.answer(asked, arguments.top, projection.within(among))
    result = _suggestions(predictor, list(zip(questions, found, strict=True)), arguments.explain, projection=projection)
    links = [link.turned() if questions[link.query or 0].source is None else link for link in result.links]
    return result.model_copy(update={"links": links})


class Search(NamedTuple):
    """For the links of one node or of the whole graph. Its rows are those of the predictor's graph."""

    predictor: Predictor
    projection: Projection | None
    row: int | None
    relation: str | None
    targets: Mask | None
    sources: Mask | None

    def best(self, count: int) -> list[Candidate]:
        from graphwright.learning.links.predictor import Question

        predictor, _, row, relation, targets, sources = self
        if row is not None:
            [found] = predictor.answer([Question(row, None, relation)], count, targets)
            # A film links to nobody, but viewers link to it.
            return found or predictor.answer([Question(None, row, relation)], count, targets)[0]
        found = predictor.overall(count, sources, targets, relation)
        return found if found or sources is None else predictor.overall(count, targets, sources, relation)


def search_for(
    workspace: Workspace,
    graph: Snapshot,
    row: int | None = None,
    relation: str | None = None,
    targets: Mask | None = None,
    sources: Mask | None = None,
) -> Search:
    from graphwright.learning.links.chains import usual_goal

    goal = usual_goal(graph, row) if row is not None and targets is None else None
    sought = targets if goal is None else graph.kinds.codes == goal
    projection = _projection(graph, sources if row is None else row, sought, relation)
    if projection:
        row = None if row is None else projection.row_of(row)
        sources, targets = projection.within(sources), projection.within(sought)
    return Search(_predictor(workspace, graph, projection), projection, row, relation, targets, sources)


@operation("explain_link", "Say how likely a missing link is, and why.")
def explain_link(workspace: Workspace, arguments: ExplainArguments) -> Suggestions:
    graph = workspace.graph.snapshot()
    source, target = graph.names.find(arguments.source), graph.names.find(arguments.target)
    if source == target or len(graph.links.between(source, target, graph.directed)):
        raise InputError(f"{graph.label(source)} and {graph.label(target)} are linked already, or the same node.")
    if projection := _projection(graph, source, target, None):
        names = f"{graph.label(source)} and {graph.label(target)}"
        source, target = projection.row_of(source), projection.row_of(target)
        if len(projection.graph.links.between(source, target, directed=True)):
            raise InputError(f"{names} are linked already. {projection.note}")
    predictor = _predictor(workspace, graph, projection)
    found = predictor.between(source, target, None)[:1]
    return _suggestions(predictor, [(0, found)], explain=True, projection=projection)


def ranker_kind(predictor: Predictor) -> RankerKind:
    return "learned" if predictor.ranker.learned else "prior"


def _projection(
    graph: Snapshot, sources: Mask | int | None, targets: Mask | int | None, relation: str | None
) -> Projection | None:
    """A relation that is named asks for the graph's own links."""
    from graphwright.learning.links.projection import project

    return None if sources is None or targets is None or relation else project(graph, sources, targets)


def _predictor(workspace: Workspace, graph: Snapshot, projection: Projection | None) -> Predictor:
    return workspace.predictor(projection.graph, projected=True) if projection else workspace.predictor(graph)


def _ever_linked(graph: Snapshot, first: Mask, second: Mask) -> bool:
    """Whether any link joins the kinds of these two groups."""
    from graphwright.learning.attributes import kinds
    from graphwright.learning.links.projection import links_between

    codes = kinds(graph.kinds)
    one, other = (np.isin(codes, codes[group]) for group in (first, second))
    return bool(links_between(graph.trusted_links, one, other).any())


def _suggestions(
    predictor: Predictor,
    answers: Sequence[tuple[int | None, list[Candidate]]],
    explain: bool,
    kind: RankerKind | None = None,
    projection: Projection | None = None,
) -> Suggestions:
    graph, kind = predictor.graph, kind or ranker_kind(predictor)
    links = [
        Suggestion(
            **named(graph, each.source, each.target),
            query=number,
            relation=each.relation,
            confidence=None if kind == "shared" else confidence_of(each.logit),
            score=round(each.logit, 4) if kind == "shared" else None,
            evidence=evidence_of(graph, predictor.evidence(each)) if explain else None,
        )
        for number, candidates in answers
        for each in candidates
    ]
    notes = [projection.note if projection else None, NOTES[kind]]
    return Suggestions(links=links, ranker=kind, note=" ".join(filter(None, notes)) or None)
