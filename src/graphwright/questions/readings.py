"""What a question is read as, and what a later question needs to know of it."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from graphwright.questions.search.answers import Plan
from graphwright.questions.sql.translator import Query


class Reading(NamedTuple):
    """One call of a tool. For the tool `query`, `source` says how to tell its rows."""

    tool: str
    arguments: dict[str, Any]
    words: str
    source: Plan | Query | None = None
    question: str = ""  # in full, where the message only changed a word of the last one


class Exchange(BaseModel):
    """An earlier question, with how it was answered or why it was not."""

    question: str
    query: Query | None = None
    about: list[str] = []  # the ids of the nodes that its answer rested on
    short_answer: str = ""
    was_edit: bool = False
    was_declined: bool = False
    unplaced: str = ""  # the word for which it was declined
    choices: list[str] = []  # that were offered for that word
