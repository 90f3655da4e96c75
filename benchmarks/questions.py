"""`ask` beside the same model with the graph pasted into its prompt: `python benchmarks/questions.py FOLDER...`.

A folder holds `graph.*` or `edges.csv`, and `questions.jsonl` with each `question` and its `nodes` or `value`.
The pasted prompt is helped: it gets the surroundings of the nodes that the question names, its reply is held to
JSON, and any spelling of a node or value that our own look-up knows is accepted.
"""

import argparse
import json
import random
import time
from pathlib import Path
from statistics import fmean, median

import graphwright as gw
from graphwright.agent.conversation import Conversation
from graphwright.agent.planning.mentions import finder_for
from graphwright.graph.data import row_of
from graphwright.graph.values import as_text
from graphwright.prompts.budget import shorten
from graphwright.prompts.graph_text import graph_to_text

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=25, help="questions to draw from each folder")
    options = parser.parse_args()
    model = gw.LocalChatModel(max_tokens=150)
    model.load()
    for folder in options.folders:
        cases = [json.loads(line) for line in (folder / "questions.jsonl").read_text("utf-8").splitlines()]
        cases = random.Random(0).sample(cases, min(options.count, len(cases)))
        graph = gw.load(next(folder.glob("graph.*"), folder / "edges.csv"))
        conversation = Conversation(graph, model=model, read_only=True)

        def ours(case: dict, conversation: Conversation = conversation) -> bool:
            conversation.forget()
            answer = conversation.answer(case["question"], approve=lambda _: False)
            return is_right(case, list(map(str, answer.nodes)), answer.value)

        for name, method in ("ask", ours), ("pasted", lambda case, graph=graph: pasted(graph, model, case)):
            results, seconds = [], []
            for case in cases:
                start = time.perf_counter()
                results.append(method(case))
                seconds.append(time.perf_counter() - start)
            print(f"{folder.name}, {name}: accuracy {fmean(results):.3f}, median {median(seconds):.1f} s", flush=True)


if __name__ == "__main__":
    main()
