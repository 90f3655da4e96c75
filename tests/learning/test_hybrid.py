import networkx as nx
import numpy as np
import pytest
from support.fakes import WordCounts, library

import graphwright as gw
from graphwright.models.embedding.encoder import unit
from graphwright.models.embedding.language import MULTILINGUAL, is_foreign

FAKE = {"embedding_model": WordCounts(256)}


def nearest(graph, node, **settings):
    return gw.similar(graph, node, 1, **settings, **FAKE).matches[0].node


def test_the_weight_moves_the_answer_from_text_to_structure():
    graph = nx.Graph([("a", "c"), ("b", "d")])
    nx.set_node_attributes(graph, {"a": "red apple", "b": "red apple pie", "c": "blue sky", "d": "green sea"}, "text")
    assert [nearest(graph, "a", structure_weight=weight) for weight in (0, 0.1, 0.9, 1)] == ["b", "b", "c", "c"]
    assert (nearest(graph, "a", by="text"), nearest(graph, "a", by="structure")) == ("b", "c")


def test_link_weights_and_own_numbers_count():
    assert nearest(nx.Graph([(0, 1, {"similarity": 0.2}), (0, 2, {"similarity": 0.9})]), 0) == 2
    graph = nx.empty_graph(4)
    nx.set_node_attributes(graph, {0: 1e9, 1: 3, 2: 2e9, 3: 1}, "price")
    assert nearest(graph, 2) == 0


def test_the_default_weight_follows_how_alike_linked_texts_are():
    alike, random = (gw.similar(library(homophily=share), 0, **FAKE).structure_weight for share in (1, 0))
    assert random < 0.15 < 0.3 < alike


def test_a_large_graph_without_text():
    graph = nx.ring_of_cliques(60, 8)
    assert {each.node for each in gw.similar(graph, 20, 7).matches} == set(range(16, 24)) - {20}


def test_structure_is_scored_exactly_on_a_large_sparse_graph():
    graph = nx.random_labeled_tree(1500, seed=0)
    links = nx.to_numpy_array(graph, range(1500)) + np.eye(1500)
    near = links / np.sqrt(np.outer(links.sum(axis=0), links.sum(axis=0)))
    places = unit(unit(near) + unit(near @ near) / 2)
    for node in range(0, 1500, 150):
        cosines = np.sort(np.delete(places @ places[node], node))[::-1][:10]
        scores = [each.score for each in gw.similar(graph, node, by="structure").matches]
        assert scores == pytest.approx(cosines[cosines > 0], abs=1e-4)


def test_nodes_with_nothing_in_common_are_no_match():
    graph = nx.Graph((node, node + 1) for node in range(0, 600, 2))
    assert [each.node for each in gw.similar(graph, 0).matches] == [1]


def test_a_short_name_does_not_sway_similarity():
    graph = nx.empty_graph(["Ann Lee", "Ann Lee Jr", "Bo"])
    nx.set_node_attributes(graph, {"Ann Lee": "a baker", "Ann Lee Jr": "a pilot", "Bo": "a baker too"}, "text")
    assert nearest(graph, "Ann Lee") == "Bo"


def test_vectors_are_written_back_as_one_step():
    graph = library(4)
    result = gw.embed(graph, by="both", attribute="vector", **FAKE)
    assert np.allclose(graph.nodes[5]["vector"], result.vectors[5], atol=1e-6)
    assert np.allclose(np.linalg.norm(result.vectors, axis=1), 1)
    with pytest.raises(gw.InputError, match="use text for something else"):
        gw.embed(graph, attribute="text", **FAKE)
    gw.undo(graph)
    assert graph.nodes[5].keys() == {"text"}


@pytest.mark.parametrize(
    ("texts", "foreign"),
    [
        (["Sie schreibt gern lange Bücher", "arbeitet als Ärztin in einer Klinik"], True),
        (["数据科学家", "软件工程师"], True),
        (["José García López de Haro", "Björn Müller", "Nguyễn Văn An"], False),
        (["designs quests levels rewards", "profiles renderers on consoles", "Deep Residual Learning"], False),
        ([], False),
    ],
)
def test_the_language(texts, foreign):
    assert is_foreign(texts) is foreign


@pytest.mark.real_model
def test_german_text_gets_the_multilingual_encoder():
    graph = nx.empty_graph(3)
    texts = [
        "backt jeden Morgen frisches Brot",
        "fliegt große Flugzeuge über das Meer",
        "heilt kranke Hunde und Katzen",
    ]
    nx.set_node_attributes(graph, dict(enumerate(texts)), "text")
    found = gw.search(graph, "a veterinarian", 1)
    assert (found.model, found.matches[0].node) == (MULTILINGUAL, 2)
