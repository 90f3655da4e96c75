import random

import networkx as nx
import numpy as np
import pytest
from support.fakes import WordCounts, communities, plain

import graphwright as gw
from graphwright.learning.links import network, training
from graphwright.learning.links.layout import Layout


def pairs(result):
    return [(link.source, link.target) for link in result.links]


def without_a_tenth(graph, seed=0):
    hidden = random.Random(seed).sample(list(graph.edges), len(graph.edges) // 10)
    graph.remove_edges_from(hidden)
    return hidden


@pytest.mark.parametrize("directed", [False, True])
def test_hidden_links_are_found_and_existing_ones_never_given(directed):
    graph = plain(communities(inside=0.8, directed=directed))
    hidden = type(graph)(without_a_tenth(graph))
    result = gw.suggest_links(graph, 100)
    assert result.ranker == "learned"
    assert not any(graph.has_edge(*pair) or pair[0] == pair[1] for pair in pairs(result))
    assert len(type(graph)(pairs(result)).edges) == 100
    precision = np.mean([hidden.has_edge(*pair) for pair in pairs(result)])
    assert precision > 0.15  # chance is below 0.01
    assert np.mean([link.confidence for link in result.links]) == pytest.approx(precision, abs=0.2)


def test_text_finds_links_that_structure_cannot():
    rng = random.Random(0)
    graph = nx.Graph((2 * pair, 2 * pair + 1) for pair in range(300))
    for node in graph:
        graph.nodes[node]["text"] = f"topic{node // 2} word{rng.randrange(40)} word{rng.randrange(40)}"
    hidden = without_a_tenth(graph)
    found = gw.suggest_links(graph, 1, queries=[{"source": u} for u, _ in hidden], embedding_model=WordCounts())
    assert len(set(pairs(found)) & set(hidden)) >= 27


@pytest.mark.parametrize("directed", [False, True])
def test_a_hidden_link_is_gone_from_what_is_shown(directed):
    snapshot = gw.Graph(communities(directed=directed)).snapshot()
    layout = Layout(len(snapshot.nodes), directed)
    links = layout.of(snapshot.links)
    shown, hidden = next(training.folds(links, layout, np.random.default_rng(0)))
    assert (shown + hidden != links).nnz == 0
    assert (shown * hidden).nnz == 0
    assert directed or (shown != shown.T).nnz == 0
    assert hidden.nnz == pytest.approx(links.nnz / 10, abs=2)


def test_a_small_graph_gets_the_prior_and_is_told_so():
    result = gw.suggest_links(nx.Graph([(0, 1), (0, 2), (3, 1), (3, 2), (3, 4), (4, 5)]), 2)
    assert set(pairs(result)) == {(0, 3), (1, 2)}
    assert result.ranker == "prior"
    assert "too small" in result.note


@pytest.mark.parametrize(
    ("graph", "count"), [(nx.complete_graph(3), 0), (nx.empty_graph(3), 3), (nx.DiGraph([(0, 1), (0, 0)]), 0)]
)
def test_degenerate_graphs(graph, count):
    assert len(gw.suggest_links(graph).links) == count


def test_the_given_end_stays_on_its_side():
    result = gw.suggest_links(plain(communities(directed=True)), 3, queries=[{"target": 5}, {"source": 20}])
    assert [(link.query, link.target) for link in result.links[:3]] == [(0, 5)] * 3
    assert [(link.query, link.source) for link in result.links[3:]] == [(1, 20)] * 3
    assert {link.source // 12 for link in result.links[:3]} == {0}


def test_a_long_list_is_filled_even_where_signals_are_silent():
    assert len(gw.suggest_links(nx.path_graph(500), 400, node=0).links) == 400


def test_a_models_links_are_not_suggested_again_and_are_no_evidence():
    graph = nx.Graph([(0, 1), (2, 3)])
    graph.add_edge(1, 2, origin="model:complete")
    result = gw.suggest_links(graph, explain=True)
    assert (1, 2) not in pairs(result)
    assert {fact.kind for link in result.links for fact in link.evidence} == {"degree"}


def test_the_same_seed_gives_the_same_list():
    graph = plain(communities())
    assert gw.suggest_links(graph, cache=False) == gw.suggest_links(graph, cache=False)


def test_one_edit_does_not_force_retraining_but_another_graph_does(empty_cache, monkeypatch):
    graph = plain(communities())
    first = pairs(gw.suggest_links(graph))[0]
    monkeypatch.setattr(network, "fit", lambda *_: pytest.fail("trained again"))
    graph.add_edge(*first)
    assert first not in pairs(gw.suggest_links(graph))
    with pytest.raises(pytest.fail.Exception):
        gw.suggest_links(plain(communities(seed=1)))


def test_a_damaged_cache_is_a_miss(empty_cache):
    graph = plain(communities())
    before = gw.suggest_links(graph)
    for path in empty_cache.rglob("*.npz"):
        path.write_bytes(path.read_bytes()[:100])
    assert gw.suggest_links(graph) == before


def test_a_new_node_with_text_gets_links_to_its_topic():
    graph = plain(communities(inside=0.8))
    nx.set_node_attributes(graph, {node: f"topic{node // 12} field{node // 12} item{node}" for node in graph}, "text")
    graph.add_node(999, text="topic7 field7 newcomer")
    result = gw.suggest_links(graph, 5, node=999, embedding_model=WordCounts(256))
    assert {link.target // 12 for link in result.links} == {7}


def test_attributes_and_weights_are_learned_from():
    rng, graph = random.Random(0), nx.empty_graph(600)
    nx.set_node_attributes(graph, {node: node % 100 for node in graph}, "office")
    graph.add_weighted_edges_from((node, (node + 100 * rng.randrange(1, 6)) % 600, rng.random()) for node in range(400))
    assert all(source % 100 == target % 100 for source, target in pairs(gw.suggest_links(graph, 50)))


def test_a_graph_too_large_to_search_whole_is_searched_where_it_is_promising(monkeypatch):
    monkeypatch.setattr("graphwright.learning.links.ranker.MOST_QUESTIONS_SEARCHED", 40)
    graph = nx.disjoint_union(nx.empty_graph(100), nx.complete_graph(6))
    graph.remove_edge(100, 101)
    assert pairs(gw.suggest_links(graph, 1)) == [(100, 101)]


@pytest.mark.parametrize("relations", ["a", "ab"])
def test_a_table_with_one_row_for_each_pair_gets_no_row_reversed(relations):
    graph = nx.DiGraph()
    for u, v in nx.karate_club_graph().edges:
        graph.add_edge(u, v, relation=relations[u % len(relations)])
    asked = [{"source": 33}, {"target": 0}, {"source": 33, "relation": "a"}]
    found = pairs(gw.suggest_links(graph, 50))
    assert len({frozenset(pair) for pair in found}) == 50
    assert not any(graph.has_edge(v, u) for u, v in found + pairs(gw.suggest_links(graph, 50, queries=asked)))


@pytest.mark.parametrize(("people", "least"), [(6, 0.25), (20, 0.5)])
def test_a_reverse_is_offered_as_far_as_links_are_returned(people, least):
    mostly, rarely = nx.cycle_graph(people).to_directed(), nx.cycle_graph(people, nx.DiGraph)
    mostly.remove_edge(1, 0)
    rarely.add_edge(4, 3)
    [best] = gw.suggest_links(mostly, 1).links
    assert (best.source, best.target, best.confidence > least) == (1, 0, True)
    assert all(link.confidence < 0.1 for link in gw.suggest_links(rarely, 50).links)


def test_a_small_graph_fills_an_empty_slot_before_it_doubles_a_full_one():
    graph = nx.DiGraph()
    for person in range(12):
        graph.add_edge(f"p{person}", f"town{person % 3}", relation="born in")
        graph.add_edge(f"p{person}", f"school{person % 3}", relation="taught at")
    graph.remove_edge("p4", "town1")
    best, second = gw.suggest_links(graph, 2, embedding_model=WordCounts()).links
    assert (best.source, best.target, best.relation) == ("p4", "town1", "born in")
    assert best.confidence > 0.5 > second.confidence


def test_a_models_links_change_no_confidence_and_are_not_reversed():
    rng = random.Random(0)
    graph = nx.DiGraph(rng.sample(pair, 2) for pair in communities(5, 8, 0.8).edges)
    before = gw.suggest_links(graph, 20).links
    graph.add_edges_from(((link.source, link.target) for link in before[:5]), origin="model:complete")
    after = gw.suggest_links(graph, 15)
    assert [link.confidence for link in after.links] == [link.confidence for link in before[5:]]
    assert not any(graph.has_edge(v, u) for u, v in pairs(after))


def test_a_gap_that_many_nodes_have_is_not_taken_for_a_missing_link():
    graph = nx.DiGraph()
    graph.add_edges_from(((person, 100 + person % 30) for person in range(60)), relation="lives in")
    graph.add_edges_from(((person, 200) for person in range(40)), relation="member of")
    # A ninth of the 40 members is about 4, among 20 people who are none.
    assert 0.1 < gw.suggest_links(graph, 1, relation="member of").links[0].confidence < 0.4
