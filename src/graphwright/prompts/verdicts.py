"""Reading a yes or a no out of a review that a model wrote in its own words."""

import re

from graphwright.graph.snapshot import Snapshot
from graphwright.prompts.arrows import find_arrows

_OPENING = re.compile(r"\W*(?:(?:verdict|answer)\W+)?(?:(yes)|no(?:ne)?)\b", re.IGNORECASE)
_FOR = re.compile(r"\b(?:yes|accept\w*|plausible)\b", re.IGNORECASE)
_AGAINST = re.compile(r"\b(?:no|not|never|reject\w*|implausible|unlikely|unrelated)\b|n['’]t\b", re.IGNORECASE)


def accepts(text: str, graph: Snapshot, source: int, target: int) -> bool:
    """Writing the link out accepts it, unless the words around it say otherwise. A mixed message is a ValueError."""
    arrows = find_arrows(text, graph.names)
    words = re.sub(r"(?i)\bno doubt\b", "", text)
    for name in {name for arrow in arrows for name in arrow[:2] if graph.names.matches(name)}:
        words = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "it", words)  # a node may be called "No Time to Die"
    if opening := _OPENING.match(words):
        return bool(opening[1])
    if _AGAINST.search(words):
        if re.search(r"(?i)\byes\b", words):
            raise ValueError("it says both yes and no")
        return False
    if arrows:
        ends = [[graph.names.matches(name, strict=True) for name in arrow[:2]] for arrow in arrows]
        return [[source], [target]] in ends or (not graph.directed and [[target], [source]] in ends)
    if _FOR.search(words):
        return True
    raise ValueError("it is neither a link nor a yes or no")
