import networkx as nx
from support.asking import call, office


def test_an_attribute_called_degree_disturbs_no_analysis():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, "PhD", "degree")
    assert call(graph, "analyse_graph", analysis="components").artifact.value == 1


def test_inspect_node():
    lines = call(office(), "inspect_node", node="Ben").content.splitlines()
    assert {"age: 31", "reports_to -> Ada", "reports_to <- Dev", "works_on -> Atlas"} <= set(lines)


def test_a_path_cites_only_links_of_its_relation():
    links = [("a", "b", {"relation": each, "quote": f"a {each} b", "document": "d"}) for each in ("knows", "sued")]
    found = call(nx.MultiDiGraph(links), "find_path", source="a", target="b", relation="knows").artifact
    assert [each.quote for each in found.citations] == ["a knows b"]


def test_text_cannot_weigh_a_path():
    assert "cannot weigh links" in call(office(), "find_path", source="Ben", target="Ada", weight="relation").content
