"""The steps that a query has taken so far, the nodes that they lead to, and the doubts that these raise."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import Indices
from graphwright.graph.reach import Direction
from graphwright.operations.query import QueryArguments, query_snapshot
from graphwright.questions.mentions import Mention
from graphwright.questions.search.compiler import Compiler
from graphwright.questions.search.drafts import DeadEnd, Option
from graphwright.questions.search.intent import doubt_against
from graphwright.questions.search.slots import Call, Slots, querying
from graphwright.questions.search.steps import About, Follow, NodeQuery, OfKind, Step
from graphwright.questions.search.support import Use
from graphwright.questions.search.traits import INCOMING

ANY_DEPTH = 1_000_000
EMPTY = 4.0  # the doubt, in nats, for a step that leaves no node
NONE_FITS = 1.5  # for a filter that keeps none: less, since that is often the true answer
AGAINST = 3.0  # for following a relation against its direction, where the wording cannot have asked for that
VAGUE = 2.0  # for following any link where links have relations
IDLE = 1.5  # for a step that changes nothing
BOUNCE = 2.5  # for going back along the relation that was just followed


def goes_back(first: Step | None, second: Step) -> bool:
    return (
        isinstance(first, Follow)
        and isinstance(second, Follow)
        and first.relation == second.relation
        and first.direction != second.direction
    )


def _is_tried(step: Step) -> bool:
    """Ranking by meaning can be slow, and never leaves the set empty, so it waits for the tool."""
    return not isinstance(step, About)


class Trail:
    def __init__(self, slots: Slots, start: list[str] | None, rows: list[int] | None = None) -> None:
        self.slots, self.graph, self.vocabulary, self.start = slots, slots.graph, slots.vocabulary, start
        self.rows = (
            slots.setting.remember("all", lambda: np.arange(len(self.graph.nodes)))
            if rows is None
            else slots.setting.remember(("start", *rows), lambda: np.array(rows, dtype=np.int64))
        )
        self.steps: list[Step] = []
        self._before, self._first = self.rows, rows
        self._turned = False
        self.refers_back = False
        self._note_kind()

    @classmethod
    def from_mentions(cls, slots: Slots, mentions: list[Mention]) -> Self:
        rows = [slots.rows_of(mention) for mention in mentions]
        if len(mentions) == 1 and len(rows[0]) > 1 and not mentions[0].rows:
            raise DeadEnd  # a value that several nodes have is a filter, which is for SQL
        return cls(slots, [slots.name_of(mention) for mention in mentions], [row for each in rows for row in each])

    def add(self, step: Step) -> None:
        had, self._before = len(self.rows), self.rows
        self.slots.draft.doubt += BOUNCE * goes_back(self.last_follow, step) + IDLE * (not had and bool(self.steps))
        self.steps.append(step)
        if _is_tried(step):
            self.rows = self._remember(repr(step), self._rows_now)
            self.slots.draft.doubt += IDLE * (isinstance(step, OfKind) and len(self.rows) == had > 3)
        self.slots.draft.doubt += NONE_FITS * (had > 0 and not len(self.rows) and not isinstance(step, Follow))
        self._note_kind()

    def _rows_now(self) -> Indices:
        if not len(self.rows):
            return self.rows[:0]
        try:
            sql = Compiler(self.graph).rows_after(self._first, list(filter(_is_tried, self.steps)))
            arguments = QueryArguments(sql=sql, max_rows=len(self.graph.nodes))
            found = query_snapshot(self.slots.setting.workspace, self.graph, arguments).rows
        except InputError:
            return self.rows[:0]
        return np.sort(np.array([row for (row,) in found], dtype=np.int64))

    def _remember[Kept](self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        """For this set of nodes. Sets come from memory too, so the same one is the same object."""
        return self.slots.setting.remember((key, id(self.rows)), lambda: (self.rows, compute()))[1]

    def _note_kind(self) -> None:
        if len(kinds := self.kinds) == 1 and (self.steps or self.start):
            self.slots.uses.append(Use(kinds[0]))

    @property
    def kinds(self) -> list[str]:
        return self._remember("kinds", lambda: self.vocabulary.kinds_among(self.rows))

    @property
    def single(self) -> bool:
        """Whether the set is one node by the query's very form."""
        return not self.steps and len(self.start or ()) == 1

    @property
    def last_follow(self) -> Follow | None:
        return self.steps[-1] if self.steps and isinstance(self.steps[-1], Follow) else None

    def call(self, **report: Any) -> Call:
        return querying(NodeQuery(None if self.start is None else tuple(self.start), tuple(self.steps), **report))

    def lack(self, attribute: str) -> float:
        cells = self.graph.nodes.columns.get(attribute)
        return EMPTY * self._remember(
            ("lack", attribute), lambda: bool(cells and len(self.rows) and all(cells[row] is None for row in self.rows))
        )

    def ways(self, relation: str | None) -> dict[Direction, float]:
        """The directions in which a relation can be meant, each with its doubt."""
        return self._remember(("ways", relation), lambda: self._find_ways(relation))

    def _find_ways(self, relation: str | None) -> dict[Direction, float]:
        out, into = (
            bool(np.isin(self.rows, ends).any()) or not len(self.rows) for ends in self.vocabulary.ends(relation)
        )
        if not self.graph.directed:
            return {"out": EMPTY * (not out and not into)}
        if self.vocabulary.one_way(relation):
            return {"both" if out == into else "out" if out else "in": EMPTY * (not out and not into)}
        return {"out": EMPTY * (not out), "in": EMPTY * (not into)}

    def direction(self, relation: str | None) -> Direction:
        """The wording tells of one turn against the links, if any."""
        ways, odds = self.ways(relation), self.slots.setting.intent.odds(INCOMING)
        if len(ways) == 1:
            return next(iter(ways))
        out, into = (0.0, AGAINST) if self._turned else (doubt_against(odds), doubt_against(-odds))
        # That a node has no such link must not turn a clearly worded question round.
        self._turned, least, trust = (
            True,
            min(ways.values()),
            1.0 if self._turned or len(self.vocabulary.relations) > 3 else 0.4,
        )
        options: dict[str, Option[Direction]] = {
            "": Option("out", out + trust * (ways["out"] - least)),
            "(incoming)": Option("in", into + trust * (ways["in"] - least)),
        }
        return self.slots.choose(options)

    def amend(self, **changes: Any) -> None:
        last, self.rows = self.steps.pop(), self._before
        self.add(replace(last, **changes))

    def counts(self, form: str) -> dict[str, Option[Any]]:
        numbers = (
            each for each in self.slots.numbers_left() if isinstance(each.number, int) and 0 < each.number < ANY_DEPTH
        )
        return {f"{form}{each.number}": Option((each, each.number)) for each in numbers}
