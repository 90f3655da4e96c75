"""Each algorithm against NetworkX, on random graphs."""

import math
import random
from typing import get_args

import networkx as nx
import pytest
from support.asking import call

import graphwright as gw
from graphwright.graph.measures import MEASURES
from graphwright.operations.analysis import Analysis


@pytest.fixture(params=range(12))
def graph(request):
    seed = request.param
    graph = nx.gnm_random_graph(12, 6 + 2 * seed, seed=seed, directed=seed % 2 == 1)
    choose = random.Random(seed)
    nx.set_edge_attributes(graph, {edge: choose.randint(1, 9) for edge in graph.edges}, "km")
    return graph


def column(graph, expression):
    return [cell for (cell,) in gw.query(graph, f"SELECT {expression} FROM nodes ORDER BY id").rows]


def analysed(graph, analysis):
    return call(graph, "analyse_graph", analysis=analysis).artifact


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("degree", lambda graph: dict(graph.degree)),
        ("betweenness", nx.betweenness_centrality),
        ("closeness", nx.closeness_centrality),
        ("pagerank", lambda graph: nx.pagerank(graph, tol=1e-12, max_iter=1000)),
        ("clustering", lambda graph: nx.clustering(graph.to_undirected())),
    ],
)
def test_measures(graph, measure, expected):
    assert column(graph, measure) == pytest.approx(list(expected(graph).values()), abs=1e-8)


def test_eigenvector_centrality():
    graph = nx.karate_club_graph()
    expected = nx.eigenvector_centrality(graph, tol=1e-10)
    assert column(graph, "eigenvector") == pytest.approx(list(expected.values()), abs=1e-6)


@pytest.mark.parametrize("both_ways", [nx.Graph, nx.DiGraph])
def test_eigenvector_centrality_on_a_long_chain(both_ways):
    exact = [math.sqrt(2 / 301) * math.sin(math.pi * (node + 1) / 301) for node in range(300)]
    assert column(both_ways(nx.path_graph(300)), "eigenvector") == pytest.approx(exact, abs=1e-7)


def test_eigenvector_centrality_is_refused_where_it_is_not_defined():
    with pytest.raises(gw.InputError, match="no cycle"):
        column(nx.path_graph(5, nx.DiGraph), "eigenvector")


@pytest.mark.parametrize("weight", [None, "km"])
def test_paths_and_flow(graph, weight):
    for target in (3, 7):
        ends = {"source": 0, "target": target, "weight": weight}
        path, reachable = call(graph, "find_path", **ends).artifact, nx.has_path(graph, 0, target)
        assert call(graph, "find_path", **ends, report="exists").artifact.value is reachable
        assert path.value == (nx.shortest_path_length(graph, 0, target, weight) if reachable else None)
        assert nx.is_path(graph, path.nodes) if reachable else path.nodes == []
    flow = call(graph, "find_path", source=0, target=7, weight="km", report="flow").artifact
    assert flow.value == nx.maximum_flow_value(graph, 0, 7, "km")


def test_the_shape_of_the_graph(graph):
    plain = graph.to_undirected()
    assert analysed(graph, "components").value == nx.number_connected_components(plain)
    assert analysed(graph, "connected").value is nx.is_connected(plain)
    assert analysed(graph, "matching").value == len(nx.max_weight_matching(plain, maxcardinality=True))
    assert analysed(graph, "triangles").value == sum(nx.triangles(plain).values()) // 3
    assert analysed(graph, "density").value == pytest.approx(nx.density(graph))
    assert analysed(graph, "cut_nodes").nodes == sorted(nx.articulation_points(plain))
    cycle = analysed(graph, "cycle")
    assert cycle.value is any(nx.simple_cycles(graph))
    assert not cycle.value or nx.is_path(graph, [*cycle.about, cycle.about[0]])


def test_order():
    assert analysed(nx.DiGraph([("c", "a"), ("b", "c")]), "order").nodes == ["b", "c", "a"]
    assert "allows no order" in analysed(nx.cycle_graph(3, nx.DiGraph), "order").statement
    assert "no direction" in call(nx.path_graph(3), "analyse_graph", analysis="order").content


def test_communities_are_told_by_their_words():
    graph = nx.barbell_graph(4, 0)
    nx.set_node_attributes(graph, {node: "bakes bread" if node < 4 else "sails boats" for node in graph}, "text")
    groups = analysed(graph, "communities")
    assert groups.value == 2
    assert sorted("bread" in entry for entry in groups.entries) == [False, True]


def test_weighted_betweenness(graph):
    found = column(graph, "betweenness(id, weight := 'km')")
    assert found == pytest.approx(list(nx.betweenness_centrality(graph, weight="km").values()), abs=1e-9)


def test_parallel_links_fractions_and_zero():
    graph = nx.MultiDiGraph([(0, 1, {"km": 0.5}), (0, 1, {"km": 2.25}), (1, 2, {"km": 0}), (0, 2, {"km": 1})])
    path = call(graph, "find_path", source=0, target=2, weight="km").artifact
    assert (path.nodes, path.value) == ([0, 1, 2], 0.5)
    assert call(graph, "find_path", source=0, target=1, weight="km", report="flow").artifact.value == 2.75


@pytest.mark.parametrize(
    "graph", [nx.empty_graph(0), nx.empty_graph(1), nx.empty_graph(3, nx.DiGraph), nx.Graph([(0, 0)])]
)
def test_the_smallest_graphs_get_an_answer_or_a_cause(graph):
    messages = [call(graph, "analyse_graph", analysis=each) for each in get_args(Analysis)]
    messages += [call(graph, "query", sql=f"SELECT max({each}) FROM nodes") for each in MEASURES]
    assert all(message.status == "success" or "no direction" in message.content for message in messages)
