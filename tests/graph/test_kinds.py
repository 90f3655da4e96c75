import networkx as nx
import pytest
from support.asking import call

import graphwright as gw

NODES = {
    "tool:1": {"kind": "tool", "makerName": "Forge", "toolName": "Awl", "description": "makes holes"},
    "worker:1": {"kind": "worker", "first_name": "Ida", "Last Name": "Berg", "title": "Smith", "town": "Lund"},
    "1": {"kind": "dock", "code": "NA", "desc": "North Arm"},
    "2": {"kind": "dock", "code": "SB", "desc": "South Basin"},
    "3": {"kind": "zone", "code": "NA"},
    "memo:1": {"kind": "memo", "text": "Rust was found on the north crane, which stays shut until further notice."},
}
NAMES = ["Awl", "Ida Berg", "NA [1]", "SB", "NA [3]", "Rust was found on the north crane, which stays shut until…"]


@pytest.fixture
def yard():
    graph = nx.path_graph(NODES, nx.DiGraph)
    nx.set_node_attributes(graph, NODES)
    nx.set_edge_attributes(graph, "near", "relation")
    return gw.Graph(graph)


def test_each_kind_has_its_own_name_and_text(yard):
    kinds = gw.describe(yard).kinds
    assert (kinds["tool"].name, kinds["tool"].text) == (["toolName"], ["description"])
    assert (kinds["worker"].name, kinds["worker"].text) == (["first_name", "Last Name"], ["title", "town"])
    assert list(kinds["zone"].attributes) == ["code"]
    assert "near: tool -> worker (1), worker -> dock (1)" in call(yard, "describe_graph").content


def test_every_output_uses_the_same_names_and_each_is_accepted(yard, tmp_path):
    assert " -> ".join(NAMES) in call(yard, "find_path", source=NAMES[0], target=NAMES[-1]).content
    assert [dot.name for dot in gw.draw(yard, tmp_path / "yard.svg").nodes if dot.id == "memo:1"] == NAMES[-1:]
    assert [hub.name for hub in gw.describe(yard).hubs][:2] == NAMES[1:3]
    assert [call(yard, "inspect_node", node=name).artifact.nodes for name in NAMES] == [[node] for node in NODES]
    yard.add_edge(NAMES[-1], NAMES[2])
    assert f"+ {NAMES[-1]} -> {NAMES[2]}" in call(yard, "history").content


def test_a_new_node_is_named_as_its_kind_is(yard):
    call(yard, "add_node", node="Saw", attributes={"kind": "tool"})
    assert yard.to_networkx().nodes["Saw"] == {"kind": "tool", "toolName": "Saw"}


def test_a_name_that_no_two_share_comes_before_an_id_that_is_a_code():
    graph = nx.Graph()
    graph.add_nodes_from([("NORDW", {"TradeName": "Nordwind"}), ("SUD-2", {"TradeName": "Sudhaus"})])
    assert gw.Graph(graph).name_of("NORDW") == "Nordwind"
