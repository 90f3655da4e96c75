"""Text that spells numbers or dates is ranked as what it spells, and stays as written in the graph."""

from datetime import date, datetime
from decimal import Decimal

import networkx as nx
import pytest
from support.asking import call

import graphwright as gw


def holding(values, name="v"):
    graph = nx.empty_graph(len(values))
    nx.set_node_attributes(graph, dict(enumerate(values)), name)
    return graph


def column(values, expression="v", name="v"):
    return [cell for (cell,) in gw.query(holding(values, name), f"SELECT {expression} FROM nodes").rows]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["$950.50", "$12,000.00", "-$3", "($4.00)", None], [950.5, 12000, -3, -4, None]),
        (["$1,200", "$950"], [1200, 950]),
        (["1.200,50 €", "7,25 €"], [1200.5, 7.25]),
        (["EUR 12", "EUR 5"], [12, 5]),
        (["7%", "100%", "12.5 %"], [7, 100, 12.5]),
        (["12 km", "3.5 km"], [12, 3.5]),
        (["9kg", "100 kg", "0"], [9, 100, 0]),
        (["1 day", "12 days"], [1, 12]),
        (["10.5", "n/a", " 99 ", ""], [10.5, None, 99, None]),
        ([1, "2.5", float("nan")], [1, 2.5, None]),
        ([Decimal("1.5"), 2], [1.5, 2]),
        (["True", "false"], [True, False]),
        (["31/01/2024", "01/02/2024"], [date(2024, 1, 31), date(2024, 2, 1)]),
        (["2024-01-31", "2024-01-31T10:00+02:00"], [datetime(2024, 1, 31), datetime(2024, 1, 31, 8)]),
        ([10**30, -1], [10**30, -1]),
        ([10**400, 1], [10**400, 1]),
        ([[1, 2], 3, None], [[1, 2], [3], None]),
        ([{"a": 1}, "\ud800"], ['{"a": 1}', "?"]),
    ],
)
def test_a_column_is_what_it_spells(written, meant):
    assert column(written) == meant


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("v", ["007", "12"]),
        ("v", ["1.2.3", "1.10.0"]),
        ("v", ["12 Elm", "7 Elm", "3"]),
        ("v", ["12 A", "12"]),
        ("v", ["2.1", "2.10", "3"]),
        ("v", ["8.50", "9", "closed"]),
        ("version", ["1.9", "1.10"]),
        ("BillingPostalCode", ["10115", "75001"]),
        ("area_code", ["212", "415"]),
        ("phone", ["5551234", "5559876"]),
        ("title", ["1917", "300"]),
    ],
)
def test_codes_stay_text(name, values):
    assert column(values, name, name) == values


def test_text_among_numbers_counts_as_missing_where_size_counts():
    graph = holding([9, 100, "unknown", 2.5])
    result = gw.query(graph, "WITH t AS (SELECT v AS w FROM nodes) SELECT max(w), sum(w), count(w) FROM t")
    assert (result.rows, result.notes) == (
        [[100, 111.5, 4]],
        ["Text in v that is no number, such as 'unknown', counts as missing (1 of 4 values)."],
    )
    assert gw.query(graph, "SELECT id FROM nodes WHERE v > 5 ORDER BY v DESC").nodes == [1, 0]
    assert gw.query(graph, "SELECT id FROM nodes WHERE v IN (9, 2.50, 'unknown')").nodes == [0, 2, 3]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT max(v) FROM nodes",
        "SELECT id FROM nodes ORDER BY v",
        "SELECT v AS day FROM nodes ORDER BY 1",
        "SELECT * FROM (SELECT v AS day FROM nodes) ORDER BY ALL",
        "SELECT id FROM nodes WHERE v > '2020-01-01'",
        "SELECT rank() OVER (ORDER BY coalesce(v, '')) FROM nodes",
        "SELECT arg_min(id, v) FROM nodes",
    ],
)
@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["05/06/2021", "10/01/2018"], "the day or the month first"),
        (["$5", "€40"], "mixes"),
        (["900 g", "1 kg"], "mixes g and kg"),
        (["9%", "0.5"], "no unit"),
        (["$5k", "$1.2M"], "no plain"),
    ],
)
def test_what_reads_two_ways_is_never_ranked_as_a_word(sql, values, cause):
    with pytest.raises(gw.InputError, match=cause):
        gw.query(holding(values), sql)


