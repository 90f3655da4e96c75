"""How indexed documents lie in a graph."""

import numpy as np

from graphwright.graph.data import Indices, taken
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.texts import NodeTexts

DOCUMENT, PASSAGE, ENTITY = "document", "passage", "entity"  # the kinds of node
PART_OF = "part of"  # from a passage to its document
REFERS_TO = "refers to"  # from a passage to another document whose subject it names
MENTIONS = "mentions"  # from a passage to an entity
SUBJECTS = "subjects"  # the attribute of a document that lists what it is about


def passage_rows(texts: NodeTexts) -> Indices:
    """Not those of a graph's own nodes that happen to be of the kind `passage`."""
    columns = texts.nodes.columns
    if not columns.keys() >= {DOCUMENT, "text", "start"} or PASSAGE not in texts.kinds.members:
        return np.empty(0, dtype=np.int64)
    rows = texts.kinds.members[PASSAGE]
    cells = zip(*(taken(columns[name], rows) for name in (DOCUMENT, "text", "start")), strict=True)
    return rows[[isinstance(text, str) and bool(document) and type(start) is int for document, text, start in cells]]


def has_passages(graph: Snapshot) -> bool:
    return graph.remember("has passages", lambda: len(passage_rows(graph.texts)) > 0)
