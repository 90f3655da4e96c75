"""What the headers of a table mean."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from graphwright.formats.options import ReadOptions
from graphwright.graph.terms import words_in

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
    # Gephi's, in its translations
    ("origen", "destino"),
    ("origem", "destino"),
    ("source", "cible"),
    ("ursprung", "ziel"),
    ("quelle", "ziel"),
    ("sorgente", "destinazione"),
    ("zdroj", "cíl"),
    ("源", "目标"),
)
# Two roles of one kind of node. They are ends only as the first columns of a table that has no others.
_ROLES = (
    {"follower", "followee", "followed", "following", "user", "friend"},
    {"sender", "receiver", "recipient"},
    {"citing", "cited"},
    {"caller", "callee"},
    {"winner", "loser"},
    {"bait", "prey"},
    {"exporter", "importer"},
)
ID_NAMES = ("~id", ":id", "id", "nodeid", "node", "key")
_OF_ANY_COLUMN = ("id", "name", "code", "key", "no", "number", "type", "date", "time")
NODEXL_ID = "Vertex"  # its `ID` only numbers the rows
_TYPES = "int|long|float|double|boolean|bool|byte|short|char|string|date|(?:local)?(?:date)?time|duration|point"
_DECLARED = re.compile(rf"(?P<name>.+):(?P<type>{_TYPES})(?:\(\w+\))?(?P<list>\[\])?(?:\{{.*\}})?", re.IGNORECASE)
_NEO4J = re.compile(r"(?P<name>[^{]*):(?P<role>ID|START_ID|END_ID|LABEL|TYPE)(?:\((?P<space>.*)\))?(?:\s*\{.*\}|:\w+)?")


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
            return Ends(source, target, is_usual(source, target))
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


def is_usual(source: str, target: str) -> bool:
    first, second = simplified(source), simplified(target)
    if any(
        first in _spellings(one) and second in _spellings(other)
        for pair in END_PAIRS
        for one, other in (pair, pair[::-1])
    ):
        return True
    return are_numbered_pair(source, target) or are_roles(source, target)


def are_numbered_pair(first: str, second: str) -> bool:
    """As `person1` and `person2`, `Gene A` and `Gene B`, or `from_user` and `to_user` are."""
    one, other = _plain_words(first), _plain_words(second)
    differing = [{*pair} for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    marks = [{"1", "2"}, {"0", "1"}, {"a", "b"}, {"i", "j"}, *({*pair} for pair in END_PAIRS)]
    return len(one) == len(other) and len(differing) == 1 and differing[0] in marks


def are_roles(first: str, second: str) -> bool:
    """As `sender` and `recipient`, or `home_team` and `away_team` are."""
    one, other = ([word for word in _plain_words(each) if word not in _OF_ANY_COLUMN] for each in (first, second))
    if len(one) == len(other) == 1:
        return one != other and any({*one, *other} <= roles for roles in _ROLES)
    return len(one) > 1 and len(other) > 1 and one[-1] == other[-1] and one[-1].isalpha()


def _plain_words(header: str) -> tuple[str, ...]:
    return words_in(re.sub(r"(?<=[a-z])(?=[A-Z]$)", " ", header))
