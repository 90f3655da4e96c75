import random

import networkx as nx
import pytest
from support.fakes import WordCounts, reviewer

import graphwright as gw


def triples(result):
    return [(link.source, link.relation, link.target) for link in result.links]


@pytest.fixture(scope="module")
def world():
    """Everyone is a citizen of the country that their city is in. The first ten citizenships are missing."""
    rng, graph = random.Random(0), nx.MultiDiGraph()
    for city in range(20):
        graph.add_edge(f"c{city}", f"k{city % 7}", relation="in")
    for person in range(200):
        graph.add_edge(f"p{person}", f"c{person % 20}", relation="lives in")
        graph.add_edge(f"p{person}", f"p{(person + rng.randrange(1, 200)) % 200}", relation="knows")
        if person >= 10:
            graph.add_edge(f"p{person}", f"k{person % 20 % 7}", relation="citizen of")
    return graph


MISSING = [(f"p{person}", "citizen of", f"k{person % 7}") for person in range(10)]


def test_tails_heads_and_relations_are_ranked(world):
    tails = gw.suggest_links(
        world, 1, queries=[{"source": source, "relation": "Citizen Of"} for source, _, _ in MISSING]
    )
    assert triples(tails) == MISSING
    assert triples(gw.suggest_links(world, 1, queries=[{"target": "k5", "relation": "citizen of"}])) == [MISSING[5]]
    assert triples(gw.suggest_links(world, 1, queries=[{"source": "p3", "target": "k3"}])) == [MISSING[3]]


def test_the_whole_graphs_best_links_come_with_their_rule(world):
    result = gw.suggest_links(world, 10, explain=True)
    assert sorted(triples(result)) == MISSING
    [link] = gw.suggest_links(world, 1, node="p2", explain=True).links
    assert (
        link.evidence[0].text
        == "p2 -[lives in]-> c2 -[in]-> k2. Of 200 pairs seen with such a path, 190 have the link “citizen of”."
    )
    assert link.confidence > 0.5


def test_a_relation_joins_only_what_it_has_joined(world):
    result = gw.suggest_links(world, 500, node="p0")
    assert {(relation, target[0]) for _, relation, target in triples(result)} == {
        ("citizen of", "k"),
        ("lives in", "c"),
        ("knows", "p"),
    }


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.Graph])
def test_a_film_is_never_a_films_viewer(kind):
    rng = random.Random(0)
    graph = kind((f"u{rng.randrange(30)}", f"m{rng.randrange(30)}") for _ in range(150))
    for result in (gw.suggest_links(graph, 500), gw.suggest_links(graph, 50, node="m1")):
        assert result.links
        assert all(link.source[0] != link.target[0] for link in result.links)
    assert {link.source[0] for link in gw.suggest_links(graph, 50, queries=[{"target": "m1"}]).links} == {"u"}


def test_stated_kinds_hold_even_in_a_small_graph():
    graph = nx.DiGraph(
        [
            ("Ann", "Acme", {"relation": "works at"}),
            ("Bo", "Acme", {"relation": "works at"}),
            ("Ann", "Bo", {"relation": "married to"}),
        ]
    )
    graph.add_nodes_from(["Ann", "Bo", "Cy"], type="person")
    graph.add_node("Acme", type="company")
    result = gw.suggest_links(graph, 9, node="Cy", embedding_model=WordCounts())
    assert set(triples(result)) == {("Cy", "works at", "Acme"), ("Cy", "married to", "Ann"), ("Cy", "married to", "Bo")}


def test_complete_adds_typed_links_with_the_rule_as_reason(world):
    graph = world.copy()
    result = gw.complete(graph, 3, relation="citizen of", model=reviewer(lambda *_: True))
    assert all(
        (link.source, link.relation, link.target) in MISSING and link.reason.startswith(link.source)
        for link in result.added
    )
    assert len(graph.edges) == len(world.edges) + 3


def test_other_relations_on_the_same_pairs_are_learned_anew(world):
    gw.suggest_links(world)
    shuffled, rng = world.copy(), random.Random(1)
    for *_, link in shuffled.edges(data=True):
        link["relation"] = rng.choice(["in", "lives in", "knows", "citizen of"])
    assert gw.suggest_links(shuffled) == gw.suggest_links(shuffled, cache=False)


def test_an_undirected_graph_with_relations_keeps_its_two_sides():
    rng = random.Random(0)
    graph = nx.Graph((rng.randrange(20), 100 + rng.randrange(15), {"relation": rng.choice("ab")}) for _ in range(80))
    assert all((link.source < 100) != (link.target < 100) for link in gw.suggest_links(graph, 200).links)


def test_a_pair_is_linked_once_and_only_by_a_relation_that_exists():
    graph = nx.Graph([(0, 1, {"relation": "a"}), (1, 2, {"relation": "b"}), (2, 3, {"relation": "a"})])
    model = reviewer(lambda *_: True, proposals="0 -[zzz]-> 2\n0 -[a]-> 2\n0 -[b]-> 2")
    assert "zzz" not in {link.relation for link in gw.complete(graph, 9, model=model).added}
    assert not gw.complete(graph, 9, relation="a", model=model).added


def test_a_pair_that_a_model_linked_is_not_suggested_again(world):
    graph = world.copy()
    graph.add_edge("p2", "k2", relation="visits", origin="model:add_edge")
    assert "k2" not in {link.target for link in gw.suggest_links(graph, 50, node="p2").links}
