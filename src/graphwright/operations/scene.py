"""What to draw: some of the graph's nodes with their places and colours, and the links among them."""

from collections import Counter
from typing import Any

import numpy as np
from pydantic import Field

from graphwright.graph.origins import is_unapproved
from graphwright.graph.selection import network_of
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments, Node, Result
from graphwright.operations.colours import colourable, coloured, communities_of
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace

MOST_NODES = 1000
_MOST_LINKS = 1500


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


@operation("scene", "Lay out the graph, or the surroundings of some nodes.")
def scene(workspace: Workspace, arguments: SceneArguments) -> Scene:
    from graphwright.graph import arrangement

    graph = workspace.graph.snapshot()
    ties, groups = network_of(graph, None, None).ties, communities_of(graph)
    beside = [row for node in arguments.beside for row in graph.names.matches(node, strict=True)[:1]]
    if arguments.around or beside:
        starts = np.array(list(dict.fromkeys(map(graph.names.find, arguments.around))), dtype=np.int64)
        rows = arrangement.surroundings(ties, starts[: arguments.top], arguments.hops, arguments.top)
    else:
        rows = (
            np.arange(len(groups))
            if len(groups) <= arguments.top
            else arrangement.overview(ties, groups, arguments.top)
        )
    rows = np.array(list(dict.fromkeys([*rows.tolist(), *beside])), dtype=np.int64)
    places = np.zeros((len(rows), 2)) if beside else arrangement.arrange(ties[rows][:, rows].toarray(), groups[rows])
    options = graph.remember("colours", lambda: colourable(graph))
    by = arguments.colour or options[0]
    colours, legend = graph.remember(("colour", by), lambda: coloured(graph, by))
    lines, degree = _lines(graph, rows, groups), np.diff(ties.indptr)
    return Scene(
        nodes=[
            Dot(
                id=graph.nodes.id_strings[row],
                name=graph.label(row),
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


def _lines(graph: Snapshot, rows: Any, groups: Any) -> list[Line]:
    """One for each pair. Where there are too many, each node keeps some, and those within a group go first."""
    links, ids = graph.links, graph.nodes.id_strings
    origins = graph.link_origins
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
            unapproved=bool(origins) and all(is_unapproved(origins[link]) for *_, link in own),
        )
        for own in (pairs[pair] for pair in sorted(pairs, key=ranks.__getitem__))
    ]
