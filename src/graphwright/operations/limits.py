"""The largest graphs that each kind of learning takes, checked before any of it starts."""

from typing import NamedTuple

from graphwright.errors import InputError
from graphwright.graph.data import GraphData


class Limit(NamedTuple):
    task: str
    nodes: int
    links: int

    def check(self, graph: GraphData) -> None:
        for noun, count, most in ("nodes", len(graph.nodes), self.nodes), ("links", len(graph.links), self.links):
            if count > most:
                raise InputError(
                    f"{self.task} is limited to {most:,} {noun}, and the graph has {count:,}. "
                    "Split it, such as by component or by date, and take a part at a time."
                )


RANKING = Limit("Ranking links", 10_000_000, 100_000_000)
COMPARING = Limit("Comparing nodes", 5_000_000, 100_000_000)
ALIGNING = Limit("Aligning", 1_000_000, 50_000_000)
