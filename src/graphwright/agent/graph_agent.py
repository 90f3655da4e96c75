"""An agent that answers questions about a graph and edits it."""

from typing import Any, get_args

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, InterruptOnConfig
from langchain_core.messages import ToolCall
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from graphwright.agent.conductor import Conductor, Mode, editing_tools
from graphwright.agent.offering import more_tools
from graphwright.agent.providers import ProviderMiddleware
from graphwright.errors import InputError
from graphwright.graph.text_safety import one_line
from graphwright.models.chat.choose import ChatChoice
from graphwright.operations.edit_wording import in_words
from graphwright.operations.history import latest_step
from graphwright.tools.lines import lines_of
from graphwright.tools.toolkit import GraphToolkit

Agent = CompiledStateGraph[Any, Any, Any, Any]

MOST_CALLS = 12


def create_graph_agent(
    graph: Any,
    model: ChatChoice = None,
    *,
    base_url: str | None = None,
    mode: Mode = "auto",
    approve: bool = True,
    max_calls: int = MOST_CALLS,
    checkpointer: Checkpointer = None,
    context_schema: type[Any] | None = None,
    name: str = "graphwright",
    **toolkit_settings: Any,
) -> Agent:
    """A LangGraph runnable: messages in, messages out. Other settings are those of `GraphToolkit`.

    With `approve`, an edit interrupts the run, and a `checkpointer` lets it resume.
    """
    if mode not in get_args(Mode):
        raise InputError(f"The mode must be auto, tools or choices, not {mode!r}.")
    if max_calls < 1:
        raise InputError("max_calls must be at least 1.")
    toolkit = GraphToolkit(graph=graph, approved=approve, model=model, base_url=base_url, **toolkit_settings)
    tools, chat_model = toolkit.get_tools(), toolkit.models.chat_model
    tools += more_tools(toolkit.prefix, [tool.name.removeprefix(toolkit.prefix) for tool in tools])

    def described(tool_call: ToolCall, state: Any, runtime: Any) -> str:
        action, arguments = tool_call["name"].removeprefix(toolkit.prefix), tool_call["args"]
        step = latest_step(toolkit.workspace(), arguments.get("step")) if action == "undo" else None
        undone = f" ({'; '.join(entry.strip() for entry in lines_of(step).entries[:4])})" if step else ""
        return one_line(in_words(action, arguments, toolkit.workspace().graph) + undone)

    review = InterruptOnConfig(allowed_decisions=["approve", "edit", "reject"], description=described)
    edits: dict[str, Any] = dict.fromkeys(editing_tools(tools), review)
    middleware: list[Any] = [Conductor(toolkit, tools, chat_model, mode, max_calls), ProviderMiddleware()]
    if approve and edits:
        middleware.append(HumanInTheLoopMiddleware(edits))
    return create_agent(
        chat_model, tools, middleware=middleware, checkpointer=checkpointer, context_schema=context_schema, name=name
    )
