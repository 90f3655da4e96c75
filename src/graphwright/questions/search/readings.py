"""A chain of steps in words."""

from graphwright.graph.snapshot import Snapshot
from graphwright.operations.findings import some_names
from graphwright.questions.search.steps import About, Follow, LinkQuery, NodeQuery, OfKind, Others, Step

_WAYS = {"out": " outwards", "in": " inwards", "both": " either way"}


def reading_of(graph: Snapshot, query: NodeQuery | LinkQuery) -> list[str]:
    endings = {"exists": ["see if there is any"], "count": ["count them"], "values": [f"give the {query.attribute}"]}
    ending = endings.get(query.report, [])
    if isinstance(query, LinkQuery):
        return [_links(graph, query), *ending]
    rows = list(dict.fromkeys(map(graph.names.find, query.start or ())))
    start = "take all nodes" if query.start is None else f"start at {some_names(graph, rows) or 'no node'}"
    return [start, *(_step(graph, step) for step in query.steps), *ending]


def _step(graph: Snapshot, step: Step) -> str:
    match step:
        case Follow():
            return _follow(graph, step)
        case OfKind():
            return f"keep each {step.kind}"
        case Others():
            return "leave out the start"
        case About():
            return f"keep the closest in meaning to {step.text!r}"


def _follow(graph: Snapshot, step: Follow) -> str:
    words = (
        f"follow {f'{step.relation} ' if step.relation else ''}links{_WAYS[step.direction] if graph.directed else ''}"
    )
    if step.hops > 1 and (step.exactly or step.hops < len(graph.nodes)):
        words += f", {'exactly' if step.exactly else 'up to'} {step.hops} deep"
    elif step.hops > 1:
        words += ", to any depth"
    return words + (", to the nodes that they share" if step.shared else "")


def _links(graph: Snapshot, query: LinkQuery) -> str:
    source, target = (name and graph.label(graph.names.find(name)) for name in (query.source, query.target))
    words = f"take the {f'{query.relation} ' if query.relation else ''}links"
    if not source or not target:
        return words
    is_directed = graph.directed and not query.either_way
    return f"{words} from {source} to {target}" if is_directed else f"{words} between {source} and {target}"
