"""The pages that hold a text's keys and values, and keeping them on disk for a command whose prompt begins alike."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, Protocol

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.files import fingerprint

PAGE_TOKENS = 32  # fixed by OpenVINO's CPU plugin
_KIND = "prefixes"
_MOST_TOKENS = 4096  # of one prompt; more would push its own start out of the cache


class Span(NamedTuple):
    """The tokens of one text that a pass reads."""

    tokens: list[int]
    position: int  # of the first in its text
    last: int  # how many of them give logits
    pages: list[int]  # that hold the text up to the span's end


class Pages(Protocol):
    """Where a network holds what it has read."""

    layout: str  # changes with anything that changes a page's bytes

    def page(self, number: int) -> Arrays:
        """Views, which may be written to."""


def restore(pages: Pages, tokens: list[int], known: int) -> int:
    """Fills the pages after the `known` tokens that are on disk. Returns how many of the tokens are then covered."""
    for number, key in islice(enumerate(_keys(pages, tokens)), known // PAGE_TOKENS, None):
        if (kept := ArrayCache().get(_KIND, key)) is None:
            break
        for name, view in pages.page(number).items():
            view[...] = kept[name]
        known = (number + 1) * PAGE_TOKENS
    return known


def save(pages: Pages, tokens: list[int], start: int) -> None:
    for number, key in enumerate(_keys(pages, tokens)):
        if number * PAGE_TOKENS >= start:
            ArrayCache().put(_KIND, key, pages.page(number))


def _keys(pages: Pages, tokens: list[int]) -> Iterator[str]:
    """A page depends on every token up to its end."""
    key = pages.layout
    for end in range(PAGE_TOKENS, min(len(tokens), _MOST_TOKENS) + 1, PAGE_TOKENS):
        yield (key := fingerprint(key, str(tokens[end - PAGE_TOKENS : end])))
