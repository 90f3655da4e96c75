"""No query can change, read or hold on to anything but the graph."""

from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest

import graphwright as gw


@pytest.fixture
def graph():
    return gw.Graph(nx.path_graph(3)).copy()


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM nodes",
        "CREATE TABLE more AS SELECT 1",
        "SELECT 1; SELECT 2",
        "SELECT 1; DROP TABLE nodes",
        "WITH gone AS (DELETE FROM nodes RETURNING *) SELECT * FROM gone",
        "SELECT (WITH gone AS (DELETE FROM nodes RETURNING id) SELECT max(id) FROM gone)",
        "COPY nodes TO '{out}'",
        "ATTACH '{out}' AS other",
        "INSTALL httpfs",
        "SET enable_external_access = true",
        "CALL enable_logging()",
        "EXPLAIN ANALYZE DELETE FROM nodes",
        "SELECT * FROM '{secret}'",
        "SELECT * FROM read_text('{secret}')",
        "SELECT (SELECT count(*) FROM read_csv('{secret}'))",
        "SELECT * FROM query('FROM read_text(''{secret}'')')",
        "SELECT * FROM glob('*')",
        "SELECT * FROM duckdb_settings()",
        "SELECT * FROM information_schema.tables",
        "SELECT current_setting('secret_directory')",
        "SELECT ?",
        "SELECT " + "(1 + " * 900 + "x" + ")" * 900,
        "SELECT '\ud800'",
    ],
    ids=lambda sql: ascii(sql[:40]),
)
def test_it_is_refused(graph, sql, write, tmp_path):
    secret = write("secret.csv", "a\nswordfish\n")
    with pytest.raises(gw.InputError) as refusal:
        gw.query(graph, sql.format(secret=secret, out=tmp_path / "out"))
    assert "swordfish" not in str(refusal.value)
    assert not (tmp_path / "out").exists()
    assert gw.query(graph, "SELECT count(*) FROM nodes").rows == [[3]]


@pytest.mark.parametrize(
    ("sql", "limits", "message"),
    [
        (
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
            {"timeout": 0.5},
            "0.5 seconds",
        ),
        ("SELECT sleep_ms(600000)", {"timeout": 0.5}, "0.5 seconds"),
        ("SELECT length(repeat('x', 2000000000))", {"memory": 0.1}, "0.1 GB of memory"),
        ("SELECT len(list(i)) FROM range(1000000000) n(i)", {"memory": 0.1}, "0.1 GB of memory"),
        ("SELECT * FROM range(1000000000000)", {"max_rows": 10}, "limit of 10 rows"),
    ],
)
def test_a_limit_ends_in_a_message_and_the_next_query_runs(graph, sql, limits, message):
    with pytest.raises(gw.InputError, match=message):
        gw.query(graph, sql, **limits)
    assert gw.query(graph, "SELECT count(*) FROM links").rows == [[2]]


def test_graphs_and_threads_keep_apart():
    graphs = [gw.Graph(nx.path_graph(size)).copy() for size in range(1, 8)]
    with ThreadPoolExecutor(3) as pool:
        counts = pool.map(lambda graph: gw.query(graph, "SELECT count(id) FROM nodes").rows[0][0], graphs * 3)
    assert list(counts) == [*range(1, 8)] * 3
