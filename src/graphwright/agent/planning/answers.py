"""The rows of a compiled chain as an answer in words."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from graphwright.agent.planning.compiler import Compiled, Compiler
from graphwright.agent.planning.readings import named, reading_of, subject_of
from graphwright.agent.planning.steps import About, LinkQuery, NodeQuery, Rank
from graphwright.graph.citations import CITING
from graphwright.graph.data import relation_columns
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import as_text, items_of, whole
from graphwright.operations.findings import Finding, counted, finding, shown, some_names
from graphwright.operations.query import QueryArguments, QueryResult, query_snapshot
from graphwright.operations.quoting import has_quotes
from graphwright.operations.workspace import Workspace
from graphwright.queries.subjects import rows_by_id

_NO_ANSWER = "The graph holds no answer:"
_DESCRIPTION_LETTERS = 70


class Plan(BaseModel):
    """It travels with the call of `query`, in a form that a checkpoint can keep."""

    compiled: Compiled
    reading: list[str]
    of_links: bool
    report: str
    subject: str
    group_by: str | None = None
    scored_by: str = ""
    given: list[str] = []  # the nodes that the question names, which are no answer to it


def plan_for(graph: Snapshot, query: NodeQuery | LinkQuery) -> Plan:
    shared: dict[str, Any] = {"reading": reading_of(graph, query), "report": query.report, "subject": subject_of(query)}
    if isinstance(query, LinkQuery):
        given = [name for name in (query.source, query.target) if name]
        return Plan(compiled=Compiler(graph).link_query(query), of_links=True, given=given, **shared)
    scored = [
        named(step.of) if isinstance(step, Rank) else "cosine" for step in query.steps if isinstance(step, Rank | About)
    ]
    compiled = Compiler(graph).node_query(query)
    return Plan(compiled=compiled, of_links=False, group_by=query.group_by, scored_by="".join(scored[-1:]), **shared)


def answer_from(workspace: Workspace, plan: Plan, result: QueryResult) -> Finding:
    graph = workspace.graph.snapshot()

    def select(sql: str) -> QueryResult:
        return query_snapshot(workspace, graph, QueryArguments(sql=sql, max_rows=len(graph.nodes) + 1000))

    is_listed = plan.report in ("nodes", "links", "values", "highest", "lowest")
    about = [graph.nodes.rows[node] for node in (result if is_listed else select(plan.compiled.about)).nodes]
    wants_evidence = plan.compiled.evidence and (has_quotes(graph) or (plan.of_links and plan.report == "exists"))
    evidence = select(plan.compiled.evidence) if wants_evidence else None
    answer = (
        _link_answer(graph, plan, result, about, evidence)
        if plan.of_links
        else _node_answer(graph, plan, result, about)
    )
    notes = [note for note in result.notes if "nobody approved" not in note]
    answer["entries"] = [*answer.get("entries", []), *notes]
    found = finding(graph, plan.reading, **dict[str, Any](about=about) | answer)
    return found.model_copy(update={"citations": evidence.citations if evidence else []})


def _node_answer(graph: Snapshot, plan: Plan, result: QueryResult, rows: list[int]) -> dict[str, Any]:
    nodes, hint = counted(len(rows), "node"), plan.compiled.hint
    if not rows and (hint or plan.report not in ("count", "exists")):
        return {"statement": f"{_NO_ANSWER} no node fits. {hint}"}
    if plan.report == "exists":
        return {
            "statement": f"Yes, {nodes}: {some_names(graph, rows)}." if rows else "No, no node fits.",
            "value": bool(rows),
        }
    if plan.report == "values":
        return _values(graph, plan.subject, {row: whole(each[2]) for row, each in zip(rows, result.rows, strict=True)})
    if plan.subject or plan.group_by:
        return _summary(plan, result, "node")
    if plan.report == "count":
        return {"statement": f"{nodes}{f': {some_names(graph, rows)}' if rows else ''}.", "value": len(rows)}
    scores = [round(each[2], 2) if plan.scored_by == "cosine" else whole(each[2]) for each in result.rows if each[2:]]
    entries = [_introduced(graph, row) for row in rows]
    if scores:
        entries = [f"{entry}, {plan.scored_by} {shown(score)}" for entry, score in zip(entries, scores, strict=True)]
    # The highest of something is asked for both by its name and by its figure.
    value = scores[0] if len(set(map(shown, scores))) == 1 and plan.scored_by != "cosine" else None
    return {"statement": f"{nodes}:", "entries": entries, "nodes": rows, "value": value}


def _link_answer(
    graph: Snapshot, plan: Plan, result: QueryResult, ends: list[int], evidence: QueryResult | None
) -> dict[str, Any]:
    if plan.report == "count":
        return {"statement": f"{counted(result.rows[0][0], 'link')}.", "value": result.rows[0][0]}
    if plan.report == "exists":
        first = _links_in_words(graph, evidence.columns, evidence.rows[:1]) if evidence else []
        return {"statement": f"Yes: {first[0]}." if first else "No, there is no such link.", "value": result.rows[0][0]}
    if not ends:
        return {"statement": f"{_NO_ANSWER} there is no such link."}
    if plan.report not in ("links", "values", "highest", "lowest"):
        return _summary(plan, result, "link")
    entries = _links_in_words(graph, result.columns[:-1] if plan.subject else result.columns, result.rows)
    known = [whole(row[-1]) for row in result.rows if plan.subject and items_of(row[-1])]
    if plan.report == "values":
        statement = (
            f"The {plan.subject} is {shown(known[0])}:"
            if len(known) == 1
            else f"{counted(len(known), 'link')} with a {plan.subject}:"
        )
        return {"statement": statement, "entries": entries, "value": known[0] if len(known) == 1 else known or None}
    given = set(map(graph.names.find, plan.given))
    others = [row for row in ends if row not in given]
    value = known[0] if len(set(map(shown, known))) == 1 else None
    return {
        "statement": f"{counted(len(entries), 'link')}:",
        "entries": entries,
        "nodes": others,
        "value": value,
        "about": others or ends,
    }


def _summary(plan: Plan, result: QueryResult, noun: str) -> dict[str, Any]:
    name, rows = plan.subject, result.rows
    if plan.group_by:
        figures = {as_text(group): whole(figure) for group, figure in rows if figure is not None}
        if not figures:
            return {"statement": f"{_NO_ANSWER} none of these has a {plan.group_by}."}
        statement = f"The {f'{plan.report} {name}'.strip()} for each {plan.group_by}:"
        return {
            "statement": statement,
            "entries": [f"{group}: {shown(each)}" for group, each in figures.items()],
            "value": figures,
        }
    if plan.report == "count":
        entries = sorted(map(as_text, rows[0][1] or []))
        return {"statement": f"{name} has {counted(rows[0][0], 'value')}.", "entries": entries, "value": rows[0][0]}
    if not rows or rows[0][0] is None:
        return {"statement": f"{_NO_ANSWER} there is no {name} for these {noun}s."}
    value = whole(rows[0][0]) if len(rows) == 1 else [row[0] for row in rows]
    over = "" if plan.report == "commonest" else f", over {counted(rows[0][1], noun)}"
    return {"statement": f"The {plan.report} {name} is {shown(value)}{over}.", "value": value}


def _values(graph: Snapshot, name: str, cells: dict[int, Any]) -> dict[str, Any]:
    rows, known = list(cells), {row: cell for row, cell in cells.items() if items_of(cell)}
    if not known:
        return {"statement": f"{_NO_ANSWER} it has no {name} for {some_names(graph, rows)}."}
    different = list({repr(cell): cell for cell in known.values()}.values())
    if len(rows) == 1:
        return {"statement": f"The {name} of {graph.label(rows[0])} is {shown(different[0])}.", "value": different[0]}
    return {
        "statement": f"The {name} of {counted(len(rows), 'node')}:",
        "entries": [f"{graph.label(row)}: {shown(known[row]) if row in known else 'none'}" for row in rows],
        "value": different[0] if len(different) == 1 else list(known.values()),
    }


def _introduced(graph: Snapshot, row: int) -> str:
    label, text = graph.label(row), "" if has_quotes(graph) else graph.texts.prose[row]
    if len(text) > _DESCRIPTION_LETTERS:
        text = f"{text[:_DESCRIPTION_LETTERS].rpartition(' ')[0]}..."
    return f"{label} ({text})" if text and graph.texts.captions[row] == graph.texts.names[row] else label


def _links_in_words(graph: Snapshot, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[str]:
    """For rows of the table `links`."""
    hidden = [*relation_columns(tuple(graph.links.columns)), *(CITING if has_quotes(graph) else ())]
    tip, known = ">" if graph.directed else "-", rows_by_id(graph)

    def in_words(source: Any, target: Any, relation: str | None, *cells: Any) -> str:
        own = zip(columns[3:], cells, strict=False)
        attributes = "; ".join(
            f"{name}: {shown(cell)[:200]}" for name, cell in own if cell is not None and name not in hidden
        )
        joint = f"-[{relation}]-{tip}" if relation else f"-{tip}"
        return f"{graph.label(known[source])} {joint} {graph.label(known[target])}{attributes and f' ({attributes})'}"

    return [in_words(*row) for row in rows]
