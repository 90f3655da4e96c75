import networkx as nx
from support.fakes import WordCounts, plain

import graphwright as gw


def evidence(graph, source, target, relation=None):
    links = gw.suggest_links(
        graph, 100, node=source, relation=relation, explain=True, embedding_model=WordCounts()
    ).links
    return next([fact.text for fact in link.evidence] for link in links if link.target == target)


def test_shared_neighbours_are_named_and_the_rest_counted():
    assert evidence(plain(nx.complete_bipartite_graph(2, 5)), 0, 1) == [
        "0 and 1 are both linked to 2, 3, 4 and 2 more."
    ]


def test_direction_is_told_truly():
    graph = nx.DiGraph([(0, 2), (2, 1), (1, 0), (0, 3), (1, 3)])
    assert evidence(graph, 0, 1) == ["1 already links to 0.", "0 reaches 1 through 2.", "0 and 1 both link to 3."]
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
