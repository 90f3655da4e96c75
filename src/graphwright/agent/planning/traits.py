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
ANY_LINK = ("links", "neighbours")
_WITHOUT_TERM = ("others", "within", "exactly", "transitive", "about", "only", "linked_to", "not_linked_to", "exists")
_FIGURES = ("count", "sum", "mean", "median", "count_distinct", "count_by")
KEYWORDS = frozenset({"where", "highest", "lowest", "commonest", *_FIGURES, *_WITHOUT_TERM})
_IN_TIME = {"highest": "latest", "lowest": "earliest"}
_NO_ROLE = Role("attributes")
_TEXT = re.compile(r'"[^"]*"?')
_CALL = re.compile(r"(\??\w+)(?:\(((?:[^()]|\([^()]*\)?)*)\)?)?")


def traits_of(query: str, roles: Mapping[str, Role]) -> set[str]:
    """A query that is not finished has some of the traits that it will have. One that recurs is numbered."""
    (head, given), *steps = _CALL.findall(query := _TEXT.sub("X", query)) or [("", "")]
    found = [
        f"start {head}",
        *["lacking"] * ("?" in query),
        *["weighted"] * ("by=" in given),
        *["either way"] * ("either_way" in given),
    ]
    found += ["kind"] * (head == "nodes" and bool(given)) + ["several"] * (head == "node" and "," in given)
    for name, arguments in steps:
        if head == "graph":
            found.append(name)
        elif name in KEYWORDS:
            found += ["ranked" if name in _IN_TIME else name, *_argument_traits(name, arguments, roles)]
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
    if head == "max_flow" or last in (*_FIGURES, "degree", *CENTRALITIES):
        return "answer number"
    if "attributes" in roles.get(last, Role("")).of:
        return f"answer {roles[last].type}"
    listing = head in ("node", "nodes", "those", "common", "search")
    return "answer nodes" if listing and last not in ("highest", "lowest", "commonest") and last[:1] != "?" else None


def _is_relation(name: str, roles: Mapping[str, Role]) -> bool:
    return name in ANY_LINK or "relations" in roles.get(name, _NO_ROLE).of


def _argument_traits(step: str, arguments: str, roles: Mapping[str, Role]) -> list[str]:
    if not (term := re.match(r"\??\w+", arguments)) or step in _WITHOUT_TERM:
        return []
    built_in = term[0] in (*CENTRALITIES, "community", "name")
    what = term[0] if built_in else roles.get(term[0], _NO_ROLE).of
    found = [f"of {'links' if _is_relation(term[0], roles) or term[0] == 'degree' else what}"]
    if step in _IN_TIME:  # the oldest has the highest age and the lowest year
        found.append(_IN_TIME[step] if roles.get(term[0], _NO_ROLE).type == "date" else step)
    found += ["some"] * bool(re.search(r", \d", arguments))
    found += re.findall(
        r"!=|is None|is not None|contains|false$|true$|(?<=== )0$|node(?=\()|by(?==)|[<>](?==? node)", arguments
    )
    return found + ["number"] * bool(re.search(r"[<>=] -?[1-9]|[<>]=? 0", arguments))
