"""The search's chains, compiled to SQL and told as answers."""

import networkx as nx
import pytest
from support.asking import office
from support.fakes import WordCounts

import graphwright as gw
from graphwright.operations.query import query
from graphwright.operations.workspace import Workspace
from graphwright.questions.search.answers import answer_from, plan_for
from graphwright.questions.search.steps import About, Follow, LinkQuery, NodeQuery, OfKind, Others


def answer(graph, chain):
    workspace = Workspace(gw.Graph(graph), embedding_model=WordCounts(512))
    plan = plan_for(workspace.graph.snapshot(), chain)
    return answer_from(workspace, plan, query.run(workspace, sql=plan.compiled.sql))


def chain(start, *steps, report="nodes", of=None):
    return NodeQuery(start and tuple(start.split()), steps, report, of)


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
        (chain("Ben", Follow(None, "both")), ["Ada", "Dev", "Atlas"], None),
        (chain("Ben", Follow(None, "both"), OfKind("project")), ["Atlas"], None),
        (chain("Ben", Follow("works_on"), Follow("works_on", "in"), Others()), ["Dev"], None),
        (chain("Dev Ben", Follow("reports_to", hops=5)), ["Ada", "Ben"], None),
        (chain(None, About("designs compilers")), ["Ada"], None),
        (chain("Ada", report="values", of="AGE"), [], 52),
        (chain("Eve", report="values", of="age"), [], None),
        (chain("Eve", Follow(None), report="count"), [], 0),
        (chain("Eve", Follow(None), report="exists"), [], False),
        (LinkQuery(report="count"), [], 5),
        (LinkQuery("Ben", "Ada", report="exists"), [], True),
        (LinkQuery("Ada", "Ben", report="exists"), [], False),
        (LinkQuery("Ada", "Ben", either_way=True, report="values", attribute="relation"), [], "reports_to"),
    ],
)
def test_a_chain(asked, nodes, value):
    found = answer(office(), asked)
    assert (found.nodes, found.value) == (nodes, value)


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        (chain("Zed"), "No node is called 'Zed'"),
        (chain("Ada", report="values", of="height"), "No node attribute is called 'height'. There are: age"),
    ],
)
def test_a_chain_that_cannot_be_answered_says_why(asked, advice):
    with pytest.raises(gw.InputError, match=advice):
        answer(office(), asked)


def test_an_answer_is_told_with_its_reading_and_what_it_rests_on():
    found = answer(office(), chain("Ada", Follow("reports_to", "in"), report="count"))
    assert found.reading == "start at Ada; follow reports_to links inwards; count them"
    assert (found.statement, found.about) == ("2 people: Ben, Cleo.", ["Ben", "Cleo"])


@pytest.mark.parametrize("size", [200, 201, 3000])
def test_exactly_two_hops_from_every_node_of_a_chain(size):
    asked = chain(None, Follow(None, hops=2, exactly=True), report="count")
    assert answer(nx.path_graph(size, nx.DiGraph), asked).value == size - 2


def test_many_starts_and_odd_ids():
    graph = nx.star_graph([f"it's\0{number}" for number in range(60)])
    assert answer(graph, NodeQuery(tuple(list(graph)[1:]), (Follow(None, shared=True),))).nodes == ["it's\x000"]


def test_an_answer_cites_the_links_that_lead_to_it():
    facts = [("Ann", "joined", "Acme"), ("Ann", "left", "Yon"), ("Acme", "bought", "Zed")]
    graph = nx.DiGraph((a, b, {"relation": verb, "quote": f"{a} {verb} {b}", "document": "d"}) for a, verb, b in facts)
    found = answer(graph, chain("Ann", Follow(None), Follow("bought")))
    assert [each.quote for each in found.citations] == ["Ann joined Acme", "Acme bought Zed"]
