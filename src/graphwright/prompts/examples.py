"""The packaged examples: questions about made-up graphs, each with the query that answers it."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

ValueType = Literal["number", "date", "truth", "text"]

_TERM = re.compile(r"(\w[^,(]*?)(?: \((\w+)\))?(?:, |$)")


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
    """A file holds graphs, each a `[title]`, lines of `role: term, term (type)`, and lines of `question => query`.

    A question that is not for the search has `sql(...)`, with the names and terms that it speaks of.
    """
    folder = files(__package__).joinpath("questions")
    text = "\n".join(file.read_text("utf-8") for file in sorted(folder.iterdir(), key=lambda file: file.name))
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
            roles.update({name: Role(role, kind or "text") for name, kind in _TERM.findall(terms)})
    return found
