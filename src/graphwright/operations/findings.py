"""What an operation that answers a question gives back."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import PlainSerializer

from graphwright.graph.data import Links
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.terms import plural
from graphwright.graph.text_safety import one_line
from graphwright.graph.values import as_text, plain, readable
from graphwright.operations.base import Node, Result
from graphwright.operations.quoting import Citation, citations_of

Value = Annotated[Any, PlainSerializer(readable, when_used="json")]


class Finding(Result):
    reading: str  # what was computed, in words
    statement: str
    entries: list[str]  # a line for each thing that the statement introduces
    nodes: list[Node]  # the nodes that are the answer
    value: Value
    about: list[Node]  # the nodes that it rests on, such as those that were counted
    citations: list[Citation]


def finding(
    graph: Snapshot,
    reading: Iterable[str],
    statement: str,
    *,
    entries: Iterable[str] = (),
    nodes: Sequence[int] = (),
    value: Any = None,
    about: Sequence[int] | None = None,
    links: Iterable[Links] = (),
) -> Finding:
    ids, guessed = graph.nodes.ids, guessed_links(graph)
    caveat = [f"including {guessed}"] if guessed else []
    return Finding(
        reading=one_line("; ".join([*reading, *caveat])),
        statement=one_line(statement),
        entries=list(map(one_line, entries)),
        nodes=[ids[row] for row in nodes],
        value=plain(value),
        about=[ids[row] for row in (nodes if about is None else about)],
        citations=citations_of(graph, links),
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def shown(value: Any) -> str:
    """A value in a sentence. A long fraction is rounded here, and stays exact in the result."""
    value = plain(value)
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1 else f"{value:.4f}".rstrip("0").rstrip(".")
    return ", ".join(map(shown, value)) if isinstance(value, list) else as_text(value)


def guessed_links(graph: Snapshot) -> str:
    """Empty if there are none."""
    guessed = len(graph.links) - len(graph.trusted_links)
    return f"{counted(guessed, 'link')} that a model added and nobody approved" if guessed else ""


def some_names(graph: Snapshot, rows: Sequence[int], most: int = 4) -> str:
    names = ", ".join(graph.label(row) for row in rows[:most])
    return names + (f" and {len(rows) - most:,} more" if len(rows) > most else "")
