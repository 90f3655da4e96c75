"""Labelling the nodes that have no label."""

import re
from collections import Counter
from collections.abc import Mapping
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from graphwright.errors import InputError
from graphwright.graph.data import Indices, find_column
from graphwright.graph.names import fold
from graphwright.graph.origins import is_unapproved
from graphwright.graph.selection import column_named
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import as_text
from graphwright.learning.classes.kinds import Task, choose_nodes, separate_tasks
from graphwright.learning.classes.labels import companions, guess_mark, read_labels, without_labels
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
    kind: str | None = None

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
    chances: Dense  # for each node of the population
    classes: list[Any]
    accuracy: float | None = None
    weights: Mapping[str, float] = {}
    note: str | None = None


@operation("classify", "Predict missing labels, from `label` or class names.")
def classify(workspace: Workspace, arguments: ClassifyArguments) -> Classification:
    whole, described = workspace.graph.snapshot(), dict(map(named_class, arguments.classes))
    COMPARING.check(whole)
    column = arguments.label and find_column(whole.nodes.columns, [arguments.label])
    aligned = not described and arguments.method in ("auto", "prediction") and _is_for(workspace, arguments.label)
    if arguments.label and not described and not aligned:
        column = column_named(whole.nodes.columns, arguments.label, "node")
    graph, labels = without_labels(whole, column), read_labels(whole.nodes, column, tuple(described))
    chosen = choose_nodes(whole, column, labels.rows, arguments.kind)
    if not labels.classes and not aligned:
        raise InputError(f"No node has a label in {column}. Label a few, or give the classes' names.")
    by_aligner = aligned or arguments.method == "prediction"
    predictions: list[Prediction] = []
    verdicts: list[tuple[int, _Verdict]] = []  # each with its number of examples
    for task in [Task(chosen.population, labels)] if by_aligner else separate_tasks(whole, chosen.population, labels):
        if not len(blank := np.intersect1d(chosen.blank, task.population)):
            continue
        if len(labels.classes) == 1 and not aligned:
            only = np.ones((len(task.population), 1), dtype=np.float32)
            verdict = _Verdict(only, labels.classes, note="There is only one class, so every node gets it.")
        elif by_aligner:
            verdict = _by_aligner(workspace, graph, task, column)
        else:
            verdict = _by_views(workspace, graph, task, described, arguments.method)
        predictions += _predictions(whole, blank, verdict.chances[task.population.searchsorted(blank)], verdict.classes)
        verdicts.append((len(task.labels.rows), verdict))
    predictions.sort(key=lambda prediction: -prediction.confidence)
    notes = [verdict.note for _, verdict in verdicts] or ["No node is left to label."]
    return Classification(
        predictions=predictions,
        counts=dict(Counter(as_text(prediction.label) for prediction in predictions).most_common()),
        method="prediction" if aligned else arguments.method,
        examples=len(labels.rows),
        accuracy=_mean_accuracy(verdicts),
        weights=dict(max(verdicts, key=itemgetter(0))[1].weights) if verdicts else {},
        note=" ".join(dict.fromkeys(filter(None, [*notes, chosen.note]))) or None,
    )


@operation("write_labels", "Classify, and write to `label`.", "adds")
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


def _predictions(graph: Snapshot, rows: Indices, chances: Dense, classes: list[Any]) -> list[Prediction]:
    best = zip(rows.tolist(), chances.argmax(axis=1).tolist(), chances.max(axis=1).tolist(), strict=True)
    return [
        Prediction(node=graph.nodes.ids[row], name=graph.label(row), label=classes[code], confidence=round(chance, 4))
        for row, code, chance in best
    ]


def _mean_accuracy(verdicts: list[tuple[int, _Verdict]]) -> float | None:
    checked = [(examples, verdict.accuracy) for examples, verdict in verdicts if verdict.accuracy is not None]
    total = sum(examples for examples, _ in checked)
    return round(sum(examples * accuracy for examples, accuracy in checked) / total, 4) if total else None


def _is_for(workspace: Workspace, label: str | None) -> bool:
    trained = workspace.aligner.settings.label if workspace.aligner else None
    return trained is not None and label is not None and trained.casefold() == label.casefold()


def _by_aligner(workspace: Workspace, graph: Snapshot, task: Task, column: str | None) -> _Verdict:
    (population, labels), accuracy = task, None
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
    return _Verdict(aligned.classes_given(labels.rows, codes)[population], classes, accuracy)


def _by_views(workspace: Workspace, graph: Snapshot, task: Task, described: dict[str, str], method: Method) -> _Verdict:
    from graphwright.learning.classes import naming, stacking, views
    from graphwright.learning.classes.population import Population

    members, labels = task
    names, sizes = list(map(as_text, labels.classes)), np.bincount(labels.codes, minlength=len(labels.classes))
    population = Population(graph, members)
    all_vectors = workspace.vectors(graph) if any(graph.texts.documents) else None
    vectors = population.own(all_vectors) if all_vectors is not None and any(population.documents) else None
    hints, rows, codes, note = None, members.searchsorted(labels.rows), labels.codes, None
    if vectors is not None and method != "structure":
        folded = {fold(name): description for name, description in described.items()}
        descriptions = [folded.get(fold(name), "") for name in names]
        hints = naming.name_scores(names, descriptions, population.documents, vectors, workspace.embedder)
    if not sizes.all():
        if hints is None or vectors is None:
            without = "without text" if vectors is None else "to the method structure"
            raise InputError(
                f"The class {names[sizes.argmin()]!r} has no examples, and {without} its name says nothing."
            )
        chances = naming.from_names(hints, vectors, None if method == "text" else population)
        note = "Classes without examples were told by their names, so the confidences are rough."
        if not len(rows):
            return _Verdict(chances, labels.classes, note=note)
        count = max(_SEEDS, int(np.median(sizes[sizes > 0])))
        seeds = stacking.stand_ins(chances, np.flatnonzero(sizes == 0), count, rows)
        rows, codes = np.append(rows, seeds), np.append(codes, chances[seeds].argmax(axis=1))
    if not (seen := [view for view in views.views_of(population, all_vectors) if method in ("auto", view.side)]):
        raise InputError(
            f"The nodes have no {'links' if method == 'structure' else 'text, attributes or links'} to go by."
        )
    links = None if method == "text" else population.links
    fit = stacking.Stack(seen, links, hints, (len(population), len(names)), workspace.seed).fit(rows, codes)
    weights = {name: round(weight, 2) for name, weight in fit.weights.items()}
    if len(labels.rows) < 3 * len(names):
        note = note or "There are too few examples to check on, so the confidences are rough."
        return _Verdict(fit.chances, labels.classes, None, weights, note)
    accuracy = round(float((fit.held_out[: len(labels.rows)] == labels.codes).mean()), 4)
    return _Verdict(fit.chances, labels.classes, accuracy, weights, note)
