"""Why a reading of a question is not given as its answer."""

from collections.abc import Sequence


class Problem(Exception):
    """`reason` is for the user. `note` tells the model what to do otherwise, and is empty if nothing would help.

    `choices` are what the user may have meant by `word`.
    """

    def __init__(self, reason: str, note: str = "", word: str = "", choices: Sequence[str] = ()) -> None:
        if choices:
            *first, last = choices
            reason += f" Did you mean {', '.join(first)}{' or ' if first else ''}{last}?"
        super().__init__(reason)
        self.reason, self.note, self.word, self.choices = reason, note, word, list(choices)


def left_out(words: str, note: str = "") -> Problem:
    return Problem(f"I could not work {words!r} into the query.", note)
