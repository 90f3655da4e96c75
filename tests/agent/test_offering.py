import json

from langchain_core.utils.function_calling import convert_to_openai_tool
from support.asking import Calling, office

import graphwright as gw
from graphwright.prompts.budget import estimate_tokens


class Recording(Calling):
    offers: list = []  # noqa: RUF012  (pydantic copies it)

    def bind_tools(self, tools, **_):
        self.offers.append({tool.name: convert_to_openai_tool(tool) for tool in tools})
        return self


def offers(graph, question, *replies):
    model = Recording(replies=[*replies, [("query", {"sql": "SELECT 1"})], "Done."])
    gw.ask(graph, question, model=model, apply=True)
    return model


def test_the_first_request_is_short_and_tells_the_tables(examples):
    model = offers(gw.load(examples / "crm"), "Who works in Oslo?")
    assert "people(id, name, role, company_id -> companies)" in model.seen[0][0].text
    assert "remove_node" not in model.offers[0]
    assert estimate_tokens(model.seen[0][0].text) + len(json.dumps(list(model.offers[0].values()))) / 3 < 2000


def test_a_request_brings_the_tools_that_it_speaks_of():
    assert "remove_node" in offers(office(), "Delete Eve").offers[0]


def test_any_other_tool_can_be_asked_for():
    graph = office()
    model = offers(graph, "Eve ist weg.", [("more_tools", {})], [("remove_node", {"node": "Eve"})])
    assert ["remove_node" in each for each in model.offers[:2]] == [False, True]
    assert "Eve" not in graph
