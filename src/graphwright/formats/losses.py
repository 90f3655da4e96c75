"""What an export left out, found by reading it back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from graphwright.graph.data import Columns, GraphData, NodeId, relation_columns
from graphwright.graph.values import as_text, comparable


def left_out(original: GraphData, copy: GraphData) -> list[str]:
    losses = []
    if original.directed != copy.directed:
        losses.append(f"that the links are {'directed' if original.directed else 'undirected'}")
    nodes = [data.nodes.id_strings for data in (original, copy)]
    if missing := len(set(nodes[0]) - set(nodes[1])):
        losses.append(f"{missing:,} of the nodes, or their exact ids")
    elif set[NodeId](original.nodes.ids) != set(copy.nodes.ids):
        losses.append("the types of the ids, which become text")
    links = [_link_keys(data, original.directed and copy.directed) for data in (original, copy)]
    if missing := (Counter(links[0]) - Counter(links[1])).total():
        losses.append(f"{missing:,} of the links, or their exact ends")
    own: list[Columns] = [{str(name): [value] for name, value in data.attributes.items()} for data in (original, copy)]
    return [
        *losses,
        *_attributes("node", nodes, original.nodes.columns, copy.nodes.columns),
        *_attributes("link", links, original.links.columns, _relations_as_in(original, copy)),
        *_attributes("graph", [[0], [0]], *own),
    ]


def _relations_as_in(original: GraphData, copy: GraphData) -> Columns:
    """A relation that comes back under another of its usual names, such as `label`, is not lost."""
    names = relation_columns(tuple(original.links.columns))
    renamed = names and names[0] not in copy.links.columns and any(copy.links.relations)
    return copy.links.columns | ({names[0]: copy.links.relations} if renamed else {})


def _link_keys(data: GraphData, directed: bool) -> list[object]:
    ids = data.nodes.id_strings
    pairs = ((ids[source], ids[target]) for source, target in data.links.pairs())
    return list(pairs if directed else map(frozenset, pairs))


def _attributes(owner: str, keys: Sequence[Sequence[object]], original: Columns, copy: Columns) -> Iterator[str]:
    for name, values in original.items():
        theirs = copy.get(name) or [None] * len(keys[1])
        if keys[0] == keys[1] and list(values) == list(theirs) and list(map(type, values)) == list(map(type, theirs)):
            continue

        def lost(spelling: Any, values: Sequence[Any] = values, theirs: Sequence[Any] = theirs) -> int:
            ours, kept = (
                Counter((key, spelling(value)) for key, value in zip(side, cells, strict=True) if value is not None)
                for side, cells in zip(keys, (values, theirs), strict=True)
            )
            return (ours - kept).total()

        if not (count := lost(comparable)):
            continue
        if name not in copy:
            yield f"the {owner} attribute {name}"
        elif lost(as_text):
            yield f"{count:,} exact values of the {owner} attribute {name}"
        else:
            yield f"the type of the {owner} attribute {name}"
