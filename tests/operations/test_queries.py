import tracemalloc
from datetime import date

import networkx as nx
import pytest
from graphwright.operations.node_query import QueryNodesArguments, query_nodes
from support.asking import call, office

import graphwright as gw
from graphwright.operations.paths import PathArguments, find_path
from graphwright.operations.workspace import Workspace


def where(attribute, op, value):
    return {"attribute": attribute, "op": op, "value": value}


@pytest.mark.parametrize(
    ("arguments", "nodes", "value"),
    [
        ({"report": "count"}, [], 6),
        ({"start": ["Ada"], "steps": [{"follow": "reports_to", "direction": "in"}]}, ["Ben", "Cleo"], None),
        ({"start": ["dev"], "steps": [{"follow": "Reports To"}, {"follow": "reports_to"}]}, ["Ada"], None),
        ({"start": ["Ada"], "steps": [{"follow": "*", "direction": "in", "hops": 9}]}, ["Ben", "Cleo", "Dev"], None),
        ({"start": ["Ada"], "steps": [{"follow": "*", "direction": "in", "hops": 2, "exactly": True}]}, ["Dev"], None),
        ({"start": ["Ben", "Dev"], "steps": [{"follow": "*", "shared": True}]}, ["Atlas"], None),
        ({"start": ["Dev"], "steps": [{"follow": "*", "where": [where("hours", "<", 10)]}]}, ["Ben"], None),
        ({"steps": [where("city", "=", "oslo"), where("age", ">=", "52")]}, ["Ada"], None),
        ({"steps": [where("city", "=", ["Pune", "Lima"])]}, ["Cleo", "Dev", "Eve"], None),
        ({"steps": [where("age", "!=", 31)]}, ["Ada", "Cleo"], None),
        ({"steps": [where("joined", ">", 2019)]}, ["Dev"], None),
        ({"steps": [where("joined", "=", "2019-11")]}, ["Ben"], None),
        ({"steps": [where("description", "contains", "VISION")]}, ["Ben", "Dev"], None),
        ({"steps": [{"attribute": "joined", "op": "missing"}]}, ["Eve", "Atlas"], None),
        ({"start": ["Dev", "Ben"], "steps": [{"follow": "reports_to", "hops": 5}]}, ["Ada", "Ben"], None),
        ({"steps": [where("degree", "=", 0)]}, ["Eve"], None),
        ({"steps": [{"rank_by": "age", "order": "lowest"}]}, ["Ben", "Dev"], 31),
        ({"steps": [{"rank_by": "in_degree", "relation": "reports_to"}]}, ["Ada"], 2),
        ({"steps": [{"rank_by": "out_degree", "weight": "hours"}]}, ["Dev"], 45),
        ({"steps": [where("kind", "=", "person"), {"linked_to": "Ada", "negate": True}]}, ["Dev", "Eve"], None),
        ({"steps": [{"about": "compilers", "keep": 1}]}, ["Ada"], None),
        ({"start": ["Ada"], "report": "values", "attribute": "AGE"}, [], 52),
        ({"start": ["Eve"], "report": "values", "attribute": "age"}, [], None),
        ({"report": "mean", "attribute": "age"}, [], 39.5),
        ({"report": "min", "attribute": "joined"}, [], "2001-03-01"),
        ({"report": "count", "attribute": "city"}, [], 3),
        ({"report": "commonest", "attribute": "city"}, [], ["Oslo", "Lima"]),
        ({"report": "sum", "attribute": "age", "group_by": "city"}, [], {"Oslo": 83, "Lima": 44, "Pune": 31}),
        ({"steps": [where("age", ">", 90)], "report": "count"}, [], 0),
        ({"steps": [where("age", ">", 90)], "report": "exists"}, [], False),
        ({"steps": [where("city", "=", "Atlantis")], "report": "count"}, [], None),
    ],
)
def test_query_nodes(arguments, nodes, value):
    found = call(office(), "query_nodes", **arguments).artifact
    assert (found.nodes, found.value) == (nodes, value)


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        ({"report": "count"}, 5),
        ({"relation": "works_on", "report": "sum", "attribute": "hours"}, 70),
        ({"source": "Ben", "target": "Ada", "report": "exists"}, True),
        ({"source": "Ada", "target": "Ben", "report": "exists"}, False),
        (
            {"source": "Ada", "target": "Ben", "either_way": True, "report": "values", "attribute": "relation"},
            "reports_to",
        ),
        ({"target": "Ada", "report": "highest", "attribute": "hours"}, 2),
        ({"where": [where("hours", ">", 4)], "report": "count"}, 3),
    ],
)
def test_query_links(arguments, value):
    assert call(office(), "query_links", **arguments).artifact.value == value


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("query_nodes", {"start": ["Zed"]}, "No node is called 'Zed'"),
        ("query_nodes", {"steps": [{"follow": "boss"}]}, "There are: reports_to, works_on"),
        ("query_nodes", {"steps": [where("height", ">", 1)]}, "There are: kind, age"),
        ("query_nodes", {"steps": [where("city", ">", 1)]}, "holds no numbers or dates"),
        ("query_nodes", {"steps": [where("age", ">", "old")]}, "give a number"),
        ("query_nodes", {"steps": [where("age", ">>", 1)]}, "steps.0.op: Input should be"),
        ("query_nodes", {"steps": [{"rank_by": "degree"}], "weight": "hours"}, "give them in that step"),
        ("query_nodes", {"report": "sum"}, "name an attribute"),
        ("query_nodes", {"report": "sum", "attribute": "city"}, "no number"),
        ("find_path", {"source": "Ben", "target": "Ada", "weight": "relation"}, "cannot weigh links"),
    ],
)
def test_a_bad_query_says_what_to_mend(name, arguments, advice):
    message = call(office(), name, **arguments)
    assert message.status == "error"
    assert advice in message.content


