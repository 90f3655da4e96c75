"""The packaged examples: questions about made-up graphs, each with the query that answers it."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

ValueType = Literal["number", "date", "truth", "text"]


class Role(NamedTuple):
    """What a term of a graph is."""

    of: str  # kinds, attributes, link attributes, relations, or directed relations
    type: ValueType = "text"


class Example(NamedTuple):
    question: str
    query: str
    roles: Mapping[str, Role]


@cache
def examples() -> list[Example]:
    """A file holds graphs, each a `[title]`, lines of `role: term, term`, and lines of `question => query`."""
    folder = files(__package__).joinpath("questions")
    text = "\n".join(file.read_text("utf-8") for file in sorted(folder.iterdir(), key=lambda file: file.name))
    # An attribute's type shows in how the queries use it.
    types: dict[str, ValueType] = dict.fromkeys(
        re.findall(r"(?:(?<=est\()|(?<=sum\()|(?<=mean\()|(?<=by=)(?=\w+\)\.length))\w+|\w+(?= [<>])", text), "number"
    )
    years = Counter(re.findall(r"(\w+) [<>=]+ (?:1[5-9]|20)\d\d\)", text))
    compared = Counter(re.findall(r"(\w+) [<>=]+ \d", text))
    types |= {term: "date" for term, times in years.items() if 3 * times > 2 * compared[term]}
    types |= dict.fromkeys(re.findall(r"\w+(?= == (?:true|false))", text), "truth")
    found: list[Example] = []
    roles: dict[str, Role] = {}
    for line in filter(None, text.splitlines()):
        if " => " in line:
            question, query = line.split(" => ")
            found.append(Example(question, query, roles))
        elif line.startswith("["):
            roles = {}
        else:
            role, terms = line.split(": ")
            roles.update(
                {
                    term: Role(role, types.get(term, "text") if "attributes" in role else "text")
                    for term in terms.split(", ")
                }
            )
    return found
