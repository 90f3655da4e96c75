"""The sign and the unit of a comparison, as the words beside its number give them."""

import re

from sqlglot import exp

from graphwright.graph.terms import words_in
from graphwright.questions import cues
from graphwright.questions.linking import Linked
from graphwright.questions.mentions import Mention
from graphwright.questions.schema import Field
from graphwright.questions.sql.scopes import (
    COMPARISONS,
    Expression,
    number,
    number_of,
)
from graphwright.questions.sql.units import factor_between, unit_after, unit_of

_SIGNS: dict[str, type[Expression]] = {"=": exp.EQ, ">=": exp.GTE, "<=": exp.LTE, ">": exp.GT, "<": exp.LT}

_OPPOSITES: dict[type[Expression], type[Expression]] = {
    exp.GT: exp.LTE,
    exp.LT: exp.GTE,
    exp.GTE: exp.LT,
    exp.LTE: exp.GT,
}


def constants_of(test: Expression) -> list[Expression]:
    """Empty unless the test compares with constants alone."""
    given = [test.args[key] for key in ("expression", "low", "high") if test.args.get(key) is not None]
    parts: list[Expression] = test.expressions if isinstance(test, exp.In) else given
    return parts if all(isinstance(each, exp.Literal | exp.Boolean | exp.Neg) for each in parts) else []


def mentions_of(linked: Linked, value: float) -> list[Mention]:
    return [each for each in linked.numbers if each.number == value]


def repair_sign(linked: Linked, test: Expression, field: Field | None) -> None:
    """The words beside a number say how it is compared, and in what unit."""
    for constant in constants_of(test):
        mentions = [each for each in linked.numbers if each.number in (number_of(constant), constant.name)]
        is_open = isinstance(test, COMPARISONS) and not isinstance(test, exp.NEQ) and len(mentions) == 1
        if is_open and (wanted := _wanted_sign(linked, test, mentions[0], field)):
            test.replace(test := wanted(this=test.this, expression=constant))
        _repair_unit(linked, constant, field)


def _wanted_sign(linked: Linked, test: Expression, mention: Mention, field: Field | None) -> type[Expression] | None:
    said = sign_at(linked, mention, field)
    if said is None or (_is_same_way(said, type(test)) and not linked.is_denied(mention.start, words=3)):
        return said
    if test.find_ancestor(exp.Not) or (field and field.holds_years and not isinstance(test, exp.EQ)):
        return None  # the opposite sign may be right: "under 30" is a later year of birth
    if re.search(r"\b(no|not) (\w+ than|over|under|above|below|before|after) \W?$", linked.text[: mention.start]):
        is_whole_phrase = said in (exp.GTE, exp.LTE)  # as "no more than" is
        return said if is_whole_phrase else _OPPOSITES.get(said)
    return None if linked.says(r"not|\w+n't|never|no") else said


def _is_same_way(first: type[Expression], second: type[Expression]) -> bool:
    return {first, second} <= {exp.GT, exp.GTE} or {first, second} <= {exp.LT, exp.LTE}


def sign_at(linked: Linked, mention: Mention, field: Field | None) -> type[Expression] | None:
    before, after = linked.text[: mention.start], linked.text[mention.end :]
    for sign, (leading, trailing) in cues.COMPARISONS.items():
        is_led = re.search(rf"\b(?:{leading})\s+(the\s+)?(year\s+|age\s+(of\s+)?)?[$€£]?$", before)
        if is_led or re.match(rf"\s?(\w+ )?(?:{trailing})(?!\w| \d| than)", after):
            return _SIGNS[sign]
    if field and "age" in words_in(field.name) and (said := re.search(r"\b(?:(older)|younger) than $", before)):
        return exp.GT if said[1] else exp.LT
    return exp.EQ if field and mention.text == "0" and re.search(r"\b(of|is) $", before) else None


def _repair_unit(linked: Linked, constant: Expression, field: Field | None) -> None:
    if field is None or (value := number_of(constant)) is None or not (held := unit_of(field.name)):
        return
    measures = [
        (each, factor)
        for each in linked.numbers
        if not isinstance(each.number, str) and (factor := factor_between(unit_after(linked.text[each.end :]), held))
    ]
    exact = [(each, factor) for each, factor in measures if value in (each.number, each.number * factor)]  # type: ignore[operator]
    for mention, factor in exact[:1] or (measures if len(measures) == 1 and not mentions_of(linked, value) else []):
        converted = number(float(mention.number or 0) * factor)
        converted.meta["said"] = mention
        constant.replace(converted)
