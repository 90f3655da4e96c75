"""How a link is given back, by every operation and flow that gives one."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypedDict

from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Node, Result

if TYPE_CHECKING:
    from graphwright.learning.links.evidence import Fact

RankerKind = Literal["learned", "prior", "shared"]

NOTES: dict[RankerKind, str | None] = {
    "learned": None,
    "prior": "The graph is too small to learn much from, so the confidences are rough.",
    "shared": "The graph never links these kinds, so pairs are ranked by what they share, and have no confidence.",
}


class Evidence(Result):
    kind: str
    text: str
    nodes: list[Node]


class NamedLink(Result):
    source: Node
    target: Node
    relation: str | None
    source_name: str
    target_name: str


class Ends(TypedDict):
    source: Node
    target: Node
    source_name: str
    target_name: str


def named(graph: Snapshot, source: int, target: int) -> Ends:
    ids = graph.nodes.ids
    return Ends(
        source=ids[source], target=ids[target], source_name=graph.label(source), target_name=graph.label(target)
    )


def confidence_of(logit: float) -> float:
    return float(f"{1 / (1 + math.exp(min(-logit, 50))):.4g}")


def evidence_of(graph: Snapshot, facts: Sequence[Fact]) -> list[Evidence]:
    return [
        Evidence(kind=fact.kind, text=fact.text, nodes=[graph.nodes.ids[row] for row in fact.rows]) for fact in facts
    ]
