"""Repairs to what a draft counts, groups by, ranks by and shows."""

import itertools
import re
from collections.abc import Iterator

from sqlglot import exp

from graphwright.graph.measures import MEASURES
from graphwright.graph.terms import singular, words_in
from graphwright.questions import cues
from graphwright.questions.linking import Linked
from graphwright.questions.schema import Entity, Field
from graphwright.questions.sql.assembler import identity
from graphwright.questions.sql.joins import Hop, Instance
from graphwright.questions.sql.scopes import (
    AGGREGATES,
    COMPARISONS,
    Bound,
    Expression,
    Scope,
    bound_of,
    denoted,
    drop,
    has_aggregate,
    number,
    number_of,
    reference_of,
    row_of,
    shown_in,
)
from graphwright.questions.sql.units import factor_between, unit_named, unit_of
from graphwright.questions.terms import is_form_of, parts_of, spells

_BEFORE_COUNTED = (
    r"how many|numbers? of|count of|count|most|fewest|least"
    r"|(?:more|less|fewer) than \w+|at (?:least|most) \w+|\d+ or \w+"
)
_SPOKEN = 0.5
_LOOKUP_FIELDS = 2  # a code and its description
_PHRASE = 3  # words
_AGE = re.compile(r"\bage\b|\bold\b|\byears? (of|in|at)\b(?! (birth|found))|tenure|seniority|experience")


def phrases_after(linked: Linked, cue: str) -> list[list[str]]:
    """The run of content words that follows each use of a cue."""
    found = []
    for match in re.finditer(rf"\b(?:{cue})\s+(?:(?:the|all|our|of|different|distinct|unique)\s+)*", linked.masked):
        words = [word for word in linked.words if word.start >= match.end()][:_PHRASE]
        run = []
        for word in words:
            if word in linked.content:
                run.append(word.text)
                if singular(word.text) != word.text:  # a plural ends the noun phrase
                    break
            elif linked.masked[word.start] != "§":
                break
        found += [run] if run else []
    return found


def fit_of(phrase: list[str], name: str) -> float:
    """How fully a phrase spells a name: above 1 if it has all of its words."""
    parts = parts_of(name)
    joined = [*phrase, *(first + second for first, second in itertools.pairwise(phrase))]
    places = [next((place for place, word in enumerate(joined) if is_form_of(word, part)), None) for part in parts]
    said = [place for place in places if place is not None]
    return len(said) / len(parts) + 0.1 * len(said) + 0.01 * min(max(said), len(phrase)) if said else 0.0


def entity_named(linked: Linked, phrase: list[str], among: list[Entity]) -> Entity | None:
    best = max(among, key=lambda each: fit_of(phrase, each.name), default=None)
    return best if best and fit_of(phrase, best.name) > 1 else None


def repair_shape(scope: Scope) -> None:
    _show_the_other_end(scope)
    _highest_as_ranking(scope)
    _add_missing_group(scope)
    _settle_groups(scope)
    _settle_counts(scope)
    _repair_direction(scope)
    if scope.outer is None:
        _convert_units(scope)


def _show_the_other_end(scope: Scope) -> None:
    """To show the very name that is looked for, beside a table of links, means those at the other end of the links."""
    tested = [bound_of(each.this) for each in scope.conditions() if isinstance(each, exp.EQ)]
    for item in scope.select.expressions:
        bound = bound_of(item)
        if bound and bound in tested and len(scope.select.expressions) == 1:
            ways = [
                (link, other)
                for link, hop in bound.instance.neighbours.items()
                for other in scope.linked.schema.references_from(link.entity)
                if link.entity.of == "links" and other is not hop.reference and other.target is bound.instance.entity
            ]
            if len(ways) == 1:
                item.replace(Bound(scope.follow(ways[0][0], Hop(ways[0][1], True)), bound.field).column())


def _highest_as_ranking(scope: Scope) -> None:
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


