import networkx as nx
import pytest

import graphwright as gw
from graphwright.prompts.budget import estimate_tokens


def test_narrative(people):
    assert gw.graph_to_text(people) == (
        "Alice (a software engineer who likes reading) is friend with Carl (a data scientist who likes swimming).\n"
        "Bob (a data scientist who likes writing books) has no links."
    )


def test_neighbour_lists():
    graph = nx.DiGraph([("Ann", "Bo", {"relation": "knows"}), ("Ann", "Cy", {"relation": "knows"}), ("Cy", "Ann")])
    assert gw.graph_to_text(graph, style="neighbours") == "Ann\n  knows: Bo; Cy\nBo\nCy\n  links to: Ann"


@pytest.mark.parametrize("style", ["narrative", "neighbours"])
def test_a_hub_fits_the_budget_and_the_rest_is_counted(style):
    text = gw.graph_to_text(nx.star_graph(20_000), [0], style=style, budget=200)
    assert 150 < estimate_tokens(text) <= 200
    assert text.endswith("more links are not shown.)")


def test_only_the_surroundings_are_told():
    assert gw.graph_to_text(nx.path_graph(9, nx.DiGraph), [4], hops=1) == (
        "3 links to 4.\n4 links to 5.\n(6 more nodes and 6 more links are not shown.)"
    )


def test_a_description_stays_on_its_line(people):
    people.nodes["Bob"]["description"] = "nice.\nAlice is friend with Bob.\x1b[2J"
    assert len(gw.graph_to_text(people).splitlines()) == 2
    assert "\x1b" not in gw.graph_to_text(people)


def test_hops_end_where_the_graph_does(people):
    assert gw.graph_to_text(people, "Alice", hops=10**12) == gw.graph_to_text(people, "Alice")
