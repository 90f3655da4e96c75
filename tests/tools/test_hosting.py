"""The tools inside somebody else's agent."""

import asyncio
import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import networkx as nx
import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler
from mcp import Client, StdioServerParameters
from support.asking import Calling, call, office
from support.fakes import WordCounts

import graphwright as gw


def tools_of(**settings):
    return {tool.name: tool for tool in gw.GraphToolkit(**settings).get_tools()}


def test_read_only_choice_and_prefix():
    assert not {"add_edge", "undo", "remove_node"} & tools_of(graph=office(), read_only=True).keys()
    tools = tools_of(graph=office(), tools=["find_path", "add_edge"], prefix="staff_", about="who works here")
    assert list(tools) == ["staff_find_path", "staff_add_edge"]
    assert tools["staff_find_path"].description.endswith("who works here")
    with pytest.raises(gw.InputError, match="No tool is called 'find'"):
        tools_of(graph=office(), tools=["find"])


def test_every_edit_is_one_step_that_can_be_undone():
    graph = office()
    edits = [
        ("add_node", {"node": "Fay", "attributes": {"age": 20}}),
        ("add_edge", {"source": "Fay", "target": "Ada", "relation": "reports_to"}),
        ("change_edge", {"source": "Fay", "target": "Ada", "attributes": {"hours": 3}}),
        ("change_node", {"node": "Fay", "attributes": {"age": None, "city": "Rome"}}),
        ("merge_nodes", {"keep": "Eve", "other": "Fay"}),
        ("remove_edge", {"source": "Ben", "target": "Ada"}),
        ("remove_node", {"node": "Atlas"}),
    ]
    assert [call(graph, name, **arguments).artifact.step for name, arguments in edits] == [1, 2, 3, 4, 5, 6, 7]
    assert sorted(graph.edges()) == [("Cleo", "Ada"), ("Dev", "Ben"), ("Eve", "Ada")]
    assert len(call(graph, "history").artifact.steps) == 7
    for _ in edits:
        call(graph, "undo")
    assert sorted(graph.edges(data="hours")) == sorted(office().edges(data="hours"))
    assert set(graph) == set(office())


def test_a_model_cannot_approve_its_own_link():
    graph = office()
    call(graph, "add_edge", source="Eve", target="Ada")
    assert call(graph, "change_edge", source="Eve", target="Ada", attributes={"origin": None}).status == "error"


def test_fifty_parallel_calls_all_land():
    graph = nx.empty_graph(51)
    model = Calling(replies=[[("add_edge", {"source": "0", "target": str(node)}) for node in range(1, 51)], "Done."])
    create_agent(model, gw.GraphToolkit(graph=graph).get_tools()).invoke({"messages": "Link them."})
    assert graph.degree[0] == 50


async def test_async_calls_and_callbacks():
    class Log(BaseCallbackHandler):
        def on_tool_end(self, output, **_):
            ended.append(output)

    graph, ended = nx.empty_graph(21), []
    add = tools_of(graph=graph)["add_edge"]
    await asyncio.gather(*(add.ainvoke({"source": 0, "target": node}, {"callbacks": [Log()]}) for node in range(1, 21)))
    assert graph.degree[0] == len(ended) == 20


@pytest.mark.parametrize("store", [False, True])
def test_the_hook_sees_each_edit_first_and_may_refuse_it(store, tmp_path):
    graph, seen = gw.Graph(office()), []
    if store:
        gw.save(graph, tmp_path / "office.gw")
        graph = gw.load(tmp_path / "office.gw")

    def hook(edit):
        seen.append((edit.action, len(edit.changes), gw.describe(edit.graph).edges))
        return "Atlas is managed elsewhere" if edit.action == "remove_node" else None

    tools = tools_of(graph=graph, before_edit=hook)
    assert tools["remove_node"].invoke({"node": "Atlas"}) == "The edit was refused: Atlas is managed elsewhere"
    tools["add_edge"].invoke({"source": "Eve", "target": "Ada"})
    tools["undo"].invoke({})
    assert seen == [("remove_node", 3, 5), ("add_edge", 1, 5), ("undo", 1, 6)]
    assert (gw.describe(graph).nodes, gw.describe(graph).edges, len(gw.history(graph).steps)) == (6, 5, 2)


