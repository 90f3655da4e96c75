import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.edits import make_edits
from support.graphs import content, graphs

import graphwright as gw


def in_memory(data, folder):
    return gw.Graph(data)


def in_networkx(data, folder):
    return gw.Graph(gw.Graph(data).to_networkx(multigraph=True))


def in_store(data, folder):
    gw.save(gw.Graph(data), folder / "graph.gw")
    return gw.load(folder / "graph.gw")


@pytest.mark.parametrize("keep", [in_memory, in_networkx, in_store])
@given(graphs(), st.data())
def test_any_run_of_edits_undone_gives_the_first_graph(tmp_path_factory, keep, data, source):
    folder = tmp_path_factory.mktemp("edits")
    graph = keep(data, folder)
    make_edits(graph, source.draw)
    if keep is in_store:
        assert content(gw.load(folder / "graph.gw").storage.read()) == content(graph.storage.read())
    for _ in gw.history(graph).steps:
        gw.undo(graph)
    assert content(graph.storage.read()) == content(data)
    with pytest.raises(gw.InputError, match="nothing to undo"):
        gw.undo(graph)


@pytest.fixture(params=[in_memory, in_networkx, in_store])
def firms(request, tmp_path):
    graph = nx.MultiDiGraph([("ann", "acme", {"relation": "works at"}), ("bo", "inc", {"relation": "works at"})])
    graph.add_edges_from([("ann", "inc", {"relation": "works at"}), ("ann", "acme", {"relation": "owns"})])
    graph.add_node("acme", name="Acme", city="Oslo")
    graph.add_node("inc", name="ACME Inc.", city="Rome", staff=5)
    return request.param(gw.Graph(graph).storage.read(), tmp_path)


def test_a_merge_keeps_links_attributes_and_names(firms):
    with firms.edit() as edit:
        edit.merge_nodes("Acme", "ACME Inc.")
    merged = firms.to_networkx()
    assert merged.nodes["acme"] == {"name": "Acme", "city": "Oslo", "staff": 5, "aliases": ["inc", "ACME Inc."]}
    assert sorted(merged.edges(data="relation")) == [
        ("ann", "acme", "owns"),
        ("ann", "acme", "works at"),
        ("bo", "acme", "works at"),
    ]
    assert firms.add_edge("ACME Inc.", "bo").source == "acme"


def test_removing_one_of_several_relations_needs_its_name(firms):
    with pytest.raises(gw.InputError, match="'owns', 'works at'"):
        firms.remove_edge("ann", "acme")
    firms.remove_edge("ann", "acme", "owns")
    assert gw.describe(firms).relations == {"works at": 3}


def test_a_node_added_in_a_transaction_can_be_named_in_it(firms):
    with firms.edit(origin="import", reason="new hire") as edit:
        edit.add_node("p9", {"name": "Cy"})
        edit.add_link("Cy", "Acme")
    [step] = gw.history(firms).steps
    assert (step.origin, step.reason, step.counts) == ("import", "new hire", {"nodes added": 1, "links added": 1})


def test_an_earlier_step_is_undone_only_if_nothing_depends_on_it(firms):
    with firms.edit() as edit:
        edit.add_node("cy")
    firms.add_edge("cy", "ann")
    firms.add_edge("bo", "ann")
    with pytest.raises(gw.InputError, match="cy has changed since"):
        gw.undo(firms, step=1)
    assert [gw.undo(firms, step).undoes for step in (2, 1)] == [2, 1]
    assert [step.undone for step in gw.history(firms).steps] == [False, False, False, True, True]
    assert firms.to_networkx().has_edge("bo", "ann")


def test_a_merge_keeps_every_payment():
    graph = gw.Graph(nx.MultiDiGraph([("a", "c", {"amount": 5}), ("b", "c", {"amount": 5}), ("b", "c", {"amount": 5})]))
    with graph.edit() as edit:
        edit.merge_nodes("a", "b")
    assert list(graph.to_networkx().edges(data="amount")) == [("a", "c", 5)] * 3


@pytest.mark.parametrize("column", ["relation", "type", "label"])
def test_a_merge_keeps_one_of_a_fact_that_both_have(column):
    graph = gw.Graph(nx.MultiDiGraph([("a", "c", {column: "knows"}), ("b", "c", {column: "knows"})]))
    with graph.edit() as edit:
        edit.merge_nodes("a", "b")
    assert list(graph.to_networkx().edges(data=column)) == [("a", "c", "knows")]
