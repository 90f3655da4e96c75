"""Running one query on a graph."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import Indices
from graphwright.graph.selection import some
from graphwright.graph.snapshot import Snapshot
from graphwright.queries import dialects, subjects
from graphwright.queries.binder import ONLY_SELECT, Binder, Scope, Use
from graphwright.queries.catalog import Catalog, catalog_of
from graphwright.queries.engine import Engine, engine_for
from graphwright.queries.functions import MOST_PAIRS, Functions, Similarity, is_graph_function
from graphwright.queries.process import EngineError, Limits
from graphwright.queries.rewrites import Rewriter
from graphwright.queries.syntax import Node, become, identifier, literal, walk
from graphwright.queries.table import LINK_ROW, Column

LONGEST_QUERY = 20_000_000  # characters
_TRACED = "_traced"
_MOST_UNGROUPED = 200


class Rows(NamedTuple):
    columns: list[str]
    rows: list[Sequence[Any]]
    nodes: list[int]  # that the rows are about
    links: list[int]  # that they came from, where that was asked for
    naming: list[int]  # the places of the columns that say which node a row is about
    notes: list[str]
    reads_links: bool


def run(graph: Snapshot, sql: str, limits: Limits, similarity: Similarity, trace_links: bool = False) -> Rows:
    if len(sql) > LONGEST_QUERY:
        raise InputError(f"The query is longer than the limit of {LONGEST_QUERY:,} characters.")
    if "\0" in sql or sql != sql.encode(errors="replace").decode():
        raise InputError("The query holds a character that is not text.")
    catalog = catalog_of(graph)
    if re.fullmatch(r"(?i)\s*show\s+(all\s+)?tables[\s;]*", sql):
        listing = [(table.name, table.of, ", ".join(each.name for each in table.visible)) for table in catalog.tables]
        return Rows(["name", "holds", "columns"], list(listing), [], [], [], [], reads_links=False)
    with engine_for(catalog, limits) as engine:
        query = _Query(sql, catalog, engine, limits, similarity)
        try:
            return query.run(trace_links)
        except EngineError as error:
            raise InputError(query.explained(error)) from None
        except RecursionError:
            raise InputError("The query is nested too deeply.") from None
        finally:
            query.clean_up()


class _Query:
    def __init__(self, sql: str, catalog: Catalog, engine: Engine, limits: Limits, similarity: Similarity) -> None:
        self._sql = dialects.respelled(sql, catalog)
        self._catalog, self._engine, self._limits = catalog, engine, limits
        self._functions = Functions(catalog, limits, similarity, self._nodes_of)
        self._binder = Binder(catalog, self._functions.reach_table)
        self._provided: dict[Use, list[Column]] = {}

    def run(self, trace_links: bool) -> Rows:
        statements = self._engine.parse(self._sql)
        if len(statements) != 1:
            raise InputError(ONLY_SELECT if statements else "The query is empty.")
        tree, binder = statements[0], self._binder
        outputs = binder.query(tree)
        unnamed = [(each, json.dumps(each)) for each in _first_select(tree)["select_list"] if not each["alias"]]
        dialects.translate(binder, self._engine, self._catalog.from_sqlite)
        rewriter = Rewriter(self._sql, self._catalog, self._engine, binder)
        rewriter.rewrite()
        for node, _ in binder.expressions:
            if is_graph_function(node):
                self._functions.replace_call(node, binder, self._engine)
        self._name_as_written(unnamed)
        traced = subjects.traced_columns(tree, binder.scopes[id(tree)], trace_links)
        self._trace(tree, traced)
        self._provide(binder.uses)
        names, rows = self._select(tree, self._limits.rows, "Add a LIMIT, or raise --max-rows.")
        width = len(names) - len(traced)
        nodes, links = self._traced_rows(rows, width, [column for column, _ in traced])
        origins = subjects.origins_of(names[:width], outputs)
        read = [column for columns in self._provided.values() for column in columns]
        computed = [column for table in self._functions.tables for column in table.visible if column.name == "_value"]
        return Rows(
            columns=[re.sub(r"\b_date\(", "date(", name.replace("count_star()", "count(*)")) for name in names[:width]],
            rows=[row[:width] for row in rows] if traced else rows,
            nodes=nodes or subjects.nodes_shown(self._catalog.graph, origins, rows),
            links=links,
            naming=[place for place, origin in enumerate(origins) if origin and origin.column.role != "value"],
            notes=list(
                dict.fromkeys(filter(None, [*rewriter.notes, *(each.typed.caveat for each in (*read, *computed))]))
            ),
            reads_links=self._functions.reads_links
            or any(use.table.of == "links" for use in binder.uses)
            or any(column.is_measure for column in read),
        )

    def clean_up(self) -> None:
        for table in self._functions.tables if self._engine.is_running else ():
            self._engine.drop(table)

    def explained(self, error: EngineError) -> str:
        message = re.split(r"\s*Candidate (?:bindings|functions)", str(error))[0].strip()
        if error.details.get("error_type") == "not implemented":
            return f"{ONLY_SELECT} A PIVOT must list its values." if "pivot" in self._sql.lower() else ONLY_SELECT
        for node, scope in self._binder.unknown:
            if (name := ".".join(node.get("column_names", []))) and identifier(name.rpartition(".")[2]) in message:
                tables = {each.alias or "the subquery": [name for name, _ in each.outputs] for each in scope.sources}
                listed = "".join(f" {alias} has: {some(names)}." for alias, names in tables.items() if names)
                return f"No column is called {name}.{listed or ' Text goes in single quotes.'}"
        return f"The query failed: {' '.join(message.split())[:600]}"

    def _name_as_written(self, items: list[tuple[Node, str]]) -> None:
        """A column without an alias is called after its expression, which a rewrite must not change."""
        for item, before in items:
            if item["class"] != "STAR" and json.dumps(item) != before:
                alone = self._engine.template("SELECT 1") | {"select_list": [json.loads(before)]}
                item["alias"] = self._engine.render(alone).removeprefix("SELECT ")

    def _trace(self, tree: Node, traced: list[tuple[Column, Use]]) -> None:
        for column, use in traced:
            item = self._engine.template(f"SELECT x AS {_TRACED}")["select_list"][0]
            self._binder.redirect(item, column, use)
            tree["select_list"].append(item)

    def _traced_rows(self, rows: list[Sequence[Any]], width: int, traced: list[Column]) -> tuple[list[int], list[int]]:
        def found(of_links: bool) -> list[int]:
            places = [width + place for place, each in enumerate(traced) if (each.name == LINK_ROW) == of_links]
            return list(dict.fromkeys(row[place] for row in rows for place in places if row[place] is not None))

        return found(of_links=False), found(of_links=True)

    def _provide(self, uses: Sequence[Use]) -> None:
        """Each table becomes a subquery of just the columns that are read there, and `*` leaves out the hidden ones."""
        self._binder.note_needs()
        for use in (each for each in uses if each not in self._provided):
            columns = [each for each in use.table.visible if use.whole or each in use.needed]
            columns += [each for each in use.needed if each.hidden]
            columns = columns or [use.table.own_rows]
            if any(column.is_measure for column in columns):
                self._functions.check_time()
            subquery = self._engine.template(f"SELECT * FROM ({self._engine.provide(use.table, columns)})")[
                "from_table"
            ]
            kept = {key: use.node[key] for key in ("sample", "column_name_alias")}
            use.node["alias"] = use.alias
            become(use.node, subquery | kept)
            self._provided[use] = columns
            for star, starred in self._binder.stars:
                if use in starred and not star["expr"]:
                    hidden = (each.name for each in columns if each.hidden)
                    names = {"catalog": "", "schema": "", "table": use.alias}
                    star["qualified_exclude_list"] += [names | {"column": name} for name in hidden]

    def _select(self, tree: Node, most: int, advice: str) -> tuple[list[str], list[Sequence[Any]]]:
        sql = self._engine.render(tree)
        for _ in range(_MOST_UNGROUPED):
            try:
                names, rows = self._engine.select(sql, most + 1)
            except EngineError as error:
                if "must appear in the GROUP BY" not in str(error) or "location" not in error.details:
                    raise
                sql = _with_one_value(sql, error)
                continue
            if len(rows) > most:
                raise InputError(f"The query gives more than the limit of {most:,} rows. {advice}")
            return names, rows
        raise InputError("Too many of the query's columns are neither grouped by nor summed up.")

    def _nodes_of(self, subquery: Node, scope: Scope) -> list[Indices]:
        """Runs an argument of `reach`. A row that lacks a node is left out."""
        tree, graph = subquery["subquery"]["node"], self._catalog.graph
        outer = self._engine.template("SELECT * FROM (SELECT 1)")
        outer["from_table"]["subquery"]["node"] = tree
        outer["cte_map"]["map"] = [entry for entry, _ in scope.tables.values() if entry]
        inside = {id(each) for each in walk(outer)}
        self._provide([use for use in self._binder.uses if id(use.node) in inside])
        names, rows = self._select(outer, MOST_PAIRS, "Give `reach` fewer.")
        rows = [row for row in rows if None not in row]
        columns = []
        for place, origin in enumerate(subjects.origins_of(names, self._binder.scopes[id(tree)].outputs)):
            values = [row[place] for row in rows]
            found = subjects.nodes_with(origin.column, values) if origin and origin.column.role == "key" else None
            if found is None:
                known = subjects.rows_by_id(graph)
                found = np.array(
                    [known[each] if each in known else graph.names.find(each, guess=False) for each in values],
                    dtype=np.int64,
                )
            columns.append(found)
        return columns


def _first_select(tree: Node) -> Node:
    """The one that names the result's columns."""
    return tree if tree["type"] == "SELECT_NODE" else _first_select(tree["children"][0])


def _with_one_value(sql: str, error: EngineError) -> str:
    """Other databases let a column stand beside the key that it depends on. Here that it does is checked."""
    (start, length), text = json.loads(error.details["location"]), sql.encode()
    column = text[start : start + length].decode()
    complaint = f"{column} has several values in one group. Add it to GROUP BY, or use an aggregate such as arg_max."
    is_traced = text[start + length :].startswith(f" AS {_TRACED}".encode())
    one = "NULL" if is_traced else f"_only({column}, {literal(complaint)})"
    return text[:start].decode() + one + text[start + length :].decode()
