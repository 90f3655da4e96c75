"""Finding passages of indexed documents."""

from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import taken
from graphwright.graph.passages import has_passages
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    from graphwright.learning.matrices import Mask
    from graphwright.learning.retrieval.corpus import Corpus
    from graphwright.learning.retrieval.pairs import PassageRetriever


class Found(NamedTuple):
    row: int  # of the graph's nodes
    score: float


def retriever_of(workspace: Workspace, graph: Snapshot) -> PassageRetriever:
    from graphwright.learning.retrieval.corpus import Corpus
    from graphwright.learning.retrieval.pairs import PassageRetriever

    if not has_passages(graph.kinds):
        raise InputError("The graph has no passages. Add documents with: graphwright index FOLDER --output STORE")

    def make() -> PassageRetriever:
        corpus = Corpus(graph)
        vectors = workspace.embedder.embed(taken(graph.texts.documents, corpus.rows))
        return PassageRetriever(corpus, vectors, workspace.cache)

    return graph.remember_latest("passages", workspace.embedder.name, make)


def find_passages(
    workspace: Workspace, graph: Snapshot, texts: Sequence[str], count: int, documents: Sequence[str] = ()
) -> list[list[Found]]:
    retriever = retriever_of(workspace, graph)
    among = among_documents(retriever.corpus, documents)
    vectors = workspace.embedder.embed(texts, queries=True)
    return [
        [Found(int(retriever.corpus.rows[place]), score) for place, score in retriever.best(text, vector, count, among)]
        for text, vector in zip(texts, vectors, strict=True)
    ]


def among_documents(corpus: Corpus, patterns: Sequence[str]) -> Mask:
    """The passages of these documents, or all if none is named."""
    if not patterns:
        return np.ones(len(corpus.rows), dtype=bool)
    wanted = documents_matching(corpus.documents, patterns)
    return np.array([each in wanted for each in corpus.documents])


def documents_matching(documents: Iterable[str], patterns: Sequence[str]) -> set[str]:
    """A pattern is a document as it is shown, the end of its path, a folder above it, or has wildcards."""
    paths, found = {each: PurePath(each) for each in dict.fromkeys(documents if patterns else ())}, set[str]()
    for pattern in patterns:
        parts, whole = PurePath(pattern).parts, Path(pattern).expanduser().absolute()
        matching = {each for each in paths if each == pattern} or {
            each
            for each, path in paths.items()
            if parts and (Path(each).absolute().is_relative_to(whole) or _holds(path, parts) or path.match(pattern))
        }
        if not matching:
            raise InputError(f"No indexed document matches {pattern!r}.")
        found |= matching
    return found


def _holds(path: PurePath, parts: tuple[str, ...]) -> bool:
    return any(path.parts[start : start + len(parts)] == parts for start in range(len(path.parts)))
