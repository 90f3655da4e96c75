import re
from itertools import combinations, permutations

import networkx as nx
import pytest
from support.fakes import WordCounts, communities, plain

import graphwright as gw
from graphwright.learning.links import rates
from graphwright.operations.workspace import Workspace


def evidence(graph, source, target, relation=None):
    links = gw.suggest_links(
        graph, 100, node=source, relation=relation, explain=True, embedding_model=WordCounts()
    ).links
    return next([fact.text for fact in link.evidence] for link in links if link.target == target)


def test_shared_neighbours_are_named_and_the_rest_counted():
    assert evidence(plain(nx.complete_bipartite_graph(2, 5)), 0, 1) == [
        "0 and 1 are both linked to 2, 3, 4 and 2 more. "
        "That says little: of 11 pairs with at least 2 such neighbours, none is linked."
    ]


def test_direction_is_told_truly():
    graph = nx.DiGraph([(0, 2), (2, 1), (1, 0), (0, 3), (1, 3)])
    assert facts_of(graph)(0, 1) == ["1 already links to 0.", "0 reaches 1 through 2.", "0 and 1 both link to 3."]
    assert evidence(nx.DiGraph([(0, 1), (2, 1), (2, 3)]), 0, 3) == ["A path of three links joins them: 0 → 1 ← 2 → 3."]


def test_texts_and_attributes():
    graph = nx.Graph()
    graph.add_node(0, name="Ann", text="Studies glaciers with Bo Li", city="Oslo")
    graph.add_node(1, name="Bo Li", text="Maps glaciers", city="Oslo")
    graph.add_node(2, name="Cy", text="Bakes bread", city="Rome")
    mention, attribute, terms = evidence(graph, 0, 1)
    assert mention == "The text of Ann mentions “Bo Li”."
    assert attribute == "Ann and Bo Li both have city “Oslo”."
    assert "“glaciers”" in terms


def test_only_a_real_name_is_a_mention():
    graph = nx.Graph()
    graph.add_node("Ada Lovelace", job="mathematician who will retire")
    graph.add_node("Will", job="worked with Ada Lovelace")
    graph.add_node("Dr. Jones", job="met Dr. Smith")
    assert [fact for fact in evidence(graph, "Will", "Ada Lovelace") if "mentions" in fact] == [
        "The text of Will mentions “Ada Lovelace”."
    ]
    assert not [fact for fact in evidence(graph, "Will", "Dr. Jones") if "mentions" in fact or "“job”" in fact]


def test_a_mention_is_quoted_from_the_text():
    graph = nx.Graph()
    graph.add_node("Ann", text="She is new. York gave her a high mark")
    graph.add_nodes_from(["New York", "Mark"], text="something")
    assert not [fact for fact in evidence(graph, "Ann", "New York") if "mentions" in fact]
    assert evidence(graph, "Ann", "Mark")[0] == "The text of Ann mentions “mark”."


def test_an_undirected_rule_counts_each_pair_once():
    graph = nx.Graph()
    for start in (0, 10, 20):
        nx.add_path(graph, range(start, start + 3), relation="a")
    graph.add_edges_from([(0, 2), (10, 12)], relation="b")
    assert evidence(graph, 20, 22, "b")[0].endswith("Of 3 pairs seen with such a path, 2 have the link “b”.")


def facts_of(graph):
    """Without a ranker, which a graph of this size would train."""
    workspace = Workspace(gw.Graph(graph), embedding_model=WordCounts(512))
    predictor = workspace.predictor(snapshot := workspace.graph.snapshot())
    witness, rows = predictor.witness_of(predictor.layout.of(snapshot.links)), snapshot.nodes.rows
    return lambda source, target, relation=None: [
        fact.text for fact in witness.facts(rows[source], rows[target], relation)
    ]


def rate_in(text):
    cases, least, held = re.search(r"Of ([\d,]+) (?:.*at least (\d+))?.*, (\w+) (?:is|are) ", text).groups()
    return int(cases.replace(",", "")), int(least or 1), int(held.replace("none", "0"))


