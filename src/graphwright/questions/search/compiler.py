"""From a chain of steps to SQL."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphwright.graph.selection import column_named
from graphwright.graph.snapshot import Snapshot
from graphwright.queries.catalog import catalog_of
from graphwright.queries.syntax import as_typed, literal
from graphwright.queries.table import Table
from graphwright.questions.search.steps import About, Follow, LinkQuery, NodeQuery, OfKind, Others, Step

_CLOSE_IN_MEANING = 0.7  # of the best match's cosine
_MOST_CLOSE = 10
_MOST_LISTED = 50
_MOST_EVIDENCE = 100


@dataclass(frozen=True)
class Compiled:
    sql: str
    about: str  # gives the nodes that the answer rests on
    evidence: str = ""  # gives the links that lead to those nodes


class Compiler:
    """Each step becomes a table of ids in a WITH clause."""

    def __init__(self, graph: Snapshot) -> None:
        self._graph, self._catalog = graph, catalog_of(graph)
        self._nodes, self._links = self._catalog.nodes.name, self._catalog.links.name
        self._tables: list[str] = []

    def rows_after(self, start: Sequence[int] | None, steps: Sequence[Step]) -> str:
        """For the search, which tries each step."""
        return self._whole(f"SELECT _row FROM {self._nodes} WHERE {self._chain(start, steps)[-1]}")

    def node_query(self, query: NodeQuery) -> Compiled:
        start = None if query.start is None else [self._graph.names.find(name) for name in query.start]
        kept = self._chain(start, query.steps)
        rows = f"FROM {self._nodes} WHERE {kept[-1]}"
        texts = [step.text for step in query.steps if isinstance(step, About)]
        score = _similarity(texts[-1]) if texts else ""
        ranked = f"{rows} ORDER BY {score and f'{score} DESC, '}_row"
        if query.attribute:
            sql = f"SELECT id, name, {_column(self._catalog.nodes, query.attribute)} {rows} ORDER BY _row"
        elif query.report in ("count", "exists"):
            sql = f"SELECT count(*){' > 0' if query.report == 'exists' else ''} {rows}"
        else:
            sql = f"SELECT id, name{score and f', {score} AS score'} {ranked}"
        return Compiled(self._whole(sql), self._whole(f"SELECT id {ranked}"), self._evidence(query.steps, kept))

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
        rows = f"FROM {self._links} WHERE {_link_test(query.relation, *tests)}"
        value = f", {_column(self._catalog.links, query.attribute)} AS value" if query.attribute else ""
        sql = listing = f"SELECT *{value} {rows}"
        if query.report in ("count", "exists"):
            sql = f"SELECT count(*){' > 0' if query.report == 'exists' else ''} {rows}"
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
            kept.append(self._step(step, kept[-1], kept[0]))
        return kept

    def _step(self, step: Step, kept: str, start: str) -> str:
        nodes = f"SELECT id FROM {self._nodes} WHERE {kept}"
        match step:
            case Follow():
                return f"id IN {self._table(self._follow(step, self._table(nodes)))}"
            case OfKind():
                return _both(kept, f"id IN (SELECT _id FROM {as_typed(self._catalog.of_kind(step.kind).name)})")
            case Others():
                return _both(kept, f"NOT {start}")
        score = _similarity(step.text)
        close = f"{score} >= least(max({score}) OVER (), {_CLOSE_IN_MEANING} * max({score}) OVER ())"
        return f"id IN {self._table(f'{nodes} QUALIFY {close} ORDER BY {score} DESC, _row LIMIT {_MOST_CLOSE}')}"

    def _follow(self, step: Follow, starts: str) -> str:
        table, near, far = self._way(step)
        if step.hops == 1:
            pairs = f"FROM {table} WHERE {_link_test(step.relation, f'{near} IN {starts}')}"
        else:
            each = ", each := true" if step.exactly or step.shared else ""
            pairs = (
                f"FROM reach({starts}, {step.hops}, {literal(step.relation)}, direction := '{step.direction}'{each})"
            )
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
                links = f"FROM {table} WHERE {_link_test(step.relation, left, f'{far} IN {reached}')}"
                used.append(f"SELECT _link {links}")
                reached = f"(SELECT {near} {links})"
        return (
            self._whole(
                f"SELECT source FROM {self._links} WHERE _link IN ({' UNION '.join(used)}) LIMIT {_MOST_EVIDENCE}"
            )
            if used
            else ""
        )

    def _among(self, rows: Sequence[int]) -> str:
        ids = self._catalog.layout.cells.ids(np.array(rows, dtype=np.int64)).values.to_list()
        if 0 < len(ids) <= _MOST_LISTED:
            return f"({', '.join(map(literal, ids))})"
        kind = "BIGINT" if ids and isinstance(ids[0], int) else "VARCHAR"
        return f"(SELECT unnest(from_json({literal(json.dumps(ids))}, '[\"{kind}\"]')))"


def _both(first: str, second: str) -> str:
    return second if first == "true" else f"{first} AND {second}"


def _link_test(relation: str | None, *others: str) -> str:
    return " AND ".join([*([f"relation = {literal(relation)}"] if relation else []), *others]) or "true"


def _similarity(text: str) -> str:
    return f"similarity(id, {literal(text)})"


def _column(table: Table, name: str) -> str:
    """The graph's own attributes come first."""
    known = {attribute: column for column in table.visible for attribute in column.attributes}
    usual = (each for each in table.columns.values() if each.is_measure or not (each.hidden or each.attributes))
    known |= {column.name: column for column in usual if column.name not in known and column.role != "id"}
    return as_typed(known[column_named(known, name, table.of.removesuffix("s"))].name)
