"""Using what the user has taught: terms with their meanings, and questions with their queries."""

import re
from collections.abc import Sequence

from graphwright.graph.lessons import Lesson, key_of
from graphwright.models.embedding.embedder import Embedder
from graphwright.questions.mentions import Mention
from graphwright.questions.sql.writer import Example

_ALIKE = 0.6  # the cosine of two questions from which one is an example for the other
_MOST_EXAMPLES = 2


def spelled_out(question: str, lessons: Sequence[Lesson], names: Sequence[Mention]) -> str:
    """With each term replaced by its meaning, so that the meaning is linked and checked like the rest."""
    meanings = {key_of(each.text): each.meaning for each in lessons if each.kind == "term"}

    def meaning(said: re.Match[str]) -> str:
        is_in_a_name = any(
            each.start <= said.start() and said.end() <= each.end and each.text != said[0] for each in names
        )
        return said[0] if is_in_a_name else meanings.get(key_of(said[1]), said[0])

    terms = "|".join(r"\s+".join(map(re.escape, each.split())) for each in sorted(meanings, key=len, reverse=True))
    return re.sub(rf"(?i)(?<!\w)({terms})s?(?!\w)", meaning, question) if meanings else question


def confirmed(question: str, lessons: Sequence[Lesson]) -> str | None:
    same = (each.meaning for each in lessons if each.kind == "question" and key_of(each.text) == key_of(question))
    return next(same, None)


def examples_for(question: str, lessons: Sequence[Lesson], embedder: Embedder) -> list[Example]:
    known = [
        Example(each.text, " ".join(each.meaning.split()).rstrip(";")) for each in lessons if each.kind == "question"
    ]
    if not known:
        return []
    vectors = embedder.embed([question, *(each.question for each in known)])
    cosines = vectors[1:] @ vectors[0]
    return [known[place] for place in cosines.argsort()[-_MOST_EXAMPLES:] if cosines[place] >= _ALIKE]
