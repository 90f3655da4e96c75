"""The checks for SQL that a model wrote for the graph's own tables, with the tool `query`."""

import sqlglot
from sqlglot import exp

from graphwright.graph.names import fold
from graphwright.queries.syntax import literal
from graphwright.questions.linking import Linked
from graphwright.questions.schema import Field, Schema


def places_in_words(linked: Linked) -> list[str]:
    return [f"{literal(place.value)} is in {_column(place.field)}." for place in linked.likeliest_places]


def objections(sql: str, schema: Schema) -> list[str]:
    """Joins that follow no key, and values that are sought where they are not. The engine finds other faults."""
    try:
        tree = sqlglot.parse_one(sql, read="duckdb")
    except sqlglot.errors.SqlglotError, RecursionError:
        return []
    found = []
    for test in tree.find_all(exp.EQ, exp.NEQ, exp.In):
        if field := _field(test.this, schema):
            others = test.expressions if isinstance(test, exp.In) else [test.expression]
            found += [_misplaced(field, each.name, schema) for each in others if each.is_string]
            is_join = isinstance(test.find_ancestor(exp.Join, exp.Select), exp.Join)
            if is_join and others and (other := _field(others[0], schema)):
                found.append(_misjoined(field, other, schema))
    return list(dict.fromkeys(filter(None, found)))


def _column(field: Field) -> str:
    return f"{field.entity.table}.{field.column}"


def _field(node: exp.Expr | None, schema: Schema) -> Field | None:
    select = node.parent_select if isinstance(node, exp.Column) else None
    if node is None or select is None or select.root().find(exp.With):
        return None
    sources = [each.this for each in (select.args.get("from_"), *(select.args.get("joins") or ())) if each]
    qualifier = node.text("table").lower()
    tables = [each.name.lower() for each in sources if qualifier in ("", each.alias_or_name.lower())]
    fields = [
        each
        for each in schema.fields()
        if each.entity.table.lower() in tables
        and not each.entity.condition
        and each.column.lower() == node.name.lower()
    ]
    return fields[0] if len(fields) == 1 else None


def _misplaced(field: Field, text: str, schema: Schema) -> str:
    if field.is_key or field.type in ("date", "truth") or text in field.spellings.get(fold(text), ()):
        return ""
    holding = [each for each in (field, *schema.fields()) if not each.is_key and fold(text) in each.spellings]
    if not holding:
        return ""  # then there truly are none
    spelled = literal(holding[0].spellings[fold(text)][0])
    return f"{_column(field)} is never {literal(text)}, but {_column(holding[0])} has {spelled}."


def _misjoined(first: Field, second: Field, schema: Schema) -> str:
    keys = [each for each in schema.references if each.columns and each.own_field]
    targets = [
        {each.target for each in keys if each.own_field is field} | ({field.entity} if field.is_key else set())
        for field in (first, second)
    ]
    pair = {(first.entity, first.column), (second.entity, second.column)}
    is_declared = any(
        pair == {(each.source, each.columns[0]), (each.target, each.columns[1])} for each in keys if each.columns
    )
    if is_declared or targets[0] & targets[1] or not all(targets) or "_id" in (first.column, second.column):
        return ""
    known = [
        f"{each.source.table}.{each.columns[0]} = {each.target.table}.{each.columns[1]}"
        for each in keys
        if each.columns and {each.source, each.target} & {first.entity, second.entity}
    ]
    return f"{_column(first)} and {_column(second)} are keys of different tables. These join: {'; '.join(known[:10])}."
