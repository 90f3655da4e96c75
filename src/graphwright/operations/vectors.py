"""Embedding nodes, and finding nodes by meaning and by place."""

from collections.abc import Iterable
from itertools import repeat
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field, SerializeAsAny, model_validator

from graphwright.errors import InputError
from graphwright.graph.data import Indices
from graphwright.graph.kind_choice import ANY, has_kinds, of_kind
from graphwright.graph.origins import MODEL_PREFIX, origin_of
from graphwright.graph.passages import DOCUMENT, PASSAGE, has_passages
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments, Node, Result, Top
from graphwright.operations.limits import COMPARING
from graphwright.operations.link_results import Evidence, evidence_of
from graphwright.operations.passages import find_passages
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    from graphwright.learning.likeness import Cosines
    from graphwright.learning.matrices import Dense, Mask
    from graphwright.learning.similarity import Neighbours

By = Literal["text", "structure", "both"]
_WRITTEN = f"{MODEL_PREFIX}embed"
BY_HELP = "What to go by: the nodes' text, their links and numeric attributes, or both."


class Weighted(Arguments):
    structure_weight: float | None = Field(None, ge=0, le=1)


class EmbedArguments(Weighted):
    nodes: list[Node] | None = None
    by: By = "text"


class WriteVectorsArguments(EmbedArguments):
    attribute: str = Field(min_length=1)


class Embedding(Result):
    nodes: int
    dimensions: int
    model: str | None  # None where no text was embedded
    structure_weight: float
    without_text: int  # or, where structure counts, with nothing at all
    step: int | None = Field(None, exclude_if=lambda step: step is None)  # of the history, once written
    ids: list[Node] = Field(exclude=True, repr=False)
    vectors: Any = Field(exclude=True, repr=False)


class SimilarArguments(Weighted):
    node: Node = None
    text: str | None = None
    top: Top = 10
    by: By = "both"
    kind: str | None = None
    documents: list[str] = Field([])

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if (self.node is None) == (self.text is None):
            raise ValueError("Give either a node or a text")
        return self


class SearchArguments(Arguments):
    texts: dict[int, str]
    top: Top = 10
    kind: str = ANY
    documents: list[str] = Field([])


class Match(Result):
    query: int
    node: Node
    name: str
    score: float
    evidence: list[Evidence] | None = Field(None, exclude_if=lambda evidence: evidence is None)  # for a node's likes
    text: str = Field(exclude=True, repr=False)


class PassageMatch(Match):
    text: str
    document: str
    page: int | None
    start: int | None  # in the document's text, as are the characters up to `end`
    end: int | None


class Matches(Result):
    matches: list[SerializeAsAny[Match]]
    model: str | None
    structure_weight: float = 0.0
    aligned: bool = False
    like: str | None = None  # the name of the node that was compared with
    kind: str | None = None  # to which the matches were limited


@operation("embed", "Compute nodes' vectors.")
def embed(workspace: Workspace, arguments: EmbedArguments) -> Embedding:
    """A node with nothing to go by gets a vector of zeros."""
    graph = workspace.graph.snapshot()
    rows = list(range(len(graph.nodes)) if arguments.nodes is None else map(graph.names.find, arguments.nodes))
    model: str | None
    if arguments.by == "text" and arguments.nodes is not None:
        vectors = workspace.embedder.embed([graph.texts.documents[row] for row in rows])
        model, weight = workspace.embedder.name, 0.0
    else:
        every, model, weight = _all_vectors(workspace, graph, arguments.by, arguments.structure_weight)
        vectors = every[rows]
    return Embedding(
        nodes=len(rows),
        dimensions=vectors.shape[1],
        model=model,
        structure_weight=weight,
        without_text=int((~vectors.any(axis=1)).sum()),
        ids=[graph.nodes.ids[row] for row in rows],
        vectors=vectors,
    )


@operation("write_vectors", "Write vectors to an attribute.", "destroys")
def write_vectors(workspace: Workspace, arguments: WriteVectorsArguments) -> Embedding:
    graph, name = workspace.graph.snapshot(), arguments.attribute
    marks = graph.nodes.columns.get(origin_of(name)) or [None] * len(graph.nodes)
    if any(
        mark != _WRITTEN and (mark, cell) != (None, None)
        for mark, cell in zip(marks, graph.nodes.columns.get(name) or repeat(None), strict=False)
    ):
        raise InputError(f"The nodes use {name} for something else. Choose another attribute for the vectors.")
    result = embed(workspace, arguments)
    with workspace.edit("embed", f"vectors in {name}") as edit:
        for node, vector in zip(result.ids, result.vectors.astype(float).round(6).tolist(), strict=True):
            edit.change_node(node, {name: vector, origin_of(name): _WRITTEN})
    return result.model_copy(update={"step": edit.step and edit.step.number})


