"""The agent in `tools` mode, with a small real model behind llama.cpp and Ollama."""

import shutil

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from support.asking import office
from support.programs import ollama_program

import graphwright as gw
from graphwright.agent.turns import NOT_MADE

pytestmark = pytest.mark.real_model
THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture(scope="module", params=["llama.cpp", "ollama"])
def address(request, weights):
    if request.param == "llama.cpp":
        yield request.getfixturevalue("server").chat
    elif shutil.which("ollama"):
        with ollama_program(weights) as served:
            yield served
    else:
        pytest.skip("Ollama is not installed")


def agent_for(graph, address, tool):
    return gw.create_graph_agent(
        graph, "model", base_url=address, mode="tools", tools=[tool], max_calls=2, checkpointer=InMemorySaver()
    )


def shown_how(question, tool, arguments):
    """A model this small calls a tool only after it has seen that done."""
    call = {"name": tool, "args": arguments, "id": "1"}
    result = {"role": "tool", "content": "Done.", "tool_call_id": "1"}
    return [("user", question), AIMessage("", tool_calls=[call]), result, AIMessage("Done.")]


def test_a_question_is_answered_by_the_models_own_call(address):
    earlier = shown_how("Inspect Ada.", "inspect_node", {"node": "Ada"})
    state = agent_for(office(), address, "inspect_node").invoke({"messages": [*earlier, "Inspect Cleo."]}, THREAD)
    call, result = state["messages"][5:7]
    assert (call.tool_calls[0]["args"]["node"], call.usage_metadata is not None) == ("Cleo", True)
    assert "44" in result.text


def test_a_refused_edit_is_not_made(address):
    agent = agent_for(graph := gw.Graph(office()), address, "remove_node")
    earlier = shown_how("Remove Zed.", "remove_node", {"node": "Zed"})
    assert "Cleo" in str(agent.invoke({"messages": [*earlier, "Remove Cleo."]}, THREAD)["__interrupt__"])
    state = agent.invoke(Command(resume={"decisions": [{"type": "reject"}]}), THREAD)
    assert (state["messages"][-1].text, graph.storage.last_step()) == (NOT_MADE, 0)
