"""What the headers of a table mean."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from graphwright.formats.options import ReadOptions

END_PAIRS = (
    ("~from", "~to"),
    (":startid", ":endid"),
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("source", "destination"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("subject", "object"),
    ("head", "tail"),
    ("parent", "child"),
    ("node1", "node2"),
    ("nodea", "nodeb"),
    ("vertex1", "vertex2"),
    ("id1", "id2"),
    ("u", "v"),
    ("start", "end"),
)
ID_NAMES = ("~id", ":id", "id", "nodeid", "node", "key")
_TYPES = "int|long|float|double|boolean|bool|byte|short|char|string|date|datetime|localdatetime"
_DECLARED = re.compile(rf"(?P<name>.+):(?P<type>{_TYPES})(?:\(\w+\))?(?P<list>\[\])?", re.IGNORECASE)
_NEO4J = re.compile(r"(?P<name>.*):(?P<role>ID|START_ID|END_ID|LABEL|TYPE)(?:\((?P<space>.*)\))?")


class Ends(NamedTuple):
    source: str
    target: str
    usual: bool  # both columns are known to hold the same kind of node


class Declared(NamedTuple):
    name: str
    type: str | None
    is_list: bool


@lru_cache(maxsize=4096)
def simplified(header: str) -> str:
    """`Source ID`, `source_id` and `sourceId` are one header."""
    if neo4j := _NEO4J.fullmatch(header):
        header = f":{neo4j['role']}"
    return re.sub(r"[\s_.\-#]", "", header.casefold())


def id_space(header: str) -> str | None:
    """The group within which a Neo4j id is unique."""
    return neo4j["space"] if (neo4j := _NEO4J.fullmatch(header)) else None


def stored_id_name(header: str) -> str | None:
    """The attribute in which Neo4j also keeps an id, as for `name:ID`."""
    return neo4j["name"] or None if (neo4j := _NEO4J.fullmatch(header)) else None


def declared(header: str) -> Declared:
    """The name and type in a Neo4j or Neptune header such as `runways:int`."""
    match = _DECLARED.fullmatch(header)
    return (
        Declared(match["name"], match["type"].lower(), bool(match["list"])) if match else Declared(header, None, False)
    )


def find(headers: Sequence[str], *wanted: str) -> str | None:
    for name in wanted:
        if name in headers:
            return name
        for header in headers:
            if simplified(header) == simplified(name):
                return header
    return None


def find_ends(headers: Sequence[str], options: ReadOptions) -> Ends | None:
    """The columns that hold a link's two ends, if this is a table of links."""
    for first, second in END_PAIRS:
        source = find(headers, options.source) if options.source else find(headers, *_spellings(first))
        target = find(headers, options.target) if options.target else find(headers, *_spellings(second))
        # People with a start and an end, or mail with a subject, are rows of things and not links.
        doubtful = first in ("start", "head") and not options.source and find(headers, "name", "title", "id")
        if source and target and source != target and not (doubtful and source != "_start"):
            return Ends(source, target, _is_usual(source, target))
    return None


def find_either_end(headers: Sequence[str]) -> tuple[str | None, str | None]:
    """The same for a table that may have a column for one end only."""
    if ends := find_ends(headers, ReadOptions()):
        return ends.source, ends.target
    source, target = (
        find(headers, *(each for end in side for each in _spellings(end))) for side in zip(*END_PAIRS, strict=True)
    )
    return source, target


def _spellings(end: str) -> tuple[str, ...]:
    return end, f"{end}id", f"{end}node", f"{end}nodeid", f"{end}name"


def _is_usual(source: str, target: str) -> bool:
    first, second = simplified(source), simplified(target)
    if any(
        first in _spellings(one) and second in _spellings(other)
        for pair in END_PAIRS
        for one, other in (pair, pair[::-1])
    ):
        return True
    marks = r"\d+|\b(?:a|b|from|to|source|target|id)\b"  # person1 and person2, from_user and to_user
    stems = {re.sub(marks, "", re.sub(r"[\W_]+", " ", header.casefold())).strip() for header in (source, target)}
    return len(stems) == 1
