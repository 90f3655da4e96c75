import json
import re

import networkx as nx
import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool
from support.fakes import WordCounts

import graphwright as gw
from graphwright.api.base import workspace_for


def tools_for(graph):
    return {tool.name: tool for tool in gw.GraphToolkit(graph=graph, embedding_model=WordCounts()).get_tools()}


def call(graph, name, **arguments):
    return tools_for(graph)[name].invoke({"type": "tool_call", "id": "1", "name": name, "args": arguments})


def test_each_tool_gives_short_text_and_a_typed_artifact(people):
    assert call(people, "describe_graph").content.startswith("3 nodes, 1 undirected link.")
    assert call(people, "embed", nodes=["bob"]).artifact.vectors.shape == (1, 64)
    assert call(people, "find_similar", node="Bob", top=1).artifact.matches[0].node == "Carl"
    assert "Alice" in call(people, "find_similar", text="software engineer", top=1).content
    assert "Bob -[friend]-> Carl" in call(people, "suggest_links", node="Bob").content


def test_add_edge_reaches_the_users_graph_with_its_origin(people):
    assert (
        call(people, "add_edge", source="Alice", target="Bob", relation="knows").content
        == "Added Alice -[knows]-> Bob."
    )
    assert people["Alice"]["Bob"] == {"relation": "knows", "origin": "model:add_edge"}


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("add_edge", {"source": "Alcie", "target": "Bob"}, "Near names: Alice"),
        ("add_edge", {"source": "Bob", "target": "bob"}, "itself"),
        ("add_edge", {"source": "Carl", "target": "Alice"}, "exists already"),
        ("add_edge", {"source": "Carl"}, "target: Field required"),
        ("add_edge", {"source": ["Carl"], "target": "Bob"}, "one node"),
        ("find_similar", {}, "either a node or a text"),
        ("suggest_links", {"top": 0}, "top"),
    ],
)
def test_a_bad_call_tells_the_model_what_to_mend(people, name, arguments, advice):
    message = call(people, name, **arguments)
    assert message.status == "error"
    assert advice in message.content
    assert len(people.edges) == 1


def test_a_long_result_is_paged():
    message = call(nx.empty_graph(300), "suggest_links", node="0", top=299)
    assert len(message.artifact.links) == 299
    assert "more are not shown. For those, use offset" in message.content


def test_the_definitions_are_flat_and_short(people):
    definitions = [convert_to_openai_tool(tool) for tool in tools_for(people).values()]
    assert len(json.dumps(definitions)) <= 8500
    assert not re.search(r"anyOf|\$ref", json.dumps(definitions))
    for function in (each["function"] for each in definitions):
        assert function["description"]
        assert all("type" in argument for argument in function["parameters"]["properties"].values())


def test_a_model_cannot_raise_the_limits_of_a_query(people):
    assert "query has no argument 'timeout'" in call(people, "query", sql="SELECT 1", timeout=9999).content


def test_what_a_call_learned_outlasts_calls_that_need_no_model():
    graph, model = gw.Graph(nx.path_graph(3)), WordCounts()
    kept = workspace_for(graph, embedding_model=model)
    for plain in (gw.describe, gw.history, gw.duplicates):
        plain(graph)
    assert workspace_for(graph, embedding_model=model, model=None, base_url=None) is kept
