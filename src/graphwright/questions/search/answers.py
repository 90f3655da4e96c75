"""The rows of a compiled chain as an answer in words."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from graphwright.graph.citations import CITING
from graphwright.graph.data import relation_columns
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.terms import singular
from graphwright.graph.values import items_of, whole
from graphwright.operations.findings import counted, finding, guessed_links, shown, some_names
from graphwright.operations.query import QueryArguments, QueryResult, query_snapshot
from graphwright.operations.quoting import has_quotes
from graphwright.operations.workspace import Workspace
from graphwright.prompts.words import words_of
from graphwright.queries.subjects import rows_by_id
from graphwright.questions.results import Answered
from graphwright.questions.search.compiler import Compiled, Compiler
from graphwright.questions.search.readings import reading_of
from graphwright.questions.search.steps import LinkQuery, NodeQuery

_DESCRIPTION_LETTERS = 70


class Plan(BaseModel):
    """It travels with the call of `query`, in a form that a checkpoint can keep."""

    compiled: Compiled
    reading: list[str]
    of_links: bool
    report: str
    subject: str


def plan_for(graph: Snapshot, query: NodeQuery | LinkQuery) -> Plan:
    compiler = Compiler(graph)
    return Plan(
        compiled=compiler.link_query(query) if isinstance(query, LinkQuery) else compiler.node_query(query),
        reading=reading_of(graph, query),
        of_links=isinstance(query, LinkQuery),
        report=query.report,
        subject=query.attribute or "",
    )


def answer_from(workspace: Workspace, plan: Plan, result: QueryResult) -> Answered:
    graph = workspace.graph.snapshot()

    def select(sql: str) -> QueryResult:
        return query_snapshot(workspace, graph, QueryArguments(sql=sql, max_rows=len(graph.nodes) + 1000))

    is_listed = plan.report in ("nodes", "links", "values")
    about = [graph.nodes.rows[node] for node in (result if is_listed else select(plan.compiled.about)).nodes]
    wants_evidence = plan.compiled.evidence and (has_quotes(graph) or (plan.of_links and plan.report == "exists"))
    evidence = select(plan.compiled.evidence) if wants_evidence else None
    answer = (
        _link_answer(graph, plan, result, about, evidence)
        if plan.of_links
        else _node_answer(graph, plan, result, about)
    )
    guessed = guessed_links(graph)
    notes = [note for note in result.notes if not guessed or guessed not in note]  # the reading tells of those
    answer["entries"] = [*answer.get("entries", []), *notes]
    found = dict(finding(graph, plan.reading, **dict[str, Any](about=about) | answer))
    found["citations"] = evidence.citations if evidence else []
    return Answered.model_construct(**found, columns=result.columns, rows=result.rows, query=plan.compiled.sql)


def _noun(graph: Snapshot, rows: list[int]) -> str:
    kinds = set(graph.kinds.codes[rows].tolist())
    return words_of(singular(graph.kinds.of(rows[0]) or "")) or "node" if len(kinds) == 1 else "node"


def _node_answer(graph: Snapshot, plan: Plan, result: QueryResult, rows: list[int]) -> dict[str, Any]:
    nodes = counted(len(rows), _noun(graph, rows))
    if plan.report == "exists":
        statement = f"Yes, {nodes}: {some_names(graph, rows)}." if rows else "No, there is none."
        return {"statement": statement, "value": bool(rows)}
    if plan.report == "count":
        return {"statement": f"{nodes}: {some_names(graph, rows)}." if rows else "None.", "value": len(rows)}
    if not rows:
        return {"statement": "There is none."}
    if plan.report == "values":
        return _values(graph, plan.subject, {row: whole(each[2]) for row, each in zip(rows, result.rows, strict=True)})
    entries = [_introduced(graph, row) for row in rows]
    if len(result.columns) > 2:
        entries = [f"{entry}, cosine {each[2]:.2f}" for entry, each in zip(entries, result.rows, strict=True)]
    return {"statement": f"{nodes}:", "entries": entries, "nodes": rows}


def _link_answer(
    graph: Snapshot, plan: Plan, result: QueryResult, ends: list[int], evidence: QueryResult | None
) -> dict[str, Any]:
    if plan.report == "count":
        return {"statement": f"{counted(result.rows[0][0], 'link')}.", "value": result.rows[0][0]}
    if plan.report == "exists":
        first = _links_in_words(graph, evidence.columns, evidence.rows[:1]) if evidence else []
        return {"statement": f"Yes: {first[0]}." if first else "No, there is no such link.", "value": result.rows[0][0]}
    if not ends:
        return {"statement": "There is no such link."}
    entries = _links_in_words(graph, result.columns[:-1] if plan.subject else result.columns, result.rows)
    if plan.report == "links":
        return {"statement": f"{counted(len(entries), 'link')}:", "entries": entries, "nodes": ends}
    known = [whole(row[-1]) for row in result.rows if items_of(row[-1])]
    if len(known) == 1:
        return {"statement": f"The {plan.subject} is {shown(known[0])}:", "entries": entries, "value": known[0]}
    statement = f"{counted(len(known), 'link')} with a {plan.subject}:"
    return {"statement": statement, "entries": entries, "value": known or None}


def _values(graph: Snapshot, name: str, cells: dict[int, Any]) -> dict[str, Any]:
    rows, known = list(cells), {row: cell for row, cell in cells.items() if items_of(cell)}
    if not known:
        return {"statement": f"The graph has no {name} for {some_names(graph, rows)}."}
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
