"""`ask` beside the same model with the graph pasted into its prompt. An answer counts if its set of nodes, or its
value, is exactly the expected one. The pasted prompt is helped: it gets the surroundings of the nodes that the question
names, its reply is held to JSON, and any spelling that graphwright's look-up knows is accepted. The airport questions
are model-written. These sets were looked at during development, so see also [new questions](accuracy.md#questions).
"""

import json
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

import graphwright as gw
from benchmarks import nlgraph
from benchmarks.harness import share, table, timed
from graphwright.agent.conversation import Conversation
from graphwright.agent.planning.mentions import finder_for
from graphwright.graph.data import row_of
from graphwright.graph.values import as_text
from graphwright.prompts.budget import shorten
from graphwright.prompts.graph_text import graph_to_text

SETS = {
    "Airports": "airports",
    "PathQuestion, 2 hops": "pathquestion-2hop",
    "PathQuestion, 3 hops": "pathquestion-3hop",
}
COUNT = 60
BUDGET = 600  # tokens, for the links and again for the attributes
REPLY = {
    "type": "object",
    "properties": {"answer": {"type": "array", "items": {"type": "string", "maxLength": 80}, "maxItems": 12}},
    "required": ["answer"],
}
INSTRUCTIONS = (
    'Answer the question from the graph. Reply as {"answer": [...]} with the names of the nodes, or one number or '
    'value, or "true" or "false". If the graph holds no answer, leave the list empty.'
)


def is_right(case: dict, nodes: list[str], value: object) -> bool:
    if "nodes" in case:
        return set(case["nodes"]) == set(nodes)
    return not nodes and value is None if case["value"] is None else as_text(case["value"]) == as_text(value)


def pasted(graph: gw.Graph, model: gw.LocalChatModel, case: dict) -> bool:
    snapshot = graph.snapshot()
    mentions = [
        each for each in finder_for(snapshot).find(case["question"]) if each.weight > 0.5 and each.number is None
    ]
    rows = [row for each in mentions for row in each.rows or snapshot.names.matches(each.text)]
    links = graph_to_text(snapshot, rows, "neighbours", BUDGET, hops=3)
    shown = [f"{snapshot.label(row)}: {row_of(snapshot.nodes.columns, row)}" for row in rows or links.rows]
    attributes = shorten(" ".join(shown), BUDGET) if snapshot.nodes.columns else ""
    size = f"{len(snapshot.nodes)} nodes and {len(snapshot.links)} links."
    prompt = [("system", INSTRUCTIONS), ("user", f"{size}\n{links.text}\n{attributes}\n\nQuestion: {case['question']}")]
    said = (model.with_structured_output(REPLY, include_raw=True).invoke(prompt)["parsed"] or {}).get("answer", [])
    nodes = [snapshot.nodes.id_strings[row] for name in said for row in snapshot.names.matches(name)]
    value = (
        {"yes": "true", "no": "false", "true": "true", "false": "false"}.get(said[0].lower(), said[0]) if said else None
    )
    return is_right(case, nodes, value)


def asked(conversation: Conversation, case: dict) -> bool:
    conversation.forget()
    answer = conversation.answer(case["question"], approve=lambda _: False)
    return is_right(case, list(map(str, answer.nodes)), answer.value)


def measure(data: Path, scratch: Path) -> str:
    model, rows = gw.LocalChatModel(max_tokens=150), []
    model.load()
    for name, folder in SETS.items():
        cases = [json.loads(line) for line in (data / folder / "questions.jsonl").read_text("utf-8").splitlines()]
        cases = random.Random(0).sample(cases, min(COUNT, len(cases)))
        graph = gw.load(next((data / folder).glob("graph.*"), data / folder / "edges.csv"))
        methods = partial(asked, Conversation(graph, model=model, read_only=True)), partial(pasted, graph, model)
        rows.append([name, len(cases), *(cell for method in methods for cell in scored(method, cases))])
    problems = nlgraph.draw(data / "nlgraph", COUNT)
    rows.append(["NLGraph", len(problems), *scored(nlgraph.solves, problems), "", ""])
    return table(["Questions", "Drawn", "`ask`", "Median seconds", "Pasted", "Median seconds"], rows)


def scored(method: Callable[[Any], bool], cases: list) -> tuple[str, float]:
    seconds, results = zip(*(timed(method, case) for case in cases), strict=True)
    return share(fmean(results)), median(seconds)