def test_a_value_that_no_node_has_lists_those_that_exist():
    assert "Oslo, Lima, Pune" in call(office(), "query_nodes", steps=[where("city", "=", "Norway")]).content


def test_a_hub_is_told_a_page_at_a_time():
    arguments = {"start": ["0"], "steps": [{"follow": "*"}]}
    first = call(nx.star_graph(100_000), "query_nodes", **arguments)
    assert "100,000 nodes:" in first.content
    assert len(first.artifact.nodes) == 100_000
    assert first.content.endswith("For those, use offset 327.)")
    assert call(nx.star_graph(400), "query_nodes", **arguments, offset=327).content.splitlines()[2] == "328"


def test_values_reach_json_as_plain_values():
    graph = nx.Graph()
    graph.add_node("a", born=date(1990, 5, 1))
    assert (
        call(graph, "query_nodes", report="values", attribute="born").artifact.model_dump(mode="json")["value"]
        == "1990-05-01"
    )


def test_an_answer_says_when_it_rests_on_unapproved_links():
    graph = office()
    call(graph, "add_edge", source="Eve", target="Ada")
    assert "1 link that a model added and nobody approved" in call(graph, "query_links", report="count").content


@pytest.mark.parametrize(
    ("values", "step"),
    [
        (["9", "100"], {"rank_by": "v"}),
        (["9", "100"], where("v", ">", 10)),
        (["2020-01-02T01:00+00:00", "2020-01-01T23:00-05:00"], {"rank_by": "v"}),
        ([2**53, 2**53 + 1], where("v", "=", str(2**53 + 1))),
    ],
)
def test_values_compare_by_what_they_mean(values, step):
    graph = nx.empty_graph(2)
    nx.set_node_attributes(graph, dict(enumerate(values)), "v")
    assert call(graph, "query_nodes", steps=[step]).artifact.nodes == [1]


def test_an_attribute_called_degree_disturbs_no_analysis():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, "PhD", "degree")
    assert call(graph, "analyse_graph", analysis="components").artifact.value == 1


def test_inspect_node():
    lines = call(office(), "inspect_node", node="Ben").content.splitlines()
    assert {"age: 31", "reports_to -> Ada", "reports_to <- Dev", "works_on -> Atlas"} <= set(lines)


def test_what_many_nodes_share_takes_little_memory():
    graph, steps = gw.Graph(nx.star_graph(2000)).copy(), [where("degree", "=", 1), {"follow": "*", "shared": True}]
    tracemalloc.start()
    found = query_nodes(Workspace(graph), QueryNodesArguments(steps=steps))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.nodes == [0]
    assert peak < 2000**2


def test_a_path_cites_only_links_of_its_relation():
    links = [("a", "b", {"relation": each, "quote": f"a {each} b", "document": "d"}) for each in ("knows", "sued")]
    found = find_path(
        Workspace(gw.Graph(nx.MultiDiGraph(links))), PathArguments(source="a", target="b", relation="knows")
    )
    assert [each.quote for each in found.citations] == ["a knows b"]
