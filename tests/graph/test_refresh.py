import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.edits import make_edits
from support.graphs import content, graphs, texts

import graphwright as gw
from graphwright.graph.journal import Decision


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


def test_an_edit_is_undone_from_under_an_update_but_not_a_later_edit(store):
    store.remove_edge("a", "b")
    store.add_edge("a", "b")
    with pytest.raises(gw.InputError, match="before step 2"):
        store.undo(1)
    gw.update(store, export([("a", "b"), ("b", "c")]))
    store.undo(2)
    assert list(store.to_networkx().edges) == [("b", "c")]
    store.undo(1)
    assert sorted(store.to_networkx().edges) == [("a", "b"), ("b", "c")]


def test_undoing_an_edit_that_overrode_the_export_gives_the_value_of_the_export(store):
    with store.edit() as edit:
        edit.change_node("a", {"city": "Bergen"})
    gw.update(store, export([("a", "b")], a={"city": "Rome", "age": 2}))
    gw.load(store.storage.path).undo(1)
    assert store.to_networkx().nodes["a"] == {"city": "Rome", "age": 2}
    with pytest.raises(gw.InputError, match="because step 1 has been since"):
        store.undo(2)


def payments(*amounts, **more):
    return nx.MultiDiGraph([("A", "B", {"amount": amount} | more) for amount in amounts])


def amounts(graph):
    return sorted((own["amount"], own.get("checked")) for *_, own in graph.to_networkx().edges(data=True))


def test_parallel_links_are_not_doubled_by_a_new_column():
    graph = gw.Graph(payments(10, 20, 20)).copy()
    with graph.edit() as edit:
        edit.change_link("A", "B", None, {"checked": True})
    for column in ("currency", "bank"):
        assert gw.update(graph, payments(20, 10, 20, **{column: "x"})).conflicts == []
        assert amounts(graph) == [(10, True), (20, True), (20, True)]


def test_removed_parallel_links_stay_removed_and_take_no_other_with_them():
    graph = gw.Graph(payments(10, 20)).copy()
    graph.remove_edge("A", "B")
    gw.update(graph, payments(10, 20, currency="EUR"))
    assert amounts(graph) == []
    gw.update(graph, payments(30))
    assert amounts(graph) == [(30, None)]


def people(*names, links=()):
    graph = nx.DiGraph()
    graph.add_nodes_from((number, {"name": name}) for number, name in enumerate(names, 1))
    graph.add_edges_from((names.index(source) + 1, names.index(target) + 1) for source, target in links)
    return graph


def named_links(graph):
    return sorted((graph.name_of(source), graph.name_of(target)) for source, target in graph.to_networkx().edges())


@pytest.fixture
def numbered(tmp_path):
    gw.save(people("Ada", "Ben", "Cy", "Dee"), tmp_path / "people.gw")
    return gw.load(tmp_path / "people.gw")


def test_an_edit_and_a_decision_follow_nodes_that_are_numbered_afresh(numbered):
    numbered.add_edge("Ada", "Dee")
    with numbered.edit() as edit:
        edit.decisions.append(Decision(2, 3, None, False, None))
    assert gw.update(numbered, people("Aaron", "Ada", "Ben", "Cy", "Dee")).conflicts == []
    assert list(numbered.to_networkx().edges) == [(2, 5)]
    assert [each[:2] for each in numbered.storage.decisions()] == [(3, 4)]
    gw.update(numbered, people("Dee", "Cy", "Ben", "Ada"))
    assert (named_links(numbered), numbered.storage.decisions()[0][:2]) == ([("Ada", "Dee")], (3, 2))
    numbered.undo(1)
    assert named_links(numbered) == []


def test_a_newcomer_does_not_inherit_the_edits_of_an_id(numbered):
    with numbered.edit() as edit:
        edit.remove_node("Dee")
        edit.add_node(5, {"name": "Mina"})
        edit.add_link("Mina", "Ada")
    gw.update(numbered, people("Ada", "Ben", "Cy", "Zed", "Yan"))
    assert sorted(numbered.snapshot().texts.names) == ["Ada", "Ben", "Cy", "Mina", "Yan", "Zed"]
    assert named_links(numbered) == [("Mina", "Ada")]


def test_a_node_that_is_renamed_in_place_keeps_its_edits(numbered):
    numbered.add_edge("Ben", "Dee")
    assert gw.update(numbered, people("Ada", "Benjamin", "Cy", "Dee")).conflicts == []
    assert named_links(numbered) == [("Benjamin", "Dee")]


