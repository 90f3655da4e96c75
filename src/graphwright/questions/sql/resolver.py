"""Binding a draft's tables and columns to the schema. Its joins count as hints only, and the graph supplies them."""

import re
from collections.abc import Sequence

import sqlglot
from sqlglot import exp

from graphwright.questions.linking import Linked
from graphwright.questions.problems import Problem
from graphwright.questions.schema import Entity, Field, Reference, squeezed
from graphwright.questions.sql.joins import Hop, Instance
from graphwright.questions.sql.scopes import Bound, Expression, Scope, conjuncts, drop
from graphwright.questions.terms import SPELLED, is_form_of, likeness, parts_of

Member = Field | Reference

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|(?<![\w.])\d+(?:\.\d+)?\b|(\w+)(?!\w|\()""")
_SYNONYM = 0.8
_SPOKEN = 0.5
_NEAREST = 3
_UNREADABLE = "I could not turn that into a query."


def parsed(draft: str, linked: Linked) -> exp.Query:
    """A table may be called `order`. Keywords are in capitals, so any other word of the schema is a name."""

    def quoted(token: re.Match[str]) -> str:
        word = token[1]
        is_keyword = word and word.isupper() and word in sqlglot.Tokenizer.KEYWORDS | {"ORDER": 0, "GROUP": 0}
        return f'"{word}"' if word and not is_keyword and word.lower() in linked.schema.names else token[0]

    try:
        tree = sqlglot.parse_one(_TOKEN.sub(quoted, draft), read="duckdb")
    except sqlglot.errors.SqlglotError, RecursionError:
        raise Problem(_UNREADABLE, "Keep the query short.") from None
    if not isinstance(tree, exp.Select | exp.SetOperation) or tree.find(exp.With):
        raise Problem(_UNREADABLE, "Write one SELECT, without WITH.")
    _turn_passives(tree, linked)
    return tree


def _turn_passives(tree: Expression, linked: Linked) -> None:
    """Those who "are called" are at the second end of `calls`. A draft takes the first for any subject."""
    for first, second in linked.passive_ends:
        columns = [
            each
            for each in tree.find_all(exp.Column)
            if squeezed(each.name) in (squeezed(first.name), squeezed(second.name))
            and squeezed(each.table) in ("", squeezed(first.source.name))
        ]
        is_joined_only = all(
            isinstance(each.parent, exp.Select)
            or (isinstance(each.parent, exp.EQ) and not each.parent.find(exp.Literal))
            for each in columns
        )
        if is_joined_only and all(squeezed(each.name) == squeezed(first.name) for each in columns):
            for each in columns:
                each.set("this", exp.to_identifier(second.name))


def resolve(
    tree: Expression, linked: Linked, outer: Scope | None = None, everyone: list[Instance] | None = None
) -> None:
    everyone = [] if everyone is None else everyone
    if not isinstance(tree, exp.Select):
        for part in (tree.this, tree.expression) if isinstance(tree, exp.SetOperation) else (tree.this,):
            resolve(part, linked, outer, everyone)
        return
    inner = [each for each in tree.find_all(exp.Select) if each.parent_select is tree]
    source = tree.args.get("from_")
    if source and isinstance(source.this, exp.Table):
        outer = tree.meta["scope"] = Scope(tree, linked, outer, everyone)
        _Resolver(outer).resolve()
    for each in inner:
        resolve(each, linked, outer, everyone)


class _Resolver:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._linked, self._schema = scope, scope.linked, scope.linked.schema
        self._aliases: dict[str, Entity] = {}

    def resolve(self) -> None:
        scope, select = self._scope, self._scope.select
        joins = select.args.get("joins") or []
        tables = [select.args["from_"].this, *(each.this for each in joins)]
        if not all(isinstance(each, exp.Table) for each in tables):
            raise Problem(_UNREADABLE, "Join only tables.")
        roles = [each for place, each in enumerate(tables) if not self._list(each, is_first=not place)]
        scope.named[squeezed(tables[0].alias_or_name)] = scope.new(scope.listed[0])
        stated = [part for each in joins if each.args.get("on") for part in conjuncts(each.args["on"])]
        made_up = [each.alias_or_name for each in roles if each.meta.get("made up")]
        roles = [each for each in roles if not each.meta.get("made up")]
        stated = [each for each in stated if not any(column.table in made_up for column in each.find_all(exp.Column))]
        select.set("joins", None)
        scope.set_conditions("where", [*stated, *scope.conditions()])
        self._take_joins()
        for table in roles:
            scope.named[squeezed(table.alias_or_name)] = self._start(table.name)
        for alias in self._aliases:
            self._start(alias).is_listed = True
        self._expand_names()
        for column in scope.own(exp.Column):
            if not column.is_star:
                bound = self._bound([part.name for part in column.parts])
                bound = self._of_the_subject(bound, column)
                self._check_belongs(bound, column)
                column.replace(bound.column())

    def _check_belongs(self, bound: Bound, column: exp.Column) -> None:
        """That some far table has a column of this name does not make it the column that was asked for."""
        scope, instance = self._scope, bound.instance
        is_shown = not column.find_ancestor(exp.Where, exp.Having, exp.Order, exp.Group) and scope.outer is None
        if not is_shown or instance.is_listed or column.table or bound.field is None or instance not in scope.instances:
            return
        is_near = any(
            each.is_listed and (each.reaches_one(instance) or instance in each.neighbours) for each in scope.instances
        )
        if not is_near and self._linked.support(instance.entity.name) < SPELLED:
            words = " ".join(parts_of(bound.field.name))
            raise Problem(
                f"Only {instance.entity.name} has a {words}, and {scope.root.entity.name} has none.", word=words
            )

    def _of_the_subject(self, bound: Bound, column: exp.Column) -> Bound:
        """An id or age of a table that no word speaks of is that of the table which the question is about."""
        linked, field, scope = self._linked, bound.field, self._scope
        is_placed = any(place.field.entity is bound.instance.entity for link in linked.links for place in link.places)
        if (
            field is None
            or is_placed
            or linked.context
            or linked.support(bound.instance.entity.name) >= _SPOKEN
            or linked.says(r"^\W*(who|whose)")
        ):
            return bound
        if field.is_key and (scope.outer or not isinstance(column.parent, exp.Select)):
            return bound
        valued = [link.places[0].field.entity for link in linked.links if link.places and link.is_sure]
        spoken = [
            each
            for each in linked.schema.shown
            if (linked.is_spelled(each.name) or each in valued) and each.of == "nodes"
        ]
        for entity in spoken if len(spoken) == 1 and bound.instance.entity is not spoken[0] else ():
            member = entity.key if field.is_key else self._near_member(entity, field.name)
            if isinstance(member, Field) and member is not entity.label:
                if bound.instance is scope.root and len(scope.instances) == 1:  # the table was there only for this
                    scope.root.entity, scope.listed[0] = entity, entity
                return Bound(scope.instance_of(entity), member)
        return bound

    def _list(self, table: exp.Table, is_first: bool) -> bool:
        """Whether it is an entity. A reference may stand as a table too."""
        if entity := self._entity(table.name):
            if is_first and self._linked.says("nodes?") and not self._linked.is_spelled(entity.name):
                entity = next((each for each in self._schema.entities if each.hidden), entity)  # of every kind
            self._aliases[squeezed(table.alias_or_name)] = entity
            self._scope.listed.append(entity)
            return True
        owners = [each.source for each in self._schema.references if squeezed(each.name) == squeezed(table.name)]
        if not owners and not is_first and all(part in self._schema.names for part in parts_of(table.name)):
            table.meta["made up"] = True  # a table of links, which the graph's own joins make needless
        elif not owners:
            raise self._unknown(table.name, [each.name for each in self._schema.shown])
        self._scope.listed += owners[:1] if is_first else []
        return False

    def _entity(self, name: str) -> Entity | None:
        if found := self._schema.entity_called(name):
            return found
        is_reference = any(squeezed(each.name) == squeezed(name) for each in self._schema.references)
        alike = [each for each in self._schema.entities if _has_same_words(name, each.name)]
        return alike[0] if alike and not is_reference else None

    def _take_joins(self) -> None:
        """A condition that joins two tables is dropped. Where it names a real reference, that is the one to follow."""
        scope, hinted = self._scope, []
        for test in scope.own(exp.EQ):
            ends = [each for each in (test.left, test.right) if isinstance(each, exp.Column) and len(each.parts) <= 2]
            aliases = [self._alias_of(each) for each in ends]
            if len(ends) < 2 or not test.find_ancestor(exp.Where) or not all(aliases):
                continue
            entities = [self._aliases.get(alias) or self._entity(alias) for alias in aliases]
            if not entities[0] or not entities[1]:
                continue
            members = [self._member(entity, end.name) for entity, end in zip(entities, ends, strict=True)]  # type: ignore[arg-type]
            ways = [
                (aliases[near], aliases[1 - near], reference)
                for near in (0, 1)
                for reference in self._schema.references_from(entities[near])  # type: ignore[arg-type]
                if squeezed(reference.name) == squeezed(ends[near].name) and reference.target is entities[1 - near]
            ]
            references = [each for each in members if isinstance(each, Reference)]
            is_shared = len(references) == 2 and not ways and self._linked.says("same|common|shared?")
            is_plain = all(isinstance(each, Field) and not each.is_key for each in members)
            if not is_shared and not is_plain:
                hinted += ways[:1] if aliases[0] != aliases[1] else []
                drop(test)
        while ready := next((each for each in hinted if (each[0] in scope.named) != (each[1] in scope.named)), None):
            source, target, reference = ready
            near, far = (source, target) if source in scope.named else (target, source)
            scope.named[far] = scope.follow(scope.named[near], Hop(reference, near == source))

    def _alias_of(self, column: exp.Column) -> str:
        """Empty for a column of an outer query."""
        if not column.table:
            return next((alias for alias, entity in self._aliases.items() if self._member(entity, column.name)), "")
        return "" if self._outer(column.table) else squeezed(column.table)

    def _outer(self, name: str) -> Instance | None:
        scope = None if squeezed(name) in self._aliases else self._scope.outer
        while scope and squeezed(name) not in scope.named:
            scope = scope.outer
        return scope.named[squeezed(name)] if scope else None

    def _expand_names(self) -> None:
        """Aliases and positions stand for their expressions, and a star for the fields."""
        select, root = self._scope.select, self._scope.root
        aliases = {each.alias.lower(): each.this for each in select.expressions if isinstance(each, exp.Alias)}
        items = [each.unalias() for each in select.expressions]
        for column in self._scope.own(exp.Column):
            if (
                not column.table
                and column.name.lower() in aliases
                and column.find_ancestor(exp.Group, exp.Having, exp.Order)
            ):
                column.replace(aliases[column.name.lower()].copy())
        for each in (*self._scope.groups, *(order.this for order in self._scope.orders)):
            if each.is_int and 0 < int(each.name) <= len(items):
                each.replace(items[int(each.name) - 1].copy())
        shown = [each for each in root.entity.fields if not each.hidden or each is root.entity.label]
        starred = [exp.column(each.name, next(iter(self._scope.named))) for each in shown]
        select.set("expressions", [part for each in items for part in (starred if each.is_star else [each])])

    def _start(self, name: str) -> Instance:
        """The instance that a qualifier stands for."""
        scope, key = self._scope, squeezed(name)
        if found := scope.named.get(key) or self._outer(name):
            return found
        listed = self._aliases.get(key)
        by_reference = None if listed else self._through_reference(name, among_listed=True)
        if not by_reference and (entity := listed or self._entity(name)):
            scope.named[key] = scope.instance_of(entity)
            return scope.named[key]
        if found := by_reference or self._through_reference(name, among_listed=False):
            return found
        initialled = [each for each in scope.listed if len(key) == 1 and each.name.lower().startswith(key)]
        if len(set(initialled)) == 1:  # an alias that the draft forgot to declare
            return scope.instance_of(initialled[0])
        raise self._unknown(name, [each.name for each in self._linked.terms if not isinstance(each, Field)])

    def _through_reference(self, name: str, among_listed: bool) -> Instance | None:
        scope = self._scope
        for entity in scope.listed if among_listed else self._by_distance():
            if isinstance(member := self._member(entity, name) or self._member(entity, f"{name}_id"), Reference):
                return self._follow(scope.instance_of(entity), member)
        return None

    def _follow(self, start: Instance, reference: Reference) -> Instance:
        """Of a relation that leads to several kinds, the kind that the draft lists is meant."""
        alike = [each for each in self._schema.references_from(start.entity) if each.name == reference.name]
        chosen = next((each for each in alike if each.target in self._scope.listed[1:]), reference)
        return self._scope.follow(start, Hop(chosen, True))

    def _bound(self, parts: Sequence[str]) -> Bound:
        *qualifiers, name = parts
        if len(qualifiers) > 1 and (first := self._entity(qualifiers[0])) and not self._member(first, qualifiers[1]):
            qualifiers = qualifiers[1:]  # the draft put the table that a reference leads to before that reference
        instance = self._start(qualifiers[0]) if qualifiers else None
        for step in qualifiers[1:]:
            assert instance
            member = self._member(instance.entity, step) or self._member(instance.entity, f"{step}_id")
            instance = self._follow(instance, member) if isinstance(member, Reference) else self._start(step)
        own = [instance] if instance else []
        candidates = [*own, *(self._start(alias) for alias in self._aliases), self._scope.root]
        for look in (self._member, self._near_member):
            for each in candidates if look == self._member and not self._has_near(instance, name) else candidates[:1]:
                if member := look(each.entity, name):
                    return self._as_bound(each, member)
            if look == self._member and not self._has_near(instance, name) and (found := self._elsewhere(name)):
                return found
        for entity in self._by_distance():
            if member := self._near_member(entity, name):
                return self._as_bound(self._scope.instance_of(entity), member)
        known = [each.name for each in self._linked.terms if not isinstance(each, Entity)]
        raise self._unknown(name, known)

    def _has_near(self, instance: Instance | None, name: str) -> bool:
        """A table's `name` and `id` are its own, although other tables have columns that are called just so."""
        return bool(instance and squeezed(name) in ("name", "title", "id") and self._near_member(instance.entity, name))

    def _elsewhere(self, name: str) -> Bound | None:
        """In a table that the draft does not list, or in an outer query. Or the name is that of a table."""
        scope = self._scope
        for instance in scope.instances:
            for reference in self._schema.references_of(instance.entity):
                if reference.target is instance.entity and not reference.columns and reference.name == name:
                    return Bound(scope.follow(instance, Hop(reference, False)))
        for entity in self._by_distance():
            if (member := self._member(entity, name)) and squeezed(name) not in ("name", "id"):
                return self._as_bound(scope.instance_of(entity), member)
        named = self._entity(name)
        return Bound(scope.instance_of(named)) if named else None

    def _by_distance(self) -> list[Entity]:
        distances = {each: self._scope.distance_to(each) for each in self._schema.shown}
        return sorted((each for each in distances if distances[each] < float("inf")), key=distances.__getitem__)

    def _as_bound(self, instance: Instance, member: Member) -> Bound:
        if isinstance(member, Field):
            return Bound(instance, member)
        return Bound(instance, member.own_field) if member.own_field else Bound(self._follow(instance, member))

    def _member(self, entity: Entity, name: str) -> Member | None:
        references = (each for each in self._schema.references_from(entity) if squeezed(each.name) == squeezed(name))
        return next(references, None) or entity.field_called(name)

    def _near_member(self, entity: Entity, name: str) -> Member | None:
        """`age` for `pet_age`, and `pet_name` for a pet's `name`."""
        words = [word for word in parts_of(name) if not any(is_form_of(word, own) for own in parts_of(entity.name))]
        if words in (["name"], ["title"], ["full", "name"]) and entity.label:
            return entity.label
        if words == ["id"]:
            return entity.key
        members: list[Member] = [
            *self._schema.references_from(entity),
            *(each for each in entity.fields if not each.hidden),
        ]
        fitting = [each for each in members if words and all(_is_in(word, each.name) for word in words)]
        fitting = fitting or [
            each
            for each in members
            if words[-1:] in (["id"], ["name"])
            and _has_same_words("_".join(words[:-1]), each.name)
            and isinstance(each, Reference)
        ]
        return fitting[0] if len({each.name for each in fitting}) == 1 else None

    def _unknown(self, name: str, known: Sequence[str]) -> Problem:
        words, known = " ".join(parts_of(name)), list(dict.fromkeys(known))
        closeness = likeness(self._linked.lexicon, [words], known)[0]
        nearest = [known[place] for place in (-closeness).argsort(kind="stable")[:_NEAREST]]
        asked = [word.text for word in self._linked.content if _is_in(word.text, name)]
        note = f"There is no {name}." if not asked else ""
        if len(known) and closeness.max() >= _SYNONYM:
            note = f"For {words}, use {nearest[0]}."
        return Problem(f"The graph has nothing called {words!r}.", note, asked[0] if asked else "", nearest)


def _is_in(word: str, name: str) -> bool:
    return any(is_form_of(word, part) for part in parts_of(name))


def _has_same_words(first: str, second: str) -> bool:
    own, other = parts_of(first), parts_of(second)
    return len(own) == len(other) and all(map(is_form_of, own, other, strict=True))
