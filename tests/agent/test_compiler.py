"""The planner's chains, compiled to SQL and told as answers."""

import networkx as nx
import pytest
from support.asking import office
from support.fakes import WordCounts

import graphwright as gw
from graphwright.agent.planning.answers import answer_from, plan_for
from graphwright.agent.planning.steps import About, Filter, Follow, LinkedTo, LinkQuery, NodeQuery, Property, Rank
from graphwright.operations.query import query
from graphwright.operations.workspace import Workspace


def answer(graph, chain):
    workspace = Workspace(gw.Graph(graph), embedding_model=WordCounts(512))
    plan = plan_for(workspace.graph.snapshot(), chain)
    return answer_from(workspace, plan, query.run(workspace, sql=plan.compiled.sql))


def where(attribute, op, value=None):
    return Filter(Property(attribute), op, value)


def chain(start, *steps, report="nodes", of=None, group_by=None):
    return NodeQuery(start and tuple(start.split()), steps, report, of and Property(of), group_by)


@pytest.mark.parametrize(
    ("asked", "nodes", "value"),
    [
        (chain(None, report="count"), [], 6),
        (chain("Ada", Follow("reports_to", "in")), ["Ben", "Cleo"], None),
        (chain("dev", Follow("reports_to"), Follow("reports_to")), ["Ada"], None),
        (chain("Ada", Follow(None, "in", hops=9)), ["Ben", "Cleo", "Dev"], None),
        (chain("Ada", Follow(None, "in", hops=2, exactly=True)), ["Dev"], None),
        (chain("Ben Dev", Follow(None, shared=True)), ["Atlas"], None),
        (chain("Cleo Dev", Follow(None, hops=2, shared=True)), ["Ada"], None),
        (chain("Dev", Follow(None, where=(where("hours", "<", 10),))), ["Ben"], None),
        (chain("Dev", Follow(None, hops=3, where=(where("hours", "<", 10),))), ["Ada", "Ben"], None),
        (chain("Ben", Follow(None, "both")), ["Ada", "Dev", "Atlas"], None),
        (chain(None, where("city", "=", "oslo"), where("age", ">=", "52")), ["Ada"], None),
        (chain(None, where("city", "=", ["Pune", "Lima"])), ["Cleo", "Dev", "Eve"], None),
        (chain(None, where("age", "!=", 31)), ["Ada", "Cleo"], None),
        (chain(None, where("joined", ">", 2019)), ["Dev"], None),
        (chain(None, where("joined", "=", "2019-11")), ["Ben"], None),
        (chain(None, where("description", "contains", "VISION")), ["Ben", "Dev"], None),
        (chain(None, where("joined", "missing")), ["Eve", "Atlas"], None),
        (chain("Dev Ben", Follow("reports_to", hops=5)), ["Ada", "Ben"], None),
        (chain(None, where("degree", "=", 0)), ["Eve"], None),
        (chain(None, Rank(Property("age"), "lowest")), ["Ben", "Dev"], 31),
        (chain(None, Rank(Property("in_degree", "reports_to"))), ["Ada"], 2),
        (chain(None, Rank(Property("out_degree", weight="hours"))), ["Dev"], 45),
        (chain(None, where("kind", "=", "person"), LinkedTo("Ada", negate=True)), ["Dev", "Eve"], None),
        (chain(None, About("designs compilers")), ["Ada"], None),
        (chain("Ada", report="values", of="AGE"), [], 52),
        (chain("Eve", report="values", of="age"), [], None),
        (chain(None, report="mean", of="age"), [], 39.5),
        (chain(None, report="count", of="city"), [], 3),
        (chain(None, report="commonest", of="city"), [], ["Lima", "Oslo"]),
        (chain(None, report="sum", of="age", group_by="city"), [], {"Oslo": 83, "Lima": 44, "Pune": 31}),
        (chain(None, report="count", group_by="kind"), [], {"person": 5, "project": 1}),
        (chain(None, where("age", ">", 90), report="count"), [], 0),
        (chain(None, where("age", ">", 90), report="exists"), [], False),
        (chain(None, where("city", "=", "Atlantis"), report="count"), [], None),
        (LinkQuery(report="count"), [], 5),
        (LinkQuery(relation="works_on", report="sum", attribute="hours"), [], 70),
        (LinkQuery("Ben", "Ada", report="exists"), [], True),
        (LinkQuery("Ada", "Ben", report="exists"), [], False),
        (LinkQuery("Ada", "Ben", either_way=True, report="values", attribute="relation"), [], "reports_to"),
        (LinkQuery(target="Ada", report="highest", attribute="hours"), ["Ben"], 2),
        (LinkQuery(where=(where("hours", ">", 4),), report="count"), [], 3),
    ],
)
def test_a_chain(asked, nodes, value):
    found = answer(office(), asked)
    assert (found.nodes, found.value) == (nodes, value)


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        (chain("Zed"), "No node is called 'Zed'"),
        (chain(None, where("height", ">", 1)), "No node attribute is called 'height'. There are: age"),
        (chain(None, where("city", ">", 1)), "holds no numbers or dates"),
        (chain(None, where("age", ">", "old")), "cannot be compared with 'old'"),
    ],
)
def test_a_chain_that_cannot_be_answered_says_why(asked, advice):
    with pytest.raises(gw.InputError, match=advice):
        answer(office(), asked)


