"""Repairs to how a draft finds the highest or the lowest."""

import re

from sqlglot import exp

from graphwright.graph.terms import words_in
from graphwright.questions import cues
from graphwright.questions.sql.scopes import (
    Expression,
    Scope,
    bound_of,
    drop,
    has_aggregate,
    number,
)
from graphwright.questions.terms import spells

_AGE = re.compile(r"\bage\b|\bold\b|\byears? (of|in|at)\b(?! (birth|found))|tenure|seniority|experience")


def highest_as_ranking(scope: Scope) -> None:
    """`name, MAX(age)` and `HAVING COUNT(*) = MAX(...)` both ask for the row that comes first."""
    select, linked = scope.select, scope.linked
    for test in (each for each in scope.conditions("having") if isinstance(each, exp.EQ | exp.In)):
        other = test.args.get("query") or test.args.get("expression") or exp.Null()
        peak = other.find(exp.Max, exp.Min)
        if (peak or (isinstance(test.this, exp.Count) and other.find(exp.Select))) and linked.says(cues.SUPERLATIVE):
            drop(test)
            _rank(scope, test.this, highest=not isinstance(peak, exp.Min) and not linked.says(cues.FROM_THE_END))
    figures = [each for each in select.expressions if has_aggregate(each)]
    is_peak = len(figures) == 1 and isinstance(figures[0], exp.Max | exp.Min) and not has_aggregate(figures[0].this)
    is_for_each = scope.groups and linked.says(r"each|per|every|different|by")
    if (
        is_peak
        and not is_for_each
        and not scope.clause("having")
        and (len(select.expressions) > 1 or _asks_which(scope))
    ):
        select.set("group", None)
        _rank(scope, figures[0].replace(figures[0].this).copy(), highest=isinstance(figures[0], exp.Max))
    elif not figures and not scope.groups:
        for order in (each for each in scope.orders if isinstance(each.this, exp.Max | exp.Min)):
            order.this.replace(order.this.this)


def _asks_which(scope: Scope) -> bool:
    """ "The oldest band" is a band, and "the highest price" a price."""
    linked = scope.linked
    said = linked.says(r"^\W*(?:which|who)|what(?:'s| is) (?:the|our) \w+est (\w+)\W*$")
    is_a_field = said and said[1] and any(spells(said[1], each.name) for each in linked.schema.fields())
    return bool(said) and not is_a_field and scope.outer is None and not scope.groups


def _rank(scope: Scope, by: Expression, highest: bool) -> None:
    scope.select.set("order", exp.Order(expressions=[exp.Ordered(this=by, desc=highest)]))
    scope.select.set("limit", scope.select.args.get("limit") or exp.Limit(expression=number(1)))


def repair_direction(scope: Scope) -> None:
    """The youngest has the lowest age, and the latest date of birth."""
    linked, orders = scope.linked, scope.orders
    said = {match[0] for match in re.finditer(rf"\b(?:{cues.SUPERLATIVE})\b", linked.masked)}
    peaks = scope.own(exp.Max, exp.Min)
    node = orders[0] if len(orders) == 1 and scope.limit else peaks[0] if len(peaks) == 1 and not orders else None
    if node is None or len(said) != 1:
        return
    word, bound = said.pop(), bound_of(node.this)
    field = bound.shown if bound else None
    is_time = bool(field and (field.type == "date" or field.holds_years))
    if word in ("youngest", "oldest", "eldest"):
        is_age = bool(field and _AGE.search(" ".join(words_in(field.name))) and not is_time)
        highest = (word == "youngest") == is_time if is_time or is_age else None
    elif word in ("best", "worst", "top", "bottom") or linked.says(
        r"(most|least) (?!recent|expensive|common|popular|frequent|often)\w+(ive|ent|ed|al|ior|ble)"
    ):
        highest = None  # the best rank is the lowest
    elif is_time and word in ("longest", "shortest", "most", "least"):
        highest = None
    else:
        highest = True if re.fullmatch(cues.HIGH, word) else False if re.fullmatch(cues.LOW, word) else None
    if highest is not None and isinstance(node, exp.Ordered):
        node.set("desc", highest)
    elif highest is not None:
        node.replace((exp.Max if highest else exp.Min)(this=node.this))