def _add_missing_group(scope: Scope) -> None:
    select, linked = scope.select, scope.linked
    parts = [*select.expressions, *scope.orders, *scope.conditions("having")]
    if scope.groups or not any(map(has_aggregate, parts)):
        return
    groups = [each.copy() for each in select.expressions if not has_aggregate(each) and scope.used_in(each)]
    cue = (
        "each|per|every"
        if linked.says(cues.SUPERLATIVE) or linked.says(r"\w+(ed|en|t) by|by §+")
        else "each|per|every|by"
    )
    for phrase in phrases_after(linked, cue) if not groups and scope.outer is None else ():
        is_summed_up = any(fit_of(phrase, each.name) > 1 for each in shown_in(select))
        if not is_summed_up and (found := _group_for(scope, phrase)):
            groups = [found]
    if not groups and scope.outer is None and scope.orders and linked.says(r"^\W*who"):
        named = [each for each in scope.instances if each.entity.label and each not in scope.used_in(*parts)]
        groups = [Bound(each).column() for each in named] if len(named) == 1 else []
    if groups:
        select.set("group", exp.Group(expressions=groups))


def _group_for(scope: Scope, phrase: list[str]) -> Expression | None:
    schema = scope.linked.schema
    fields = [each for each in schema.fields() if not each.is_key and fit_of(phrase, each.name) > 1]
    if entity := entity_named(scope.linked, phrase, schema.shown):
        return Bound(scope.instance_of(entity)).column() if entity is not scope.root.entity else None
    if fields:
        field = min(fields, key=lambda each: scope.distance_to(each.entity))
        return Bound(scope.instance_of(field.entity), field).column()
    return None


def _settle_groups(scope: Scope) -> None:
    """A group that stands for a row is that row, whatever column the draft took for it. So namesakes stay apart."""
    groups: list[Expression] = []
    for group in scope.groups:
        bound = bound_of(group)
        is_row = bound and denoted(scope, bound) and not (bound.field and _is_a_category(scope, bound.field))
        groups.append(identity(row_of(scope, bound)) if bound and is_row else group)
    rows = [bound.instance for bound in map(bound_of, groups) if bound and bound.field is None]
    if len(set(rows)) > 1:  # to group by what is counted as well would make every count 1
        shown = scope.used_in(*(each for each in scope.select.expressions if not has_aggregate(each)))
        wanted = [
            row
            for row in rows
            if any(row.reaches_one(each) or (each.reaches_one(row) and each.entity.of == "links") for each in shown)
        ]
        counted = entity_named(
            scope.linked, next(iter(phrases_after(scope.linked, _BEFORE_COUNTED)), []), [row.entity for row in rows]
        )
        wanted = [row for row in wanted if row.entity is not counted]
        groups = [
            each
            for each in groups
            if not (bound := bound_of(each)) or bound.field or bound.instance in (wanted or rows)
        ]
    if groups:
        scope.select.set("group", exp.Group(expressions=groups))


def _is_a_category(scope: Scope, field: Field) -> bool:
    """A name that many rows share, or that the question asks about as such."""
    if field is not field.entity.label:
        return False
    is_repeated = 3 * field.values.n_unique() < 2 * len(field.values)
    return is_repeated or bool(scope.linked.says(r"(common|frequent|popular|each|same|per) (\w+ )?names?"))


