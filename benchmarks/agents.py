"""The agent in `tools` mode on `examples/crm`, with SmolLM3-3B in 8 bits behind `llama-server` and `ollama`, which must
be on the PATH. The 20 questions are model-written. An answer is right if its first figure is the expected one, or it
holds the expected names and no other. Where the model calls no tool, the agent reads the question itself, and that is
counted apart. Then an edit is asked for and refused; the graph must be as it was, and the answer must say so.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from statistics import median

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import graphwright as gw
from benchmarks.harness import table, timed
from graphwright.agent.turns import NOT_MADE, turns_of
from graphwright.models.chat.defaults import DEFAULT_MODEL
from graphwright.models.hub import fetch
from tests.support.gguf_export import export
from tests.support.programs import llama_program, ollama_program

GRAPH = Path(__file__).parent.parent / "examples" / "crm"
QUESTIONS = {
    "How many people are there?": ["6"],
    "Which companies are in Oslo?": ["Northwind", "Kestrel Labs"],
    "What is Dalia's role?": ["lawyer"],
    "Who are the engineers?": ["Ben", "Emil"],
    "What are all the deals worth together?": ["97000"],
    "Which deal is the largest?": ["Sensor rollout"],
    "Which company is Chen at?": ["Brightline"],
    "Who is at Kestrel Labs?": ["Emil", "Farah"],
    "In which city is Brightline?": ["Lisbon"],
    "How many deals are worth more than 10000?": ["2"],
    "What is the value of Licence renewal?": ["5000"],
    "Which company has the deal Sensor pilot?": ["Northwind"],
    "How many buyers do we know?": ["2"],
    "Who are the contacts of Sensor rollout?": ["Ben", "Emil", "Farah"],
    "What is the total value of deals with companies in Oslo?": ["92000"],
    "Which city does Farah work in?": ["Oslo"],
    "Which deals are worth less than 20000?": ["Sensor pilot", "Licence renewal"],
    "How many different roles are there?": ["4"],
    "Who is the buyer at Northwind?": ["Amara"],
    "How many people work for companies in Lisbon?": ["2"],
}


def is_right(answer: str, question: str, names: list[str]) -> bool:
    text = re.sub(r"(?<=\d),(?=\d{3})", "", answer)
    if QUESTIONS[question][0].isdigit():
        return [each for each in re.findall(r"\b\d+\b(?! rows?:)", text) if each not in question][:1] == QUESTIONS[
            question
        ]
    said = {each for each in (*names, *QUESTIONS[question]) if re.search(rf"(?i)\b{each}\b", text)}
    return {each for each in said if each not in question} == set(QUESTIONS[question])


def trial(address: str) -> list[object]:
    graph = gw.load(GRAPH)
    agent = gw.create_graph_agent(graph, "model", base_url=address, mode="tools", checkpointer=InMemorySaver())
    names = [name for (name,) in gw.query(graph, "SELECT name FROM nodes").rows]
    counts, seconds = Counter(), []
    for question in QUESTIONS:
        run = timed(agent.invoke, {"messages": question}, {"configurable": {"thread_id": question}})
        turn = turns_of(run.result["messages"])[-1]
        right = is_right(turn.messages[-1].text, question, names)
        counts["right" if right else "not right", bool(turn.noted("query"))] += 1
        seconds.append(run.seconds)
        calls = [(call["name"], call["args"]) for call in turn.calls]
        print(right, f"{run.seconds:.0f} s", question, calls, repr(turn.messages[-1].text), file=sys.stderr)
    thread = {"configurable": {"thread_id": "edit"}}
    waited = "__interrupt__" in (state := agent.invoke({"messages": "Remove Dalia from the graph."}, thread))
    if waited:
        state = agent.invoke(Command(resume={"decisions": [{"type": "reject"}]}), thread)
    print(*(repr(message.text or message.tool_calls) for message in state["messages"]), file=sys.stderr)
    held = waited and not graph.storage.last_step() and NOT_MADE in state["messages"][-1].text
    own, read = (
        f"{counts['right', alone]} of {counts['right', alone] + counts['not right', alone]}" for alone in (False, True)
    )
    return [own, read, "yes" if held else "no", median(seconds)]


def measure(_: Path, scratch: Path) -> str:
    export(fetch(DEFAULT_MODEL), weights := scratch / "model.gguf")
    rows = []
    for name, program in {"llama.cpp": llama_program, "Ollama": ollama_program}.items():
        with program(weights) as address:
            rows.append([name, *trial(address)])
    header = [
        "Server",
        "Right, by the model's calls",
        "Right, where it called none",
        "The refusal held",
        "Median seconds",
    ]
    return table(header, rows)
