"""How indexed documents lie in a graph."""

from graphwright.graph.kinds import Kinds

DOCUMENT, PASSAGE, ENTITY = "document", "passage", "entity"  # the kinds of node
PART_OF = "part of"  # from a passage to its document
REFERS_TO = "refers to"  # from a passage to another document whose subject it names
MENTIONS = "mentions"  # from a passage to an entity
SUBJECTS = "subjects"  # the attribute of a document that lists what it is about
PASSAGE_COLUMNS = frozenset({DOCUMENT, "text", "start", "end"})


def has_passages(kinds: Kinds) -> bool:
    return kinds.has_columns(PASSAGE_COLUMNS) and PASSAGE in kinds.members
