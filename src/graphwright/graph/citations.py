"""Where a link is stated. The first source is in its own attributes, and any others are listed in one more."""

from typing import Any, TypedDict

from graphwright.graph.data import Attributes

ALSO = "also_stated"
CITING = ("document", "quote", "document_key", ALSO)


class Source(TypedDict):
    document: str
    quote: str
    document_key: str


def sources_of(attributes: Attributes) -> list[Source]:
    others = attributes.get(ALSO)
    entries: list[Any] = [attributes, *(others if isinstance(others, list) else [])]
    return [
        Source(document=str(each["document"]), quote=str(each["quote"]), document_key=str(each.get("document_key", "")))
        for each in entries
        if isinstance(each, dict) and each.get("quote") and each.get("document")
    ]


def with_sources(attributes: Attributes, sources: list[Source]) -> Attributes:
    own = {name: value for name, value in attributes.items() if name not in CITING}
    return own | (dict(sources[0]) if sources else {}) | ({ALSO: sources[1:]} if sources[1:] else {})
