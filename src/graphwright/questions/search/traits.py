"""The traits of a query: what it does, apart from the names and terms that it does it with."""

import re
from collections import Counter
from collections.abc import Mapping

from graphwright.graph.measures import CENTRALITIES
from graphwright.prompts.examples import Role

# Two traits that count only where a query has that choice.
INCOMING = "incoming"
SWAPPED = "swapped"  # it takes two names in the other order than the question

ANSWERS = ("answer nodes", "answer number", "answer date", "answer truth", "answer text")
KEYWORDS = frozenset({"count", "others", "within", "exactly", "transitive", "about", "only", "exists"})
_TEXT = re.compile(r'"[^"]*"?')
_CALL = re.compile(r"(\??\w+)(?:\(((?:[^()]|\([^()]*\)?)*)\)?)?")


def traits_of(query: str) -> set[str]:
    """A query that is not finished has some of the traits that it will have. One that recurs is numbered."""
    (head, given), *steps = _CALL.findall(_TEXT.sub("X", query)) or [("", "")]
    if head == "sql":
        return {"start sql 0"}
    found = [
        f"start {head}",
        *["weighted"] * ("by=" in given),
        *["either way"] * ("either_way" in given),
    ]
    found += ["kind"] * (head == "nodes" and bool(given)) + ["several"] * (head == "node" and "," in given)
    for name, _ in steps:
        if head == "graph" or name in KEYWORDS:
            found.append(name)
        elif head in ("link", "all_links", "shortest_path"):
            found += ["relation"] * (name == "relation")
        else:
            found += ["step", *["count"] * (name == "degree"), *[f"of {name}"] * (name in CENTRALITIES)]
    return {f"{trait} {number}" for trait, times in Counter(found).items() for number in range(times)}


def answer_of(query: str, roles: Mapping[str, Role]) -> str | None:
    """The type of a finished query's answer, if it has just one."""
    (head, _), *steps = _CALL.findall(_TEXT.sub("X", query))
    last = steps[-1][0] if steps else ""
    if head in ("are_linked", "can_reach") or last in ("exists", "has_cycle", "is_connected"):
        return "answer truth"
    if head == "max_flow" or last in ("count", "degree", *CENTRALITIES):
        return "answer number"
    if "attributes" in roles.get(last, Role("")).of:
        return f"answer {roles[last].type}"
    listing = head in ("node", "nodes", "those", "common", "search")
    return "answer nodes" if listing else None
