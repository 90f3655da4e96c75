import csv
from datetime import date

import networkx as nx
import pytest
from python_calamine import CalamineWorkbook
from support.asking import call, office
from support.fakes import WordCounts

import graphwright as gw
from graphwright.graph import centrality


def rows(graph, sql):
    return gw.query(graph, sql, embedding_model=WordCounts(512)).rows


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT count(*) FROM person WHERE city = 'Oslo' OR age > 40", [[3]]),
        ("SELECT * FROM project", [["Atlas", "Atlas", "a map renderer", 120]]),
        ("SELECT * FROM works_on ORDER BY hours LIMIT 1", [["Ben", "Atlas", "works_on", 30]]),
        ('SELECT count(*) FROM "Reports To"', [[3]]),
        ("SELECT target_name, sum(hours) / count(*) FROM links GROUP BY 1 ORDER BY 2 DESC LIMIT 1", [["Atlas", 35]]),
        ("SELECT p.city FROM person p JOIN reports_to r ON r.source = p._id WHERE r.target = 'Ben'", [["Pune"]]),
        ("SELECT name FROM nodes ORDER BY in_degree DESC, name LIMIT 2", [["Ada"], ["Atlas"]]),
        ("SELECT name FROM person WHERE degree(_id, 'works_on', 'hours') > 35", [["Dev"]]),
        ("SELECT in_degree('Ada', 'reports_to')", [[2]]),
        ("SELECT name FROM nodes ORDER BY similarity(id, 'designs compilers') DESC LIMIT 1", [["Ada"]]),
        (
            "SELECT name, hops FROM reach('Ada', 2, 'reports_to', 'in') ORDER BY 2, 1",
            [["Ben", 1], ["Cleo", 1], ["Dev", 2]],
        ),
        ("SELECT name FROM reach(['Dev', 'Ben'], relation := 'reports_to') ORDER BY 1", [["Ada"], ["Ben"]]),
        ("WITH young AS (FROM person WHERE age < 40) SELECT count(*) FROM reach((SELECT _id FROM young), 1)", [[3]]),
        (
            "SELECT start, count(*) "
            "FROM reach((FROM reach('Ada', 1, NULL, 'in') SELECT id), each := true) GROUP BY 1 ORDER BY 1",
            [["Ben", 2], ["Cleo", 1]],
        ),
        ("WITH nodes AS (SELECT 1 AS degree) SELECT degree FROM nodes", [[1]]),
        (
            "SELECT substr(city, 1, 1) AS component, count(*) FROM person GROUP BY component ORDER BY 1 LIMIT 1",
            [["L", 2]],
        ),
        (
            "SELECT max(city), min(coalesce(nullif(city, 'Lima'), 'Aa')) FROM person WHERE city <> 'Rome'",
            [["Pune", "Aa"]],
        ),
        ("SELECT count(*) FROM nodes a JOIN person b ON a.city = b.city WHERE a.city IN ('Pune', 5)", [[1]]),
        ("SELECT city FROM person UNION SELECT relation FROM links ORDER BY 1 DESC LIMIT 1", [["works_on"]]),
        ("SELECT name.upper() FROM project", [["ATLAS"]]),
        ("SELECT p.city FROM person p JOIN project USING (kind)", []),
        ("SELECT year(joined) FROM person WHERE joined LIKE '2019-%' AND joined >= '2019'", [[2019]]),
        (
            "SELECT iif(age > 50, 1, 0), julianday(joined) - julianday('2001-02-27'), 1 / 0 FROM person LIMIT 1",
            [[1, 2, None]],
        ),
        ("SELECT column_name FROM (DESCRIBE works_on)", [["source"], ["target"], ["relation"], ["hours"]]),
        ("SELECT * FROM (SELECT city FROM person) PIVOT (count(*) FOR city IN ('Oslo', 'Pune'))", [[2, 1]]),
        (
            "WITH RECURSIVE up(id) AS (SELECT 'Dev' UNION SELECT target FROM up JOIN reports_to ON source = id) "
            "SELECT count(*) FROM up",
            [[3]],
        ),
    ],
)
@pytest.mark.parametrize("long", [1, 100_000], ids=["labels", "text"])
def test_a_query(sql, expected, long, monkeypatch):
    monkeypatch.setattr("graphwright.queries.engine._LONG", long)
    assert rows(office(), sql) == expected


