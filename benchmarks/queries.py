"""seconds on a million nodes and five million links, with the graph open, as the median of five turns. graphwright is
timed at `gw.query`, from the text of the query to its rows. pandas has the same two tables, with its default text
type on PyArrow, and picks only the columns that it needs. Results are checked to agree. The first query that names a
column also loads that column into the engine, which is timed apart, as is pandas' reading of the two files.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

import graphwright as gw
from benchmarks.harness import figure, in_turns, table, timed, times
from benchmarks.synthetic import write_links

NODES = 1_000_000


class Job(NamedTuple):
    name: str
    sql: str
    in_pandas: Callable[[pd.DataFrame, pd.DataFrame], float]


def two_hops(nodes: pd.DataFrame, links: pd.DataFrame) -> int:
    ends = links[["source", "target"]]
    first = nodes.loc[nodes.city == "city 7", ["id"]].merge(ends, left_on="id", right_on="source")[["target"]]
    return first.merge(ends, left_on="target", right_on="source").target_y.nunique()


def all_two_hops(_: pd.DataFrame, links: pd.DataFrame) -> int:
    first, second = links.loc[links.relation == "knows", ["target"]], links.loc[links.relation == "likes", ["source"]]
    return len(first.merge(second, left_on="target", right_on="source"))


JOBS = (
    Job(
        "Filter links",
        "SELECT sum(weight) FROM links WHERE relation = 'knows' AND weight > 0.99",
        lambda _, links: links.weight[(links.relation == "knows") & (links.weight > 0.99)].sum(),
    ),
    Job(
        "Filter nodes",
        "SELECT age, id FROM nodes WHERE city = 'city 7' AND age > 80",
        lambda nodes, _: nodes.loc[(nodes.city == "city 7") & (nodes.age > 80), ["age", "id"]].age.sum(),
    ),
    Job(
        "Group links",
        "SELECT avg(weight), count(*), relation FROM links GROUP BY relation",
        lambda _, links: links.groupby("relation").weight.agg(["mean", "size"])["mean"].sum(),
    ),
    Job(
        "Group nodes",
        "SELECT avg(age), count(*), city FROM nodes GROUP BY city",
        lambda nodes, _: nodes.groupby("city").age.agg(["mean", "size"])["mean"].sum(),
    ),
    Job(
        "Two hops from 5,000 nodes",
        "SELECT count(DISTINCT b.target) FROM nodes n JOIN links a ON a.source = n.id "
        "JOIN links b ON b.source = a.target WHERE n.city = 'city 7'",
        two_hops,
    ),
    Job(
        "Two hops over two relations",
        "SELECT count(*) FROM links a JOIN links b ON b.source = a.target "
        "WHERE a.relation = 'knows' AND b.relation = 'likes'",
        all_two_hops,
    ),
)


def measure(data: Path, scratch: Path) -> str:
    random = np.random.default_rng(0)
    write_links(scratch / "edges.csv", NODES, relations=4)
    people = pl.DataFrame(
        {"id": np.arange(NODES), "age": random.integers(18, 90, NODES), "city": random.integers(200, size=NODES)}
    )
    people.with_columns(id=pl.format("n{}", "id"), city=pl.format("city {}", "city")).write_csv(scratch / "nodes.csv")
    opening, graph = timed(gw.load, scratch)
    reading, frames = timed(lambda: [pd.read_csv(scratch / name) for name in ("nodes.csv", "edges.csv")])
    rows = []
    for job in JOBS:
        first = timed(gw.query, graph, job.sql).seconds
        ours, theirs = in_turns(
            {"ours": partial(gw.query, graph, job.sql), "pandas": partial(job.in_pandas, *frames)}, 5
        ).values()
        assert np.isclose(sum(row[0] for row in ours.result.rows), theirs.result), job.name
        rows.append([job.name, ours.seconds, theirs.seconds, times(theirs.seconds / ours.seconds), first])
    files = f"Opening the files takes graphwright {figure(opening)} s, and pandas {figure(reading)} s."
    return f"{table(['Query', 'graphwright', 'pandas', 'Ratio', 'First time'], rows)}\n\n{files}"
