"""NLGraph's problems (Wang et al. 2023), as graphs and questions.

Each problem states a graph in words and then asks. The graph is built from the statement, and the question is put to
`gw.ask` as it stands, with the one sentence of the statement that it cannot do without: that links have weights, or
that they put nodes in order.
"""

import json
import random
import re
from itertools import pairwise
from pathlib import Path

import networkx as nx

import graphwright as gw

TASKS = ("connectivity", "cycle", "flow", "matching", "shortest_path", "topology")
CONTEXT = {"shortest_path": "The edges have a weight. ", "topology": "Some nodes should be visited before others. "}


def numbers(pattern: str, text: str) -> list[tuple[int, ...]]:
    return [tuple(map(int, match)) for match in re.findall(pattern, text)]


def graph_of(task: str, statement: str, question: str) -> nx.Graph:
    graph = nx.DiGraph() if task in ("flow", "topology") else nx.Graph()
    if task == "matching":
        pairs = numbers(r"Applicant (\d+) is interested in job (\d+)", statement)
        graph.add_nodes_from((f"applicant {applicant}" for applicant, _ in pairs), kind="applicant")
        graph.add_nodes_from((f"job {job}" for _, job in pairs), kind="job")
        graph.add_edges_from((f"applicant {applicant}", f"job {job}") for applicant, job in pairs)
        return graph
    last = max(map(int, re.findall(r"from 0 to (\d+)", statement) + re.findall(r"node (\d+)", question)))
    graph.add_nodes_from(range(last + 1))
    graph.add_edges_from(numbers(r"\((\d+),(\d+)\)", statement))
    graph.add_edges_from(numbers(r"node (\d+) should be visited before node (\d+)", statement))
    for name in ("weight", "capacity"):
        graph.add_weighted_edges_from(numbers(rf"node (\d+) \w+ node (\d+) with {name} (\d+)", statement), name)
    return graph


def is_right(task: str, graph: nx.Graph, expected: str, nodes: list, value: object) -> bool:
    """Paths, orders and matchings are seldom unique, so each is checked against the graph."""
    figures = [int(figure) for figure in re.findall(r"\d+", expected)]
    if task in ("connectivity", "cycle"):
        return value is ("yes" in expected.lower())
    if task == "flow":
        return value == figures[-1]
    if task == "topology":
        return sorted(nodes) == sorted(graph) and all(nodes.index(u) < nodes.index(v) for u, v in graph.edges)
    if task == "matching":
        pairs = set(zip(nodes[::2], nodes[1::2], strict=False))
        return len(pairs) == figures[-1] and nx.is_matching(graph, pairs)
    is_path = nodes[:1] + nodes[-1:] == figures[:2] and all(graph.has_edge(*pair) for pair in pairwise(nodes))
    return is_path and nx.path_weight(graph, nodes, "weight") == figures[-1]


def draw(folder: Path, count: int) -> list[tuple[str, dict]]:
    """Evenly from the tasks."""
    problems = {task: list(json.loads((folder / f"{task}.json").read_text("utf-8")).values()) for task in TASKS}
    return [(task, each) for task in TASKS for each in random.Random(0).sample(problems[task], count // len(TASKS))]


def solves(case: tuple[str, dict]) -> bool:
    task, problem = case
    statement, question = problem["question"].removesuffix("\nA:").split("\nQ: ")
    graph = graph_of(task, statement, question)
    [answer] = gw.ask(graph, CONTEXT.get(task, "") + question).answers
    return is_right(task, graph, problem["answer"], answer.nodes, answer.value)
