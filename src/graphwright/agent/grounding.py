"""Checking that an answer's numbers and names come from the conversation."""

import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage

from graphwright.graph.names import fold
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.prompts.words import NUMBER, WORD, number_in
from graphwright.questions.mentions import finder_for, is_uncommon

_LIST_MARK = re.compile(r"(?m)^\W*\d+[.)]\s")
_CAPITALISED = re.compile(r"(?<=[\w,] )[*_]*([A-Z]\w+)")


def is_grounded(answer: str, messages: Sequence[BaseMessage], graph: Snapshot) -> bool:
    """Whether each figure and each name in the answer is in what the user or a tool said. A figure may be rounded."""
    said = "\n".join(message.text for message in messages if not isinstance(message, AIMessage))
    figures = {*map(number_in, NUMBER.finditer(said)), *map(float, re.findall(r"\d+", said))}
    for match in NUMBER.finditer(_LIST_MARK.sub("", answer)):
        leeway = 0.5 * 10 ** -len(match["count"].partition(".")[2]) * (not match["count"].isalpha())
        if match[0].lower() != "one" and not any(
            abs(known * scale - number_in(match)) <= leeway for known in figures for scale in (1, 100)
        ):
            return False
    words = f" {' '.join(WORD.findall(fold(said)))} "

    def was_said(name: str) -> bool:
        return f" {' '.join(WORD.findall(fold(name)))} " in words

    nodes = (
        each
        for line in answer.splitlines()
        for each in finder_for(graph).exact(line)
        if each.rows and each.weight > 0.7
    )
    others = (word for word in _CAPITALISED.findall(answer) if is_uncommon(word) and word.lower() not in FUNCTION_WORDS)
    return all(any(map(was_said, (each.text, *map(graph.label, each.rows)))) for each in nodes) and all(
        map(was_said, others)
    )