@operation("find_similar", "Find nodes or passages like a node or a text.")
def find_similar(workspace: Workspace, arguments: SimilarArguments) -> Matches:
    if arguments.text is not None:
        limits = {"top": arguments.top, "kind": arguments.kind or ANY, "documents": arguments.documents}
        return search.run(workspace, texts={0: arguments.text}, **limits)
    if arguments.documents:
        raise InputError("Documents limit only a search for a text.")
    from graphwright.learning.resemblance import Resemblance

    graph = workspace.graph.snapshot()
    row = graph.names.find(arguments.node)
    own_kind = _own_kind(graph, row)
    kind = arguments.kind or own_kind
    eligible = of_kind(graph, kind)
    peers = np.flatnonzero(eligible | of_kind(graph, own_kind))
    found, model, weight = _most_alike(workspace, graph, row, eligible, peers, arguments)
    resemblance = graph.remember_latest("resemblance", (kind, own_kind), lambda: Resemblance(graph, peers))
    matches = [
        match.model_copy(update={"evidence": evidence_of(graph, resemblance.facts(row, other, weight < 1, weight > 0))})
        for match, (other, _) in zip(_matches(graph, [0], [found]), found, strict=True)
    ]
    return Matches(
        matches=matches,
        model=model,
        structure_weight=weight,
        aligned=workspace.aligner is not None and weight > 0,
        like=graph.label(row),
        kind=None if eligible.all() else kind,
    )


@operation("search", "Find the nodes that match each of several texts.")
def search(workspace: Workspace, arguments: SearchArguments) -> Matches:
    from graphwright.learning.ranking import best_of
    from graphwright.learning.retrieval.bm25 import WordIndex
    from graphwright.learning.retrieval.nodes import by_words_and_meaning, searched_texts

    if not arguments.texts or not all(text.strip() for text in arguments.texts.values()):
        raise InputError("The text to search for is empty.")
    graph, texts = workspace.graph.snapshot(), list(arguments.texts.values())
    if arguments.documents or (has_passages(graph) and arguments.kind in (ANY, PASSAGE) and not workspace.aligner):
        return _passages(workspace, graph, arguments)
    aligned, queries = workspace.aligned(graph), workspace.embedder.embed(texts, queries=True)
    eligible = of_kind(graph, arguments.kind)
    if aligned:
        found: Iterable[list[tuple[int, float]]] = (
            each
            for block in aligned.search(texts, queries)
            for each in best_of(np.where((block > 0) & eligible, block, -np.inf), arguments.top).lists()
        )
    else:
        neighbours = workspace.neighbours(graph.texts.documents)
        words = graph.remember("words", lambda: WordIndex(searched_texts(graph), workspace.cache))
        found = by_words_and_meaning(words, neighbours, texts, queries, arguments.top, eligible)
    return Matches(
        matches=_matches(graph, arguments.texts, found),
        model=workspace.embedder.name,
        aligned=bool(aligned),
        kind=None if eligible.all() else arguments.kind,
    )


def _passages(workspace: Workspace, graph: Snapshot, arguments: SearchArguments) -> Matches:
    found = find_passages(workspace, graph, list(arguments.texts.values()), arguments.top, arguments.documents)
    columns: dict[str, Any] = {
        name: graph.nodes.columns.get(name) for name in ("text", DOCUMENT, "page", "start", "end")
    }
    matches: list[Match] = [
        PassageMatch(
            query=number,
            node=graph.nodes.ids[row],
            name=graph.texts.captions[row],
            score=float(f"{score:.6g}"),
            **{name: cells[row] if cells else None for name, cells in columns.items()},
        )
        for number, ranked in zip(arguments.texts, found, strict=True)
        for row, score in ranked
    ]
    return Matches(matches=matches, model=workspace.embedder.name, kind=PASSAGE)


def _own_kind(graph: Snapshot, row: int) -> str:
    """Any, for a node that has no kind or is the only one of its kind."""
    kind = graph.kinds.of(row)
    return kind if kind and has_kinds(graph) and len(graph.kinds.members[kind]) > 1 else ANY


