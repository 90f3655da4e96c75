"""Reading a yes or a no out of a review that a model wrote in its own words."""

import re

from graphwright.graph.snapshot import Snapshot
from graphwright.prompts.arrows import find_arrows

_VERDICT = r"\W{0,20}(?:(?:final )?(?:verdict|answer)\W+)?(?:(yes)|no(?:ne)?)\b"
_OPENING = re.compile(rf"{_VERDICT}(?!\?|\W*(?:or\W+(?:yes|no)|wait)\b|/)", re.IGNORECASE)
_CLOSING = re.compile(rf"(?<=[.?!\n]){_VERDICT}[^\w?]*\Z", re.IGNORECASE)
_DELIBERATING = re.compile(
    r"\?|\b(?:whether|if|let me|let['’]s|need to|the user|hmm+|wait|maybe|perhaps|unsure|unclear|yes\W+(?:or )?no)\b",
    re.IGNORECASE,
)
_FOR = re.compile(r"\b(?:yes|accept\w*|plausible)\b", re.IGNORECASE)
_AGAINST = re.compile(
    r"\b(?:no|not|cannot|never|neither|hardly|barely|less|reject\w*|implausible|unlikely|unrelated|doubt(?:ful)?)\b"
    r"|n['’]t\b",
    re.IGNORECASE,
)


def accepts(text: str, graph: Snapshot, source: int, target: int) -> bool:
    """Writing the link out accepts it, unless the words around it say otherwise. A mixed message is a ValueError."""
    arrows = find_arrows(text, graph.names)
    words = re.sub(r"(?i)\bno doubt\b", "", text)
    for name in {name for arrow in arrows for name in arrow[:2] if graph.names.matches(name)}:
        words = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "it", words)  # a node may be called "No Time to Die"
    if opening := _OPENING.match(words):
        return bool(opening[1])
    if _DELIBERATING.search(words):  # reasoning that no tag marks names the link, and both verdicts
        if closing := _CLOSING.search(words):
            return bool(closing[1])
        raise ValueError("it does not end in a yes or no")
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
