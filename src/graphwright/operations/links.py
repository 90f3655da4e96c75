"""Suggesting the links that a graph lacks."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from graphwright.errors import InputError
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments, Node, Result, Top
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    from graphwright.learning.links.evidence import Fact
    from graphwright.learning.links.predictor import Predictor


class Query(Arguments):
    """One end of a link. The other is sought."""

    source: Node = None
    target: Node = None
    relation: str | None = None

    @model_validator(mode="after")
    def _one_end(self) -> Self:
        if (self.source is None) == (self.target is None):
            raise ValueError("A query gives a source or a target, and not both")
        return self


class SuggestArguments(Arguments):
    node: Node = Field(None, description="Id or name of the node to find links for. Leave out for the whole graph.")
    top: Top = 10
    explain: bool = Field(True, description="Whether to give the evidence for each link.")


class QueriesArguments(Arguments):
    queries: dict[int, Query]
    top: Top = 10
    explain: bool = False


class Evidence(Result):
    kind: str
    text: str
    nodes: list[Node]


class NamedLink(Result):
    source: Node
    target: Node
    relation: str | None
    source_name: str
    target_name: str


class Suggestion(NamedLink):
    query: int | None
    confidence: float
    evidence: list[Evidence] | None = Field(None, exclude_if=lambda evidence: evidence is None)


class Suggestions(Result):
    links: list[Suggestion]
    ranker: str  # "learned" or "prior"
    note: str | None


class Candidate(NamedTuple):
    source: int
    target: int
    relation: str | None
    logit: float


def suggest_links(workspace: Workspace, arguments: SuggestArguments) -> Suggestions:
    graph = workspace.graph.snapshot()
    row = None if arguments.node is None else graph.names.find(arguments.node)
    predictor = workspace.predictor(graph)
    found = best_candidates(predictor, row, arguments.top)
    return _suggestions(predictor, [(None if row is None else 0, found)], arguments.explain)


def answer_queries(workspace: Workspace, arguments: QueriesArguments) -> Suggestions:
    graph = workspace.graph.snapshot()
    queries = arguments.queries
    rows = {
        number: graph.names.find(query.target if query.source is None else query.source)
        for number, query in queries.items()
    }
    relations = {
        relation: _known_relation(graph, relation) for relation in {query.relation for query in queries.values()}
    }
    predictor = workspace.predictor(graph)
    answers = {}
    for backward in (False, True):
        if numbers := [number for number, query in queries.items() if (query.source is None) == backward]:
            ranker = predictor.backward if backward else predictor.forward
            found = ranker.for_sources(np.array([rows[number] for number in numbers]), arguments.top)
            for number, (given, sought, logits) in zip(numbers, found, strict=True):
                ends = (sought, given) if backward else (given, sought)
                answers[number] = list(_candidates(predictor, *ends, logits, relations[queries[number].relation]))
    return _suggestions(predictor, sorted(answers.items()), arguments.explain)


def best_candidates(predictor: "Predictor", row: int | None, count: int) -> list[Candidate]:
    """The best links from one node, or of the whole graph."""
    ranker = predictor.forward
    found = ranker.overall(count) if row is None else ranker.for_sources(np.array([row]), count)[0]
    if row is not None and not len(found.logits):  # a film links to nobody, but viewers link to it
        targets, sources, logits = predictor.backward.for_sources(np.array([row]), count)[0]
        return list(_candidates(predictor, sources, targets, logits))
    return list(_candidates(predictor, *found))


def confidence_of(logit: float) -> float:
    return float(f"{1 / (1 + math.exp(min(-logit, 50))):.4g}")


def evidence_of(graph: Snapshot, facts: Sequence["Fact"]) -> list[Evidence]:
    return [
        Evidence(kind=fact.kind, text=fact.text, nodes=[graph.nodes.ids[row] for row in fact.rows]) for fact in facts
    ]


def named(graph: Snapshot, source: int, target: int) -> dict[str, Node]:
    """The fields of a `NamedLink` that say what its ends are."""
    ids = graph.nodes.ids
    return {
        "source": ids[source],
        "target": ids[target],
        "source_name": graph.label(source),
        "target_name": graph.label(target),
    }


def ranker_note(predictor: "Predictor") -> str | None:
    from graphwright.learning.links.ranker import FEWEST_LINKS_TO_LEARN

    if predictor.forward.learned:
        return None
    return (
        f"The graph is too small to learn from (it takes {FEWEST_LINKS_TO_LEARN} links), so a fixed prior ranked "
        "these, and the confidences are rough."
    )


def _known_relation(graph: Snapshot, relation: str | None) -> str | None:
    if relation is not None and graph.known_relation(relation) is None:
        known = ", ".join(list(graph.relation_counts)[:20]) or "none"
        raise InputError(f"No link has the relation {relation!r}. There are: {known}.")
    return relation and graph.known_relation(relation)


def _candidates(
    predictor: "Predictor", sources: np.ndarray, targets: np.ndarray, logits: np.ndarray, relation: str | None = None
) -> Iterator[Candidate]:
    for source, target, logit in zip(sources.tolist(), targets.tolist(), logits.tolist(), strict=True):
        yield Candidate(source, target, relation or predictor.relation_for(source, target), logit)


def _suggestions(
    predictor: "Predictor", answers: Sequence[tuple[int | None, list[Candidate]]], explain: bool
) -> Suggestions:
    graph = predictor.graph
    links = [
        Suggestion(
            **named(graph, source, target),
            query=number,
            relation=relation,
            confidence=confidence_of(logit),
            evidence=evidence_of(graph, predictor.witness.facts(source, target)) if explain else None,
        )
        for number, candidates in answers
        for source, target, relation, logit in candidates
    ]
    note = ranker_note(predictor)
    return Suggestions(links=links, ranker="prior" if note else "learned", note=note)