def _all_vectors(
    workspace: Workspace, graph: Snapshot, by: By, weight: float | None
) -> tuple[Dense, str | None, float]:
    """With the encoder's name and the weight of structure."""
    from graphwright.learning import hybrid
    from graphwright.learning.adjacency import ties

    COMPARING.check(graph)
    structure = None
    if by != "text":
        aligned = workspace.aligned(graph)
        structure = (
            aligned.places
            if aligned
            else graph.remember("structure", lambda: hybrid.structure_vectors(ties(graph), graph.nodes))
        )
    text, share = _weighed_text(workspace, graph, graph.texts.documents, by, weight, structure is not None)
    if text is None:
        assert structure is not None
        return structure, None, share
    vectors = text.vectors if structure is None else hybrid.joined([(1 - share, text.vectors), (share, structure)])
    return vectors, workspace.embedder.name, share


def _most_alike(
    workspace: Workspace, graph: Snapshot, row: int, eligible: Mask, peers: Indices, arguments: SimilarArguments
) -> tuple[list[tuple[int, float]], str | None, float]:
    """With the encoder's name and the weight of structure. A number counts by its rank among `peers`."""
    from graphwright.learning.adjacency import ties
    from graphwright.learning.likeness import Cosines, cosines_with, most_alike
    from graphwright.learning.surroundings import Surroundings

    COMPARING.check(graph)
    features, surroundings = None, None
    if arguments.by != "text":
        if aligned := workspace.aligned(graph):
            features = cosines_with(row, aligned.places, np.arange(len(graph.nodes)), len(graph.nodes))
        else:
            features = _feature_cosines(graph, row, peers)
            if ties(graph).nnz:
                surroundings = graph.remember("surroundings", lambda: Surroundings(ties(graph)))
    structured = features is not None or surroundings is not None
    texts, share = _weighed_text(
        workspace, graph, graph.texts.subjects, arguments.by, arguments.structure_weight, structured
    )
    others = eligible & (np.arange(len(eligible)) != row)
    if texts and share == 0 and texts.filled[row]:  # text alone can go through the index
        [nearest] = texts.nearest(texts.vectors[[row]], arguments.top + 1, eligible).lists()
        alike = [(other, cosine) for other, cosine in nearest if others[other] and cosine > 0]
        return alike[: arguments.top], workspace.embedder.name, share
    text = Cosines(texts.vectors @ texts.vectors[row], texts.filled) if texts else None
    found = most_alike(
        row, others, arguments.top, text=text, features=features, surroundings=surroundings, structure_weight=share
    )
    if found is None:
        lacks = ["no text"] * (share < 1) + ["no links or numbers"] * (share > 0)
        raise InputError(f"{graph.label(row)} has {' and '.join(lacks)} to compare.")
    return found, workspace.embedder.name if texts else None, share


def _feature_cosines(graph: Snapshot, row: int, peers: Indices) -> Cosines | None:
    from graphwright.learning.hybrid import feature_vectors, nodes_at
    from graphwright.learning.likeness import cosines_with

    vectors = graph.remember_latest("features", peers.tobytes(), lambda: feature_vectors(nodes_at(graph.nodes, peers)))
    return None if vectors is None else cosines_with(row, vectors, peers, len(graph.nodes))


def _weighed_text(
    workspace: Workspace, graph: Snapshot, texts: list[str], by: By, weight: float | None, structured: bool
) -> tuple[Neighbours | None, float]:
    """The texts' vectors if they count, and the weight of structure beside them."""
    from graphwright.learning import hybrid
    from graphwright.learning.adjacency import ties

    if weight is not None and by != "both":
        raise InputError("A structure weight goes only with both text and structure.")
    if by == "structure" or (by == "both" and not any(texts)):
        if not structured:
            raise InputError(f"The nodes have no {'text, ' * (by == 'both')}links or numeric attributes to compare.")
        return None, 1
    text = workspace.neighbours(texts)
    if not structured:
        return text, 0
    if weight is None:
        weight = graph.remember_latest("weight", text, lambda: hybrid.structure_weight(ties(graph), text.vectors))
    return text, weight


def _matches(graph: Snapshot, numbers: Iterable[int], found: Iterable[list[tuple[int, float]]]) -> list[Match]:
    return [
        Match(
            query=number,
            node=graph.nodes.ids[row],
            name=graph.label(row),
            score=float(f"{score:.6g}"),
            text=graph.texts.descriptions[row],
        )
        for number, ranked in zip(numbers, found, strict=True)
        for row, score in ranked
    ]
