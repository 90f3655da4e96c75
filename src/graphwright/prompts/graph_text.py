"""A graph, or the part of it around some nodes, as text within a token budget."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Literal, NamedTuple

from graphwright.errors import InputError
from graphwright.graph.origins import is_unapproved
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.text_safety import one_line
from graphwright.prompts.budget import estimate_tokens, shorten

Style = Literal["narrative", "neighbours"]

SMALLEST_BUDGET = 100
_FOOTER_TOKENS = 30
_DESCRIPTION_TOKENS = 60
_IRREGULAR = (
    "are",
    "have",
    "had",
    "wrote",
    "bought",
    "sold",
    "met",
    "made",
    "won",
    "sent",
    "paid",
    "led",
    "built",
    "saw",
)
_PREPOSITIONS = ("of", "with", "to", "in", "at", "by", "for", "from", "on")


class GraphText(NamedTuple):
    text: str
    rows: list[int]  # the nodes that it shows
    whole: bool


def introduce(graph: Snapshot, row: int, tokens: int = _DESCRIPTION_TOKENS) -> str:
    """`Alice (a software engineer)`."""
    description = shorten(graph.texts.descriptions[row], tokens)
    label = graph.label(row)
    return f"{label} ({description})" if description not in ("", label) else label


def verb(relation: str | None, directed: bool) -> str:
    """A relation as the middle of a sentence."""
    words = shorten(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", relation or ""), 20).lower().split()
    if not words:
        return "links to" if directed else "is linked to"
    phrase, first, last = " ".join(words), words[0], words[-1]
    if re.search("[^s]s$", first) or (last != "by" and (first.endswith("ed") or first in _IRREGULAR)):
        return phrase
    if last in _PREPOSITIONS:
        return f"is {phrase}"
    return f"has {phrase}" if directed else f"is {phrase} with"


def graph_to_text(graph: Snapshot, around: Sequence[int], style: Style, budget: int, hops: int = 2) -> GraphText:
    """What is nearest to `around` comes first; without it, the whole graph is told. A last line counts what is left."""
    if budget < SMALLEST_BUDGET:
        raise InputError(f"The budget must be at least {SMALLEST_BUDGET} tokens.")
    if style not in ("narrative", "neighbours"):
        raise InputError(f"The style must be 'narrative' or 'neighbours', not {style!r}.")
    items = list(islice(_near(graph, around, hops) if around else _everything(graph), budget))
    tokens = min(_DESCRIPTION_TOKENS, budget // 5)

    def told(count: int) -> tuple[list[int], list[int], str]:
        links = [link for _, link in items[:count] if link is not None]
        ends = (_ends(graph, link) if link is not None else (row,) for row, link in items[:count])
        rows = list(dict.fromkeys(chain.from_iterable(ends)))
        return rows, links, (_narrative if style == "narrative" else _neighbour_lists)(graph, rows, links, tokens)

    fits, too_many = 0, len(items) + 1
    while too_many - fits > 1:
        count = (fits + too_many) // 2
        fits, too_many = (
            (count, too_many) if estimate_tokens(told(count)[2]) <= budget - _FOOTER_TOKENS else (fits, count)
        )
    rows, links, text = told(fits)
    left = len(graph.nodes) - len(rows), len(graph.links) - len(links)
    footer = "\n({} more nodes and {} more links are not shown.)".format(*left) if any(left) else ""
    return GraphText((text + footer).strip(), rows, whole=not footer)


Item = tuple[int, int | None]  # a node, and the link by which it is reached


def _everything(graph: Snapshot) -> Iterator[Item]:
    yield from ((int(source), link) for link, source in enumerate(graph.links.sources))
    yield from ((row, None) for row in range(len(graph.nodes)))


def _near(graph: Snapshot, around: Sequence[int], hops: int) -> Iterator[Item]:
    """Breadth first, with the nodes of one depth taking turns so that a hub does not crowd the others out."""
    yield from ((row, None) for row in around)
    frontier, seen_nodes, seen_links = list(around), set(around), set()
    for _ in range(min(hops, len(graph.nodes))):
        turns = zip_longest(*(graph.links.touching(row).tolist() for row in frontier))
        frontier = []
        for link in chain.from_iterable(turns):
            if link is not None and link not in seen_links:
                seen_links.add(link)
                frontier += [end for end in _ends(graph, link) if end not in seen_nodes]
                seen_nodes.update(_ends(graph, link))
                yield _ends(graph, link)[0], link


def _ends(graph: Snapshot, link: int) -> tuple[int, int]:
    return int(graph.links.sources[link]), int(graph.links.targets[link])


def _doubt(graph: Snapshot, link: int) -> str:
    origins = graph.link_origins
    return " (unconfirmed)" if origins and is_unapproved(origins[link]) else ""


def _narrative(graph: Snapshot, rows: list[int], links: list[int], tokens: int) -> str:
    unmet = dict.fromkeys(rows)

    def mention(row: int) -> str:
        return introduce(graph, row, tokens) if unmet.pop(row, False) is None else graph.label(row)

    lines = []
    for link in links:
        source, target = _ends(graph, link)
        action = verb(graph.links.relations[link], graph.directed)
        lines.append(f"{mention(source)} {action} {mention(target)}{_doubt(graph, link)}.")
    for row in unmet:
        lines.append(
            f"{introduce(graph, row, tokens)} has no links{' shown here' if len(graph.links.touching(row)) else ''}."
        )
    return "\n".join(lines)


def _neighbour_lists(graph: Snapshot, rows: list[int], links: list[int], tokens: int) -> str:
    lists: dict[int, dict[str, list[str]]] = {row: {} for row in rows}
    for link in links:
        source, target = _ends(graph, link)
        relation = one_line(graph.links.relations[link] or ("links to" if graph.directed else "linked to"))
        relation += _doubt(graph, link)
        lists[source].setdefault(relation, []).append(graph.label(target))
        if not graph.directed and source != target:
            lists[target].setdefault(relation, []).append(graph.label(source))
    return "\n".join(
        introduce(graph, row, tokens)
        + "".join(f"\n  {relation}: {'; '.join(names)}" for relation, names in groups.items())
        for row, groups in lists.items()
    )
