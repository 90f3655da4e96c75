"""Labelling the nodes that have no label."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from graphwright.errors import InputError
from graphwright.graph.data import find_column
from graphwright.graph.names import fold
from graphwright.graph.origins import is_unapproved
from graphwright.graph.selection import column_named
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import as_text
from graphwright.learning.classes.labels import Labels, companions, guess_mark, read_labels, without_labels
from graphwright.operations.align import TrainingArguments, align
from graphwright.operations.base import Arguments, Node, Result
from graphwright.operations.findings import Value, counted
from graphwright.operations.limits import COMPARING
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    from graphwright.learning.matrices import Dense

Method = Literal["auto", "text", "structure", "prediction"]

_SEEDS = 10  # nodes that stand in for the examples of a class that has none


class ClassifyArguments(Arguments):
    label: str | None = None
    classes: list[str] = Field([])
    method: Method = "auto"

    @model_validator(mode="after")
    def _something_to_go_by(self) -> Self:
        if not self.label and not self.classes:
            raise ValueError("Give the attribute that holds the labels, or the classes, or both")
        return self


class WriteLabelsArguments(ClassifyArguments):
    label: str


class Prediction(Result):
    node: Node
    name: str
    label: Value
    confidence: float


class Classification(Result):
    predictions: list[Prediction]
    counts: dict[str, int]
    method: str
    examples: int
    accuracy: float | None  # on the examples, each predicted with its label hidden
    weights: dict[str, float]
    note: str | None
    step: int | None = None  # of the history, once written


class _Verdict(NamedTuple):
    chances: Dense
    classes: list[Any]
    accuracy: float | None = None
    weights: Mapping[str, float] = {}
    note: str | None = None


@operation("classify", "Predict missing labels, from the attribute `label` or from class names.")
def classify(workspace: Workspace, arguments: ClassifyArguments) -> Classification:
    whole, described = workspace.graph.snapshot(), dict(map(named_class, arguments.classes))
    COMPARING.check(whole)
    column = arguments.label and find_column(whole.nodes.columns, [arguments.label])
    aligned = not described and arguments.method in ("auto", "prediction") and _is_for(workspace, arguments.label)
    if arguments.label and not described and not aligned:
        column = column_named(whole.nodes.columns, arguments.label, "node")
    graph, labels = without_labels(whole, column), read_labels(whole.nodes, column, tuple(described))
    blank = np.setdiff1d(np.arange(len(graph.nodes)), labels.rows)
    if not labels.classes and not aligned:
        raise InputError(f"No node has a label in {column}. Label a few, or give the classes' names.")
    if not len(blank) or (len(labels.classes) == 1 and not aligned):
        note = "There is only one class, so every node gets it." if len(blank) else "Every node has a label."
        verdict = _Verdict(np.ones((len(graph.nodes), 1), dtype=np.float32), labels.classes, note=note)
    elif aligned or arguments.method == "prediction":
        verdict = _by_aligner(workspace, graph, labels, column)
    else:
        verdict = _by_views(workspace, graph, labels, described, arguments.method)
    chances = verdict.chances
    predictions = [
        Prediction(
            node=graph.nodes.ids[row], name=whole.label(row), label=verdict.classes[code], confidence=round(chance, 4)
        )
        for row, code, chance in zip(
            blank.tolist(), chances[blank].argmax(axis=1).tolist(), chances[blank].max(axis=1).tolist(), strict=True
        )
    ]
    predictions.sort(key=lambda prediction: -prediction.confidence)
    counts = dict(Counter(as_text(prediction.label) for prediction in predictions).most_common())
    return Classification(
        predictions=predictions,
        counts=counts,
        method="prediction" if aligned else arguments.method,
        examples=len(labels.rows),
        accuracy=verdict.accuracy,
        weights=dict(verdict.weights),
        note=verdict.note,
    )


@operation("write_labels", "Classify, and write to the attribute `label`.", "adds")
def write_labels(workspace: Workspace, arguments: WriteLabelsArguments) -> Classification:
    """One step. Each label is marked as a guess, and is no example until a person has changed or confirmed it."""
    columns = workspace.graph.snapshot().nodes.columns
    column = find_column(columns, [arguments.label]) or arguments.label
    origin, confidence = companions(column)
    ours = all(cell is None or is_unapproved(cell) for cell in columns.get(origin, ()))
    if not ours or not all(isinstance(cell, float | int | None) for cell in columns.get(confidence, ())):
        raise InputError(f"The labels need {origin} and {confidence}, which the nodes use for something else.")
    result = classify(workspace, arguments)
    with workspace.edit("classify", f"{counted(len(result.predictions), 'label')} in {column}") as edit:
        for each in result.predictions:
            edit.change_node(
                each.node, {column: each.label, origin: guess_mark(each.label), confidence: each.confidence}
            )
    return result.model_copy(update={"step": edit.step and edit.step.number})


def named_class(line: str) -> tuple[str, str]:
    """A tab, or else the first colon and space, parts a name from its description."""
    text = line.replace("\u00a0", " ")
    if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', text):  # as a spreadsheet saves a line with a comma
        text = quoted[1].replace('""', '"')
    name, _, description = text.partition("\t" if "\t" in text else ": ")
    if not name.strip():
        raise InputError(f"The class {line!r} has no name.")
    return name.strip(), description.strip()


def _is_for(workspace: Workspace, label: str | None) -> bool:
    trained = workspace.aligner.settings.label if workspace.aligner else None
    return trained is not None and label is not None and trained.casefold() == label.casefold()


def _by_aligner(workspace: Workspace, graph: Snapshot, labels: Labels, column: str | None) -> _Verdict:
    accuracy = None
    if len(set(labels.codes.tolist())) < len(labels.classes):
        raise InputError("The method prediction needs an example of every class.")
    if labels.classes and not _is_for(workspace, column):
        trained = align(workspace, TrainingArguments(method="prediction", label=column))
        workspace, accuracy = workspace.with_aligner(trained.aligner), trained.figures.get("accuracy")
    aligned = workspace.aligned(graph)
    assert aligned
    classes = aligned.aligner.settings.classes
    known = {fold(as_text(each)): code for code, each in enumerate(classes)}
    if new := [as_text(each) for each in labels.classes if fold(as_text(each)) not in known]:
        raise InputError(f"The aligner does not know the class {new[0]!r}. Align again.")
    codes = np.array([known[fold(as_text(each))] for each in labels.classes], dtype=np.int64)[labels.codes]
    return _Verdict(aligned.classes_given(labels.rows, codes), classes, accuracy)


def _by_views(
    workspace: Workspace, graph: Snapshot, labels: Labels, described: dict[str, str], method: Method
) -> _Verdict:
    from graphwright.learning.adjacency import ties
    from graphwright.learning.classes import naming, stacking, views

    names, sizes = list(map(as_text, labels.classes)), np.bincount(labels.codes, minlength=len(labels.classes))
    vectors = workspace.vectors(graph) if any(graph.texts.documents) else None
    links, hints, rows, codes, note = None if method == "text" else ties(graph), None, labels.rows, labels.codes, None
    if vectors is not None and method != "structure":
        folded = {fold(name): description for name, description in described.items()}
        descriptions = [folded.get(fold(name), "") for name in names]
        hints = naming.name_scores(names, descriptions, graph.texts.documents, vectors, workspace.embedder)
    if not sizes.all():
        if hints is None or vectors is None:
            without = "without text" if vectors is None else "to the method structure"
            raise InputError(
                f"The class {names[sizes.argmin()]!r} has no examples, and {without} its name says nothing."
            )
        chances = naming.from_names(hints, vectors, links)
        note = "Classes without examples were told by their names, so the confidences are rough."
        if not len(rows):
            return _Verdict(chances, labels.classes, note=note)
        count = max(_SEEDS, int(np.median(sizes[sizes > 0])))
        seeds = stacking.stand_ins(chances, np.flatnonzero(sizes == 0), count, rows)
        rows, codes = np.append(rows, seeds), np.append(codes, chances[seeds].argmax(axis=1))
    if not (seen := [view for view in views.views_of(graph, vectors) if method in ("auto", view.side)]):
        raise InputError(
            f"The nodes have no {'links' if method == 'structure' else 'text, attributes or links'} to go by."
        )
    fit = stacking.Stack(seen, links, hints, (len(graph.nodes), len(names)), workspace.seed).fit(rows, codes)
    weights = {name: round(weight, 2) for name, weight in fit.weights.items()}
    if len(labels.rows) < 3 * len(names):
        note = note or "There are too few examples to check on, so the confidences are rough."
        return _Verdict(fit.chances, labels.classes, None, weights, note)
    accuracy = round(float((fit.held_out[: len(labels.rows)] == labels.codes).mean()), 4)
    return _Verdict(fit.chances, labels.classes, accuracy, weights, note)
