"""Finding passages of indexed documents."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import Attributes, row_of, taken
from graphwright.graph.passages import DOCUMENT, has_passages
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

    if not has_passages(graph):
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
    records = {row: row_of(corpus.graph.nodes.columns, row) for row in np.unique(corpus.owners).tolist()}
    return np.isin(corpus.owners, list(documents_matching(records, patterns)))


def documents_matching[Key](records: Mapping[Key, Attributes], patterns: Sequence[str]) -> set[Key]:
    """A pattern is taken as the path of a file or folder if it leads to any. Else it is a name, or part of a path."""
    names = {key: str(each.get(DOCUMENT, "")) for key, each in records.items()}
    files = {key: Path(each["paths"][-1]) for key, each in records.items() if each.get("paths")}
    found: set[Key] = set()
    for pattern in patterns:
        place, is_explicit = Path(pattern).expanduser().resolve(), bool(re.match(r"\.\.?([/\\]|$)", pattern))
        matching = {key for key, file in files.items() if pattern and file.is_relative_to(place)}
        matching = matching or {key for key, name in names.items() if name == pattern}
        if not (matching or is_explicit):
            matching = {key for key, name in names.items() if _fits(PurePath(name), pattern)}
        if not matching:
            raise InputError(f"No indexed document matches {pattern!r}.")
        found |= matching
    return found


def _fits(path: PurePath, pattern: str) -> bool:
    """Whether it, or a folder above it, ends as the pattern does."""
    return bool(PurePath(pattern).parts) and any(each.match(pattern) for each in (path, *path.parents[:-1]))
