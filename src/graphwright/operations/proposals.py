"""Checking links that a model wrote against the graph."""

from collections import defaultdict
from collections.abc import Iterable

from graphwright.errors import NodeError
from graphwright.graph.data import repeats
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Result
from graphwright.operations.link_results import NamedLink, named


class Refusal(NamedLink):
    """An end that names no node is given as it was written."""

    reason: str


class CheckedLinks(Result):
    links: list[NamedLink]
    rejected: list[Refusal]


def check_links(graph: Snapshot, written: Iterable[tuple[str, str, str | None]]) -> CheckedLinks:
    """Keep the links that are new, once each, and give the cause for every other."""
    links, rejected = [], []
    kept: dict[tuple[int, int], list[str | None]] = defaultdict(list)
    for source_name, target_name, relation in written:
        try:
            source, target = (graph.names.find(name, guess=False) for name in (source_name, target_name))
        except NodeError as error:
            ends = {
                "source": source_name,
                "target": target_name,
                "source_name": source_name,
                "target_name": target_name,
            }
            rejected.append(Refusal(**ends, relation=relation, reason=str(error)))
            continue
        relation = relation and (graph.known_relation(relation) or relation)
        existing = [graph.links.relations[row] for row in graph.links.between(source, target, graph.directed)]
        if source == target:
            cause = "It links a node to itself."
        elif repeats(relation, existing):
            cause = "The link exists already."
        elif repeats(relation, earlier := kept[graph.pair(source, target)]):
            cause = "It repeats an earlier link."
        else:
            earlier.append(relation)
            links.append(NamedLink(**named(graph, source, target), relation=relation))
            continue
        rejected.append(Refusal(**named(graph, source, target), relation=relation, reason=cause))
    return CheckedLinks(links=links, rejected=rejected)
