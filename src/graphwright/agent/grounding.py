"""Checking that an answer's numbers and names come from the conversation."""

import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage

from graphwright.agent.planning.mentions import finder_for
from graphwright.graph.names import fold
from graphwright.graph.snapshot import Snapshot

_FIGURE = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_LIST_MARK = re.compile(r"(?m)^\W*\d+[.)]\s")


def is_grounded(answer: str, messages: Sequence[BaseMessage], graph: Snapshot) -> bool:
    """Whether each figure and each node in the answer is in what the user or a tool said. A figure may be rounded."""
    said = "\n".join(message.text for message in messages if not isinstance(message, AIMessage))
    figures = {float(figure.replace(",", "")) for figure in _FIGURE.findall(said)}
    for figure in _FIGURE.findall(_LIST_MARK.sub("", answer)):
        number, decimals = float(figure.replace(",", "")), len(figure.partition(".")[2])
        if not any(abs(known * scale - number) <= 0.5 * 10**-decimals for known in figures for scale in (1, 100)):
            return False
    finder, folded = finder_for(graph), fold(said)
    return all(
        any(
            re.search(rf"(?<!\w){re.escape(fold(name))}(?!\w)", folded)
            for name in (mention.text, *map(graph.label, mention.rows))
        )
        for line in answer.splitlines()
        for mention in finder.exact(line)
        if mention.rows and mention.weight == 1
    )
