"""An edit reaches the node that it names, and writes where the graph keeps such things."""

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphwright as gw
from graphwright.graph.graph import Graph
from graphwright.graph.names import Names
from graphwright.graph.texts import NodeTexts
from graphwright.operations import edits
from graphwright.operations.workspace import Workspace


def named(*names):
    graph = nx.DiGraph()
    graph.add_nodes_from((f"n{number}", {"name": name}) for number, name in enumerate(names))
    return graph


@pytest.fixture(params=["networkx", "memory", "store"])
def held(request, tmp_path):
    def held(graph):
        if request.param == "store":
            gw.save(graph, tmp_path / "graph.gw")
            return gw.load(tmp_path / "graph.gw")
        return gw.Graph(graph) if request.param == "networkx" else gw.Graph(graph).copy()

    return held


def test_a_name_that_is_typed_with_marks_must_have_them(held):
    graph = held(named("Hùng", "Zoë"))
    with pytest.raises(gw.InputError, match="Near names: Hùng"), graph.edit() as edit:
        edit.remove_node("Hưng")
    edits.add_node.run(Workspace(graph), node="Hưng")
    assert [graph.find_exactly(name) for name in ("zoe", "HÙNG", "hưng")] == ["n1", "n0", "Hưng"]
    with pytest.raises(gw.InputError, match="ambiguous"):
        graph.find_exactly("Hung")


def test_other_marks_make_no_duplicates():
    found = gw.duplicates(named("राम", "मीरा", "กิน", "กัน", "Hưng", "Hùng", "Zoë Ek", "Zoe Ek")).duplicates
    assert [{each.keep_name, each.other_name} for each in found] == [{"Zoë Ek", "Zoe Ek"}]


@pytest.mark.parametrize("column", ["labelE", "type"])
def test_a_new_link_uses_the_relation_column_of_the_graph(held, column):
    graph = held(nx.DiGraph([("a", "b", {column: "route"}), ("b", "c", {column: "route"})]))
    assert graph.add_edge("a", "c", "Route").attributes == {column: "route"}


def test_a_mark_is_kept_apart_from_the_origins_of_the_graph(held):
    graph = held(nx.DiGraph([("a", "b", {"origin": "LHR"}), ("b", "c", {"origin": "JFK"})]))
    edits.add_edge.run(Workspace(graph), source="a", target="c")
    assert graph.to_networkx()["a"]["c"] == {"gw_origin": "model:add_edge"}
    assert gw.describe(graph).unapproved_edges == 1
    gw.decide(graph, gw.review_queue(graph, 1).links[0], accept=True)
    assert graph.to_networkx()["a"]["c"] == {"gw_origin": "approved:review"}


def test_edits_by_name_do_not_index_all_names_again(held, monkeypatch):
    graph, built, index = held(named(*(f"Person {number}" for number in range(500)))), [], Graph._names_for
    monkeypatch.setattr(Graph, "_names_for", lambda *given: built.append(1) or index(*given))
    for number in range(20):
        with graph.edit() as edit:
            edit.add_node(f"x{number}", {"name": f"New {number}"})
            edit.add_link(f"new {number}", f"Person {number}")
            edit.change_node(f"Person {number}", {"age": number})
    assert len(built) == 1


def test_a_node_that_was_renamed_in_networkx_itself_is_not_found_by_its_old_name():
    graph = gw.Graph(own := named("Ada", "Ben"))
    assert graph.find_exactly("Ada") == "n0"
    own.nodes["n0"]["name"], own.nodes["n1"]["name"] = "Cy", "Ada"
    assert graph.find_exactly("Ada") == "n1"


NAMES = st.sampled_from(["Ada", "ada", "Zoë", "Zoe", "Ben", "n1", "n2", "X1"])
VALUES = st.dictionaries(st.sampled_from(["name", "code", "city"]), st.none() | NAMES)


@given(st.lists(st.tuples(st.integers(0, 5), st.none() | VALUES, NAMES), max_size=8))
def test_a_name_is_found_as_a_fresh_index_would_find_it(steps):
    def outcome(find):
        try:
            return find()
        except gw.InputError as error:
            return str(error)

    graph = gw.Graph(named("Ada", "Ben", *(f"Other {number}" for number in range(100)))).copy()
    for number, values, wanted in steps:
        node = f"n{number}"
        with graph.edit() as edit:
            if graph.storage.node(node) is None:
                edit.add_node(node, values)
            elif values is None:
                edit.remove_node(node)
            else:
                edit.change_node(node, values)
        nodes = graph.storage.read_nodes()
        expected = outcome(lambda: nodes.ids[Names(NodeTexts(nodes)).find(wanted, guess=False)])  # noqa: B023
        assert outcome(lambda: graph.find_exactly(wanted)) == expected  # noqa: B023
