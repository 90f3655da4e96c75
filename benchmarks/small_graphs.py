"""Small graphs of well-known things, sampled from public data. They keep only their nodes' names."""

import random
from functools import cache
from pathlib import Path

import networkx as nx

import graphwright as gw

SOURCES = ("codex-s",) * 4 + ("wn18rr", "wikispeedia", "pathquestion-3hop") * 2
_LINKS = 30, 150
_MOST_LINKS_A_NODE = 2.5  # in a denser sample, the links alone tell what is missing
_RESTART = 0.15


@cache
def _whole(folder: Path) -> nx.MultiDiGraph:
    graph = gw.load(folder if (folder / "nodes.csv").exists() else folder / "edges.csv", directed=True).snapshot()
    whole, links = nx.MultiDiGraph(), graph.links
    for source, target, relation in zip(links.sources.tolist(), links.targets.tolist(), links.relations, strict=True):
        ends = (graph.texts.headings[row] or graph.texts.names[row] for row in (source, target))
        if len(pair := dict.fromkeys(ends)) == 2:
            whole.add_edge(*pair, key=relation or "", **{"relation": relation} if relation else {})
    return whole


def sample(data: Path, seed: int) -> nx.MultiDiGraph:
    """The nodes that a random walk with restarts meets, and all links among them. The seed picks the source too."""
    whole, draw = _whole(data / SOURCES[seed % len(SOURCES)]), random.Random(seed)
    while True:
        wanted = draw.randint(*_LINKS)
        here = start = draw.choice(list(whole))
        met = {start: None}
        for _ in range(20 * wanted):
            here = start if draw.random() < _RESTART else draw.choice(list(nx.all_neighbors(whole, here)))
            met[here] = None
            if (count := whole.subgraph(met).number_of_edges()) >= wanted:
                break
        if _LINKS[0] <= count <= min(_LINKS[1], _MOST_LINKS_A_NODE * len(met)):
            part = nx.MultiDiGraph()
            part.add_edges_from(sorted(whole.subgraph(met).edges(keys=True, data=True), key=lambda link: link[:3]))
            return part


def split(graph: nx.MultiDiGraph, seed: int) -> tuple[nx.MultiDiGraph, set[tuple[str, str]]]:
    """The graph without a tenth of its linked pairs, and those pairs."""
    pairs = sorted(set(graph.edges()))
    hidden = set(random.Random(seed).sample(pairs, round(len(pairs) / 10)))
    known = graph.copy()
    known.remove_edges_from(link for link in graph.edges(keys=True) if link[:2] in hidden)
    return known, hidden
