"""A SELECT whose columns are bound to the schema, and small tools for its syntax tree."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from graphwright.graph.terms import words_in
from graphwright.questions import cues
from graphwright.questions.linking import Linked
from graphwright.questions.problems import Problem
from graphwright.questions.schema import Entity, Field, Reference
from graphwright.questions.sql.joins import Hop, Instance, Path, paths_between
from graphwright.questions.terms import SPELLED, parts_of, spells

Expression = exp.Expr
COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)
AGGREGATES = (exp.Count, exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Median)
PRESENT = "present"  # a condition that holds where a join finds a row

_CLEARLY_BETTER = 0.1
_SPOKEN = 0.4  # the support from which a name counts as spoken of


@dataclass(frozen=True)
class Bound:
    """What a column stands for: a field of an instance, or with no field the row itself."""

    instance: Instance
    field: Field | None = None

    def __deepcopy__(self, memo: object) -> Bound:
        return self

    def column(self) -> exp.Column:
        column = exp.column(self.field.name if self.field else "id", self.instance.alias)
        column.meta["bound"] = self
        return column

    @property
    def is_row(self) -> bool:
        return self.field is None or self.field.is_key

    @property
    def shown(self) -> Field | None:
        """The field by which people know it."""
        return self.field or self.instance.entity.label or self.instance.entity.key


@dataclass(eq=False)
class Scope:
    select: exp.Select
    linked: Linked
    outer: Scope | None
    everyone: list[Instance]  # of the whole query, so that aliases differ
    instances: list[Instance] = field(default_factory=list)  # the first is that of FROM
    named: dict[str, Instance] = field(default_factory=dict)
    listed: list[Entity] = field(default_factory=list)
    keeps_empty_groups: bool = False
    transitive: Reference | None = None  # is followed to any depth
    intersects: tuple[Expression, Expression] | None = None  # conditions that different rows of a group must meet
    placed_words: set[str] = field(default_factory=set)  # that a repair has accounted for

    def __deepcopy__(self, memo: object) -> Scope:
        return self

    @property
    def root(self) -> Instance:
        return self.instances[0]

    def new(self, entity: Entity, name: str = "") -> Instance:
        taken, name = {each.alias.lower() for each in self.everyone}, name or entity.name
        numbered = (f"{name}{number}" for number in range(2, len(taken) + 3))
        instance = Instance(entity, next(each for each in (name, *numbered) if each.lower() not in taken))
        self.instances.append(instance)
        self.everyone.append(instance)
        return instance

    def follow(self, start: Instance, hop: Hop) -> Instance:
        if found := next((other for other, own in start.neighbours.items() if own == hop), None):
            return found
        # Not the reference's own name: in a subquery, DuckDB would take `manager.name` for a part of the column.
        is_role = hop.forwards and any(each.entity is hop.end for each in self.instances)
        start.join(other := self.new(hop.end, f"the_{hop.reference.name}" if is_role else ""), hop)
        return other

    def instance_of(self, entity: Entity) -> Instance:
        """The one that the SELECT has, or else a new one, joined in the way that fits the question best."""
        if found := next((each for each in self.instances if each.entity is entity), None):
            return found
        if not self.instances:
            return self.new(entity)
        ways = sorted(self._ways_to(entity), key=lambda way: self._cost(way[1]))
        if not ways:
            raise Problem(f"Nothing in the graph links {self.root.entity.name} to {entity.name}.")
        self._check_is_clear([path for _, path in ways])
        instance = ways[0][0]
        for hop in ways[0][1]:
            instance = self.follow(instance, hop)
        return instance

    def distance_to(self, entity: Entity) -> float:
        if any(each.entity is entity for each in self.instances):
            return -1.0
        return min((self._cost(path) for _, path in self._ways_to(entity)), default=float("inf"))

    def _ways_to(self, entity: Entity) -> Iterator[tuple[Instance, Path]]:
        joined = self.root.side()
        inside = {each.entity for each in joined}
        for start in joined:
            for path in paths_between(self.linked.schema, start.entity, entity):
                if not inside.intersection(hop.end for hop in path) and path[0] not in start.neighbours.values():
                    yield start, path

    def _cost(self, path: Path) -> float:
        # Going up to a shared parent and down again links rows that only have something in common.
        detours = [(up, down) for up, down in itertools.pairwise(path) if up.forwards and not down.forwards]
        return sum(map(self._hop_cost, path)) + 0.8 * len(detours)

    def _hop_cost(self, hop: Hop) -> float:
        reference, support = hop.reference, self.linked.support
        # That a link table's end is called after a table says nothing for it.
        own = [
            part
            for part in parts_of(reference.name)
            if part != "id" and not any(spells(part, each.name) for each in (reference.source, reference.target))
        ]
        spoken = max(map(support, own), default=0.0)
        if reference.source.of == "links":
            spoken = max(spoken, support(reference.source.name) / 2) if reference.source not in self.listed else spoken
            is_subject = not hop.forwards and any(reference is second for _, second in self.linked.passive_ends)
            base = 0.1 if is_subject else 0.5
        else:
            base = 1.0 if own else 0.8
        ends = [
            said
            for name, said in cues.ENDS.items()
            if any(re.fullmatch(name, part) for part in words_in(reference.name))
        ]
        if ends and spoken < SPELLED:  # any word for a journey is a little like "destination"
            spoken = SPELLED if self.linked.says(ends[0]) else 0.0
        gain = 0.6 * spoken if spoken >= _SPOKEN else 0.0
        return base - gain - (0.4 if hop.end in self.listed else 0.0)

    def _check_is_clear(self, paths: list[Path]) -> None:
        """The first column of a link table is its subject, which is where the rows of a FROM come in."""
        rivals = [path for path in paths if self._cost(path) < self._cost(paths[0]) + _CLEARLY_BETTER]
        last = list(dict.fromkeys(path[-1].reference for path in rivals))
        if len(last) < 2 or (rivals[0][-1].end.of == "links" and len({each.source for each in last}) == 1):
            return
        names = [each.name for each in last]
        if len(set(names)) > 1:
            ways = " or ".join(f"{each.source.name}.{each.name}" for each in last)
            raise Problem(f"It is not clear whether you mean {' or '.join(names)}.", f"Use {ways}.")

    def clause(self, name: str) -> Any:
        """The condition of WHERE or HAVING, or None."""
        return found.this if (found := self.select.args.get(name)) else None

    def set_conditions(self, name: str, conditions: list[Expression]) -> None:
        clause = exp.Where if name == "where" else exp.Having
        self.select.set(name, clause(this=exp.and_(*conditions, copy=False)) if conditions else None)

    def conditions(self, name: str = "where") -> list[Expression]:
        return conjuncts(found) if (found := self.clause(name)) else []

    @property
    def groups(self) -> list[Expression]:
        return list(found.expressions) if (found := self.select.args.get("group")) else []

    @property
    def orders(self) -> list[exp.Ordered]:
        return list(found.expressions) if (found := self.select.args.get("order")) else []

    @property
    def limit(self) -> int | None:
        found = self.select.args.get("limit")
        return int(found.expression.name) if found and found.expression.is_int else None

    def own(self, *kinds: type[Expression]) -> list[Any]:
        """Its nodes of these kinds, apart from those of subqueries."""
        return [node for node in self.select.find_all(*kinds) if node.parent_select is self.select]

    def used_in(self, *expressions: Expression | None) -> list[Instance]:
        """Its instances that these expressions read, subqueries included."""
        columns = (column for each in expressions if each for column in each.find_all(exp.Column))
        found = (bound.instance for column in columns if (bound := bound_of(column)))
        return [each for each in dict.fromkeys(found) if each in self.instances]


def bound_of(node: Expression | None) -> Bound | None:
    while isinstance(node, exp.Paren | exp.Alias):
        node = node.this
    return node.meta.get("bound") if isinstance(node, exp.Column) else None


def scope_of(select: Expression) -> Scope | None:
    """None for a SELECT that has no table of its own."""
    return select.meta.get("scope")


def scopes_in(tree: Expression) -> list[Scope]:
    return [scope for select in tree.find_all(exp.Select) if (scope := scope_of(select))]


def conjuncts(condition: Expression) -> list[Expression]:
    condition = condition.this if isinstance(condition, exp.Paren) else condition
    if isinstance(condition, exp.And):
        return [*conjuncts(condition.left), *conjuncts(condition.right)]
    return [condition]


def present(instance: Instance) -> Expression:
    return exp.Anonymous(this=PRESENT, expressions=[Bound(instance).column()])


def is_present(node: Expression) -> bool:
    return isinstance(node, exp.Anonymous) and node.name == PRESENT


def has_aggregate(node: Expression) -> bool:
    """Outside its subqueries."""
    return any(isinstance(each, AGGREGATES) for each in node.walk(prune=lambda each: isinstance(each, exp.Query)))


def drop(condition: Expression) -> None:
    """Takes one part out of a WHERE or HAVING."""
    parent = condition.parent
    if isinstance(parent, exp.Connector):
        parent.replace(parent.right if parent.left is condition else parent.left)
    elif isinstance(parent, exp.Paren | exp.Not):
        drop(parent)
    elif isinstance(parent, exp.Where | exp.Having):
        parent.pop()
    elif isinstance(parent, exp.Avg):
        condition.replace(exp.true())  # for `repair_share` to fill
    else:
        raise Problem("The query that I wrote has a condition that you did not ask for.", "Use few conditions.")


def number_of(node: Expression | None) -> float | None:
    if isinstance(node, exp.Neg) and (inner := number_of(node.this)) is not None:
        return -inner
    return float(node.name) if isinstance(node, exp.Literal) and node.is_number else None


def number(value: float) -> Expression:
    return exp.Literal.number(int(value) if value % 1 == 0 else round(value, 10))


def denoted(scope: Scope, bound: Bound | None) -> Entity | None:
    """The entity whose rows a column identifies, by their key, name or reference."""
    if bound is None:
        return None
    if reference := reference_of(scope, bound):
        return reference.target
    return bound.instance.entity if bound.is_row or bound.field is bound.instance.entity.label else None


def reference_of(scope: Scope, bound: Bound) -> Reference | None:
    references = scope.linked.schema.references_from(bound.instance.entity)
    return next((each for each in references if bound.field and each.own_field is bound.field), None)


def owner_of(scope: Scope, instance: Instance) -> Scope:
    while instance not in scope.instances and scope.outer:
        scope = scope.outer
    return scope


def row_of(scope: Scope, bound: Bound) -> Instance:
    """The row that a column identifies."""
    reference = reference_of(scope, bound)
    return owner_of(scope, bound.instance).follow(bound.instance, Hop(reference, True)) if reference else bound.instance


def shown_in(tree: exp.Query) -> list[Field]:
    """The fields that the answer is made of."""
    columns = (column for each in tree.selects for column in each.find_all(exp.Column))
    return [bound.shown for bound in map(bound_of, columns) if bound and bound.shown]
