"""The rows of a translated question as an answer in words."""

from typing import Any

from graphwright.graph.terms import plural, words_in
from graphwright.graph.text_safety import one_line
from graphwright.graph.values import plain, whole
from graphwright.operations.findings import counted, finding, shown
from graphwright.operations.query import QueryArguments, QueryResult, answer_in_rows, query_snapshot
from graphwright.operations.workspace import Workspace
from graphwright.questions.results import Answered
from graphwright.questions.sql.translator import Query


def answer_from(workspace: Workspace, query: Query, result: QueryResult) -> Answered:
    graph, rows = workspace.graph.snapshot(), result.rows
    nodes, value, about = answer_in_rows(result)
    if query.about:
        about = query_snapshot(workspace, graph, QueryArguments(sql=query.about, max_rows=len(graph.nodes) + 1)).nodes
    is_one_cell = len(rows) == len(result.columns) == 1
    if is_one_cell and not query.asks_for_nodes:
        nodes, value = [], rows[0][0]
    is_table = bool(rows) and not (is_one_cell and not nodes)
    found = dict(finding(graph, [query.reading], _statement(query, result, is_table), entries=result.notes))
    found |= {
        "reading": one_line(query.reading),
        "nodes": nodes,
        "value": _plain(value),
        "about": about,
        "citations": result.citations,
    }
    return Answered.model_construct(**found, columns=result.columns, rows=rows, query=query.sql, is_table=is_table)


def _plain(value: Any) -> Any:
    return whole(plain(value))


def _statement(query: Query, result: QueryResult, is_table: bool) -> str:
    if not result.rows:
        return "There is none." if query.noun == "row" else f"There are no such {plural(query.noun)}."
    if is_table:
        return f"{counted(len(result.rows), query.noun)}:"
    cell, heading = (
        result.rows[0][0],
        " ".join(words_in(result.columns[0])) if " " not in result.columns[0] else result.columns[0],
    )
    if cell is None:
        return "The graph has no value for that."
    if query.form == "truth":
        return "Yes." if cell else "No."
    return f"{counted(cell, query.noun)}." if query.form == "count" else f"The {heading} is {shown(_plain(cell))}."
