"""Repairs to a draft that is to give a share."""

from sqlglot import exp

from graphwright.questions import cues
from graphwright.questions.sql.scopes import Scope, drop, number, number_of


def repair_share(scope: Scope) -> None:
    """A condition in WHERE would make the share of those that meet it 100%, so it belongs inside the average."""
    select, linked = scope.select, scope.linked
    if scope.outer or not linked.says(cues.SHARE) or len(select.expressions) != 1:
        return
    item, conditions = select.expressions[0], scope.conditions()
    share = next((each for each in scope.own(exp.Avg) if isinstance(each.this, exp.Predicate | exp.Boolean)), None)
    counts = list(item.find_all(exp.Count))
    has_one_count = counts and len(set(counts)) == 1 and not item.find(exp.Select, exp.Sum, exp.Avg)
    if len(conditions) == 1 and (has_one_count or (share and isinstance(share.this, exp.Boolean))):
        drop(conditions[0])
        item = item.replace(share := exp.Avg(this=conditions[0]))
    for repeated in (each for each in scope.conditions() if share and each == share.this):
        drop(repeated)
    has_hundred = any(number_of(each) == 100 for each in item.find_all(exp.Literal))
    if linked.says(r"percent\w*|%") and (share or isinstance(item, exp.Div)) and not has_hundred:
        item.replace(exp.Mul(this=number(100), expression=exp.paren(item)))
