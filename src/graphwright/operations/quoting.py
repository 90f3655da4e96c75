"""The quotes behind the links and passages that an answer rests on."""

from collections.abc import Iterable

from graphwright.graph.citations import sources_of
from graphwright.graph.data import Links, row_of
from graphwright.graph.passages import DOCUMENT
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Node, Result

MOST_CITATIONS = 100


class Citation(Result):
    """For a quote from a passage, `source` is the passage, and there is no link."""

    source: Node
    relation: str | None
    target: Node
    document: str
    quote: str
    page: int | None = None


def passage_citation(graph: Snapshot, row: int, quote: str) -> Citation:
    own = row_of(graph.nodes.columns, row)
    return Citation(
        source=graph.nodes.ids[row],
        relation=None,
        target=None,
        document=str(own[DOCUMENT]),
        quote=quote,
        page=own.get("page"),
    )


def has_quotes(graph: Snapshot) -> bool:
    return "quote" in graph.links.columns


def citations_of(graph: Snapshot, used: Iterable[Links]) -> list[Citation]:
    ids = graph.nodes.ids
    return [
        Citation(
            source=ids[links.sources[row]],
            relation=links.relations[row],
            target=ids[links.targets[row]],
            document=each["document"],
            quote=each["quote"],
        )
        for links in (used if has_quotes(graph) else ())
        for row in range(min(len(links), MOST_CITATIONS))
        for each in sources_of(row_of(links.columns, row))
    ][:MOST_CITATIONS]