@pytest.mark.parametrize(
    "key",
    [
        "nullif(v, 'closed')",
        "coalesce(v, 'closed')",
        "coalesce(v, 0)",
        "CASE WHEN id < 9 THEN v END",
        "iif(id < 9, v, 0)",
    ],
)
def test_numbers_among_text_keep_their_order_inside_an_expression(key):
    graph = holding(["9", "100", "closed", "8.50"])
    assert gw.query(graph, f"SELECT id FROM nodes WHERE v <> 'closed' ORDER BY {key}").nodes == [3, 0, 1]


def test_alternatives_of_several_types_are_ranked_and_added_as_numbers():
    assert column([900, 1000.5, None], "max(coalesce(v, ''))") == [1000.5]
    assert column(["8", "10", "XL"], "sum(CASE WHEN v = 'XL' THEN 14.5 ELSE v END)") == [32.5]


def test_a_mark_for_a_missing_number_can_be_asked_for():
    graph = holding(["9", "NA", "100"])
    assert gw.query(graph, "SELECT id FROM nodes WHERE v = 'NA'").nodes == [1]
    assert gw.query(graph, "SELECT id FROM nodes WHERE v <> 'NA'").nodes == [0, 2]
    assert column([9, None], "coalesce(v, 'none')") == ["9", "none"]


def test_a_date_that_reads_two_ways_can_be_shown_and_read_as_told():
    days = ["05/06/2021", "10/01/2018"]
    assert column(days) == days
    assert column(days, "min(strptime(v, '%d/%m/%Y'))") == [datetime(2018, 1, 10)]


def test_what_the_reader_could_not_tell_or_was_told_stays_so_in_a_store(write, tmp_path):
    write("g/edges.csv", "source;target\na;b\n")
    gw.save(gw.load(write("g/nodes.csv", "id;size;room:string\na;1.234;10\nb;2.500;9\n").parent), tmp_path / "g.gw")
    graph = gw.load(tmp_path / "g.gw")
    assert gw.query(graph, "SELECT room FROM nodes").rows == [["10"], ["9"]]
    with pytest.raises(gw.InputError, match="decimal or a thousands separator"):
        gw.query(graph, "SELECT max(size) FROM nodes")


def test_large_integers_stay_exact():
    large = 2**60
    assert column([large + 1, large + 3, large + 9], "median(v)") == [large + 3]
    assert column([large + 1, large + 2], "median(v)") == [Decimal(large) + Decimal("1.5")]
    assert column([2**63 - 1, 2**63 - 1], "sum(v)") == [2**64 - 2]
    assert column([10**30, 10**30 + 2], "median(v)") == [10**30 + 1]
    assert column([10**400, 1], "sum(v)") == [10**400 + 1]
    with pytest.raises(gw.InputError):
        column([10**400, 1], "median(v)")


def test_weights_may_be_written_as_text(tmp_path):
    graph = nx.DiGraph([(1, 2, {"toll": "$9.50"}), (2, 3, {"toll": "$20.00"}), (1, 3, {"toll": "$100.00"})])
    assert call(graph, "find_path", source=1, target=3, weight="toll").artifact.value == 29.5
    assert gw.query(graph, "SELECT out_degree(id, weight := 'toll') FROM nodes WHERE id = 1").rows == [[109.5]]
    gw.save(graph, tmp_path / "g.graphml")
    assert "$9.50" in (tmp_path / "g.graphml").read_text()
    graph[1][2]["toll"] = 10**400
    assert "cannot weigh" in call(graph, "find_path", source=1, target=3, weight="toll").content
