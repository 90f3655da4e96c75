"""A chain of steps in words."""

from graphwright.agent.planning.steps import About, Filter, Follow, LinkedTo, LinkQuery, NodeQuery, Property, Rank, Step
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import items_of
from graphwright.operations.findings import shown, some_names

_WAYS = {"out": " outwards", "in": " inwards", "both": " either way"}


def reading_of(graph: Snapshot, query: NodeQuery | LinkQuery) -> list[str]:
    name = subject_of(query)
    endings = {
        "exists": "see if there is any",
        "count": f"count the different values of {name}" if name else "count them",
        "values": f"give the {name}",
        "nodes": "",
        "links": "",
    }
    ending = endings.get(query.report, f"take the {query.report} {name}")
    if isinstance(query, LinkQuery):
        if query.report in ("highest", "lowest"):
            ending = _ranking(name, query.report, query.keep)
        parts = [_links(graph, query), *(f"keep {_condition(each)}" for each in query.where), ending]
    else:
        rows = list(dict.fromkeys(map(graph.names.find, query.start or ())))
        start = "take all nodes" if query.start is None else f"start at {some_names(graph, rows) or 'no node'}"
        if query.group_by:
            ending = f"take the {f'{query.report} {name}'.strip()} for each {query.group_by}"
        parts = [start, *(_step(graph, step) for step in query.steps), ending]
    return list(filter(None, parts))


def subject_of(query: NodeQuery | LinkQuery) -> str:
    """What is reported or summed up, if anything."""
    if isinstance(query, LinkQuery):
        return query.attribute or ""
    return named(query.of) if query.of else ""


def named(of: Property) -> str:
    return of.name + (f" over {of.relation}" if of.relation else "") + (f" by {of.weight}" if of.weight else "")


def _step(graph: Snapshot, step: Step) -> str:
    match step:
        case Follow():
            return _follow(graph, step)
        case Filter():
            return f"keep {_condition(step)}"
        case LinkedTo():
            return f"keep those {'not ' if step.negate else ''}linked to {graph.label(graph.names.find(step.node))}"
        case Rank():
            return _ranking(named(step.of), step.order, step.keep)
        case About():
            return f"keep the closest in meaning to {step.text!r}"


def _follow(graph: Snapshot, step: Follow) -> str:
    words = (
        f"follow {f'{step.relation} ' if step.relation else ''}links{_WAYS[step.direction] if graph.directed else ''}"
    )
    words += "".join(f" with {_condition(each)}" for each in step.where)
    if step.hops > 1 and (step.exactly or step.hops < len(graph.nodes)):
        words += f", {'exactly' if step.exactly else 'up to'} {step.hops} deep"
    elif step.hops > 1:
        words += ", to any depth"
    return words + (", to the nodes that they share" if step.shared else "")


def _links(graph: Snapshot, query: LinkQuery) -> str:
    source, target = (name and graph.label(graph.names.find(name)) for name in (query.source, query.target))
    words, directed = (
        f"take the {f'{query.relation} ' if query.relation else ''}links",
        graph.directed and not query.either_way,
    )
    if source and target:
        return f"{words} from {source} to {target}" if directed else f"{words} between {source} and {target}"
    if source or target:
        return f"{words} {'of' if not directed else 'from' if source else 'to'} {source or target}"
    return words


def _condition(step: Filter) -> str:
    return f"{named(step.of)} {step.op} {' or '.join(map(shown, items_of(step.value)))}".strip()


def _ranking(name: str, order: str, keep: int) -> str:
    return f"keep the {f'{keep} with the ' if keep > 1 else ''}{order} {name}"
