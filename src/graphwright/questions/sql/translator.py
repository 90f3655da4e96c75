"""From a draft to a checked query."""

from typing import Literal

import numpy as np
from pydantic import BaseModel
from sqlglot import exp

from graphwright.queries.catalog import catalog_of
from graphwright.queries.syntax import identifier
from graphwright.questions import cues
from graphwright.questions.linking import Linked
from graphwright.questions.problems import Problem
from graphwright.questions.sql import shapes
from graphwright.questions.sql.assembler import assemble, identity
from graphwright.questions.sql.checks import check
from graphwright.questions.sql.conditions import intersect, move_aggregates, repair_conditions, require_listed
from graphwright.questions.sql.omissions import restore_omissions
from graphwright.questions.sql.presentation import complete_groups, keep_ties, name_the_rows
from graphwright.questions.sql.resolver import parsed, resolve
from graphwright.questions.sql.scopes import (
    AGGREGATES,
    Bound,
    Expression,
    Scope,
    bound_of,
    denoted,
    has_aggregate,
    number,
    scope_of,
    scopes_in,
)
from graphwright.questions.sql.shares import repair_share
from graphwright.questions.sql.values import repair_values
from graphwright.questions.sql.wording import in_words


class Query(BaseModel):
    """It travels with the call of `query`, in a form that a checkpoint can keep."""

    sql: str
    draft: str
    reading: str
    form: Literal["rows", "count", "truth"] = "rows"
    noun: str = "row"  # for what is counted, or for what each row is
    asks_for_nodes: bool = True  # or else one name is a value, as an airport's code is
    ranks_by_count: bool = False
    is_intricate: bool = False  # if such a query finds nothing, it is more often misread than true
    is_listing: bool = False  # each row is a different node or value
    about: str = ""  # gives the nodes that a figure sums up
    within: list[str] | None = None  # the nodes of an earlier answer that it keeps to


_REPAIRS = (
    move_aggregates,
    repair_values,
    restore_omissions,
    repair_conditions,
    repair_share,
    shapes.repair_shape,
    require_listed,
    shapes.follow_to_any_depth,
)


def translate(draft: str, linked: Linked, within: list[str] | None = None) -> Query:
    """Raises a Problem if the draft cannot be completed, or does not account for the question."""
    tree = _repaired(draft, linked, within)
    check(tree, linked)
    if outer := _figure_of_figures(tree):
        return outer.model_copy(update={"draft": draft, "within": within})
    is_truth, top = _as_truth(tree, linked), scope_of(tree)
    for scope in scopes_in(tree):
        intersect(scope)
    if top and not is_truth:
        name_the_rows(top)
    items = list(tree.selects)
    counted = bound_of(items[0].this) if len(items) == 1 and isinstance(items[0], exp.Count) else None
    is_count = counted is not None and counted.field is None
    entities = [denoted(top, counted if is_count else bound_of(each)) for each in items] if top else []
    shown = [each.shown.name for each in map(bound_of, items) if each and each.shown]
    is_asked_by_name = shown and shown[0].lower() != "name" and linked.is_spelled(shown[0]) and linked.says(r"^\W*what")
    sums_up = top is not None and not top.groups and all(map(has_aggregate, items))
    is_ranked = (
        top is not None
        and top.limit
        and any(each.args.get("desc") and isinstance(each.this, exp.Count) for each in top.orders)
    )
    reading, is_intricate = in_words(tree), _is_intricate(tree)
    for scope in scopes_in(tree):
        complete_groups(scope)
    if top:
        keep_ties(top)
        _add_headings(tree)
    return Query(
        sql=assemble(tree),
        draft=draft,
        reading=reading,
        form="truth" if is_truth else "count" if is_count else "rows",
        noun=next((each.noun for each in entities if each), "row"),
        asks_for_nodes=not is_asked_by_name,
        ranks_by_count=bool(is_ranked),
        is_listing=bool(top and not sums_up and not is_truth and _has_different_rows(top)),
        is_intricate=is_intricate,
        about=_about(_repaired(draft, linked, within)) if sums_up else "",
        within=within,
    )


def _repaired(draft: str, linked: Linked, within: list[str] | None) -> exp.Query:
    tree = parsed(draft, linked)
    resolve(tree, linked)
    if not scopes_in(tree):
        raise Problem("I could not turn that into a query.", "Select from a table.")
    for repair in _REPAIRS:
        for scope in scopes_in(tree):
            repair(scope)
    if within is not None:
        _keep_to(tree, linked, within)
    return tree


