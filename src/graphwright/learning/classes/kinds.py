"""Which kinds of node get labels."""

from typing import NamedTuple

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import Indices
from graphwright.graph.kind_choice import has_kinds, of_kind
from graphwright.graph.selection import some
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.classes.labels import Labels


class Chosen(NamedTuple):
    blank: Indices  # the rows to label
    population: Indices  # those, and all of the kinds that have examples, in order
    note: str | None


def choose_nodes(graph: Snapshot, column: str | None, examples: Indices, kind: str | None) -> Chosen:
    """Without `kind`, the kinds that have examples, since a product's category means nothing for an order."""
    predicts_kinds = column is not None and column == graph.kinds.column
    if predicts_kinds and kind is not None:
        raise InputError(f"{column} holds the kinds, so the nodes that lack it cannot be chosen by kind.")
    codes, by_kind = graph.kinds.codes, has_kinds(graph) and not predicts_kinds
    taught = np.isin(codes, codes[examples]) if by_kind else np.full(len(codes), len(examples) > 0)
    note = None
    if kind is not None:
        wanted = of_kind(graph, kind)
        if len(examples) and (untaught := _kinds_among(graph, np.flatnonzero(wanted & ~taught))):
            note = f"These kinds have no examples, so their labels and confidences are unchecked: {untaught}."
    elif len(examples):
        wanted = taught
        if left := _kinds_among(graph, np.flatnonzero(~taught)):
            note = f"Only the kinds that have examples are labelled: {_kinds_among(graph, examples)}. Left out: {left}."
    else:
        wanted = np.ones(len(codes), dtype=bool)
        note = "Nodes of every kind are labelled. Give a kind to label only that one." if by_kind else None
    return Chosen(np.setdiff1d(np.flatnonzero(wanted), examples), np.flatnonzero(wanted | taught), note)


class Task(NamedTuple):
    population: Indices
    labels: Labels


def separate_tasks(graph: Snapshot, population: Indices, labels: Labels) -> list[Task]:
    """Kinds that share no class use the attribute for different things, as orders and products use `status`."""
    codes = graph.kinds.codes
    groups: list[tuple[set[int], set[int]]] = []  # kinds, and their classes
    for kind in np.unique(codes[population]).tolist():
        kinds, classes = {kind}, set(labels.codes[codes[labels.rows] == kind].tolist())
        for other in [group for group in groups if group[1] & classes]:
            groups.remove(other)
            kinds, classes = kinds | other[0], classes | other[1]
        groups.append((kinds, classes))
    sizes = [len(classes) for _, classes in groups]
    # A kind with hardly any classes needs those of the others, and a class without examples may be any kind's.
    if len(groups) < 2 or min(sizes) < 2 or sum(sizes) < len(labels.classes):
        return [Task(population, labels)]
    return [
        Task(population[np.isin(codes[population], list(kinds))], _only(labels, sorted(own))) for kinds, own in groups
    ]


def _only(labels: Labels, classes: list[int]) -> Labels:
    kept = np.isin(labels.codes, classes)
    return Labels(
        [labels.classes[code] for code in classes], labels.rows[kept], np.searchsorted(classes, labels.codes[kept])
    )


def _kinds_among(graph: Snapshot, rows: Indices) -> str:
    _, firsts = np.unique(graph.kinds.codes[rows], return_index=True)
    names = [graph.kinds.of(row) or "no kind" for row in rows[firsts].tolist()]
    return some(names) if names else ""