def _settle_counts(scope: Scope) -> None:
    """Says of each COUNT which rows it counts."""
    phrases = phrases_after(scope.linked, _BEFORE_COUNTED)
    grouped = scope.used_in(*(each for each in scope.groups if (bound := bound_of(each)) and bound.field is None))
    calls = scope.own(exp.Count)
    is_alone = len({each.sql() for each in scope.select.root().find_all(exp.Count)}) == 1
    # Where there are several, each is told by the number that it is compared with.
    own_phrases = {
        id(call): phrases_after(scope.linked, f"{value:g}")
        for call in calls
        if isinstance(call.parent, COMPARISONS) and (value := number_of(call.parent.expression)) is not None
    }
    for call in calls:
        distinct = isinstance(call.this, exp.Distinct)
        bound = bound_of(call.this.expressions[0] if distinct else call.this)
        if (bound and reference_of(scope, bound) and (distinct or scope.linked.says(cues.DIFFERENT))) or (
            bound and not distinct and scope.linked.says(cues.DIFFERENT) and not bound.is_row and not scope.groups
        ):
            call.set("this", exp.Distinct(expressions=[bound.column()]))
        elif (
            call.this is None
            or call.this.is_star
            or call.this.is_int
            or (bound and (bound.is_row or (not distinct and denoted(scope, bound)) or bound.instance in grouped))
        ):
            named = (
                _named_instance(scope, phrases, grouped)
                if is_alone
                else _named_instance(scope, own_phrases.get(id(call), []), grouped)
            )
            own = bound.instance if bound and bound.instance not in grouped else None
            call.set("this", Bound(named or own or _finest(scope, grouped)).column())
    tests = [
        each
        for each in scope.conditions("having")
        if isinstance(each, COMPARISONS) and isinstance(each.left, exp.Count)
    ]
    takes_zero = any(
        isinstance(each, exp.LT | exp.LTE) or (isinstance(each, exp.EQ) and number_of(each.right) == 0)
        for each in tests
    )
    is_fewest = (
        scope.limit
        and scope.orders
        and isinstance(scope.orders[0].this, exp.Count)
        and not scope.orders[0].args.get("desc")
    )
    scope.keeps_empty_groups = bool(grouped and (takes_zero or is_fewest))


def _named_instance(scope: Scope, phrases: list[list[str]], grouped: list[Instance]) -> Instance | None:
    schema = scope.linked.schema
    for phrase in phrases:
        entity = entity_named(scope.linked, phrase, schema.shown)
        own = [each for each in scope.instances if each.entity is entity and each not in grouped]
        if own:
            return own[0]
        is_field = any(fit_of(phrase, each.name) > 1 and not each.is_key for each in scope.root.entity.fields)
        if entity and not is_field and all(each.entity is not entity for each in grouped):
            return scope.instance_of(entity)
    return None


def _finest(scope: Scope, grouped: list[Instance]) -> Instance:
    if not scope.groups:
        return scope.root
    keys = scope.used_in(*scope.groups)
    many = [each for each in scope.instances if each not in grouped and not all(key.reaches_one(each) for key in keys)]
    many = [
        each
        for each in many
        if scope.root in grouped or each is scope.root or scope.linked.support(each.entity.name) >= _SPOKEN
    ]
    if scope.root in many or not many:
        return (
            scope.root
            if scope.root not in grouped
            else next((each for each in scope.instances if each not in grouped), scope.root)
        )
    return max(
        many, key=lambda each: (each.is_listed, scope.linked.support(each.entity.name), len(keys[0].way_to(each)))
    )


def _repair_direction(scope: Scope) -> None:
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


def _convert_units(scope: Scope) -> None:
    """ "In hours" converts a column that is in minutes."""
    said = scope.linked.says(r"in (\w+)\W*$|in (\w+),|how many (\w+)")
    word = next(filter(None, said.groups())) if said else ""
    scale = {"thousands": 1e3, "millions": 1e6, "billions": 1e9}.get(word)
    for item in scope.select.expressions:
        inner = item.left if isinstance(item, exp.Div | exp.Mul) and number_of(item.right) else item
        bound = bound_of(inner.this if isinstance(inner, AGGREGATES) and not isinstance(inner, exp.Count) else inner)
        if bound and bound.field and bound.field.type == "number" and not bound.is_row:
            divisor = factor_between(unit_named(word), unit_of(bound.field.name)) or scale
            if divisor and not any(is_form_of(word, part) for part in parts_of(bound.field.name)):
                item.replace(exp.Div(this=inner.copy(), expression=number(divisor)))
                scope.placed_words.add(word)


def follow_to_any_depth(scope: Scope) -> None:
    """ "Directly or indirectly" repeats the one reference that leads from a table to itself."""
    hops: list[Hop] = [near.neighbours[far] for near, far in scope.root.walk()]
    loops = {each.reference for each in hops if each.start is each.end and each.reference.relation}
    if len(loops) == 1 and scope.linked.says(cues.TRANSITIVE):
        scope.transitive = loops.pop()


