"""Searching the queries that a grammar can write. All doubts are in nats: minus the log of a probability."""

import heapq
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

_EFFORT = 700  # drafts that are tried, once one is finished
_MARGIN = 5.0  # above the best finished draft, from where none is of interest
_FORESIGHT = 2.0  # the most that what a draft still lacks counts against it, since it may yet get all of that


class Option[Value](NamedTuple):
    value: Value
    doubt: float = 0.0


class DeadEnd(Exception):
    """A draft that cannot be finished."""


class _Undecided(Exception):
    def __init__(self, options: Mapping[str, Option[Any]]) -> None:
        self.options = options


class Draft:
    """One attempt at a query. The function that writes it is run again from the start for each further choice."""

    def __init__(self, choices: Sequence[str]) -> None:
        self._choices = iter(choices)
        self.text = ""
        self.doubt = 0.0

    def say(self, text: str) -> None:
        self.text += text

    def choose[Value](self, options: Mapping[str, Option[Value]]) -> Value:
        if not options:
            raise DeadEnd
        piece = next(iter(options)) if len(options) == 1 else next(self._choices, None)
        if piece is None:
            raise _Undecided(options)
        self.text += piece
        self.doubt += options[piece].doubt
        return options[piece].value


def least_doubtful[Written](
    write: Callable[[Draft], Written], doubts: Callable[[str], tuple[float, float]]
) -> list[tuple[Written, Draft]]:
    """Finished drafts, best first. `doubts` tells of a text the doubt for what it has, and for what it lacks."""
    order, best = count(), float("inf")
    finished: list[tuple[Written, Draft]] = []
    waiting: list[tuple[float, int, float, tuple[str, ...]]] = [(0.0, 0, 0.0, ())]
    tried = 0
    while waiting and (tried < _EFFORT or not finished):
        _, _, least, choices = heapq.heappop(waiting)
        if least > best + _MARGIN:
            continue
        draft, tried = Draft(choices), tried + 1
        try:
            written = write(draft)
        except DeadEnd:
            continue
        except _Undecided as undecided:
            for piece, option in undecided.options.items():
                has, lacks = doubts(draft.text + piece)
                least = draft.doubt + option.doubt + has
                heapq.heappush(
                    waiting,
                    (least + _FORESIGHT * lacks / (lacks + 2 * _FORESIGHT), next(order), least, (*choices, piece)),
                )
        else:
            draft.doubt += sum(doubts(draft.text))
            finished.append((written, draft))
            best = min(best, draft.doubt)
    return sorted((each for each in finished if each[1].doubt <= best + _MARGIN), key=lambda each: each[1].doubt)
