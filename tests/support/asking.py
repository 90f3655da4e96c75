"""A graph small enough to check by eye, and a model that calls the tools that it is told to."""

import networkx as nx
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from support.fakes import WordCounts

import graphwright as gw


def office():
    graph = nx.MultiDiGraph()
    people = [
        ("Ada", 52, "Oslo", "2001-03-01", "designs compilers"),
        ("Ben", 31, "Oslo", "2019-11-20", "trains vision models"),
        ("Cleo", 44, "Lima", "2010-06-15", "keeps the books"),
        ("Dev", 31, "Pune", "2021-01-04", "labels images for vision"),
        ("Eve", None, "Lima", None, "has just joined"),
    ]
    for name, age, city, joined, text in people:
        graph.add_node(name, kind="person", age=age, city=city, joined=joined, description=text)
    graph.add_node("Atlas", kind="project", budget=120, description="a map renderer")
    for source, target, hours in ("Ben", "Ada", 2), ("Cleo", "Ada", 1), ("Dev", "Ben", 5):
        graph.add_edge(source, target, relation="reports_to", hours=hours)
    for source, hours in ("Ben", 30), ("Dev", 40):
        graph.add_edge(source, "Atlas", relation="works_on", hours=hours)
    return graph


def call(graph, name, /, **arguments):
    tools = {tool.name: tool for tool in gw.GraphToolkit(graph=graph, embedding_model=WordCounts(512)).get_tools()}
    return tools[name].invoke({"type": "tool_call", "id": "1", "name": name, "args": arguments})


class Calling(BaseChatModel):
    """Gives the replies in turn, and then the last for ever: a text, an error, or a list of (tool, arguments)."""

    replies: list
    seen: list = []  # noqa: RUF012  (pydantic copies it)

    @property
    def _llm_type(self):
        return "calling"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        reply = self.replies[min(len(self.seen), len(self.replies) - 1)]
        self.seen.append(messages)
        if isinstance(reply, Exception):
            raise reply
        calls = [] if isinstance(reply, str) else reply
        calls = [
            {"name": name, "args": given, "id": f"{len(self.seen)}-{at}"} for at, (name, given) in enumerate(calls)
        ]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("" if calls else reply, tool_calls=calls))])
