"""From a bound draft to SQL that the engine runs, with every join written out.

A table that only filters is tested with EXISTS, so that it multiplies no row.
"""

import itertools
from collections.abc import Sequence

import sqlglot
from sqlglot import exp

from graphwright.queries.syntax import as_typed, literal
from graphwright.questions.sql.joins import Hop, Instance
from graphwright.questions.sql.scopes import (
    AGGREGATES,
    Bound,
    Expression,
    Scope,
    bound_of,
    conjuncts,
    is_present,
    number,
    scopes_in,
)

Branch = tuple[Instance, Instance]  # an instance that is joined, and its neighbour that only filters


def assemble(tree: Expression) -> str:
    """It changes the tree."""
    for scope in scopes_in(tree):
        _Assembler(scope).assemble()
    for call in [each for each in tree.find_all(exp.Anonymous) if is_present(each)]:
        call.replace(exp.Is(this=_identity(call.expressions[0]), expression=exp.Not(this=exp.Null())))
    for column in list(tree.find_all(exp.Column)):
        if bound := bound_of(column):
            column.replace(_written(bound, column))
    return tree.sql(dialect="duckdb")


def identity(instance: Instance) -> exp.Column:
    """A column that is to tell rows apart, where otherwise a row stands for its name."""
    return _identity(Bound(instance).column())


def _identity(column: exp.Column) -> exp.Column:
    column.meta["identity"] = True
    return column


def _written(bound: Bound, column: exp.Column) -> Expression:
    field, alias = None if column.meta.get("identity") else bound.shown, as_typed(bound.instance.alias)
    sql = f"{alias}.{as_typed(field.column if field else bound.instance.entity.row_id)}"
    return _verbatim(f"TRY_CAST({sql} AS {field.cast})" if field and field.cast else sql)


def _verbatim(sql: str) -> Expression:
    return exp.Var(this=sql)


