"""`complete` with the default model beside the ranker alone, on ten small graphs of well-known things. Each is
sampled by a random walk from CoDEx-S, WN18RR, Wikispeedia or PathQuestion, and keeps only its nodes' names. In each of
eight splits a tenth of the linked pairs is hidden, and as many links are asked for. The figures are the shares of them
that were hidden ones. The last column is for `complete` without `--top`.
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev

import networkx as nx

import graphwright as gw
from benchmarks.harness import share, table
from benchmarks.small_graphs import SOURCES, sample, split
from graphwright.operations.link_results import NamedLink

SPLITS = 8


def trial(graph: nx.MultiDiGraph, seed: int) -> tuple[float, float, bool, list[bool]]:
    known, hidden = split(graph, seed)
    shown = gw.Graph(known)

    def right(links: Sequence[NamedLink]) -> list[bool]:
        triples = ((link.source, link.target, link.relation) for link in links)
        return [triple[:2] in hidden and graph.has_edge(*triple) for triple in triples]

    alone, together = gw.suggest_links(shown, len(hidden)), gw.complete(shown, len(hidden), apply=False)
    by_default = right(gw.complete(shown, apply=False).added)
    return fmean(right(alone.links)), fmean(right(together.added)), together.trust.weight > 0, by_default


def measure(data: Path, scratch: Path) -> str:
    rows, gains = [], []
    for seed, source in enumerate(SOURCES):
        graph = sample(data, seed)
        alone, together, say, by_default = zip(*(trial(graph, each) for each in range(SPLITS)), strict=True)
        added = [right for each in by_default for right in each]
        gains.append(fmean(together) - fmean(alone))
        figures = share(fmean(alone)), share(fmean(together)), say.count(True), f"{added.count(True)} of {len(added)}"
        rows.append([source, graph.number_of_edges(), *figures])
        print(*rows[-1], flush=True)
    header = ["Sampled from", "Links", "Ranker alone", "`complete`", "Splits with a say", "Right by default"]
    gain = f"{share(fmean(gains))}, with a standard error of {share(stdev(gains) / len(gains) ** 0.5)} over the graphs"
    return f"{table(header, rows)}\n\nThe mean gain is {gain}."