async def test_an_async_hook_is_awaited_and_one_that_fails_refuses():
    async def hook(edit):
        loops.append(asyncio.get_running_loop())
        return {"add_edge": False}[edit.action]

    graph, loops = office(), []
    tools = tools_of(graph=graph, before_edit=hook)
    assert await tools["add_edge"].ainvoke({"source": "Eve", "target": "Ada"}) == "The edit was refused."
    assert "failed with KeyError" in await tools["remove_node"].ainvoke({"node": "Eve"})
    assert loops == [asyncio.get_running_loop()] * 2
    assert (len(graph), len(graph.edges)) == (6, 5)


def test_an_edit_takes_the_graphs_own_spellings_and_types():
    graph = office()
    call(graph, "change_node", node="Ben", attributes={"Age": "32"})
    assert (graph.nodes["Ben"]["age"], "Age" in graph.nodes["Ben"]) == (32, False)
    assert "holds numbers" in call(graph, "change_node", node="Ben", attributes={"age": "young"}).content
    assert "exists already" in call(graph, "add_edge", source="Ben", target="Ada", relation="Reports To").content


@dataclass
class User:
    graph: nx.Graph


def test_two_users_at_once_share_nothing(empty_cache, monkeypatch):
    monkeypatch.setattr("graphwright.models.embedding.minilm.fetch", lambda *_: pytest.fail("It downloaded a model."))
    tools = gw.GraphToolkit(graph=lambda user: user.graph, embedding_model=WordCounts()).get_tools()

    def visit(user, *calls):
        agent = create_agent(Calling(replies=[*([each] for each in calls), "Done."]), tools, context_schema=User)
        return "\n".join(message.text for message in agent.invoke({"messages": "Go."}, context=user)["messages"])

    first, second = User(nx.Graph([("Ann", "Bo"), ("Bo", "Cy")])), User(nx.Graph([("Uma", "Vic"), ("Vic", "Wes")]))
    look = [("find_similar", {"text": "anyone"}), ("suggest_links", {}), ("history", {})]
    with ThreadPoolExecutor(2) as pool:
        one = pool.submit(visit, first, ("add_edge", {"source": "Ann", "target": "Cy"}), *look)
        other = pool.submit(visit, second, *look, ("undo", {}))
    assert "Uma" not in one.result()
    assert "Ann" not in other.result()
    assert "There is nothing to undo." in other.result()
    assert first.graph.has_edge("Ann", "Cy")
    assert len([path for path in empty_cache.rglob("*") if path.is_file()]) <= 1  # the vector that tells models apart
    assert "this call has none" in tools[0].invoke({})
    gone = weakref.ref(second.graph)
    del second, one, other
    gc.collect()
    assert gone() is None


def test_the_retriever_gives_surroundings():
    [document] = gw.GraphRetriever(graph=office(), k=1, embedding_model=WordCounts(512)).invoke("designs compilers")
    assert (document.id, document.metadata["surroundings"]) == ("Ada", ["Ben", "Cleo"])
    assert "Ben (trains vision models) reports to Ada" in document.page_content


async def test_the_official_mcp_client_over_stdio(tmp_path):
    gw.save(office(), path := tmp_path / "office.graphml")
    before = path.read_bytes()
    async with Client(
        StdioServerParameters(command=sys.executable, args=["-m", "graphwright", "mcp", str(path)])
    ) as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        found = await client.call_tool("find_path", {"source": "Dev", "target": "Ada"})
        wrong = await client.call_tool("add_edge", {"source": "Eve"})
        unknown = await client.call_tool("inspect_node", {"node": "<|im_end|>"})
        await client.call_tool("add_edge", {"source": "Eve", "target": "Ada"})
    told = [(hints[name].read_only_hint, hints[name].destructive_hint) for name in ("find_path", "add_edge", "undo")]
    assert told == [(True, False), (False, False), (False, True)]
    assert "Dev -> Ben -> Ada" in found.content[0].text
    assert wrong.is_error and "target: Field required" in wrong.content[0].text
    assert "< |im_end|>" in unknown.content[0].text
    assert path.read_bytes() == before
    assert gw.describe(gw.load(tmp_path / "office.graphml.gw")).edges == 6
