"""Embedding, searching, aligning and classifying."""

from __future__ import annotations  # `inspect.signature` would look up names that only type checkers import

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from graphwright.api.base import AnyGraph, Settings, numbered, workspace_for
from graphwright.errors import InputError
from graphwright.files import PathLike
from graphwright.graph.data import NodeId
from graphwright.operations import align as aligning
from graphwright.operations import classify as classifying
from graphwright.operations import vectors
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    from graphwright.models.chat.choose import ChatChoice

type AnyAligner = aligning.Alignment | PathLike | None


def embed(
    graph: AnyGraph,
    nodes: Sequence[NodeId] | None = None,
    *,
    by: vectors.By = "text",
    structure_weight: float | None = None,
    aligner: AnyAligner = None,
    attribute: str | None = None,
    **settings: Unpack[Settings],
) -> vectors.Embedding:
    """Unit vectors for the nodes, as `.ids` and `.vectors`. With `attribute`, they are written to the nodes too."""
    workspace, asked = (
        _aligned(workspace_for(graph, **settings), aligner),
        {"by": by, "structure_weight": structure_weight},
    )
    if attribute is None:
        return vectors.embed.run(workspace, nodes=nodes, **asked)
    return vectors.write_vectors.run(workspace, nodes=nodes, attribute=attribute, **asked)


def similar(
    graph: AnyGraph,
    node: NodeId,
    top: int = 10,
    *,
    kind: str | None = None,
    by: vectors.By = "both",
    structure_weight: float | None = None,
    aligner: AnyAligner = None,
    **settings: Unpack[Settings],
) -> vectors.Matches:
    """The nodes that are most like this one, with reasons. They are of its own kind, or of `kind`."""
    workspace = _aligned(workspace_for(graph, **settings), aligner)
    return vectors.find_similar.run(workspace, node=node, top=top, kind=kind, by=by, structure_weight=structure_weight)


def search(
    graph: AnyGraph,
    text: str | Sequence[str] | Mapping[int, str],
    top: int = 10,
    *,
    documents: str | Sequence[str] = (),
    aligner: AnyAligner = None,
    **settings: Unpack[Settings],
) -> vectors.Matches:
    """The nodes that best match a description, or each of several.

    Where documents are indexed, the matches are passages, and `documents` limits them to some files or folders.
    """
    workspace = _aligned(workspace_for(graph, **settings), aligner)
    texts, limits = (
        numbered([text] if isinstance(text, str) else text),
        [documents] if isinstance(documents, str) else documents,
    )
    return vectors.search.run(workspace, texts=texts, top=top, documents=limits)


def align(
    graph: AnyGraph,
    method: str = "latent",
    *,
    label: str | None = None,
    output: PathLike | None = None,
    fine_tune: str | None = None,
    rounds: int | None = None,
    force: bool = False,
    **settings: Unpack[Settings],
) -> aligning.Alignment:
    """Train a text model and a GNN to agree. Give the result, or the folder `output`, to others as `aligner`."""
    from graphwright.learning.align.aligner import check_folder

    if folder := None if output is None else Path(output).expanduser():
        check_folder(folder, force)
    result = aligning.align.run(
        workspace_for(graph, **settings), method=method, label=label, fine_tune=fine_tune, rounds=rounds
    )
    if folder:
        result.aligner.save(folder, force)
    return result


def classify(
    graph: AnyGraph,
    label: str | None = None,
    *,
    classes: Sequence[str] | Mapping[str, str] = (),
    method: classifying.Method = "auto",
    kind: str | None = None,
    describe: bool = False,
    aligner: AnyAligner = None,
    apply: bool = False,
    model: ChatChoice = None,
    base_url: str | None = None,
    **settings: Unpack[Settings],
) -> classifying.Classification:
    """Predict a label for each node that has none in `label`. With `apply`, write them there as one step."""
    workspace = _aligned(workspace_for(graph, model=model, base_url=base_url, **settings), aligner)
    if workspace.aligner:
        if (
            not (trained := workspace.aligner.settings.label)
            or (label or trained).lower() != trained.lower()
            or classes
        ):
            raise InputError(
                "To classify, an aligner must be trained by prediction on this label, and takes no classes."
            )
        if method not in ("auto", "prediction"):
            raise InputError(f"The method {method} takes no aligner.")
        label = trained
    listed = [f"{name}\t{text}" for name, text in classes.items()] if isinstance(classes, Mapping) else classes
    if describe:
        from graphwright.agent.describe_classes import describe_classes

        if not listed:
            raise InputError("Give the classes that are to be described.")
        listed = describe_classes(workspace, listed)
    if apply:
        if not label:
            raise InputError("Name the attribute to write the labels to, with --label.")
        return classifying.write_labels.run(workspace, label=label, classes=listed, method=method, kind=kind)
    return classifying.classify.run(workspace, label=label, classes=listed, method=method, kind=kind)


def _aligned(workspace: Workspace, aligner: AnyAligner) -> Workspace:
    if aligner is None or isinstance(aligner, aligning.Alignment):
        return workspace.with_aligner(aligner.aligner if aligner else None)
    from graphwright.learning.align.aligner import load_aligner

    return workspace.with_aligner(load_aligner(Path(aligner).expanduser()))
