"""A bound draft in plain words."""

from sqlglot import exp

from graphwright.graph.terms import plural, words_in
from graphwright.questions.sql.joins import Instance
from graphwright.questions.sql.scopes import Bound, Expression, Scope, bound_of, has_aggregate, is_present, scope_of

_OPERATORS = {
    exp.EQ: "is",
    exp.NEQ: "is not",
    exp.GT: "is over",
    exp.GTE: "is at least",
    exp.LT: "is under",
    exp.LTE: "is at most",
    exp.And: "and",
    exp.Or: "or",
    exp.Add: "plus",
    exp.Sub: "minus",
    exp.Mul: "times",
    exp.Div: "divided by",
    exp.Union: "together with",
    exp.Intersect: "that is also",
    exp.Except: "apart from",
}
_AGGREGATES: dict[type[Expression], str] = {
    exp.Sum: "total",
    exp.Avg: "average",
    exp.Min: "lowest",
    exp.Max: "highest",
    exp.Median: "median",
}


def in_words(node: Expression, scope: Scope | None = None) -> str:
    def said(part: Expression) -> str:
        return in_words(part, scope)

    if bound := bound_of(node):
        return _column(bound, scope)
    if isinstance(node, exp.Mul) and node.left.name == "100" and isinstance(node.right.unnest(), exp.Avg):
        return said(node.right.unnest()).replace("share", "percentage", 1)
    if type(node) in _OPERATORS:
        return f"{said(node.this)} {_OPERATORS[type(node)]} {said(node.expression)}"
    if type(node) in _AGGREGATES:
        is_share = isinstance(node, exp.Avg) and isinstance(node.this, exp.Predicate | exp.Connector | exp.Not)
        return f"share for which {said(node.this)}" if is_share else f"{_AGGREGATES[type(node)]} {said(node.this)}"
    match node:
        case exp.Select():
            return _select(node)
        case exp.Subquery() | exp.Paren():
            return f"({said(node.this)})"
        case exp.Count():
            bound = bound_of(node.this)
            return f"number of {plural(bound.instance.entity.noun) if bound and not bound.field else said(node.this)}"
        case exp.Distinct():
            return f"different values of {_listed(node.expressions, scope)}"
        case exp.Not():
            return _negated(node.this.unnest(), scope)
        case exp.In() if "within" in node.meta:
            return f"{said(node.this)} is one from the last answer"
        case exp.In():
            return f"{said(node.this)} is {_among(node, scope)}"
        case exp.Between():
            return f"{said(node.this)} is from {said(node.args['low'])} to {said(node.args['high'])}"
        case exp.Like() | exp.ILike():
            return f"{said(node.this)} is {'not ' if node.args.get('negate') else ''}like {said(node.expression)}"
        case exp.Is():
            return f"{said(node.this)} is {'known' if node.args.get('negate') else 'missing'}"
        case exp.Exists():
            return f"there is any of ({said(node.this)})"
        case exp.Cast() | exp.Alias():
            return said(node.this)
        case exp.Star():
            return "rows"
        case exp.Func() if is_present(node):
            return f"there is any {_role(bound_of(node.expressions[0]).instance, scope)}"  # type: ignore[union-attr]
        case exp.Func():
            name = node.name if isinstance(node, exp.Anonymous) else node.sql_name().lower()
            parts = list[Expression](node.iter_expressions())
            return f"some row's {_listed(parts, scope)}" if name == "bool_or" else f"{name} of {_listed(parts, scope)}"
    return node.sql(dialect="duckdb")


def _listed(nodes: list[Expression], scope: Scope | None) -> str:
    *first, last = dict.fromkeys(in_words(each, scope) for each in nodes) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _among(test: exp.In, scope: Scope | None) -> str:
    if query := test.args.get("query"):
        return f"among {in_words(query, scope)}"
    return " or ".join(in_words(each, scope) for each in test.expressions)


def _negated(test: Expression, scope: Scope | None) -> str:
    if isinstance(test, exp.In):
        return f"{in_words(test.this, scope)} is not {_among(test, scope)}"
    if isinstance(test, exp.Is):
        return f"{in_words(test.this, scope)} is known"
    words = in_words(test, scope)
    return words.replace("there is any", "there is no", 1) if is_present(test) else f"it is never so that {words}"


def _role(instance: Instance, scope: Scope | None) -> str:
    """A table that is reached by a reference of another name, such as a manager, goes by that."""
    way = scope.root.way_to(instance) if scope else []
    hop = way[-2].neighbours[instance] if len(way) > 1 else None
    name = " ".join(word for word in words_in(hop.reference.name) if word != "id") if hop else ""
    if (
        not hop
        or not name
        or any(name.startswith(each.noun[:3]) for each in (hop.reference.target, hop.reference.source))
    ):
        return instance.entity.noun
    return f"{instance.entity.noun} ({name}{'' if hop.forwards else ', backwards'})"


def _column(bound: Bound, scope: Scope | None) -> str:
    role = _role(bound.instance, scope)
    if bound.field is None:
        return role
    name = " ".join(words_in(bound.field.name)) or bound.field.name
    is_own = scope is not None and bound.instance is scope.root
    return name if is_own or name.startswith(role) else f"{role}'s {name}"


def _select(select: exp.Select) -> str:
    scope = scope_of(select)
    shown = _listed(select.expressions, scope)
    if scope is None:
        source = select.args.get("from_")
        return f"{shown} of {in_words(source.this)}" if source else shown
    parts = [f"take {plural(scope.root.entity.noun)}"]
    parts += [f"follow {scope.transitive.relation} to any depth"] if scope.transitive else []
    parts += [f"keep those where {in_words(scope.clause('where'), scope)}"] if scope.clause("where") else []
    parts += [f"group them by {_listed(scope.groups, scope)}"] if scope.groups else []
    parts += [f"keep the groups where {in_words(scope.clause('having'), scope)}"] if scope.clause("having") else []
    for order in scope.orders[:1]:
        end, by = "highest" if order.args.get("desc") else "lowest", in_words(order.this, scope)
        kept = "the" if scope.limit == 1 else f"the {scope.limit} with the"
        parts.append(f"keep {kept} {end} {by}" if scope.limit else f"sort by {by}, {end} first")
    parts += [f"keep {scope.limit}"] if scope.limit and not scope.orders else []
    is_test = any(isinstance(each.unalias(), exp.Predicate) for each in select.expressions)
    verb = "see if" if is_test else "work out the" if all(map(has_aggregate, select.expressions)) else "show"
    return "; ".join([*parts, f"{verb} {shown}"])