@pytest.mark.parametrize("directed", [False, True])
def test_every_rate_is_true_and_the_highest_comes_first(directed):
    graph = plain(nx.gnm_random_graph(24, 60, seed=1, directed=directed))
    either, facts, seen = graph.to_undirected(), facts_of(graph), set()
    out, into = (graph.succ, graph.pred) if directed else (graph.adj, graph.adj)
    times = {
        "three links": lambda a, b: sum(len(path) == 4 for path in nx.all_simple_paths(either, a, b, 3)),
        "both link": lambda a, b: len(out[a].keys() & out[b].keys()),
        "both linked from": lambda a, b: len(into[a].keys() & into[b].keys()),
        "onwards": lambda a, b: len(out[a].keys() & into[b].keys()),
        "back": lambda a, b: len(into[a].keys() & out[b].keys()),
        "already": lambda a, b: int(graph.has_edge(b, a)),
    }
    counts = {way: {pair: count(*pair) for pair in permutations(graph, 2)} for way, count in times.items()}
    for source, target in nx.non_edges(graph):
        shares = []
        for text in (text for text in facts(source, target) if " Of " in text):
            reaching = "onwards" if text.startswith(f"{source} reaches") else "back"
            way = next((way for way in reversed(times) if way in text), reaching)
            cases, least, held = rate_in(text)
            ordered = way in ("onwards", "back", "already")
            pairs = [
                pair for pair in (permutations if ordered else combinations)(graph, 2) if counts[way][pair] >= least
            ]
            assert (cases, held) == (len(pairs), sum((graph if ordered else either).has_edge(*pair) for pair in pairs))
            assert least <= counts[way][source, target]
            shares.append(held / (cases + 5))
            seen.add(way)
        assert shares == sorted(shares, reverse=True)
    assert len(seen) == (6 if directed else 2)


def test_a_rate_counts_the_relation_that_is_suggested():
    graph = nx.DiGraph()
    graph.add_edges_from([(n, n + 100) for n in range(12)], relation="follows")
    graph.add_edges_from([(n + 100, n) for n in range(3)], relation="blocks")
    assert "11 already links to 111. Of 15 such links, 3 are returned by “blocks”." in facts_of(graph)(
        111, 11, "blocks"
    )


def test_a_rate_from_a_sample_says_so(monkeypatch):
    monkeypatch.setattr(rates, "_MOST_STEPS", 300)
    assert "pairs seen with" in facts_of(plain(nx.grid_2d_graph(12, 12)))((0, 0), (0, 2))[0]


def test_only_values_that_go_with_links_are_reasons():
    graph = plain(communities(groups=6))
    for node in graph:
        graph.nodes[node].update(team=node // 12, size=node % 3, discontinued=int(node % 10 == 1))
    source, target = next(pair for pair in combinations(range(0, 12, 3), 2) if not graph.has_edge(*pair))
    linked = graph.subgraph(range(12)).number_of_edges()
    assert [text for text in facts_of(graph)(source, target) if "both have" in text] == [
        f"{source} and {target} both have team “0”. Of 66 pairs that share it, {linked} are linked."
    ]


def test_a_value_that_most_of_a_kind_hold_is_no_reason():
    graph = nx.empty_graph(20)
    nx.set_node_attributes(graph, {node: "product" if node < 4 else "order" for node in graph}, "kind")
    nx.set_node_attributes(graph, {0: 0, 1: 0, 2: 0, 3: 1}, "discontinued")
    assert not [text for text in facts_of(graph)(0, 1) if "discontinued" in text]


def test_likeness_is_told_by_a_neighbour_or_by_quotes():
    graph = nx.Graph([("Ann", "Atlas")])
    graph.add_node("Ann", text="Reads at night")
    graph.add_node("Atlas", text="maps of cold northern seas and their islands")
    graph.add_node("Chart", text="maps of cold northern seas and their ports")
    graph.add_node("Loaf", text="Baking bread")
    graph.add_nodes_from(["Oar", "Pin", "Rug"])
    facts = facts_of(graph)
    assert facts("Ann", "Chart") == ["Ann is linked to Atlas, whose text is much like that of Chart."]
    assert facts("Ann", "Loaf") == ["The text of Ann says “Reads at night”, and that of Loaf “Baking bread”."]
    assert facts("Ann", "Oar")[0].endswith("Ann has 1 and Oar has 0.")
