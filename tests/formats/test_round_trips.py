import csv
import datetime
import zipfile

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from support.graphs import content, graphs

import graphwright as gw

LOSSLESS = ["gw", "graphml", "gexf", "json", "cyjs", "graphml.gz"]
LOSSY = ["gml", "net", "dot", "ttl", "nt", "csv", "tsv.gz", "xlsx", "parquet", "txt", "ncol", "mmd", ""]


@pytest.mark.parametrize("suffix", LOSSLESS)
@given(graphs())
def test_any_graph_survives_a_lossless_format(tmp_path_factory, suffix, data):
    path = tmp_path_factory.mktemp("lossless") / f"graph.{suffix}"
    assert gw.save(gw.Graph(data), path) == []
    assert content(gw.load(path).storage.read()) == content(data)


@pytest.mark.parametrize("suffix", LOSSY)
@given(graphs())
def test_another_format_says_so_whenever_it_loses_anything(tmp_path_factory, suffix, data):
    path = tmp_path_factory.mktemp("lossy") / f"graph.{suffix}".rstrip(".")
    try:
        left_out = gw.save(gw.Graph(data), path)
    except gw.InputError as error:
        assert "cannot be held" in str(error)
        assert not path.exists()
        return
    ours, copy = gw.Graph(data).to_networkx(multigraph=True), gw.load(path).to_networkx(multigraph=True)
    if not left_out:
        assert ours.is_directed() == copy.is_directed()
        assert all(ours.number_of_edges(*pair) <= copy.number_of_edges(*pair) for pair in ours.edges())
        assert all(attributes.keys() <= copy.nodes[node].keys() for node, attributes in ours.nodes(data=True))


@pytest.fixture
def ordinary():
    graph = nx.MultiGraph(
        [("007", "Zoë B", {"relation": "knows", "weight": 1.5}), ("007", "Zoë B", {"relation": "likes", "weight": 2})]
    )
    graph.add_node("007", born=datetime.date(1990, 5, 17), zip="01234", version="1.10")
    graph.add_node("NA")
    return graph


NODE_ATTRIBUTES = ["the node attribute born", "the node attribute zip", "the node attribute version"]
LONE_NODE = "1 of the nodes, or their exact ids"


@pytest.mark.parametrize(
    ("name", "left_out"),
    [
        ("folder", []),
        ("g.xlsx", []),
        ("g.gml", ["the type of the node attribute born"]),
        ("g.dot", ["the type of the node attribute born"]),
        ("g.net", NODE_ATTRIBUTES),
        ("g.csv", [LONE_NODE, *NODE_ATTRIBUTES]),
        ("g.parquet", [LONE_NODE, *NODE_ATTRIBUTES]),
        ("g.txt", [LONE_NODE, *NODE_ATTRIBUTES, "the link attribute relation"]),
        ("g.ttl", ["that the links are undirected", LONE_NODE, "the link attribute weight"]),
    ],
)
def test_what_each_format_leaves_out(tmp_path, ordinary, name, left_out):
    assert gw.save(ordinary, tmp_path / name) == left_out


@pytest.mark.parametrize("suffix", [*LOSSLESS, *LOSSY])
def test_an_array_is_written_as_a_list(tmp_path, suffix):
    graphs = [nx.DiGraph([("a", "b", {"v": vector})], v=vector) for vector in (np.array([1.5, 2]), [1.5, 2.0])]
    for graph in graphs:
        graph.nodes["a"]["v"] = graph.graph["v"]
    array, listed = (gw.save(each, tmp_path / f"{number}.{suffix}".rstrip(".")) for number, each in enumerate(graphs))
    assert array == listed


@pytest.mark.parametrize("name", ["folder", "book.xlsx"])
def test_text_cannot_run_as_a_formula_and_reads_back_unchanged(tmp_path, name):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "'=1", " padded ", "a;=1", "http://example.com", "_x0041_"]
    graph = nx.DiGraph((text, "b", {"relation": text, "=note": text}) for text in texts)
    nx.set_node_attributes(graph, {text: text for text in texts}, "text")
    assert gw.save(graph, tmp_path / name) == []
    assert nx.utils.graphs_equal(gw.load(tmp_path / name).to_networkx(), graph)
    if name == "folder":
        cells = [
            cell
            for path in (tmp_path / name).iterdir()
            for row in csv.reader(path.read_text().splitlines())
            for cell in row
        ]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t"))]
    else:
        with zipfile.ZipFile(tmp_path / name) as book:
            assert not [part for part in book.namelist() if b"<f>" in book.read(part)]
