import networkx as nx
import pytest

import graphwright as gw

NODES = ["Alice", "Zoë", "Joanna", "IBM", "Washington, D.C.", "007", "NA", "null", 1, "1", "Iraq", "Zambia", "gate 12"]


@pytest.fixture
def graph():
    graph = nx.empty_graph(NODES)
    graph.add_nodes_from(["s1", "s2"], name="Smith")
    graph.add_node("a3", name="Austin-Bergstrom", code="AUS")
    return gw.Graph(graph)


def find(graph, wanted):
    snapshot = graph.snapshot()
    return snapshot.nodes.ids[snapshot.names.find(wanted)]


@pytest.mark.parametrize(
    ("typed", "node"),
    [
        ("alice", "Alice"),
        ("Alcie", "Alice"),
        ("Zoe", "Zoë"),
        ("aus", "a3"),
        ("Joana", "Joanna"),
        ("Joann", None),
        ("1 (int)", 1),
    ],
)
def test_a_node_that_is_clearly_meant_is_found(graph, typed, node):
    if node is None:
        with pytest.raises(gw.NodeError, match="Joanna"):
            find(graph, typed)
    else:
        assert find(graph, typed) == node


def test_every_id_finds_itself(graph):
    assert [find(graph, node) for node in NODES] == NODES


def test_every_label_finds_its_node(graph):
    names = graph.snapshot().names
    assert [names.find(label) for label in names.labels] == list(range(len(names.labels)))


@pytest.mark.parametrize(
    ("typed", "near"), [("Ann", "Joanna"), ("Iran", "Iraq"), ("Gambia", "Zambia"), ("gate 21", "gate 12")]
)
def test_another_name_is_not_a_typo(graph, typed, near):
    with pytest.raises(gw.NodeError, match=f"No node is called .* Near names: .*{near}"):
        find(graph, typed)


def test_a_shared_name_is_ambiguous(graph):
    with pytest.raises(gw.NodeError, match=r"ambiguous.*s1.*s2"):
        find(graph, "Smith")


def test_an_edit_never_rests_on_a_guess(graph):
    with pytest.raises(gw.NodeError):
        graph.add_edge("Alcie", "IBM")
    assert graph.add_edge("alice", "Zoe")[:2] == ("Alice", "Zoë")


def test_an_edit_takes_a_code_but_not_a_value_that_happens_to_fit(graph):
    with graph.edit() as edit:
        edit.change_node("Alice", {"manager": "Zed"})
    assert graph.add_edge("AUS", "IBM").source == "a3"
    with pytest.raises(gw.NodeError):
        graph.add_edge("Zed", "IBM")
