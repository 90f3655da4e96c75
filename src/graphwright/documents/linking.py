"""The links from passages to the documents and entities that they name. They follow from all the passages together."""

import numpy as np

from graphwright.documents.naming import references, shared_names
from graphwright.graph.data import KIND, RELATION, NodeId, taken
from graphwright.graph.editor import ALIASES, Editor
from graphwright.graph.journal import LinkChange
from graphwright.graph.passages import DOCUMENT, ENTITY, MENTIONS, PASSAGE, REFERS_TO, SUBJECTS, passage_rows
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.values import items_of
from graphwright.progress import progress

type _Key = tuple[NodeId, NodeId, str]


def relink(edit: Editor, before: Snapshot, graph: Snapshot) -> None:
    """Only what differs is written. A link that was given an attribute stays, as does an entity with other links."""
    passages = passage_rows(graph.texts)
    ids = taken(graph.nodes.ids, passages)
    texts = [str(text or "") for text in taken(graph.nodes.columns.get("text", []), passages)]
    wanted = _references(graph, ids, texts) | _mentions(edit, graph, ids, texts)
    are_passages = set(ids)
    present = {
        (link.source, link.target, str(link.relation)): link
        for link in graph.each_link()
        if link.source in are_passages and link.relation in (MENTIONS, REFERS_TO)
    }
    for key, link in present.items():
        if key not in wanted and len(link.attributes) == 1:
            edit.apply(LinkChange(*link, None))
    with progress("Linking names", len(new := [key for key in wanted if key not in present]), "links") as bar:
        for source, target, relation in new:
            edit.apply(LinkChange(source, target, None, {RELATION: relation}))
            bar.update()
    mentions = before.links.with_relation(MENTIONS)
    mentioned = before.links.targets[mentions[np.isin(before.links.sources[mentions], passage_rows(before.texts))]]
    named = {target for _, target, _ in wanted}
    for entity in (each for each in taken(before.nodes.ids, np.unique(mentioned)) if each not in named):
        own = edit.storage.node(entity) or {}
        if own.keys() == {KIND, "name"} and own[KIND] == ENTITY and not edit.storage.links_of(entity):
            edit.remove_node(entity)


def _references(graph: Snapshot, passages: list[NodeId], texts: list[str]) -> dict[_Key, None]:
    if SUBJECTS not in graph.nodes.columns:
        return {}
    rows = graph.kinds.members[DOCUMENT]
    documents = taken(graph.nodes.ids, rows)
    subjects = [list(map(str, items_of(cell))) for cell in taken(graph.nodes.columns[SUBJECTS], rows)]
    return {
        (passage, documents[place], REFERS_TO): None
        for passage, places in zip(passages, references(texts, subjects), strict=True)
        for place in sorted(places)
        if not str(passage).startswith(f"{documents[place]}:")
    }


def _mentions(edit: Editor, graph: Snapshot, passages: list[NodeId], texts: list[str]) -> dict[_Key, None]:
    """A node that the graph has under a name, as from `extract` or a merge, stands for that name."""
    nodes = _by_name(graph)
    wanted: dict[_Key, None] = {}
    for name, places in shared_names(texts).items():
        if (entity := nodes.get(name.casefold())) is None:
            entity = name if name not in graph.nodes.rows else f"{name} ({ENTITY})"
            edit.add_node(entity, {KIND: ENTITY, "name": name})
        wanted |= dict.fromkeys((passages[place], entity, MENTIONS) for place in places)
    return wanted


def _by_name(graph: Snapshot) -> dict[str, NodeId]:
    return {
        str(name).casefold(): node
        for node, own in graph.nodes
        if own.get(KIND) not in (DOCUMENT, PASSAGE)
        for name in (*items_of(own.get(ALIASES)), node, own.get("name", node))
    }
