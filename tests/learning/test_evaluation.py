import datetime
import random
import re

import networkx as nx
import numpy as np
import pytest
from support.fakes import WordCounts, communities, plain

import graphwright as gw
from graphwright.learning.links.evaluation import is_ahead, split


def by_method(result):
    return {score.method: score for score in result.methods}


@pytest.mark.parametrize("directed", [False, True])
def test_a_graph_without_signal_is_at_chance(directed):
    rng, graph = random.Random(0), nx.gnm_random_graph(400, 3000, seed=0, directed=directed)
    nx.set_node_attributes(
        graph, {node: " ".join(f"w{rng.randrange(300)}" for _ in range(8)) for node in graph}, "text"
    )
    result = gw.evaluate(graph, embedding_model=WordCounts())
    scores = by_method(result)
    assert scores.keys() == {
        "graphwright",
        "common neighbours",
        "Adamic-Adar",
        "PageRank",
        "text cosine",
        "popularity",
        "chance",
    }
    assert all(score.mrr < 2 * scores["chance"].mrr for score in result.methods)
    assert result.verdict.startswith("Nothing beats popularity, or even chance")


def test_where_only_popularity_predicts_it_says_so():
    rng = np.random.default_rng(0)
    fame = 1 / np.arange(1, 201)
    graph = nx.DiGraph(
        zip(rng.integers(200, 900, 3000).tolist(), rng.choice(200, 3000, p=fame / fame.sum()).tolist(), strict=True)
    )
    assert gw.evaluate(graph).verdict.startswith("Nothing beats popularity: ")


def test_real_structure_is_found_with_intervals():
    result = gw.evaluate(plain(communities(groups=20)))
    ours, popularity = (by_method(result)[name] for name in ("graphwright", "popularity"))
    assert popularity.high < ours.low < ours.mrr < ours.high
    assert ours.beats_popularity


@pytest.mark.parametrize(("questions", "ahead"), [(3, False), (4, False), (12, True)])
def test_a_lead_on_a_handful_of_questions_may_be_luck(questions, ahead):
    assert is_ahead(np.full(questions, 0.5), np.full(questions, 0.4), np.arange(questions)) == ahead


def test_repeats_of_a_link_are_hidden_together():
    graph = gw.Graph(
        nx.MultiGraph([pair for node in range(100) for pair in [(node, node + 1), (node + 1, node)]])
    ).snapshot()
    hide, shown = split(graph, None, np.random.default_rng(0))
    pairs = np.array(list(graph.links.pairs(directed=False)))
    assert hide.sum() == 20
    assert not set(pairs[hide, 0]) & set(pairs[shown, 0])


def test_a_date_hides_the_latest_links():
    graph = nx.path_graph(101)
    for day, (_, _, link) in enumerate(graph.edges(data=True)):
        link["when"] = datetime.date(2020, 1, 1) + datetime.timedelta(day)
    result = gw.evaluate(graph, date="When")
    assert (result.hidden, result.split) == (10, "latest by When")
    hide, _ = split(gw.Graph(graph).snapshot(), np.arange(100.0), np.random.default_rng(0))
    assert np.flatnonzero(hide).tolist() == list(range(90, 100))


def test_the_command_prints_a_table_and_draws_it(cli, tmp_path):
    gw.save(nx.convert_node_labels_to_integers(nx.les_miserables_graph()), tmp_path / "numbers.graphml")
    code, out, _ = cli("evaluate", tmp_path / "numbers.graphml", "--plot", tmp_path / "plot.png")
    assert code == 0
    assert "Adamic-Adar" in out
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_too_few_links_are_refused():
    with pytest.raises(gw.InputError, match="30 links"):
        gw.evaluate(nx.path_graph(5))


def test_each_relation_has_its_own_figures(cli, tmp_path):
    graph, rng = nx.MultiDiGraph(), random.Random(0)
    graph.add_edges_from([(n, n ^ 1) for n in range(120)], relation="married")
    graph.add_edges_from({(rng.randrange(60), rng.randrange(60, 120)) for _ in range(70)}, relation="met")
    gw.save(graph, path := tmp_path / "people.graphml")
    result = cli("evaluate", path, "--json", "--plot", tmp_path / "plot.svg").json
    married, met = result["relations"]
    assert (married["relation"], met["relation"]) == ("married", "met")
    assert married["hidden"] + met["hidden"] == result["hidden"]
    assert married["mrr"] > 0.6 > 0.3 > met["mrr"]
    assert met["best_usual"] in {each["method"] for each in result["methods"]} - {"graphwright", "chance"}
    assert "married" in (tmp_path / "plot.svg").read_text()
    row = (
        rf"married +{married['hidden']} +{married['mrr']:.3f} +{married['best_usual_mrr']:.3f} +{married['best_usual']}"
    )
    assert re.search(row, cli("evaluate", path).out)


def test_a_handful_of_hidden_links_gives_no_verdict():
    assert gw.evaluate(nx.path_graph(31, nx.DiGraph)).verdict.endswith("3 nodes, the methods cannot be told apart.")
