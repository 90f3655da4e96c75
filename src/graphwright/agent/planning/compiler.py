"""From a chain of steps to SQL."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphwright.agent.planning.conditions import condition, spellings_of
from graphwright.agent.planning.steps import About, Filter, Follow, LinkedTo, LinkQuery, NodeQuery, Property, Rank, Step
from graphwright.graph.measures import MEASURES
from graphwright.graph.selection import column_named, values_in
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.typed import Typed
from graphwright.queries.catalog import catalog_of
from graphwright.queries.syntax import as_typed, literal
from graphwright.queries.table import Table

_CLOSE_IN_MEANING = 0.7  # of the best match's cosine
_MOST_CLOSE = 10
_MOST_LISTED = 50
_MOST_EVIDENCE = 100
_AGGREGATES = {"mean": "avg"}

Value = tuple[str, Typed | None]  # an expression, and the column that it reads unless it is a measure


@dataclass(frozen=True)
class Compiled:
    sql: str
    about: str  # gives the nodes that the answer rests on
    evidence: str = ""  # gives the links that lead to those nodes
    hint: str = ""  # what would have matched, for a value that nothing has


class Compiler:
    """Each step becomes a table of ids in a WITH clause."""

    def __init__(self, graph: Snapshot) -> None:
        self._graph, self._catalog = graph, catalog_of(graph)
        self._nodes, self._links = self._catalog.nodes.name, self._catalog.links.name
        self._tables: list[str] = []
        self._hint = ""

    def rows_after(self, start: Sequence[int] | None, steps: Sequence[Step]) -> str:
        """For the search, which tries each step."""
        return self._whole(f"SELECT _row FROM {self._nodes} WHERE {self._chain(start, steps)[-1]}")

    def node_query(self, query: NodeQuery) -> Compiled:
        start = None if query.start is None else [self._graph.names.find(name) for name in query.start]
        kept = self._chain(start, query.steps)
        rows = f"FROM {self._nodes} WHERE {kept[-1]}"
        last = next((step for step in reversed(query.steps) if not isinstance(step, Filter | LinkedTo)), None)
        score, order = self._score(last) if isinstance(last, Rank | About) else ("", "")
        ranked = f"{rows} ORDER BY {order and f'{score} {order}, '}_row"
        listing = f"SELECT id, name{score and f', {score} AS score'} {ranked}"
        if query.report == "values" and query.of:
            sql = f"SELECT id, name, {self._property(query.of)[0]} {rows} ORDER BY _row"
        elif query.group_by or query.of:
            sql = self._summary(query.report, self._property(query.of) if query.of else None, rows, query.group_by)
        else:
            sql = {"exists": f"SELECT count(*) > 0 {rows}", "count": f"SELECT count(*) {rows}"}.get(
                query.report, listing
            )
        about = self._whole(f"SELECT id {ranked}")
        return Compiled(self._whole(sql), about, self._evidence(query.steps, kept), self._hint)

    def link_query(self, query: LinkQuery) -> Compiled:
        source, target = (name and self._among([self._graph.names.find(name)]) for name in (query.source, query.target))
        ways = (
            [("source", "target"), ("target", "source")]
            if query.either_way or not self._graph.directed
            else [("source", "target")]
        )
        ends = [
            " AND ".join(f"{column} IN {node}" for column, node in zip(way, (source, target), strict=True) if node)
            for way in ways
        ]
        tests = [f"({' OR '.join(ends)})"] if source or target else []
        rows = f"FROM {self._links} WHERE {self._link_test(query.relation, query.where, *tests)}"
        column = self._column(self._catalog.links, query.attribute) if query.attribute else None
        if column and query.report in ("highest", "lowest"):
            rows += f" AND {_ranked(column[0], 'DESC' if query.report == 'highest' else 'ASC', query.keep)}"
            rows += f" ORDER BY {column[0]} {'DESC' if query.report == 'highest' else 'ASC'}, _link"
        listing = f"SELECT *{f', {column[0]} AS value' if column else ''} {rows}"
        if query.report in ("count", "exists"):
            sql = f"SELECT count(*){' > 0' if query.report == 'exists' else ''} {rows}"
        else:
            sql = self._summary(query.report, column, rows) if query.report in ("sum", "mean", "median") else listing
        pairs = f"SELECT source, target {rows}"
        about = (
            f"SELECT id FROM {self._nodes} WHERE id IN (SELECT unnest([source, target]) FROM ({pairs})) ORDER BY _row"
        )
        return Compiled(sql, about, f"{listing} LIMIT {_MOST_EVIDENCE}")

    def _whole(self, select: str) -> str:
        tables = ",\n".join(f"step{number} AS ({each})" for number, each in enumerate(self._tables, start=1))
        return f"WITH {tables}\n{select}" if tables else select

    def _table(self, select: str) -> str:
        self._tables.append(select)
        return f"(FROM step{len(self._tables)})"

    def _chain(self, start: Sequence[int] | None, steps: Sequence[Step]) -> list[str]:
        """The test of a node that keeps it, at the start and after each step."""
        kept = ["true" if start is None else f"id IN {self._among(start)}"]
        for step in steps:
            kept.append(self._step(step, kept[-1]))
        return kept

    def _step(self, step: Step, kept: str) -> str:
        nodes = f"SELECT id FROM {self._nodes} WHERE {kept}"
        match step:
            case Follow():
                return f"id IN {self._table(self._follow(step, self._table(nodes)))}"
            case Filter():
                return _both(kept, self._filter(step))
            case LinkedTo():
                other = self._among([self._graph.names.find(step.node)])
                linked = f"(SELECT target FROM {self._catalog.both_ways.name} WHERE source IN {other})"
                return _both(kept, f"id NOT IN {linked} AND id NOT IN {other}" if step.negate else f"id IN {linked}")
            case Rank():
                return f"id IN {self._table(f'{nodes} AND {_ranked(*self._score(step), step.keep)}')}"
        score = self._score(step)[0]
        close = f"{score} >= least(max({score}) OVER (), {_CLOSE_IN_MEANING} * max({score}) OVER ())"
        return f"id IN {self._table(f'{nodes} QUALIFY {close} ORDER BY {score} DESC, _row LIMIT {_MOST_CLOSE}')}"

    def _follow(self, step: Follow, starts: str) -> str:
        table, near, far = self._way(step)
        test = self._link_test(step.relation, step.where)
        if step.hops == 1:
            pairs = f"FROM {table} WHERE {_both(test, f'{near} IN {starts}')}"
        else:
            links = (
                f"links := (SELECT source, target FROM {self._links} WHERE {test})"
                if step.where
                else literal(step.relation)
            )
            each = ", each := true" if step.exactly or step.shared else ""
            pairs = f"FROM reach({starts}, {step.hops}, {links}, direction := '{step.direction}'{each})"
            pairs += f" WHERE hops = {step.hops}" if step.exactly else ""
            near, far = "start", "id"
        if step.shared:
            return (
                f"SELECT {far} {pairs} GROUP BY {far} HAVING count(DISTINCT {near}) = (SELECT count(*) FROM {starts})"
            )
        return f"SELECT {far} {pairs}"

    def _way(self, step: Follow) -> tuple[str, str, str]:
        """The table of links, and its columns for the end that is left and the end that is reached."""
        if step.direction == "both" or not self._graph.directed:
            return self._catalog.both_ways.name, "source", "target"
        return (self._links, "source", "target") if step.direction == "out" else (self._links, "target", "source")

    def _evidence(self, steps: Sequence[Step], kept: list[str]) -> str:
        """Found by going back from the answer."""
        reached, used = f"(SELECT id FROM {self._nodes} WHERE {kept[-1]})", []
        for step, before in reversed(list(zip(steps, kept, strict=False))):
            if isinstance(step, Follow) and step.hops > 1:
                break
            if isinstance(step, Follow):
                table, near, far = self._way(step)
                left = f"{near} IN (SELECT id FROM {self._nodes} WHERE {before})"
                links = f"FROM {table} WHERE {self._link_test(step.relation, step.where, left, f'{far} IN {reached}')}"
                used.append(f"SELECT _link {links}")
                reached = f"(SELECT {near} {links})"
            elif isinstance(step, LinkedTo):
                other = self._among([self._graph.names.find(step.node)])
                used.append(
                    f"SELECT _link FROM {self._catalog.both_ways.name} WHERE source IN {other} AND target IN {reached}"
                )
        return (
            self._whole(
                f"SELECT source FROM {self._links} WHERE _link IN ({' UNION '.join(used)}) LIMIT {_MOST_EVIDENCE}"
            )
            if used
            else ""
        )

    def _summary(self, report: str, of: Value | None, rows: str, group_by: str | None = None) -> str:
        values = [each for each in (of, self._property(Property(group_by)) if group_by else None) if each]
        columns = [sql for sql, _ in values]
        if lists := [sql for sql, column in values if column and column.values.dtype.is_nested()]:
            for sql in dict.fromkeys(lists):  # a list counts once for each of its items
                rows = f"FROM (SELECT * REPLACE (unnest({sql}) AS {sql}) {rows}) WHERE true"
        if report == "commonest":
            top = "QUALIFY rank() OVER (ORDER BY count(*) DESC) = 1"
            return f"SELECT {columns[0]} {rows} AND {columns[0]} IS NOT NULL GROUP BY 1 {top} ORDER BY 1"
        if group_by:
            figure = f"{_AGGREGATES.get(report, report)}({columns[0]})" if of else "count(*)"
            return f"SELECT {columns[-1]}, {figure} {rows} AND {columns[-1]} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
        if report == "count":
            return (
                f"SELECT count(DISTINCT {columns[0]}), list(DISTINCT {columns[0]}) {rows} AND {columns[0]} IS NOT NULL"
            )
        return f"SELECT {_AGGREGATES.get(report, report)}({columns[0]}), count({columns[0]}) {rows}"

    def _filter(self, step: Filter) -> str:
        sql, column = self._property(step.of)
        is_text = column and column.is_text and column.partly is None and isinstance(step.value, str)
        if column and is_text and step.op == "=" and not column.doubt and not spellings_of(column, step.value):
            self._hint = (
                self._hint
                or f"The values of {step.of.name} are: {values_in(column.values.unique(maintain_order=True))}."
            )
        return condition(sql, column, step.op, step.value)

    def _link_test(self, relation: str | None, where: Sequence[Filter], *others: str) -> str:
        tests = [f"relation = {literal(relation)}"] if relation else []
        tests += [condition(*self._column(self._catalog.links, each.of.name), each.op, each.value) for each in where]
        return " AND ".join([*tests, *others]) or "true"

    def _score(self, step: Rank | About) -> tuple[str, str]:
        if isinstance(step, About):
            return f"similarity(id, {literal(step.text)})", "DESC"
        return self._property(step.of)[0], "DESC" if step.order == "highest" else "ASC"

    def _property(self, of: Property) -> Value:
        if of.name in MEASURES and (of.relation or of.weight):
            return f"{of.name}(id, {literal(of.relation)}, {literal(of.weight)})", None
        return self._column(self._catalog.nodes, of.name)

    def _column(self, table: Table, name: str) -> Value:
        """The graph's own attributes come first."""
        known = {attribute: column for column in table.visible for attribute in column.attributes}
        usual = (each for each in table.columns.values() if each.is_measure or not (each.hidden or each.attributes))
        known |= {column.name: column for column in usual if column.name not in known and column.role != "id"}
        column = known[column_named(known, name, table.of.removesuffix("s"))]
        return as_typed(column.name), None if column.is_measure else column.typed

    def _among(self, rows: Sequence[int]) -> str:
        ids = self._catalog.layout.cells.ids(np.array(rows, dtype=np.int64)).values.to_list()
        if 0 < len(ids) <= _MOST_LISTED:
            return f"({', '.join(map(literal, ids))})"
        kind = "BIGINT" if ids and isinstance(ids[0], int) else "VARCHAR"
        return f"(SELECT unnest(from_json({literal(json.dumps(ids))}, '[\"{kind}\"]')))"


def _both(first: str, second: str) -> str:
    return second if first == "true" else f"{first} AND {second}"


def _ranked(sql: str, order: str, keep: int) -> str:
    """The end of a WHERE clause. Those that tie with the last are kept too."""
    return f"{sql} IS NOT NULL QUALIFY rank() OVER (ORDER BY {sql} {order}) <= {keep}"
