"""What a user has taught about a graph."""

from typing import Literal, NamedTuple


class Lesson(NamedTuple):
    """A term with its meaning in words, or a question with its query."""

    kind: Literal["term", "question"]
    text: str
    meaning: str


def key_of(text: str) -> str:
    """What two ways of typing the same term or question share. Signs stay, since "> 5" is not "< 5"."""
    return " ".join(text.casefold().rstrip("?!. ").split())