def _is_intricate(tree: exp.Query) -> bool:
    compares_columns = any(bound_of(each.left) and bound_of(each.right) for each in tree.find_all(exp.EQ))
    has_several = any(len(scope.conditions()) > 1 for scope in scopes_in(tree))
    return compares_columns or bool(tree.find(exp.SetOperation)) or (has_several and len(scopes_in(tree)) > 1)


def _has_different_rows(scope: Scope) -> bool:
    return bool(scope.select.args.get("distinct") or scope.groups or len(scope.used_in(*scope.select.expressions)) == 1)


def _figure_of_figures(tree: exp.Query) -> Query | None:
    """`AVG(COUNT(*))` with groups is the average of the groups' counts."""
    scope, outer = scope_of(tree), tree.selects[0]
    if not scope or not scope.groups or not isinstance(outer, AGGREGATES) or not isinstance(outer.this, AGGREGATES):
        return None
    scope.keeps_empty_groups = isinstance(outer.this, exp.Count) and all(map(bound_of, scope.groups))
    reading, heading = in_words(tree), identifier(in_words(outer, scope))
    tree.set("expressions", [exp.alias_(outer.this, "figure", copy=False)])
    return Query(sql=f"SELECT {outer.key}(figure) AS {heading} FROM ({assemble(tree)})", draft="", reading=reading)


def _keep_to(tree: exp.Query, linked: Linked, nodes: list[str]) -> None:
    scope, graph = scope_of(tree), linked.graph
    rows = np.array([row for node in nodes for row in graph.names.matches(node, strict=True)[:1]], dtype=np.int64)
    holding = [each for each in linked.schema.entities if each.rows is not None and np.isin(rows, each.rows).all()]
    if scope is None or not len(rows):
        raise Problem("I could not tell what that refers to. Please ask it as a whole question.")
    instance = scope.instance_of(min(holding, key=scope.distance_to))
    ids = catalog_of(graph).layout.cells.ids(rows).values.to_list()
    among = exp.In(this=identity(instance), expressions=list(map(exp.convert, ids)))
    among.meta["within"] = True
    scope.set_conditions("where", [*scope.conditions(), among])


def _about(tree: exp.Query) -> str:
    scope = scope_of(tree)
    assert scope
    summed = [each for each in (*scope.used_in(*tree.selects), scope.root) if each.entity.of == "nodes"]
    if not summed or scope.clause("having"):
        return ""
    for clause in ("order", "limit"):
        tree.set(clause, None)
    tree.set("expressions", [identity(summed[0])])
    tree.set("distinct", exp.Distinct())
    return assemble(tree)


def _as_truth(tree: exp.Query, linked: Linked) -> bool:
    """A question that wants yes or no gets it, where the draft lists or counts what would make it yes."""
    items, scope = list(tree.selects), scope_of(tree)
    if len(items) == 1 and isinstance(items[0].unnest(), exp.Predicate | exp.Connector | exp.Not):
        return True
    if not linked.says(cues.YES_OR_NO) or linked.says(r"or|how|what|which|who"):
        return False
    bound = bound_of(items[0])
    if len(items) == 1 and bound and bound.field and bound.field.type == "truth":
        return True
    is_listing = scope and all(denoted(scope, bound_of(each)) for each in items)
    if (
        not scope
        or scope.groups
        or scope.limit
        or not (is_listing or isinstance(items[0], exp.Count))
        or linked.says("all|every")
    ):
        raise Problem("I could not turn that into a test with a yes or a no.", "Select one comparison.")
    counted = exp.Count(this=Bound(bound.instance).column()) if bound else items[0]
    tree.set("expressions", [exp.GT(this=counted, expression=number(0))])
    return True


def _add_headings(select: Expression) -> None:
    scope = scope_of(select)
    fields = [each.shown.name.lower() if each and each.shown else "" for each in map(bound_of, select.expressions)]
    for item, name in zip(list(select.expressions), fields, strict=True):
        bound = bound_of(item)
        if not name or fields.count(name) > 1 or (bound and (bound.field is None or bound.field.cast)):
            heading = in_words(item, scope if not name else None)
            item.replace(exp.alias_(item.copy(), heading[:80], quoted=True))