def name_the_rows(scope: Scope) -> None:
    """The answer shows names beside keys, what its groups are, and the figure that it is ranked by."""
    items = list(scope.select.expressions)
    names = [*_names_for_keys(scope), *(_group_names(scope) if any(map(has_aggregate, items)) else _subject(scope))]
    ranked = [each.this.copy() for each in scope.orders[:1] if scope.limit or scope.groups]
    tested = [each.left.copy() for each in scope.conditions("having")[:1] if isinstance(each, COMPARISONS)]
    different = {_spelling(each): each for each in (*names, *items, *ranked, *tested)}
    scope.select.set("expressions", list(different.values()))


def _names_for_keys(scope: Scope) -> Iterator[Expression]:
    for bound in filter(None, map(bound_of, scope.select.expressions)):
        is_own_key = bound.field and bound.field.is_key and not scope.linked.says("ids?")
        entity = denoted(scope, bound)
        if (is_own_key or reference_of(scope, bound)) and entity and entity.label:
            yield Bound(row_of(scope, bound), entity.label).column()
        # A code such as "XL" says as much as its description, unless that was asked for.
        key = bound.instance.entity.key
        is_looked_up = bound.field and any(
            each.target is bound.instance.entity and each.own_field for each in scope.linked.schema.references
        )
        is_coded = (
            key
            and not key.hidden
            and key.type == "text"
            and len(bound.instance.entity.fields) <= _LOOKUP_FIELDS + len(MEASURES)
        )
        if (
            is_looked_up
            and is_coded
            and bound.field
            and not all(map(scope.linked.is_spelled, parts_of(bound.field.name)))
        ):
            yield Bound(bound.instance, key).column()


def _group_names(scope: Scope) -> Iterator[Expression]:
    for group in scope.groups:
        bound = bound_of(group)
        if bound is None or bound.field:
            yield group.copy()
            continue
        if bound.instance.entity.label or not _shows(scope, bound.instance):
            yield Bound(bound.instance, bound.shown).column()
        if scope.linked.says("ids?"):
            yield Bound(bound.instance, bound.instance.entity.key).column()


def _shows(scope: Scope, instance: Instance) -> bool:
    shown = (each for each in map(bound_of, scope.select.expressions) if each and each.instance is instance)
    return any(each.is_row or each.field is instance.entity.label for each in shown)


def _subject(scope: Scope) -> Iterator[Expression]:
    """Whose figure it is, where the question asks "who?", or for the highest."""
    shown = [each for each in map(bound_of, scope.select.expressions) if each]
    if scope.groups or not scope.root.entity.label or _shows(scope, scope.root):
        return
    is_named = any(denoted(scope, each) or (each.field and scope.linked.is_spelled(each.field.name)) for each in shown)
    is_ranked = scope.limit and not scope.select.args.get("distinct")
    if is_ranked or (scope.linked.says(r"^\W*(who|which)") and not is_named):
        yield Bound(scope.root, scope.root.entity.label).column()


def _spelling(node: Expression) -> str:
    bound = bound_of(node)
    return f"{bound.instance.alias}.{bound.shown.name}" if bound and bound.shown else node.sql()


def complete_groups(scope: Scope) -> None:
    """What is shown or sorted by beside the figures must be among the groups."""
    if groups := scope.groups:
        shown = [*scope.select.expressions, *(each.this for each in scope.orders)]
        plain = [each for each in shown if not has_aggregate(each) and scope.used_in(each)]
        more = [each.copy() for each in plain if not any(each == other and each.meta == other.meta for other in groups)]
        scope.select.set("group", exp.Group(expressions=[*groups, *more]))


def keep_ties(scope: Scope) -> None:
    """Rows that tie with the last are kept too, as there is no reason to prefer one."""
    select, limit = scope.select, scope.limit
    if limit and scope.orders and not select.args.get("offset") and not select.args.get("distinct"):
        first = scope.orders[0].this
        window = exp.Window(this=exp.Anonymous(this="rank"), order=select.args["order"].copy(), over="OVER")
        known = exp.Not(this=exp.Is(this=first.copy(), expression=exp.Null()))
        select.set(
            "qualify", exp.Qualify(this=exp.and_(exp.LTE(this=window, expression=number(limit)), known, copy=False))
        )
        select.set("limit", None)
