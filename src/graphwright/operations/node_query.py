"""Finding, following, filtering, sorting and summing up nodes."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from graphwright.graph.data import Links
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Node
from graphwright.operations.conditions import items_of
from graphwright.operations.findings import Finding, counted, finding, shown, some_names
from graphwright.operations.measures import Measured, node_values
from graphwright.operations.node_steps import ANY, Follow, LinkedTo, NodeStep, Selection
from graphwright.operations.quoting import citations_of, has_quotes
from graphwright.operations.summaries import Summary, summarise, summarise_groups
from graphwright.operations.workspace import Workspace

MOST_STEPS = 20
_DESCRIPTION_LETTERS = 70


class QueryNodesArguments(Measured):
    start: list[Node] | None = Field(None, description="Ids or names of the nodes to start at. Leave out for all.")
    steps: list[NodeStep] = Field([], max_length=MOST_STEPS, description="What to do with those nodes, in order.")
    report: Literal["nodes", "exists", "values", Summary] = Field(
        "nodes", description="What to tell of the nodes that remain. With an attribute, count counts its values."
    )
    attribute: str | None = Field(None, description="The attribute or measure to give the values of, or to sum up.")
    group_by: str | None = Field(None, description="Give the count or summary for each value of this attribute.")

    @model_validator(mode="after")
    def _an_attribute(self) -> Self:
        if self.attribute is None and self.report not in ("nodes", "exists", "count"):
            raise ValueError(f"To report the {self.report}, name an attribute")
        if self.attribute is None and (self.relation or self.weight):
            raise ValueError("Here relation and weight go with attribute. For a step, give them in that step")
        return self


def query_nodes(workspace: Workspace, arguments: QueryNodesArguments) -> Finding:
    graph = workspace.graph.snapshot()
    if arguments.start is None:
        selection = Selection(np.arange(len(graph.nodes)), "take all nodes")
    else:
        starts = list(dict.fromkeys(graph.names.find(node) for node in arguments.start))
        selection = Selection(np.array(starts, dtype=np.int64), f"start at {some_names(graph, starts) or 'no node'}")
    trail = [selection]
    for step in arguments.steps:
        trail.append(step.apply(workspace, graph, trail[-1].rows))
    found = _report(graph, trail, arguments)
    return (
        found.model_copy(update={"citations": citations_of(graph, _links_used(graph, trail, arguments))})
        if has_quotes(graph)
        else found
    )


def _links_used(graph: Snapshot, trail: list[Selection], arguments: QueryNodesArguments) -> list[Links]:
    """Those that lead to the answer, found by going back from it."""
    rows, used = trail[-1].rows, []
    for step, before in reversed(list(zip(arguments.steps, trail, strict=False))):
        if isinstance(step, Follow) and step.hops == 1:
            used.append(links := step.links_between(graph, before.rows, rows))
            rows = np.intersect1d(before.rows, np.append(links.sources, links.targets))
        elif isinstance(step, LinkedTo):
            other = np.array([graph.names.find(step.linked_to)])
            used.append(Follow(follow=step.relation or ANY, direction="both").links_between(graph, other, rows))
        elif isinstance(step, Follow):
            break
    return used[::-1]


def _report(graph: Snapshot, trail: list[Selection], arguments: QueryNodesArguments) -> Finding:
    selection, reading, hint = (
        trail[-1],
        [each.reading for each in trail],
        "".join([each.hint for each in trail if each.hint][:1]),
    )
    rows, report = selection.rows.tolist(), arguments.report
    if not rows and (hint or report not in ("count", "exists")):
        return finding(graph, reading, f"The graph holds no answer: no node fits. {hint}")
    if report == "exists":
        statement = f"Yes, {counted(len(rows), 'node')}: {some_names(graph, rows)}." if rows else "No, no node fits."
        return finding(graph, [*reading, "see if there is any"], statement, value=bool(rows), about=rows)
    if arguments.attribute or arguments.group_by:
        return _of_attribute(graph, reading, rows, arguments)
    if report == "count":
        statement = f"{counted(len(rows), 'node')}{f': {some_names(graph, rows)}' if rows else ''}."
        return finding(graph, [*reading, "count them"], statement, value=len(rows), about=rows)
    return _listed(graph, reading, selection)


def introduced(graph: Snapshot, row: int) -> str:
    text = "" if graph.texts.column_words or has_quotes(graph) else graph.texts.descriptions[row]
    text = text if len(text) <= _DESCRIPTION_LETTERS else f"{text[:_DESCRIPTION_LETTERS].rpartition(' ')[0]}..."
    return f"{graph.label(row)} ({text})" if text else graph.label(row)


def _listed(graph: Snapshot, reading: list[str], selection: Selection) -> Finding:
    rows, scores = selection.rows.tolist(), selection.scores
    entries = [
        introduced(graph, row) + (f", {selection.scored_by} {shown(scores[row])}" if scores else "") for row in rows
    ]
    # The highest of something is asked for both by its name and by its figure.
    figures = {shown(score) for score in scores.values()}
    value = scores[rows[0]] if len(figures) == 1 and selection.scored_by != "cosine" else None
    return finding(graph, reading, f"{counted(len(rows), 'node')}:", entries=entries, nodes=rows, value=value)


def _of_attribute(graph: Snapshot, reading: list[str], rows: list[int], arguments: QueryNodesArguments) -> Finding:
    def column(attribute: str, *measured: str | None) -> tuple[str, list[Any]]:
        name, values = node_values(graph, attribute, *measured)
        return name, [values[row] for row in rows]

    name, cells = column(arguments.attribute, arguments.relation, arguments.weight) if arguments.attribute else ("", [])
    summary: Any = None if arguments.report in ("nodes", "values") else arguments.report
    if arguments.group_by:
        by, groups = column(arguments.group_by)
        summed = summarise_groups(groups, by, cells if summary and name else None, name, summary or "count")
    elif summary:
        summed = summarise(cells, name, summary, "node")
    else:
        return _values(graph, [*reading, f"give the {name}"], name, dict(zip(rows, cells, strict=True)), arguments)
    return finding(
        graph, [*reading, summed.reading], summed.statement, entries=summed.entries, value=summed.value, about=rows
    )


def _values(
    graph: Snapshot, reading: list[str], name: str, cells: dict[int, Any], arguments: QueryNodesArguments
) -> Finding:
    rows, known = list(cells), {row: cell for row, cell in cells.items() if items_of(cell)}
    if not known:
        statement = f"The graph holds no answer: it has no {name} for {some_names(graph, rows)}."
        return finding(graph, reading, statement, about=rows)
    different = list({repr(cell): cell for cell in known.values()}.values())
    answer: dict[str, Any] = {"nodes": rows if arguments.report == "nodes" else [], "about": rows}
    if len(rows) == 1:
        statement = f"The {name} of {graph.label(rows[0])} is {shown(different[0])}."
        return finding(graph, reading, statement, value=different[0], **answer)
    entries = [f"{graph.label(row)}: {shown(known[row]) if row in known else 'none'}" for row in rows]
    value = different[0] if len(different) == 1 else list(known.values())
    return finding(
        graph, reading, f"The {name} of {counted(len(rows), 'node')}:", entries=entries, value=value, **answer
    )
