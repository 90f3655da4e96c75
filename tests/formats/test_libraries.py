import networkx as nx
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.graphs import content, graphs
from torch_geometric.data import Data

import graphwright as gw

simple = st.dictionaries(
    st.sampled_from(["a", "b"]), st.integers(-9, 9) | st.text(max_size=3) | st.lists(st.booleans(), max_size=2)
)


@given(graphs(attributes=simple))
def test_any_graph_survives_pandas(data):
    copy = gw.from_pandas(*gw.to_pandas(gw.Graph(data)), directed=data.directed)
    assert content(copy.storage.read())[:3] == content(data)[:3]


@given(graphs(attributes=st.dictionaries(st.sampled_from(["a", "x"]), st.integers(-9, 9) | st.text(max_size=3))))
def test_any_graph_survives_pyg(data):
    assert content(gw.from_pyg(gw.to_pyg(gw.Graph(data))).storage.read())[:3] == content(data)[:3]


def test_pandas_tables_as_people_have_them():
    edges = pd.DataFrame({"From": ["a", "b"], "To": ["b", "c"], "weight": [1.5, None]})
    graph = gw.from_pandas(edges, pd.DataFrame({"age": [3, 4, 5]}, index=list("abc"))).to_networkx()
    assert list(graph.edges(data=True)) == [("a", "b", {"weight": 1.5}), ("b", "c", {})]
    assert graph.nodes["c"] == {"age": 5}


def test_pyg_data():
    data = Data(
        x=torch.eye(3), y=torch.tensor([0, 1, 0]), edge_index=torch.tensor([[0, 1], [1, 0]]), edge_weight=torch.ones(2)
    )
    graph = gw.from_pyg(data)
    assert nx.to_dict_of_dicts(graph.to_networkx())[0] == {1: {"weight": 1.0}}
    assert (graph.directed, gw.describe(graph).edges) == (False, 1)
    back = gw.to_pyg(graph)
    assert back.validate()
    assert all(torch.equal(back[name], data[name]) for name in ("x", "y", "edge_index", "edge_weight"))


def test_pandas_columns_of_one_name_are_refused():
    with pytest.raises(gw.InputError, match="two columns called 'weight'"):
        gw.from_pandas(pd.DataFrame([["a", "b", 1, 2]], columns=["source", "target", "weight", "weight"]))
