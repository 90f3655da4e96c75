"""Finding the lists of nodes and of links in a JSON document."""

from typing import Any, NamedTuple

from graphwright.formats.json_graphs.dialects import (
    DIALECTS,
    JSON_GRAPH_FORMAT,
    LINK_LISTS,
    NESTED,
    NODE_LINK,
    NODE_LISTS,
    Dialect,
)
from graphwright.graph.data import Attributes, find_column

_ENDS = {"source", "target"}


class Lists(NamedTuple):
    nodes: list[Any]
    links: list[Any]
    directed: bool
    attributes: Attributes
    dialect: Dialect = NODE_LINK
    counted_keys: bool = False  # NetworkX's, which only number the parallel links
    says_it_once: bool = False  # whether the links are directed, as NetworkX does, so that no link can differ


def find_lists(document: Any, wrapped: bool = False) -> Lists:
    top = _of_records(document) if isinstance(document, list) else an_object(document, "the file")
    elements = _entry(top, "elements")
    if isinstance(elements, dict) or _is_cytoscape(elements):
        return _cytoscape(top, elements)
    if _is_cytoscape(_entry(top, "nodes")):
        return _cytoscape(top, {"nodes": _entry(top, "nodes"), "edges": _entry(top, *LINK_LISTS)})
    if top.get("hyperedges"):
        raise ValueError("it has hyperedges, and only links between two nodes are read")
    if (dialect := _dialect(top, wrapped)) is None:
        return _inside(top)
    nodes, links = (_listed(_entry(top, name), name) for name in dialect[:2])
    if not links and isinstance(top.get("adjacency"), list):
        links = _adjacent(nodes, top["adjacency"], top.get("directed") is True)
    elif _entry(top, dialect.links) is None and (
        others := [key for key, value in top.items() if isinstance(value, list) and value and value is not nodes]
    ):
        raise ValueError(f"it has no links or edges. If they are in {others[0]!r}, rename that")
    kind = an_object(top.get("options") or {}, "options").get("type")
    usually = kind != "undirected" and (dialect.directed or not nodes)
    directed = usually if (stated := _entry(top, "directed")) is None else str(stated).lower() in ("true", "1")
    attributes = own if isinstance(own := _entry(top, "graph", NESTED, "metadata"), dict) else {}
    return Lists(nodes, links, directed, attributes, dialect, top.get("multigraph") is True, "multigraph" in top)


def an_object(value: Any, what: str) -> Attributes:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object")
    return value


def _entry(document: Attributes, *names: str) -> Any:
    return document.get(find_column(document, names) or "")


def _listed(value: Any, what: str) -> list[Any]:
    """An object is a list by id."""
    if isinstance(value, dict) and all(isinstance(each, dict) for each in value.values()):
        return [{"id": key} | each for key, each in value.items()]
    if not isinstance(value, list | None):
        raise ValueError(f"{what} must be a list")
    return value or []


def _dialect(top: Attributes, wrapped: bool) -> Dialect | None:
    present = {str(key).casefold() for key, value in top.items() if isinstance(value, list | dict)}
    if found := next((each for each in DIALECTS if {each.nodes, each.links} <= present), None):
        return JSON_GRAPH_FORMAT if wrapped and found is NODE_LINK else found
    nodes, links = (next((name for name in names if name in present), "") for names in (NODE_LISTS, LINK_LISTS))
    like = next(
        (each for each in DIALECTS if each.nodes == nodes != "nodes"), JSON_GRAPH_FORMAT if wrapped else NODE_LINK
    )
    return like._replace(nodes=nodes, links=links) if nodes or links else None


def _inside(top: Attributes) -> Lists:
    """JSON Graph Format and the replies of servers wrap the graph. Dependency tools map each node to its targets."""
    if isinstance(graphs := top.get("graphs"), list) and graphs:
        if len(graphs) > 1:
            raise ValueError(f"it holds {len(graphs)} graphs; save each on its own")
        return find_lists(graphs[0], wrapped=True)
    if isinstance(inner := _entry(top, "graph", "data"), dict):
        return find_lists(inner, wrapped=True)
    if all(isinstance(targets, list) for targets in top.values()):
        links = [[source, target] for source, targets in top.items() for target in targets]
        if all(isinstance(target, str) for _, target in links) and links and len(top) > 1:
            return Lists(list(top), links, directed=True, attributes={})
    raise ValueError("it has no nodes, links or elements")


def _of_records(records: list[Any]) -> Attributes:
    """One list is of links, unless its records say what they are, as the MCP memory server's do."""
    if _is_cytoscape(records):
        return {"elements": records}
    types = [each.get("type") if isinstance(each, dict) else None for each in records]
    for node, *links in (("entity", "relation"), ("node", "edge", "link")):
        if node in types and all(each == node or each in links for each in types):
            untyped = [{key: value for key, value in each.items() if key != "type"} for each in records]
            return {
                "entities": [each for each, own in zip(untyped, types, strict=True) if own == node],
                "relations": [each for each, own in zip(untyped, types, strict=True) if own != node],
            }
    return {"links": records}


def _adjacent(nodes: list[Any], lists: list[Any], directed: bool) -> list[Attributes]:
    """NetworkX's adjacency layout, in which an undirected link is listed at both ends."""
    ids = [an_object(node, "a node").get("id") for node in nodes]
    places = {repr(node): place for place, node in enumerate(ids)}
    return [
        {name: value for name, value in entry.items() if name != "id"} | {"source": node, "target": entry.get("id")}
        for place, (node, entries) in enumerate(zip(ids, lists, strict=True))
        for entry in (an_object(each, "a neighbour") for each in _listed(entries, "adjacency"))
        if directed or places.get(repr(entry.get("id")), len(nodes)) >= place
    ]


def _is_cytoscape(items: Any) -> bool:
    first = items[0] if isinstance(items, list) and items else None
    return isinstance(first, dict) and isinstance(first.get("data"), dict) and not first.keys() & {"id", *_ENDS}


def _cytoscape(top: Attributes, elements: Any) -> Lists:
    """Cytoscape's links are directed, unless NetworkX wrote the file and says otherwise."""
    if isinstance(elements, dict):
        nodes, links = (list(map(_flattened, _listed(_entry(elements, name), name))) for name in ("nodes", "edges"))
    else:
        flat = list(map(_flattened, elements))
        nodes, links = ([each for each in flat if (each.keys() >= _ENDS) == is_link] for is_link in (False, True))
    for node in nodes if "multigraph" in top else ():  # NetworkX repeats each id
        if "value" in node and str(node["value"]) == str(node.get("id")):
            node["id"] = node.pop("value")
    try:
        attributes = dict(top.get("data") or {})
    except TypeError:
        raise ValueError("data must be an object") from None
    return Lists(
        nodes, links, top.get("directed") is not False, attributes, NODE_LINK, top.get("multigraph") is True, True
    )


def _flattened(element: Any) -> Attributes:
    element = an_object(element, "an element")
    classes = {"classes": element["classes"]} if element.get("classes") else {}
    position = an_object(element.get("position") or {}, "a position")
    return position | classes | an_object(_entry(element, "data"), "an element's data")