def test_namesakes_that_cannot_be_told_apart_after_renumbering_are_refused():
    def export(*rows):
        graph = nx.DiGraph()
        graph.add_nodes_from((number, {"name": name, "age": age}) for number, (name, age) in enumerate(rows))
        return graph

    graph = gw.Graph(export(("Ada", 1), ("Ben", 2), ("Ben", 3))).copy()
    graph.add_edge(0, 1)
    with pytest.raises(gw.InputError, match="which of them is the Ben"):
        gw.update(graph, export(("Ben", 4), ("Ben", 5), ("Ada", 1)))
    assert graph.last_step() == 1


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


def rows(*cells):
    graph = nx.DiGraph()
    graph.add_nodes_from((number, {"name": name, "city": city}) for number, (name, city) in enumerate(cells, 1))
    return graph


@pytest.mark.parametrize(
    ("newer", "owner"),
    [
        ([("Ada", "Oslo"), ("Acme", "Porto"), ("Cy", "Rome"), ("Maria Silva", "Lima")], (2, "Acme")),
        ([("Ada", "Oslo"), ("Silva, Maria", "Faro"), ("Cy", "Rome")], (2, "Silva, Maria")),
        ([("Cy", "Rome"), ("Mario Silva", "Lima"), ("Ada", "Oslo")], ("2 (2)", "Maria Silva")),
        ([("Ada", "Oslo"), ("Mario Silva", "Lima"), ("Cy", "Rome")], ("2 (2)", "Maria Silva")),
    ],
)
def test_a_name_alone_does_not_draw_an_edit_to_another_node(newer, owner):
    graph = gw.Graph(rows(("Ada", "Oslo"), ("Maria Silva", "Porto"), ("Cy", "Rome"))).copy()
    with graph.edit() as edit:
        edit.change_node(2, {"phone": "555"})
    conflicts = gw.update(graph, rows(*newer)).conflicts
    assert [(node, own["name"]) for node, own in graph.snapshot().nodes if "phone" in own] == [owner]
    assert bool(conflicts) == (owner[0] != 2)


def test_a_name_that_the_export_corrects_too_is_one_node(numbered):
    with numbered.edit() as edit:
        edit.change_node("Dee", {"name": "Zoe Ek"})
    gw.update(numbered, people("Ada", "Ben", "Cy", "Zoe Ek"))
    assert numbered.snapshot().texts.names == ["Ada", "Ben", "Cy", "Zoe Ek"]


def test_another_graph_with_the_same_numbers_is_refused(numbered):
    numbered.add_edge("Ada", "Dee")
    with pytest.raises(gw.InputError, match="hardly any"):
        gw.update(numbered, people("Wim", "Xia", "Yan", "Zed"))


@pytest.mark.parametrize("values", [{"weight": 2}, {"relation": "knows"}])
def test_a_removed_link_stays_removed_when_it_returns_changed(values):
    graph = gw.Graph(nx.DiGraph([("a", "b", {"weight": 1})])).copy()
    graph.remove_edge("a", "b")
    gw.update(graph, export([], a={}, b={}))
    gw.update(graph, export([("a", "b", values)]))
    assert len(graph.snapshot().links) == 0


def test_a_link_that_was_moved_wins_over_the_move_of_the_export():
    def export(team):
        graph = nx.DiGraph([("Ann", team, {"relation": "team"})])
        graph.add_nodes_from(["Red", "Blue", "Green"])
        return graph

    graph = gw.Graph(export("Red")).copy()
    with graph.edit() as edit:
        edit.move_link("Ann", "Red", "team", None, "Blue")
    assert gw.update(graph, export("Green")).conflicts == ["Ann stays linked to Blue; the export now has Green."]
    assert list(graph.to_networkx().edges) == [("Ann", "Blue")]


def test_a_change_to_a_dropped_node_is_undone_while_a_link_keeps_the_node(numbered):
    with numbered.edit() as edit:
        edit.change_node("Dee", {"phone": "555"})
    numbered.add_edge("Ada", "Dee")
    gw.update(numbered, people("Ada", "Ben", "Cy"))
    numbered.undo(1)
    assert (numbered.storage.node(4), named_links(numbered)) == ({"name": "Dee"}, [("Ada", "Dee")])


def test_a_single_node_with_a_new_id_is_followed_and_reported():
    graph = gw.Graph(people("Ada", "Ben", "Cy")).copy()
    graph.add_edge("Ben", "Ada")
    [conflict] = gw.update(graph, people("Ada", "Zed", "Cy", "Ben")).conflicts
    assert conflict == "2 was Ben and is now Zed. The edits went with Ben, to 4."
    assert named_links(graph) == [("Ben", "Ada")]


def test_a_name_with_other_marks_is_another_node():
    graph = gw.Graph(rows(("Ada", "Oslo"), ("Hùng", "Huế"))).copy()
    graph.add_edge(2, 1)
    gw.update(graph, rows(("Ada", "Oslo"), ("Hưng", "Vinh")))
    assert named_links(graph) == [("Hùng", "Ada")]
