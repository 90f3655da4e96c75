"""Embedding nodes, and finding nodes by meaning and by place."""

from collections.abc import Iterable
from itertools import repeat
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from graphwright.errors import InputError
from graphwright.graph.origins import MODEL_PREFIX, origin_of
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments, Node, Result, Top
from graphwright.operations.limits import COMPARING
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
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

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if (self.node is None) == (self.text is None):
            raise ValueError("Give either a node or a text")
        return self


class SearchArguments(Arguments):
    texts: dict[int, str]
    top: Top = 10


class Match(Result):
    query: int
    node: Node
    name: str
    score: float
    text: str = Field(exclude=True, repr=False)


class Matches(Result):
    matches: list[Match]
    model: str | None
    structure_weight: float = 0.0
    aligned: bool = False
    like: str | None = None  # the name of the node that was compared with


class _Space(NamedTuple):
    neighbours: Neighbours
    model: str | None
    structure_weight: float


@operation("embed", "Compute vectors for some nodes, or all.")
def embed(workspace: Workspace, arguments: EmbedArguments) -> Embedding:
    """A node with nothing to go by gets a vector of zeros."""
    graph = workspace.graph.snapshot()
    rows = list(range(len(graph.nodes)) if arguments.nodes is None else map(graph.names.find, arguments.nodes))
    model: str | None
    if arguments.by == "text" and arguments.nodes is not None:
        vectors = workspace.embedder.embed([graph.texts.documents[row] for row in rows])
        model, weight = workspace.embedder.name, 0.0
    else:
        neighbours, model, weight = _space(
            workspace, graph, arguments.by, arguments.structure_weight, graph.texts.documents
        )
        vectors = neighbours.vectors[rows]
    return Embedding(
        nodes=len(rows),
        dimensions=vectors.shape[1],
        model=model,
        structure_weight=weight,
        without_text=int((~vectors.any(axis=1)).sum()),
        ids=[graph.nodes.ids[row] for row in rows],
        vectors=vectors,
    )


@operation("write_vectors", "Embed, and write the vectors to an attribute.", "destroys")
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


@operation("find_similar", "Find the nodes most like either a node or a text.")
def find_similar(workspace: Workspace, arguments: SimilarArguments) -> Matches:
    if arguments.text is not None:
        return search(workspace, SearchArguments(texts={0: arguments.text}, top=arguments.top))
    graph = workspace.graph.snapshot()
    row = graph.names.find(arguments.node)
    space = _space(workspace, graph, arguments.by, arguments.structure_weight, graph.texts.subjects)
    if not (own := space.neighbours.vectors[[row]]).any():
        lacks = ["no text"] * (space.structure_weight < 1) + ["no links or numbers"] * (space.structure_weight > 0)
        raise InputError(f"{graph.label(row)} has {' and '.join(lacks)} to compare.")
    [found] = space.neighbours.nearest(own, arguments.top + 1).lists()
    matches = _matches(graph, [0], [[each for each in found if each[0] != row][: arguments.top]])
    aligned = workspace.aligner is not None and space.structure_weight > 0
    return Matches(
        matches=matches,
        model=space.model,
        structure_weight=space.structure_weight,
        aligned=aligned,
        like=graph.label(row),
    )


@operation("search", "Find the nodes that match each of several texts.")
def search(workspace: Workspace, arguments: SearchArguments) -> Matches:
    from graphwright.learning.ranking import best_of

    if not arguments.texts or not all(text.strip() for text in arguments.texts.values()):
        raise InputError("The text to search for is empty.")
    graph, texts = workspace.graph.snapshot(), list(arguments.texts.values())
    aligned, queries = workspace.aligned(graph), workspace.embedder.embed(texts, queries=True)
    if aligned:
        found: Iterable[list[tuple[int, float]]] = (
            each
            for block in aligned.search(texts, queries)
            for each in best_of(np.where(block > 0, block, -np.inf), arguments.top).lists()
        )
    else:
        found = workspace.neighbours(graph.texts.documents).nearest(queries, arguments.top).lists()
    return Matches(
        matches=_matches(graph, arguments.texts, found), model=workspace.embedder.name, aligned=bool(aligned)
    )


def _space(workspace: Workspace, graph: Snapshot, by: By, weight: float | None, texts: list[str]) -> _Space:
    if weight is not None and by != "both":
        raise InputError("A structure weight goes only with both text and structure.")
    if by == "text":
        return _Space(workspace.neighbours(texts), workspace.embedder.name, 0)
    from graphwright.learning import hybrid
    from graphwright.learning.adjacency import ties
    from graphwright.learning.similarity import Neighbours

    COMPARING.check(graph)
    aligned = workspace.aligned(graph)
    structure = (
        aligned.places
        if aligned
        else graph.remember("structure", lambda: hybrid.structure_vectors(ties(graph), graph.nodes))
    )
    if structure is None and (by == "structure" or not any(texts)):
        raise InputError(f"The nodes have no {'text, ' * (by == 'both')}links or numeric attributes to compare.")
    if structure is None:
        return _space(workspace, graph, "text", None, texts)
    text = None if by == "structure" or not any(texts) else workspace.neighbours(texts)

    def combined() -> _Space:
        if text is None:
            return _Space(Neighbours(structure, workspace.cache), None, 1)
        share = hybrid.structure_weight(ties(graph), text.vectors) if weight is None else weight
        vectors = hybrid.joined([(1 - share, text.vectors), (share, structure)])
        return _Space(Neighbours(vectors, workspace.cache), workspace.embedder.name, share)

    return graph.remember_latest("space", (text, aligned, weight), combined)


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
