"""What every way of asking a model about links has in common."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from graphwright.learning.links.evidence import Fact
from graphwright.learning.links.predictor import Candidate
from graphwright.learning.matrices import Mask

type Evidence = Callable[[int], list[Fact]]  # for the candidate at this place in a list


class Opinion(NamedTuple):
    score: float  # the higher, the likelier the link
    fact: Fact | None = None  # the model's reason
    accepts: bool | None = None  # where the model said yes or no


class Reviewer(Protocol):
    template: str
    indifferent: float  # the score of a model that has nothing to say
    hears_every_answer: bool  # so that the model's own proposals would add nothing

    def depth(self, count: int, tested: bool) -> int:
        """How many candidates after the best `count` are worth asking about."""

    def test_batches(self, candidates: Sequence[Candidate], hidden: Mask) -> Iterator[list[int]]:
        """The places to ask about in a test, a few at a time."""

    def shortlist(self, candidates: Sequence[Candidate]) -> list[int]:
        """The places to ask about when links are chosen."""

    def review(self, candidates: Sequence[Candidate], places: list[int], evidence: Evidence) -> dict[int, Opinion]:
        """By place. One about which the model gives no usable reply is left out."""
