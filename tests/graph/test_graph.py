from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest

import graphwright as gw
from graphwright.graph.nx_bridge import from_networkx

CLASSES = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


@pytest.mark.parametrize("kind", CLASSES)
def test_networkx_survives_the_round_trip(kind):
    original = kind(title="t")
    original.add_node((0, 1), tags=["a"])
    original.add_edges_from([(1, "1", {"weight": 2.5}), ("1", 1, {"relation": "back"}), (1, 1, {})])
    copy = gw.Graph(from_networkx(original)).to_networkx(multigraph=original.is_multigraph())
    assert type(copy) is kind
    assert nx.utils.graphs_equal(copy, original)


def test_named_keys_of_a_multigraph_survive():
    original = nx.MultiDiGraph([("a", "b", "likes", {}), ("a", "b", "knows", {})])
    assert list(gw.Graph(original).to_networkx().edges) == list(original.edges)


def test_edits_reach_the_users_graph_and_theirs_are_noticed(people):
    graph = gw.Graph(people)
    graph.add_edge("Alice", "Bob", "colleague", since=2020)
    assert people["Bob"]["Alice"] == {"relation": "colleague", "since": 2020}
    people.add_edge("Bob", "Dana")
    people.nodes["Bob"]["description"] = "a poet"
    assert gw.describe(graph).edges == 3
    assert "Bob (a poet)" in gw.graph_to_text(graph)


def test_a_second_relation_never_overwrites_the_first(people):
    with pytest.raises(gw.InputError, match="MultiGraph"):
        gw.Graph(people).add_edge("Alice", "Carl", "boss")
    assert people["Alice"]["Carl"] == {"relation": "friend"}


def test_both_directions_and_several_relations_are_kept():
    graph = gw.Graph(from_networkx(nx.DiGraph([("a", "b", {"relation": "likes"})])))
    graph.add_edge("b", "a", "likes")
    graph.add_edge("a", "b", "knows")
    with pytest.raises(gw.InputError, match="exists already"):
        graph.add_edge("a", "b", "knows")
    assert sorted(graph.to_networkx().edges(data="relation")) == [
        ("a", "b", "knows"),
        ("a", "b", "likes"),
        ("b", "a", "likes"),
    ]


@pytest.mark.parametrize("wrap", [lambda graph: graph, from_networkx])
def test_a_transaction_that_fails_changes_nothing(people, wrap):
    graph = gw.Graph(wrap(people))
    with pytest.raises(gw.NodeError), graph.edit() as edit:
        edit.add_link("Alice", "Bob")
        edit.add_link("Alice", "Nobody")
    assert list(graph.to_networkx().edges) == [("Alice", "Carl")]


@pytest.mark.parametrize("wrap", [lambda graph: graph, from_networkx])
def test_parallel_edits_all_land(wrap):
    graph = gw.Graph(wrap(nx.empty_graph(101)))
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda node: graph.add_edge("0", str(node)), range(1, 101)))
    assert graph.to_networkx().degree[0] == 100


def test_names_and_texts_are_found_or_chosen():
    graph = nx.Graph()
    graph.add_node("p1", Title="Trees", abstract="On forests.", venue="Nature")
    graph.add_nodes_from(["n12", "New_York"])
    assert gw.Graph(graph).snapshot().texts.documents == ["Trees. On forests.", "", "New York"]
    assert (
        gw.Graph(graph, name="venue", text=["title", "abstract"]).snapshot().texts.documents[0]
        == "Nature. Trees. On forests."
    )
    with pytest.raises(gw.InputError, match="Title, abstract, venue"):
        gw.describe(gw.Graph(graph, text="body"))


def test_wordy_attributes_describe_a_node_without_text():
    graph = nx.Graph()
    graph.add_node("Alice", job="engineer", likes="reading", age=30, colour="#ffeeaa")
    assert gw.Graph(graph).snapshot().texts.descriptions == ["job: engineer; likes: reading"]
