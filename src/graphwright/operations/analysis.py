"""Questions about the shape of the whole graph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import Indices
from graphwright.graph.selection import known_relation, network_of
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import whole
from graphwright.operations.base import Arguments
from graphwright.operations.findings import Finding, counted, finding, shown, some_names
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    from graphwright.graph.algorithms import Network

Analysis = Literal[
    "components",
    "strong_components",
    "largest_component",
    "connected",
    "communities",
    "cycle",
    "order",
    "matching",
    "cut_nodes",
    "diameter",
    "density",
    "triangles",
]

_TYPICAL_WORDS = 5
_GROUPS_DESCRIBED = 200


class AnalyseArguments(Arguments):
    analysis: Analysis
    relation: str | None = None
    weight: str | None = None


@dataclass(frozen=True)
class _Job:
    graph: Snapshot
    network: Network
    scope: str

    def found(self, reading: str, statement: str, **answer: Any) -> Finding:
        return finding(self.graph, [reading + self.scope], statement, **answer)


@operation("analyse_graph", "Analyse the graph's shape.")
def analyse(workspace: Workspace, arguments: AnalyseArguments) -> Finding:
    graph = workspace.graph.snapshot()
    relation = known_relation(graph, arguments.relation or None)
    weight = arguments.weight if arguments.analysis in ("communities", "diameter") else None
    if not len(graph.nodes):
        return finding(graph, [f"find the {arguments.analysis}"], "The graph holds no answer: it has no nodes.")
    scope = f" over {relation} links" * bool(relation) + f" by {weight}" * bool(weight)
    return _ANALYSES[arguments.analysis](_Job(graph, network_of(graph, relation, weight or None), scope))


def _groups(job: _Job, noun: str, membership: Indices, with_words: bool = False) -> Finding:
    order = np.lexsort((-np.diff(job.network.ties.indptr), membership))
    groups = np.split(order, np.cumsum(np.bincount(membership))[:-1])
    words = _typical_words(job.graph, groups[:_GROUPS_DESCRIBED]) if with_words else {}
    entries = [
        f"{number + 1}. {counted(len(rows), 'node')}{words.get(number, '')}: {some_names(job.graph, rows.tolist())}"
        for number, rows in enumerate(groups)
    ]
    return job.found(f"find the {noun}s", f"{counted(len(groups), noun)}:", entries=entries, value=len(groups))


def _typical_words(graph: Snapshot, groups: list[Indices]) -> dict[int, str]:
    """The words that each group's texts use more than the whole graph's do."""
    from graphwright.learning.terms import shared_terms

    if not graph.texts.text_columns:
        return {}
    terms = shared_terms(graph.texts.descriptions, 1, graph.texts.column_words)
    usual: Any = terms.weights.mean(axis=0)
    found = {}
    for number, rows in enumerate(groups):
        lift = terms.weights[rows].mean(axis=0) - usual
        if words := [terms.vocabulary[each] for each in np.argsort(-lift)[:_TYPICAL_WORDS] if lift[each] > 1e-6]:
            found[number] = f", about {', '.join(words)}"
    return found


def _largest_component(job: _Job) -> Finding:
    rows = np.flatnonzero(job.network.components() == 0).tolist()
    statement = f"It has {counted(len(rows), 'node')}: {some_names(job.graph, rows)}."
    return job.found("find the largest connected component", statement, nodes=rows, value=len(rows))


def _connected(job: _Job) -> Finding:
    pieces = int(job.network.components().max()) + 1
    statement = "Yes, the graph is in one piece." if pieces == 1 else f"No, it falls into {pieces:,} components."
    reading = "see if the graph is connected" + ", ignoring direction" * job.graph.directed
    return job.found(reading, statement, value=pieces == 1)


def _cycle(job: _Job) -> Finding:
    rows = job.network.cycle()
    statement = f"Yes, such as {_cycle_in_words(job.graph, rows)}." if rows else "No, there is no cycle."
    return job.found("look for a cycle", statement, value=bool(rows), about=rows)


def _order(job: _Job) -> Finding:
    reading = "put each node before those that it links to"
    if not job.graph.directed:
        raise InputError("The links have no direction, so they give the nodes no order.")
    if cycle := job.network.cycle():
        statement = f"The graph holds no answer: the cycle {_cycle_in_words(job.graph, cycle)} allows no order."
        return job.found(reading, statement, about=cycle)
    rows = job.network.order()
    return job.found(reading, "In order:", entries=map(job.graph.label, rows), nodes=rows)


def _matching(job: _Job) -> Finding:
    pairs = job.network.matching()
    return job.found(
        "find the most links with no node in two",
        f"{counted(len(pairs), 'pair')}:",
        entries=(" -- ".join(map(job.graph.label, pair)) for pair in pairs),
        nodes=[row for pair in pairs for row in pair],
        value=len(pairs),
    )


def _cut_nodes(job: _Job) -> Finding:
    rows = job.network.cut_nodes()
    statement = f"{counted(len(rows), 'node')}:" if rows else "There is no such node."
    reading = "find the nodes whose removal splits the graph"
    return job.found(reading, statement, entries=map(job.graph.label, rows), nodes=rows)


def _figure(name: str, meaning: str, job: _Job) -> Finding:
    value = whole(getattr(job.network, name)())
    return job.found(f"find {meaning}", f"{name.capitalize()}: {shown(value)}.", value=value)


def _cycle_in_words(graph: Snapshot, rows: list[int]) -> str:
    names = [graph.label(row) for row in rows]
    return " -> ".join([*names[:20], *[f"({len(names) - 20:,} more)"] * (len(names) > 20), names[0]])


_ANALYSES: dict[Analysis, Callable[[_Job], Finding]] = {
    "components": lambda job: _groups(job, "connected component", job.network.components()),
    "strong_components": lambda job: _groups(job, "strongly connected component", job.network.components(True)),
    "largest_component": _largest_component,
    "connected": _connected,
    "communities": lambda job: _groups(job, "group", job.network.communities(), with_words=True),
    "cycle": _cycle,
    "order": _order,
    "matching": _matching,
    "cut_nodes": _cut_nodes,
    "diameter": partial(_figure, "diameter", "the longest of all shortest paths"),
    "density": partial(_figure, "density", "the share of possible links that exist"),
    "triangles": partial(_figure, "triangles", "the number of triangles, ignoring direction"),
}
