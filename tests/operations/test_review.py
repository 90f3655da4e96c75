import io

import networkx as nx
import pytest
from support.asking import call, office
from support.fakes import WordCounts, communities, plain

import graphwright as gw

FAKE = {"embedding_model": WordCounts()}


def pairs(result):
    return [{link.source, link.target} for link in result.links]


def test_a_rejected_link_stays_away_through_an_update_until_it_is_undone(tmp_path):
    export = plain(communities(3, 6))
    gw.save(export, tmp_path / "graph.gw")
    best = gw.review_queue(graph := gw.load(tmp_path / "graph.gw")).links[0]
    gw.decide(graph, best, accept=False)
    with pytest.raises(gw.InputError, match="already"):
        gw.decide(graph, best, accept=False)
    gw.undo(graph)
    assert pairs(gw.suggest_links(graph))[0] == {best.source, best.target}
    gw.decide(graph, best, accept=False)
    export.add_node(99)
    gw.update(graph := gw.load(tmp_path / "graph.gw"), export)
    for result in (
        gw.suggest_links(graph, 500),
        gw.suggest_links(graph, 50, node=best.target),
        gw.review_queue(graph.copy(), 500),
    ):
        assert {best.source, best.target} not in pairs(result)


def test_a_rejection_follows_a_merged_node():
    graph = gw.Graph(nx.path_graph(["a", "b", "c"]))
    gw.decide(graph, gw.review_queue(graph).links[0], accept=False)
    with graph.edit() as edit:
        edit.add_node("d")
        edit.merge_nodes("d", "c")
    assert not gw.review_queue(graph).links


def test_a_rejection_beside_a_plain_file_counts_for_suggest(cli, write, monkeypatch):
    path = write("links.csv", "source,target\na,b\nb,c\n")
    monkeypatch.setattr("sys.stdin", io.StringIO("r\n"))
    cli("review", path, "--undirected")
    assert cli("suggest", path, "--undirected", "--json").json["links"] == []


def test_the_ranker_learns_from_both_kinds_of_decision():
    graph = plain(communities(2, 14, inside=0.4))
    nx.set_node_attributes(graph, {node: node // 14 for node in graph}, "side")
    graph = gw.Graph(graph)

    def confidences():
        links = [link for link in gw.suggest_links(graph, 80).links if link.source // 14 == link.target // 14]
        return [[link for link in links if link.source // 14 == side] for side in (0, 1)]

    for side, links in enumerate(confidences()):
        for link in links[:8]:
            gw.decide(graph, link, accept=side == 0)
    same_links = gw.Graph(graph.to_networkx())
    untaught = {(link.source, link.target): link.confidence for link in gw.suggest_links(same_links, 400).links}
    liked, disliked = (
        [link.confidence / untaught[link.source, link.target] for link in links] for links in confidences()
    )
    assert min(liked[:5]) > 1.2 * max(disliked[:5])


def test_a_models_link_waits_first_and_can_be_approved_or_removed():
    graph = office()
    for target in ("Ada", "Ben"):
        call(graph, "add_edge", source="Eve", target=target)
    first, second, third = gw.review_queue(graph, 3, **FAKE).links
    assert [each.added for each in (first, second, third)] == [True, True, False]
    gw.decide(graph, first, accept=True)
    gw.decide(graph, second, accept=False)
    assert (list(graph["Eve"]), gw.describe(graph).unapproved_edges) == (["Ada"], 0)


def test_review_in_the_terminal(cli, tmp_path, monkeypatch):
    gw.save(plain(communities(3, 6)), tmp_path / "graph.gw")
    monkeypatch.setattr("sys.stdin", io.StringIO("a\nu\nr\ns\n?\na\n"))
    result = cli("review", tmp_path / "graph.gw", "--json").json
    assert (result["accepted"], result["rejected"]) == (1, 1)
    assert [each.accepted for each in gw.load(tmp_path / "graph.gw").storage.decisions()] == [False, True]


def test_a_table_of_suggestions_holds_no_formula(tmp_path):
    gw.save_links(gw.suggest_links(nx.path_graph(["=1+1", "b", "c"]), explain=True, **FAKE), tmp_path / "links.csv")
    assert "'=1+1,'=1+1" in (tmp_path / "links.csv").read_text("utf-8")


@pytest.mark.parametrize(
    "graph", [office(), nx.empty_graph(0), nx.Graph([("$x<b>", "$x<b>"), ("東京\x00\uffff", "&")]), nx.path_graph(400)]
)
def test_drawings(graph, tmp_path):
    scene = gw.draw(graph, tmp_path / "graph.png")
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")
    assert len(scene.nodes) == min(len(graph), 250)
    assert "<b>" not in gw.Graph(graph)._repr_svg_() + gw.describe(graph)._repr_html_()


def test_a_neighbourhood_coloured_by_an_attribute(cli, tmp_path):
    gw.save(office(), tmp_path / "office.gw")
    assert (
        cli("draw", tmp_path / "office.gw", tmp_path / "ada.svg", "--node", "Ada", "--colour", "city", "--json").json[
            "nodes"
        ]
        == 3
    )
    drawn = (tmp_path / "ada.svg").read_text("utf-8")
    assert all(word in drawn for word in ("Cleo", "Lima")) and "Dev" not in drawn and "Pune" not in drawn
