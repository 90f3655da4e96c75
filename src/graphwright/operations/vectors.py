"""Embedding nodes, and finding nodes by meaning."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from graphwright.errors import InputError
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments, Node, Result, Top
from graphwright.operations.workspace import Workspace


class EmbedArguments(Arguments):
    nodes: list[Node] | None = Field(None, description="Ids or names of the nodes to embed. Leave out for all.")


class Embedding(Result):
    nodes: int
    dimensions: int
    model: str
    without_text: int
    ids: list[Node] = Field(exclude=True, repr=False)
    vectors: Any = Field(exclude=True, repr=False)


class SimilarArguments(Arguments):
    node: Node = Field(None, description="Id or name of the node to compare with. Give this or text.")
    text: str | None = Field(None, description="A description of what to look for. Give this or node.")
    top: Top = 10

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
    model: str
    like: str | None = None  # the name of the node that was compared with


def embed(workspace: Workspace, arguments: EmbedArguments) -> Embedding:
    """A node without text gets a vector of zeros."""
    graph = workspace.graph.snapshot()
    if arguments.nodes is None:
        ids, vectors = list(graph.nodes.ids), workspace.vectors(graph).copy()
    else:
        rows = [graph.names.find(node) for node in arguments.nodes]
        ids = [graph.nodes.ids[row] for row in rows]
        vectors = workspace.embedder.embed([graph.texts.documents[row] for row in rows])
    return Embedding(
        nodes=len(ids),
        dimensions=vectors.shape[1],
        model=workspace.embedder.name,
        without_text=int((~vectors.any(axis=1)).sum()),
        ids=ids,
        vectors=vectors,
    )


def find_similar(workspace: Workspace, arguments: SimilarArguments) -> Matches:
    if arguments.text is not None:
        return search(workspace, SearchArguments(texts={0: arguments.text}, top=arguments.top))
    graph = workspace.graph.snapshot()
    row = graph.names.find(arguments.node)
    vectors = workspace.vectors(graph)
    if not vectors[row].any():
        raise InputError(f"{graph.label(row)} has no text to compare.")
    return _matches(workspace, graph, {0: vectors[row]}, arguments.top, like=row)


def search(workspace: Workspace, arguments: SearchArguments) -> Matches:
    if not arguments.texts or not all(text.strip() for text in arguments.texts.values()):
        raise InputError("The text to search for is empty.")
    queries = workspace.embedder.embed(list(arguments.texts.values()), queries=True)
    return _matches(
        workspace, workspace.graph.snapshot(), dict(zip(arguments.texts, queries, strict=True)), arguments.top
    )


def _matches(
    workspace: Workspace, graph: Snapshot, queries: dict[int, Any], top: int, like: int | None = None
) -> Matches:
    from graphwright.learning.similarity import nearest

    found = nearest(np.array(list(queries.values())), workspace.vectors(graph), top, leave_out=like)
    matches = [
        Match(
            query=number,
            node=graph.nodes.ids[row],
            name=graph.label(row),
            score=round(score, 6),
            text=graph.texts.descriptions[row],
        )
        for number, ranked in zip(queries, found, strict=True)
        for row, score in ranked
    ]
    return Matches(matches=matches, model=workspace.embedder.name, like=None if like is None else graph.label(like))
