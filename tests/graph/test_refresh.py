import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.edits import make_edits
from support.graphs import content, graphs, texts

import graphwright as gw


def export(links, **nodes):
    graph = nx.DiGraph(links)
    graph.add_nodes_from(nodes.items())
    return graph


@pytest.fixture
def store(tmp_path):
    gw.save(export([("a", "b"), ("b", "c"), ("c", "d")], a={"city": "Oslo", "age": 1}), tmp_path / "graph.gw")
    return gw.load(tmp_path / "graph.gw")


def test_the_export_changes_what_the_user_left_alone(store):
    store.add_edge("a", "c")
    store.remove_edge("a", "b")
    with store.edit() as edit:
        edit.change_node("a", {"city": "Bergen"})
    before = content(store.storage.read())
    newer = export([("a", "b"), ("b", "c", {"weight": 2}), ("b", "e")], a={"city": "Rome", "age": 2})
    report = gw.update(store, newer)
    graph = store.to_networkx()
    assert sorted(graph.edges(data="weight")) == [("a", "c", None), ("b", "c", 2), ("b", "e", None)]
    assert graph.nodes["a"] == {"city": "Bergen", "age": 2}
    assert report.step.counts == {
        "nodes changed": 1,
        "nodes added": 1,
        "nodes removed": 1,
        "links changed": 1,
        "links added": 1,
        "links removed": 1,
    }
    assert report.conflicts == ["city of a stays 'Bergen'; the export now has 'Rome'."]
    assert gw.update(store, newer).step is None
    gw.undo(store)
    assert content(store.storage.read()) == before


def test_a_node_that_an_edit_needs_stays(store):
    store.add_edge("d", "a")
    report = gw.update(store, export([("b", "c")]))
    assert sorted(store.to_networkx().edges) == [("b", "c"), ("d", "a")]
    assert store.to_networkx().nodes["a"]["city"] == "Oslo"
    assert len(report.conflicts) == 2


def test_merges_and_removals_apply_to_new_links_too(store):
    with store.edit() as edit:
        edit.merge_nodes("b", "c")
        edit.remove_node("d")
    gw.update(store, export([("a", "b"), ("e", "c"), ("e", "d")]))
    assert sorted(store.to_networkx().edges) == [("a", "b"), ("e", "b")]


def test_an_export_confirms_a_predicted_link_and_an_undone_edit_is_not_kept(store):
    store.add_edge("a", "c", origin="model:complete")
    store.add_edge("a", "d")
    store.undo()
    gw.update(store, export([("a", "c")]))
    assert list(store.to_networkx().edges(data=True)) == [("a", "c", {})]


@given(graphs(ids=texts), graphs(ids=texts))
def test_without_edits_the_graph_becomes_the_export(old, new):
    graph = gw.Graph(old)
    gw.update(graph, gw.Graph(new))
    assert content(graph.storage.read())[:2] == content(type(new)(new.nodes, new.links, old.directed))[:2]


@given(graphs(), st.data())
def test_the_same_export_again_changes_nothing(data, source):
    graph = gw.Graph(data)
    make_edits(graph, source.draw)
    assert gw.update(graph, gw.Graph(data)).step is None


def test_an_export_with_other_ids_is_refused_and_respelled_ones_are_matched(store, tmp_path):
    store.remove_edge("a", "b")
    with pytest.raises(gw.InputError, match="hardly any of the graph's ids"):
        gw.update(store, export([("x:a", "x:b")]))
    numbered = gw.Graph(nx.path_graph(3))
    numbered.remove_edge(0, 1)
    assert gw.update(numbered, nx.path_graph("012")).step is None


def test_a_merge_outlives_the_node_that_was_merged_away(store):
    with store.edit() as edit:
        edit.merge_nodes("b", "a")
    gw.update(store, export([("b", "c"), ("c", "d")]))
    assert store.to_networkx().nodes["b"] == {"city": "Oslo", "age": 1, "aliases": ["a"]}


def test_an_edit_does_not_move_to_another_parallel_link():
    graph = gw.Graph(nx.MultiDiGraph([("a", "b", {"amount": 1}), ("a", "b", {"amount": 2})]))
    with graph.edit() as edit:
        edit.change_link("a", "b", None, {"checked": True})
    gw.update(graph, nx.MultiDiGraph([("a", "b", {"amount": 2}), ("a", "b", {"amount": 3})]))
    assert {link["amount"]: link.get("checked") for *_, link in graph.to_networkx().edges(data=True)} == {
        1: True,
        2: True,
        3: None,
    }


def test_an_edit_is_not_undone_from_under_an_update_or_a_later_edit(store):
    store.remove_edge("a", "b")
    store.add_edge("a", "b")
    with pytest.raises(gw.InputError, match="before step 2"):
        store.undo(1)
    gw.update(store, export([("a", "b"), ("b", "c")]))
    with pytest.raises(gw.InputError, match="before step 3"):
        store.undo(2)


def test_edits_stay_where_other_cells_now_tell_the_rows_of_a_table_apart(write, tmp_path):
    def export(more=""):
        write("g/guests.csv", "guest_id,name\n1,Ines\n2,Omar\n")
        return gw.load(
            write("g/stays.csv", f"guest_id,town,cost\n1,Oslo,5\n1,Bern,6\n2,Rome,7\n2,Lima,9\n{more}").parent
        )

    gw.save(export(), tmp_path / "stays.gw")
    store = gw.load(tmp_path / "stays.gw")
    with store.edit() as edit:
        edit.remove_node("stay:2,Lima")
        edit.change_node("stay:1,Bern", {"note": "cold"})
    for _ in range(2):
        assert gw.update(store, export("1,Oslo,8\n")).conflicts == []
        rows = gw.query(store, "SELECT cost, note FROM stays ORDER BY cost").rows
        assert rows == [[5, None], [6, "cold"], [7, None], [8, None]]
