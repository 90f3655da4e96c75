import networkx as nx
import pytest

import graphwright as gw
from graphwright.operations.classify import named_class


@pytest.mark.parametrize("line", ["art: oil, ink", "art\toil, ink", "art:\u00a0oil,\u00a0ink", '"art: oil, ink"'])
def test_a_class_as_people_save_it(line):
    assert named_class(line) == ("art", "oil, ink")


def test_written_links_can_all_be_added():
    graph = gw.Graph(nx.empty_graph(["Ann", "Bo"], nx.MultiGraph))
    result = gw.parse_links("Ann -[Knows]-> Bo\nAnn -[knows]-> Bo\nBo -> Ann\nAnn -[pays]-> Bo", graph)
    assert [graph.add_edge(link.source, link.target, link.relation).relation for link in result.links] == [
        "Knows",
        "pays",
    ]