def test_an_answer_is_told_with_its_reading_and_what_it_rests_on():
    found = answer(office(), chain("Ada", Follow("reports_to", "in"), report="count"))
    assert found.reading == "start at Ada; follow reports_to links inwards; count them"
    assert (found.statement, found.about) == ("2 nodes: Ben, Cleo.", ["Ben", "Cleo"])
    assert "Oslo, Lima, Pune" in answer(office(), chain(None, where("city", "=", "Norway"))).statement


@pytest.mark.parametrize("size", [200, 201, 3000])
def test_exactly_two_hops_from_every_node_of_a_chain(size):
    asked = chain(None, Follow(None, hops=2, exactly=True), report="count")
    assert answer(nx.path_graph(size, nx.DiGraph), asked).value == size - 2


def test_many_starts_and_odd_ids():
    graph = nx.star_graph([f"it's\0{number}" for number in range(60)])
    assert answer(graph, NodeQuery(tuple(list(graph)[1:]), (Follow(None, shared=True),))).nodes == ["it's\x000"]


@pytest.mark.parametrize(
    ("values", "step"),
    [
        (["9", "100"], Rank(Property("v"))),
        (["$9,500.00", "$120,000.00"], where("v", ">", 10_000)),
        (["unknown", 100], Rank(Property("v"))),
        (["2020-01-02T01:00+00:00", "2020-01-01T23:00-05:00"], Rank(Property("v"))),
        ([2**53, 2**53 + 1], where("v", "=", str(2**53 + 1))),
        ([["a", "b"], ["Zoë", "b"]], where("v", "=", "zoe")),
    ],
)
def test_values_compare_by_what_they_mean(values, step):
    graph = nx.empty_graph(2)
    nx.set_node_attributes(graph, dict(enumerate(values)), "v")
    assert answer(graph, chain(None, step)).nodes == [1]


def test_a_list_counts_once_for_each_item():
    graph = nx.empty_graph(3)
    nx.set_node_attributes(graph, {0: ["a", "b"], 1: ["b"]}, "tags")
    assert answer(graph, chain(None, report="count", group_by="tags")).value == {"b": 2, "a": 1}


def test_an_answer_cites_the_links_that_lead_to_it():
    facts = [("Ann", "joined", "Acme"), ("Ann", "left", "Yon"), ("Acme", "bought", "Zed")]
    graph = nx.DiGraph((a, b, {"relation": verb, "quote": f"{a} {verb} {b}", "document": "d"}) for a, verb, b in facts)
    found = answer(graph, chain("Ann", Follow(None), Follow("bought")))
    assert [each.quote for each in found.citations] == ["Ann joined Acme", "Acme bought Zed"]
