"""The part of a query that leads from a set of nodes, step by step, to an answer."""

from collections.abc import Callable
from functools import partial
from typing import Any

from graphwright.graph.measures import CENTRALITIES
from graphwright.questions.search.drafts import Option
from graphwright.questions.search.slots import Call
from graphwright.questions.search.steps import About, Follow, OfKind, Others
from graphwright.questions.search.support import Use
from graphwright.questions.search.trail import ANY_DEPTH, BOUNCE, EMPTY, VAGUE, Trail, goes_back
from graphwright.questions.search.traits import KEYWORDS

MOST_STEPS = 6
_WORDS = (*KEYWORDS, "links", "neighbours")

Move = Callable[[], Call | None]  # a call ends the query


class Chain(Trail):
    def finish(self) -> Call:
        while True:
            moves = self._endings() | (self._steps() if len(self.steps) < MOST_STEPS else {})
            if call := self.slots.choose(moves)():
                return call

    def follow_shared(self) -> None:
        self.slots.choose(self._follows())()
        self.amend(shared=True)

    def kind_options(self, form: str) -> dict[str, Option[Any]]:
        kinds = self.kinds
        return {form + kind: Option(kind, self.slots.setting.support.doubt(kind)) for kind in kinds if len(kinds) > 1}

    def only(self, kind: str) -> None:
        self.slots.say('")')
        self.add(OfKind(kind))

    def _endings(self) -> dict[str, Option[Move]]:
        slots = self.slots
        moves: dict[str, Option[Move]] = (
            {} if self.start and not self.steps and not self.refers_back else {"\n": Option(self.call)}
        )
        if self.steps:
            moves[".exists"] = Option(partial(self.call, report="exists"))
        if not self.single:
            moves[".count"] = Option(partial(self.call, report="count"))
        attributes = (
            [each.name for each in self.vocabulary.attributes if self._may_be_asked(each.name)]
            if self.steps or self.start
            else []
        )
        measures = [name for name in ("degree", *CENTRALITIES) if self.single and name not in attributes]
        taken = [*_WORDS, *self.vocabulary.relations]
        for piece, option in slots.term_options([*attributes, *measures], ".{}", self.lack, taken).items():
            moves[piece] = Option(partial(self._values, option.value), option.doubt)
        return moves

    def _steps(self) -> dict[str, Option[Move]]:
        moves = self._follows()
        if not self.single and self.graph.texts.text_columns:
            moves[".about"] = Option(self.about, 1.0)
        if self.last_follow and self.last_follow.hops == 1:
            moves[".transitive"] = Option(partial(self._deepen, False))
            if self.slots.numbers_left():
                moves |= {
                    ".within": Option(partial(self._deepen, True)),
                    ".exactly": Option(partial(self._deepen, True, True)),
                }
            if len(self.steps) > 1 and len(self.start or ()) == 1:
                moves[".others"] = Option(self._others)
        for piece, option in self.kind_options('.only("').items() if self.steps else ():
            moves[piece] = Option(partial(self.only, option.value), option.doubt)
        return moves

    def _may_be_asked(self, attribute: str) -> bool:
        """Words such as kind and type are a little like any word, and a name is what every answer gives."""
        return attribute.lower() != "name" and (
            attribute != self.vocabulary.kind_column or self.slots.setting.support.of(attribute) > 0.7
        )

    def _values(self, attribute: str) -> Call:
        self.slots.uses.append(Use(attribute, in_order=True))
        self.slots.draft.doubt += EMPTY * any(
            attribute in each.values for each in self.slots.used
        )  # the question told it
        return self.call(report="values", attribute=attribute)

    def _follows(self) -> dict[str, Option[Move]]:
        relations = self.vocabulary.relations
        vague = VAGUE * (len(relations) > 1) * (1 + any(isinstance(step, Follow) for step in self.steps))
        anywhere: Option[Move] = Option(partial(self._follow, None), min(self.ways(None).values()) + vague)
        moves = {".neighbours": anywhere}
        if self.graph.directed:
            moves = {
                ".links": anywhere,
                ".neighbours": Option(partial(self._follow, None, either_way=True), anywhere.doubt + 1),
            }
        options = self.slots.term_options(relations, ".{}", lambda name: min(self.ways(name).values()), _WORDS)
        for piece, option in options.items():
            moves[piece] = (
                anywhere if len(relations) == 1 else Option(partial(self._follow, option.value), option.doubt)
            )
        if len(relations) == 1:  # under its own name only
            moves.pop(".links" if self.graph.directed else ".neighbours")
        return moves

    def _follow(self, relation: str | None, either_way: bool = False) -> None:
        relations = self.vocabulary.relations
        self.slots.draft.doubt += VAGUE * (
            len(relations) > 1 and any(isinstance(step, Follow) and step.relation is None for step in self.steps)
        )
        self.slots.uses += [
            Use(name, in_order=True) for name in ([relation] if relation else relations * (len(relations) == 1))
        ]
        self.add(Follow(relation, "both" if either_way else self.direction(relation)))

    def _deepen(self, numbered: bool, exactly: bool = False) -> None:
        self.slots.say("(")
        self.amend(hops=self._count() if numbered else ANY_DEPTH, exactly=exactly)
        self.slots.say(")")

    def _count(self) -> int:
        return int(self.slots.take(self.counts("")))

    def _others(self) -> None:
        self.slots.say("()")
        self.slots.draft.doubt -= BOUNCE * goes_back(self.steps[-2], self.steps[-1]) / 2
        self.add(Others())

    def about(self) -> None:
        self.slots.draft.doubt += VAGUE * (not self.graph.texts.prose_columns)  # no description, only attributes
        self.slots.say("(")
        self.add(About(self.slots.text()))
        self.slots.say(")")