class _Assembler:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._select = scope, scope.select
        self._kept: list[Instance] = []

    def assemble(self) -> None:
        scope, select = self._scope, self._select
        # A share is of the rows of FROM, and whether each has a match is a test like those of WHERE.
        shares = [
            each
            for each in scope.own(exp.Avg)
            if isinstance(each.this.unnest(), exp.Predicate | exp.Connector | exp.Not)
        ]
        tests = [each.this for each in shares]
        for each in shares:
            each.set("this", identity(scope.root))
        outside = [*scope.groups, *select.expressions, scope.clause("having"), select.args.get("order")]
        wanted = scope.used_in(*outside) or [scope.root]
        base = wanted[0] if scope.keeps_empty_groups or scope.root not in self._spanning(wanted) else scope.root
        self._kept = self._spanning([base, *wanted])
        for condition in scope.conditions():
            self._keep_for(condition, is_required=True)
        for test in tests:
            self._keep_for(test, is_required=False)
        self._count_each_row_once(
            [each for each in scope.own(*AGGREGATES) if not any(each is share for share in shares)]
        )
        for share, test in zip(shares, tests, strict=True):
            share.set("this", exp.Case(ifs=[exp.If(this=self._wrapped(test), true=number(1))], default=number(0)))
        conditions = scope.conditions()
        if scope.keeps_empty_groups:
            conditions = self._moved_into_aggregates(base, conditions)
        own = [_verbatim(base.entity.condition.format(as_typed(base.alias)))] if base.entity.condition else []
        scope.set_conditions("where", [*own, *self._all_of(conditions)])
        kind = "LEFT JOIN" if scope.keeps_empty_groups else "JOIN"
        joins = "".join(self._join(near, far, kind) for near, far in base.walk() if far in self._kept)
        select.set("from_", exp.From(this=_verbatim(self._table(base) + joins)))

    @staticmethod
    def _spanning(instances: Sequence[Instance]) -> list[Instance]:
        return list(dict.fromkeys(step for each in instances for step in instances[0].way_to(each)))

    def _branch_of(self, instance: Instance) -> Branch | None:
        way = self._kept[0].way_to(instance)
        return next(((near, far) for near, far in itertools.pairwise(way) if far not in self._kept), None)

    def _branches(self, condition: Expression) -> list[Branch | None]:
        return list(dict.fromkeys(map(self._branch_of, self._scope.used_in(condition))))

    def _keep_for(self, condition: Expression, is_required: bool) -> None:
        """A plain join serves where it finds one row, and is needed where one test reads two branches."""
        if isinstance(condition, exp.Connector | exp.Not | exp.Paren):
            for part in condition.iter_expressions():
                self._keep_for(part, is_required=False)
            return
        used = self._scope.used_in(condition)
        is_plain = is_required and not self._scope.keeps_empty_groups and not condition.meta.get("apart")
        branches = [(each, branch) for each in used if (branch := self._branch_of(each))]
        if len({branch for _, branch in branches}) > 1 or (
            is_plain and all(near.reaches_one(each) for each, (near, _) in branches)
        ):
            self._kept = self._spanning([*self._kept, *used])

    def _all_of(self, conditions: list[Expression]) -> list[Expression]:
        """Tests of one branch speak of the same row there, unless they are marked to stand apart."""
        together: dict[object, list[Expression]] = {}
        for place, condition in enumerate(conditions):
            branches = [each for each in self._branches(condition) if each]
            is_shared = len(branches) == 1 and not isinstance(condition, exp.Not) and not condition.meta.get("apart")
            is_whole = not isinstance(condition, exp.Or) or None not in self._branches(condition)
            together.setdefault(branches[0] if is_shared and is_whole else place, []).append(condition)
        return [
            self._exists(key, own) if isinstance(key, tuple) else self._wrapped(own[0]) for key, own in together.items()
        ]

    def _wrapped(self, condition: Expression) -> Expression:
        branches = [each for each in self._branches(condition) if each]
        if not branches:
            return condition
        if isinstance(condition, exp.Not):
            return exp.Not(this=exp.paren(self._wrapped(condition.this), copy=False))
        if isinstance(condition, exp.Or):
            return exp.or_(self._wrapped(condition.left), self._wrapped(condition.right), copy=False)
        if isinstance(condition, exp.Paren | exp.And):
            return exp.and_(*self._all_of(conjuncts(condition)), copy=False)
        return self._exists(branches[0], [condition])

    def _exists(self, branch: Branch, conditions: list[Expression]) -> Expression:
        near, far = branch
        needed = self._spanning([far, *(each for each in self._scope.used_in(*conditions) if each not in self._kept)])
        (first, link), *others = self._steps(near, far)
        joins = "".join(f" JOIN {table} ON {test}" for table, test in others)
        joins += "".join(self._join(one, other, "JOIN") for one, other in far.walk(near) if other in needed)
        tests = exp.and_(_verbatim(link), *(each for each in conditions if not is_present(each)), copy=False)
        inner = exp.Select(expressions=[exp.Literal.number(1)], where=exp.Where(this=tests))
        inner.set("from_", exp.From(this=_verbatim(first + joins)))
        for each in (each for each in conditions if is_present(each)):
            each.pop()
        return exp.Exists(this=inner)

    def _table(self, instance: Instance) -> str:
        entity = instance.entity
        table = entity.joined_table if entity.joined_table and instance.neighbours else entity.table
        return as_typed(table) if table == instance.alias else f"{as_typed(table)} AS {as_typed(instance.alias)}"

    def _join(self, near: Instance, far: Instance, kind: str) -> str:
        return "".join(f" {kind} {table} ON {test}" for table, test in self._steps(near, far))

    def _steps(self, near: Instance, far: Instance) -> list[tuple[str, str]]:
        """The tables that lead from one instance to the next, each with its ON."""
        hop, here, there = near.neighbours[far], as_typed(near.alias), as_typed(far.alias)
        reference = hop.reference
        own = f" AND {far.entity.condition.format(there)}" if far.entity.condition and far.entity.of == "links" else ""
        if reference.columns and reference is not self._scope.transitive:
            mine, theirs = map(as_typed, reference.columns if hop.forwards else reference.columns[::-1])
            return [(self._table(far), f"{there}.{theirs} = {here}.{mine}{own}")]
        link = as_typed(f"{far.alias}_link")
        start, end = ("source", "target") if hop.forwards else ("target", "source")
        table, test = self._links_of(hop, link)
        return [(table, f"{link}.{start} = {here}._id{test}"), (self._table(far), f"{there}._id = {link}.{end}")]

    def _links_of(self, hop: Hop, alias: str) -> tuple[str, str]:
        links, relation = self._scope.linked.schema.links, hop.reference.relation
        is_chosen = f"relation = {literal(relation)}" if relation else "relation IS NULL"
        if hop.reference is not self._scope.transitive:
            return f"{links} AS {alias}", f" AND {alias}.{is_chosen}"
        starts, hops = f"(SELECT source FROM {links} WHERE {is_chosen})", len(self._scope.linked.graph.nodes)
        reached = f"reach({starts}, {hops}, {literal(relation)}, each := true)"
        return f"(SELECT start AS source, id AS target FROM {reached}) AS {alias}", ""

    def _count_each_row_once(self, calls: list[Expression]) -> None:
        """Where a join repeats the rows that are counted or added up, each is still taken once."""
        for call in calls:
            used = self._scope.used_in(call)
            finest = next((each for each in used if all(map(each.reaches_one, used))), None)
            if finest is None or isinstance(call.this, exp.Distinct) or isinstance(call, exp.Min | exp.Max):
                continue
            is_repeated = not all(map(finest.reaches_one, self._kept))
            counts_rows = isinstance(call, exp.Count) and (bound := bound_of(call.this)) and bound.field is None
            if counts_rows:
                plain = identity(finest) if self._scope.keeps_empty_groups else exp.Star()
                call.set("this", exp.Distinct(expressions=[identity(finest)]) if is_repeated else plain)
            elif is_repeated and not self._is_grouped_by(finest):
                call.replace(_over_distinct_rows(call, finest))
            elif is_repeated and isinstance(call, exp.Sum):
                call.replace(exp.Max(this=call.this))

    def _is_grouped_by(self, instance: Instance) -> bool:
        return any(bound and bound.is_row and bound.instance is instance for bound in map(bound_of, self._scope.groups))

    def _moved_into_aggregates(self, base: Instance, conditions: list[Expression]) -> list[Expression]:
        """A test of the counted rows must not remove the groups that have none."""
        moved = [each for each in conditions if self._scope.used_in(each) != [base]]
        for call in self._scope.own(*AGGREGATES) if moved else ():
            tests = exp.and_(*self._all_of([each.copy() for each in moved]), copy=False)
            call.replace(exp.Filter(this=call.copy(), expression=exp.Where(this=tests)))
        return [each for each in conditions if not any(each is other for other in moved)]


def _over_distinct_rows(call: Expression, instance: Instance) -> Expression:
    template = f"list_aggregate([pair.v FOR pair IN list(DISTINCT {{'id': :id, 'v': :value}})], '{call.key}')"
    whole = sqlglot.parse_one(template.replace(":id", "_the_id").replace(":value", "_the_value"), read="duckdb")
    for column in list(whole.find_all(exp.Column)):
        if column.name in ("_the_id", "_the_value"):
            column.replace(identity(instance) if column.name == "_the_id" else call.this)
    return whole