@pytest.mark.parametrize(
    ("sql", "nodes"),
    [
        ("SELECT age FROM person WHERE city = 'Oslo' ORDER BY age", ["Ben", "Ada"]),
        ("SELECT target FROM links WHERE source = 'Dev'", ["Ben", "Atlas"]),
        ("SELECT target_name, count(*) FROM works_on GROUP BY 1", ["Atlas"]),
        ("SELECT DISTINCT name FROM person WHERE age = 31 ORDER BY 1", ["Ben", "Dev"]),
        ("SELECT source FROM works_on INTERSECT SELECT target FROM reports_to", ["Ben"]),
        ("SELECT city, count(*) FROM person GROUP BY city", []),
        ("SELECT count(*) FROM person", []),
    ],
)
def test_the_nodes_that_rows_are_about(sql, nodes):
    assert gw.query(office(), sql).nodes == nodes


@pytest.mark.parametrize(
    ("sql", "advice"),
    [
        ("SELECT height FROM person", "No column is called height. person has: _id, name, age"),
        ("SELECT * FROM staff", "There are: nodes, links, links_both_ways, person, project, reports_to"),
        ("SELEC 1", "syntax error"),
        ("", "is empty"),
        ("SELECT name, count(*) FROM person GROUP BY city", "has several values in one group"),
        ("FROM reach('Adda')", "Near names: Ada"),
        ("FROM reach('Ada', 1, 'boss')", "There are: reports_to, works_on"),
        ("FROM reach('Ada', steps := 1)", r"Call it as reach\(start, hops"),
        ("FROM person p, reach(p._id)", "each := true"),
        ("SELECT degree(age) FROM person", "takes a node's id"),
        ("SELECT name FROM person JOIN project ON true", "Ambiguous"),
    ],
)
def test_a_bad_query_says_what_to_mend(sql, advice):
    with pytest.raises(gw.InputError, match=advice):
        gw.query(office(), sql)


def test_a_measure_costs_nothing_until_it_is_named(monkeypatch):
    monkeypatch.setattr(centrality, "pagerank", lambda _: pytest.fail("computed"))
    graph = gw.Graph(office())
    assert gw.query(graph, "SELECT * FROM nodes").columns[:4] == ["id", "kind", "name", "age"]
    assert gw.query(graph, "SELECT *, degree FROM project ORDER BY in_degree").columns[-2:] == ["budget", "degree"]
    assert rows(graph, "SELECT count(*) AS pagerank FROM nodes ORDER BY pagerank") == [[6]]


def test_the_graphs_own_names_come_first():
    graph = nx.DiGraph([("a", "b", {"relation": "team", "source": "HR"})])
    graph.add_nodes_from([("a", {"kind": "team", "degree": "PhD", "id": 7}), ("b", {"kind": "links", "Degree": "MSc"})])
    assert rows(graph, "SELECT id, id_attribute, degree, degree(id) FROM nodes") == [
        ["a", 7, "PhD", 1],
        ["b", None, "MSc", 1],
    ]
    assert rows(graph, "SELECT _id, id FROM team") == [["a", 7]]
    assert rows(graph, "SELECT source, source_attribute FROM team_links") == [["a", "HR"]]
    assert rows(graph, "SELECT _id FROM links_nodes") == [["b"]]


def test_ids_are_the_graphs_own_and_a_name_stands_for_one(examples):
    assert gw.query(nx.path_graph(3), "SELECT max(id), min(target) FROM nodes, links").rows == [[2, 1]]
    assert gw.query(nx.Graph([(1, "1")]), "SELECT id FROM nodes").nodes == [1, "1"]
    studio = gw.load(examples / "studio")
    assert rows(studio, "SELECT target_name FROM links_both_ways WHERE source = 'Amara' ORDER BY 1") == [
        ["Ben"],
        ["Chen"],
    ]
    assert rows(studio, "SELECT source FROM links UNION SELECT target FROM links ORDER BY 1 DESC LIMIT 1") == [["11"]]
    assert rows(studio, "SELECT a.id FROM nodes a JOIN nodes b ON a.id < b.id ORDER BY id DESC LIMIT 1") == [["11"]]


