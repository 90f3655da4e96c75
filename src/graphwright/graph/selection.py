"""Finding a graph's attributes and relations by name, and the nodes, links, weights and network that they pick."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from graphwright.errors import InputError
from graphwright.graph.data import Indices, Links, taken
from graphwright.graph.names import fold, spelling_among
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import as_text, is_date, is_number, items_of, number_from

if TYPE_CHECKING:
    from graphwright.graph.algorithms import Network

_SHOWN = 30


def some(items: Sequence[str]) -> str:
    more = f" and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else ""
    return ", ".join(item[:40] for item in items[:_SHOWN]) + more or "none"


def values_in(cells: Iterable[Any]) -> str:
    return some(list(dict.fromkeys(as_text(value) for cell in cells for value in items_of(cell))))


def column_named(columns: Iterable[str], name: str, owner: str) -> str:
    if (found := spelling_among(name, names := list(columns))) is None:
        raise InputError(f"No {owner} attribute is called {name!r}. There are: {some(names)}.")
    return found


def select(graph: Snapshot, kind: str | None, where: Mapping[str, Any]) -> NDArray[np.bool_] | None:
    """The nodes of this kind that have all these values, or None if nothing is asked."""
    conditions = list(where.items())
    if kind is not None:
        if graph.kinds.column is None:
            raise InputError("The nodes have no kinds. Give them an attribute called kind or type.")
        conditions.append((graph.kinds.column, kind))
    masks = []
    for name, wanted in conditions:
        cells = graph.nodes.columns[column := column_named(graph.nodes.columns, name, "node")]
        masks.append(having(cells, as_text(wanted)))
        if not masks[-1].any():
            raise InputError(f"No node has the {column} {as_text(wanted)!r}. There are: {values_in(cells)}.")
    return np.all(masks, axis=0) if masks else None


def having(cells: Sequence[Any], wanted: str) -> NDArray[np.bool_]:
    """The cells that hold this value in any case, or this number, or a date in this year or month."""
    spelled, number = fold(wanted), number_from(wanted)

    @lru_cache(maxsize=10_000)
    def is_spelled(text: str) -> bool:
        return fold(text) == spelled or (is_date(text) and len(wanted) >= len("2024") and text.startswith(wanted))

    def fits(item: Any) -> bool:
        return item == number if is_number(item) else is_spelled(as_text(item))

    return np.array([any(map(fits, items_of(cell))) for cell in cells], dtype=bool)


def known_relation(graph: Snapshot, relation: str | None) -> str | None:
    if relation is not None and graph.known_relation(relation) is None:
        raise InputError(f"No link has the relation {relation!r}. There are: {some(list(graph.relation_counts))}.")
    return relation and graph.known_relation(relation)


def link_rows(graph: Snapshot, relation: str | None) -> Indices:
    """Those of a relation, or all."""
    name = known_relation(graph, relation or None)
    return np.arange(len(graph.links)) if name is None else graph.links.with_relation(name)


def bare_links(graph: Snapshot, relation: str | None) -> Links:
    """Those of a relation, or all, where only their ends are needed."""

    def pick() -> Links:
        rows = link_rows(graph, relation)
        return Links(graph.links.sources[rows], graph.links.targets[rows])

    return graph.remember(("links", relation), pick) if relation else graph.links


def weights_of(graph: Snapshot, relation: str | None, attribute: str) -> NDArray[np.float64]:
    from graphwright.graph.typed import typed

    cells = graph.links.columns[name := column_named(graph.links.columns, attribute, "link")]
    column = typed(name, taken(cells, link_rows(graph, relation)) if relation else cells)
    if column.doubt:
        raise InputError(f"{name} cannot weigh links, because {column.doubt}.")
    weights = column.numbers()
    if unusable := np.count_nonzero(~(np.isfinite(weights) & (weights >= 0))):
        raise InputError(
            f"{name} cannot weigh links: on {unusable:,} of {len(weights):,} it is missing, negative or no number."
        )
    return weights


def network_of(graph: Snapshot, relation: str | None, weight: str | None, directed: bool = True) -> Network:
    from graphwright.graph.algorithms import Network

    def build() -> Network:
        weights = weights_of(graph, relation, weight) if weight else None
        return Network(len(graph.nodes), bare_links(graph, relation), directed and graph.directed, weights)

    return graph.remember(("network", relation, weight, directed and graph.directed), build)
