"""Picking nodes by kind and by attribute, and links by relation and by attribute."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import USUAL_KINDS, Links, find_column
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import as_text
from graphwright.operations.conditions import Condition, column_named, holds, is_number, items_of, some

if TYPE_CHECKING:
    from graphwright.graph.algorithms import Network
    from graphwright.learning.matrices import Mask


def select(graph: Snapshot, kind: str | None, where: Mapping[str, Any]) -> "Mask | None":
    """The nodes of this kind that have all these values, or None if nothing is asked."""
    conditions = list(where.items())
    if kind is not None:
        if (column := find_column(graph.nodes.columns, USUAL_KINDS)) is None:
            raise InputError("The nodes have no kinds. Give them an attribute called kind or type.")
        conditions.append((column, kind))
    masks = [_having(graph, name, value) for name, value in conditions]
    return np.all(masks, axis=0) if masks else None


def _having(graph: Snapshot, name: str, wanted: Any) -> "Mask":
    column = column_named(graph.nodes.columns, name, "node")
    mask = holds(graph.nodes.columns[column], Condition(attribute=column, value=as_text(wanted)))
    if not mask.any():
        raise InputError(
            f"No node has the {column} {as_text(wanted)!r}. There are: {values_in(graph.nodes.columns[column])}."
        )
    return mask


def values_in(cells: Sequence[Any]) -> str:
    return some(list(dict.fromkeys(as_text(value) for cell in cells for value in items_of(cell))))


def known_relation(graph: Snapshot, relation: str | None) -> str | None:
    if relation is not None and graph.known_relation(relation) is None:
        raise InputError(f"No link has the relation {relation!r}. There are: {some(list(graph.relation_counts))}.")
    return relation and graph.known_relation(relation)


def select_links(graph: Snapshot, relation: str | None, where: Sequence[Condition] = ()) -> Links:
    links = graph.links
    if (name := known_relation(graph, relation or None)) is not None:
        links = graph.remember(
            ("links", name), lambda: graph.links.take(np.flatnonzero([each == name for each in graph.links.relations]))
        )
    for condition in where:
        links = links.take(np.flatnonzero(holds(link_values(links, condition.attribute), condition)))
    return links


def link_values(links: Links, attribute: str) -> Sequence[Any]:
    return links.columns[column_named(links.columns, attribute, "link")]


def weights_of(links: Links, attribute: str) -> Sequence[float]:
    values = link_values(links, attribute)
    if unusable := sum(not is_number(value) or not 0 <= value < np.inf for value in values):
        raise InputError(
            f"{attribute} cannot weigh links: on {unusable:,} of {len(values):,} it is missing, negative or no number."
        )
    return values


def network_of(graph: Snapshot, relation: str | None, weight: str | None, directed: bool = True) -> "Network":
    from graphwright.graph.algorithms import Network

    def build() -> Network:
        links = select_links(graph, relation)
        return Network(
            len(graph.nodes), links, directed and graph.directed, (weight and weights_of(links, weight)) or None
        )

    return graph.remember(("network", relation, weight, directed and graph.directed), build)