def test_a_node_with_several_labels_is_in_each_table():
    graph = nx.Graph()
    graph.add_nodes_from([(1, {"labels": ["Film", "Classic"]}), (2, {"labels": ["Film"]}), (3, {"labels": ["Actor"]})])
    assert rows(graph, "SELECT (SELECT count(*) FROM film), (SELECT kind FROM classic)") == [[2, "Film"]]


def test_an_answer_says_when_it_rests_on_unapproved_links():
    graph = office()
    call(graph, "add_edge", source="Eve", target="Ada")
    for sql in "SELECT count(*) FROM links", "SELECT max(degree) FROM nodes", "FROM reach('Eve')":
        assert "1 link that a model added and nobody approved" in call(graph, "query", sql=sql).content
    assert not gw.query(graph, "SELECT count(*) FROM nodes").notes


def test_a_hub_is_told_a_page_at_a_time():
    graph, sql = gw.Graph(nx.star_graph(100_000)).copy(), "SELECT target FROM links WHERE source = 0"
    first = call(graph, "query", sql=sql)
    assert first.content.startswith("100,000 rows:")
    assert len(first.artifact.nodes) == 100_000
    assert first.content.endswith("For those, use offset 327.)")
    assert call(graph, "query", sql=sql, offset=327).content.splitlines()[3].strip() == "328"


def test_the_command_prints_a_table_or_json(cli, examples):
    sql = "SELECT c.name, sum(value) AS total FROM deals JOIN companies c ON company_id = c.id GROUP BY c.id ORDER BY 2"
    lines = cli("query", examples / "crm", sql).out.splitlines()
    assert lines[:4] == ["3 rows:", "name          total", "------------  -----", "Brightline     5000"]
    assert cli("query", examples / "crm", sql + " LIMIT 1", "--json").json == {
        "columns": ["name", "total"],
        "rows": [["Brightline", 5000]],
        "nodes": ["company:2"],
    }
    assert "people" in cli("query", examples / "crm", "show tables;").out


def test_rows_go_to_files_pandas_and_notebooks(tmp_path):
    graph = nx.Graph()
    graph.add_node("=1+1", zip="007", born=date(1990, 5, 1), note="<b>", size=2**60)
    sql = "SELECT id, zip, born, note, size, size FROM nodes"
    result = gw.query(graph, sql, output=tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        header, row = csv.reader(file)
    assert (header[-2:], row[:3]) == (["size", "size_2"], ["'=1+1", "007", "1990-05-01"])
    gw.query(graph, sql, output=tmp_path / "rows.xlsx")
    assert CalamineWorkbook.from_path(tmp_path / "rows.xlsx").get_sheet_by_index(0).to_python()[1][:2] == [
        "=1+1",
        "007",
    ]
    assert result.to_pandas().iloc[0].tolist() == result.rows[0]
    assert "<td>&lt;b&gt;</td>" in result._repr_html_()
    assert result.model_dump(mode="json")["rows"][0][2] == "1990-05-01"
    with pytest.raises(gw.InputError, match="--force"):
        gw.query(graph, sql, output=tmp_path / "rows.csv")


def test_names_that_differ_only_in_case_each_have_their_table():
    graph = nx.DiGraph([(1, 2, {"relation": "knows"}), (2, 3, {"relation": "Knows"})])
    nx.set_node_attributes(graph, {1: "Cat", 2: "cat"}, "kind")
    for table, expected in {"knows": 1, "Knows": 2, "Knows_links": 2, "knows_links": 1}.items():
        assert rows(graph, f"SELECT source FROM {table}") == [[expected]]
    assert rows(graph, "SELECT a._id, b._id FROM Cat a, cat b") == [[1, 2]]


def test_a_table_may_be_called_like_a_word_that_only_duckdb_reserves():
    graph = nx.DiGraph([(1, 2, {"relation": "similar"})])
    nx.set_node_attributes(graph, "show", "kind")
    assert rows(graph, "SELECT show._id FROM show JOIN similar ON source = show._id") == [[1]]
