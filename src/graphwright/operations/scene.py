"""What to draw: some of the graph's nodes with their places and colours, and the links among them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from graphwright.graph.data import USUAL_KINDS, find_column
from graphwright.graph.origins import ORIGIN, is_unapproved
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments, Node, Result
from graphwright.operations.conditions import is_number, items_of
from graphwright.operations.findings import shown
from graphwright.operations.measures import node_values
from graphwright.operations.selection import network_of
from graphwright.operations.workspace import Workspace

MOST_NODES = 1000
OTHER = "#9aa3ad"
# After Paul Tol's schemes, which people with the common kinds of colour blindness can tell apart.
_CATEGORIES = (
    "#4477aa",
    "#ee7733",
    "#228833",
    "#cc3377",
    "#33bbee",
    "#ccbb44",
    "#8855bb",
    "#009988",
    "#ee6677",
    "#997755",
)
_QUANTITIES = ("#f0c05a", "#9cc35a", "#3fa88a", "#3a7fa8", "#6a51a3")
_MOST_LINKS = 1500
_COMMUNITY = "community"


class SceneArguments(Arguments):
    around: list[Node] = Field([], max_length=MOST_NODES)  # none for an overview
    hops: int = Field(1, ge=0, le=10)
    top: int = Field(250, ge=1, le=MOST_NODES)
    beside: list[Node] = Field([], max_length=5 * MOST_NODES)  # what is drawn already, and keeps its place
    colour: str | None = None


class Dot(Result):
    id: str
    name: str
    x: float
    y: float
    links: int
    colour: str


class Line(Result):
    source: str
    target: str
    relations: list[str]
    both_ways: bool
    unapproved: bool


class Scene(Result):
    nodes: list[Dot]
    links: list[Line]
    directed: bool
    total_nodes: int
    total_links: int
    links_left_out: int  # among these nodes
    colour: str
    colours: list[str]  # what else to colour by
    legend: list[tuple[str, str]]


def scene(workspace: Workspace, arguments: SceneArguments) -> Scene:
    from graphwright.graph import arrangement

    graph = workspace.graph.snapshot()
    ties, groups = network_of(graph, None, None).ties, _communities(graph)
    beside = [row for node in arguments.beside for row in graph.names.matches(node, strict=True)[:1]]
    if arguments.around or beside:
        starts = np.array(list(dict.fromkeys(map(graph.names.find, arguments.around))), dtype=np.int64)
        rows = arrangement.surroundings(ties, starts, arguments.hops, arguments.top)
    else:
        rows = (
            np.arange(len(groups))
            if len(groups) <= arguments.top
            else arrangement.overview(ties, groups, arguments.top)
        )
    rows = np.array(list(dict.fromkeys([*rows.tolist(), *beside])), dtype=np.int64)
    places = np.zeros((len(rows), 2)) if beside else arrangement.arrange(ties[rows][:, rows].toarray(), groups[rows])
    options = graph.remember("colours", lambda: _colourable(graph))
    by = arguments.colour or options[0]
    colours, legend = graph.remember(("colour", by), lambda: _coloured(graph, by))
    lines, degree = _lines(graph, rows, groups), np.diff(ties.indptr)
    return Scene(
        nodes=[
            Dot(
                id=graph.nodes.id_strings[row],
                name=graph.caption(row),
                x=x,
                y=y,
                links=degree[row],
                colour=colours[row],
            )
            for row, (x, y) in zip(rows.tolist(), places.round(3).tolist(), strict=True)
        ],
        links=lines[:_MOST_LINKS],
        directed=graph.directed,
        total_nodes=len(graph.nodes),
        total_links=len(graph.links),
        links_left_out=max(len(lines) - _MOST_LINKS, 0),
        colour=by,
        colours=options,
        legend=[entry for entry in legend if entry[1] in {colours[row] for row in rows.tolist()}],
    )


def _communities(graph: Snapshot) -> Any:
    return graph.remember("communities", lambda: network_of(graph, None, None).communities())


def _lines(graph: Snapshot, rows: Any, groups: Any) -> list[Line]:
    """One for each pair. Where there are too many, each node keeps some, and those within a group go first."""
    links, ids = graph.links, graph.nodes.id_strings
    origins = links.columns.get(ORIGIN)
    pairs: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
    for link in np.flatnonzero(np.isin(links.sources, rows) & np.isin(links.targets, rows)).tolist():
        source, target = int(links.sources[link]), int(links.targets[link])
        pairs.setdefault((min(source, target), max(source, target)), []).append((source, target, link))
    uses: Counter[int] = Counter()
    ranks = {}
    for pair in sorted(pairs, key=lambda pair: (groups[pair[0]] != groups[pair[1]], hash(pair))):
        ranks[pair] = min(uses[pair[0]], uses[pair[1]])
        uses.update(pair)
    return [
        Line(
            source=ids[own[0][0]],
            target=ids[own[0][1]],
            relations=list(dict.fromkeys(filter(None, (links.relations[link] for *_, link in own)))),
            both_ways=len({each[:2] for each in own}) > 1,
            unapproved=bool(origins) and all(is_unapproved((origins or [])[link]) for *_, link in own),
        )
        for own in (pairs[pair] for pair in sorted(pairs, key=ranks.__getitem__))
    ]


def _colourable(graph: Snapshot) -> list[str]:
    """The kind comes first if it tells nodes apart, and else the community."""
    found = {}
    for name, cells in graph.nodes.columns.items():
        values = [shown(item) for cell in cells[:: len(cells) // 2000 + 1] for item in items_of(cell)[:1]]
        if len(set(values)) > 1 and (
            all(map(is_number, (cell for cell in cells[:2000] if cell is not None)))
            or len(set(values)) <= 0.7 * len(values)
        ):
            found[name] = Counter(values).most_common(1)[0][1] / len(values)
    kind = find_column(found, USUAL_KINDS)
    return list(dict.fromkeys([*([kind] if kind and found[kind] < 0.9 else []), _COMMUNITY, *found]))


def _coloured(graph: Snapshot, by: str) -> tuple[list[str], list[tuple[str, str]]]:
    own = by != _COMMUNITY or by in graph.nodes.columns
    cells: Sequence[Any] = node_values(graph, by)[1] if own else (_communities(graph) + 1).tolist()
    values = [next(iter(items_of(cell)), None) for cell in cells]
    known = [value for value in values if value is not None]
    if own and all(map(is_number, known)) and len(set(known)) > len(_QUANTITIES):
        edges = np.unique(
            np.quantile(np.array(known, dtype=float), np.linspace(0, 1, len(_QUANTITIES) + 1), method="nearest")
        )
        legend = [
            (f"{shown(low)} to {shown(high)}", colour)
            for low, high, colour in zip(edges.tolist(), edges[1:].tolist(), _QUANTITIES, strict=False)
        ]
        colours = [
            OTHER if value is None else _QUANTITIES[int(edges[1:-1].searchsorted(float(value), side="right"))]
            for value in values
        ]
    else:
        names = [None if value is None else shown(value) for value in values]
        common = [
            name for name, count in Counter(filter(None, names)).most_common(len(_CATEGORIES)) if own or count > 1
        ]
        chosen = dict(zip(common, _CATEGORIES, strict=False))
        colours = [chosen.get(name or "", OTHER) for name in names]
        legend = [(name if own else _called(graph, int(name) - 1), colour) for name, colour in chosen.items()]
    return colours, legend + [("other or none" if own else "smaller groups", OTHER)] * (OTHER in colours)


def _called(graph: Snapshot, group: int) -> str:
    degree = np.diff(network_of(graph, None, None).ties.indptr)
    return f"around {graph.caption(int(np.argmax(np.where(_communities(graph) == group, degree, -1))))}"
