"""The middleware that decides how each step of the agent is taken, and how a turn ends."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.runnables import run_in_executor
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp

from graphwright.agent.grounding import is_grounded
from graphwright.agent.offering import MORE_TOOLS, offered
from graphwright.agent.planning.answers import Plan, answer_from, plan_for
from graphwright.agent.planning.planner import Planner
from graphwright.agent.turns import KEY, Turn, for_the_model, has_reason, outcome_of, told, turns_of, was_rejected
from graphwright.agent.written_calls import holds_a_call
from graphwright.errors import GraphwrightError, InputError
from graphwright.models import remote
from graphwright.models.chat.local import LocalChatModel
from graphwright.models.chat.tool_calls import new_call_id
from graphwright.operations.history import latest_step, roll_back
from graphwright.operations.query import QueryResult
from graphwright.prompts.asking import is_refusal, takes_other_requests
from graphwright.prompts.budget import defused
from graphwright.prompts.render import render
from graphwright.prompts.replies import without_reasoning
from graphwright.tools.catalogue import BY_NAME
from graphwright.tools.toolkit import GraphToolkit

Mode = Literal["auto", "tools", "choices"]

LONGEST_QUESTION = 2000  # characters
_OFF_TOPIC = "The graph holds no answer to that. Ask about its nodes and links, or for an edit."


class Conductor(AgentMiddleware[Any, Any, Any]):
    """A model that calls tools is left to it. Any other gets one call for each question, through choices.

    All users of an agent share it, so it keeps nothing from one request to the next.
    """

    def __init__(
        self, toolkit: GraphToolkit, tools: list[BaseTool], model: BaseChatModel, mode: Mode, most_calls: int
    ) -> None:
        self._tools, self._names = tools, [tool.name for tool in tools]
        self._toolkit, self._model, self._most_calls = toolkit, model, most_calls
        self._planner = Planner(model, toolkit.models)
        cannot = isinstance(model, LocalChatModel) or (model.profile or {}).get("tool_calling") is False
        self._mode: Mode = "choices" if mode == "auto" and cannot else mode

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> Any:
        if isinstance(prepared := self._before(request), AIMessage):
            return prepared
        try:
            reply: ModelResponse[Any] | Exception = handler(prepared)
        except GraphBubbleUp:
            raise
        except Exception as error:  # every provider has errors of its own
            reply = error
        return self._after(prepared, reply)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> Any:
        if isinstance(prepared := await run_in_executor(None, self._before, request), AIMessage):
            return prepared
        try:
            reply: ModelResponse[Any] | Exception = await handler(prepared)
        except GraphBubbleUp:
            raise
        except Exception as error:
            reply = error
        return await run_in_executor(None, self._after, prepared, reply)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return _with_outcome(self._in_words(request, handler(request)))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return _with_outcome(await run_in_executor(None, self._in_words, request, await handler(request)))

    def _in_words(self, request: ToolCallRequest, result: Any) -> Any:
        """The rows of a query that came from choices are told as a sentence, since no model will do that."""
        plans = turns_of(request.state["messages"])[-1].noted("plan")
        if not plans or not isinstance(getattr(result, "artifact", None), QueryResult):
            return result
        try:
            found = answer_from(self._toolkit.workspace(), Plan.model_validate(plans[-1]), result.artifact)
        except GraphwrightError as error:
            return result.model_copy(update={"content": str(error), "artifact": None, "status": "error"})
        return result.model_copy(update={"content": BY_NAME["query"].page(found), "artifact": found})

    def _before(self, request: ModelRequest[Any]) -> "ModelRequest[Any] | AIMessage":
        """The request for the model, or the next message if that needs no free reply."""
        turn = turns_of(request.messages)[-1]
        if not turn.question.strip():
            return AIMessage("The question is empty.")
        if any(was_rejected(each) and not has_reason(each) for each in turn.results):  # a model may try again
            return AIMessage(self._edits_told(turn))
        if turn.noted("query") and isinstance(request.messages[-1], ToolMessage):
            return AIMessage(told(turn.results[-1]))
        if self._mode == "choices":
            return self._chosen(request)
        description, _ = BY_NAME["describe_graph"].run(self._toolkit.workspace(), {})
        system = SystemMessage("\n\n".join(render("agent", description=description)))
        messages = for_the_model(request.messages)
        tools: list[Any] = offered(self._tools, self._toolkit.prefix, messages)
        return request.override(system_message=system, messages=messages, tools=tools)

    def _after(
        self, request: ModelRequest[Any], reply: ModelResponse[Any] | Exception
    ) -> "ModelResponse[Any] | AIMessage":
        turn = turns_of(request.messages)[-1]
        if isinstance(reply, Exception):
            # A server also refuses a request that is too long or that it filters, so this is for one question only.
            has_choices = self._mode == "auto" and not any(call["name"] in self._names for call in turn.calls)
            if has_choices and is_refusal(reply) and takes_other_requests(self._model, reply):
                return self._chosen(request)
            return self._failed(
                turn, str(reply if isinstance(reply, GraphwrightError) else remote.failure(self._model, reply))
            )
        message = reply.result[-1]
        if isinstance(message, AIMessage) and message.tool_calls:
            if len(turn.calls) + len(message.tool_calls) > self._most_calls:
                return self._failed(
                    turn, f"The model found no answer within {self._most_calls} tool calls, so I gave up."
                )
            message.tool_calls = list(map(self._pinned, message.tool_calls))
            return reply
        if all(each.name == self._toolkit.prefix + MORE_TOOLS for each in turn.results):
            # Nothing was computed: a server may take tools that its model's template never shows.
            return self._chosen(request).model_copy(update={"id": message.id})
        if (edits := self._edits(turn)) and edits[-1].status == "error":  # a model may say that it was made
            return AIMessage(self._edits_told(turn), id=message.id)
        text, shown = without_reasoning(message.text), [*filter(None, [request.system_message]), *request.messages]
        if text and not holds_a_call(text) and is_grounded(text, shown, self._toolkit.workspace().graph.snapshot()):
            return reply if text == message.text else message.model_copy(update={"content": text})  # type: ignore[return-value]
        return AIMessage(told(turn.results[-1]), id=message.id)

    def _edits(self, turn: Turn) -> list[ToolMessage]:
        editing = [tool.name for tool in self._tools if (tool.metadata or {})["effect"] != "reads"]
        return [each for each in turn.results if each.name in editing]

    def _edits_told(self, turn: Turn) -> str:
        return "\n".join(dict.fromkeys(map(told, self._edits(turn))))

    def _chosen(self, request: ModelRequest[Any]) -> AIMessage:
        *before, turn = turns_of(request.messages)
        if len(turn.question) > LONGEST_QUESTION:
            return AIMessage(f"The question is longer than the limit of {LONGEST_QUESTION:,} characters.")
        those: list[str] = next(
            (about for each in reversed(before) for about in reversed(each.noted("about")) if about), []
        )
        try:
            plan = self._planner.plan(self._toolkit.workspace(), turn.question, those)
        except GraphwrightError as error:
            return self._failed(turn, str(error))
        if not plan.call.tool:
            return AIMessage(_OFF_TOPIC)
        name = self._toolkit.prefix + plan.call.tool
        if name not in self._names:
            return AIMessage(
                f"Read as: {plan.query}.\nThat needs the tool {plan.call.tool}, which is not allowed here."
            )
        arguments, notes = plan.call.arguments, dict[str, Any](query=plan.query)
        if plan.call.chain:
            try:
                compiled = plan_for(self._toolkit.workspace().graph.snapshot(), plan.call.chain)
            except InputError as error:
                return AIMessage(defused(str(error)))
            arguments, notes["plan"] = {"sql": compiled.compiled.sql}, compiled.model_dump()
        call = self._pinned(ToolCall(name=name, args=arguments, id=new_call_id()))
        return AIMessage("", tool_calls=[call], response_metadata={KEY: notes})

    def _pinned(self, call: ToolCall) -> ToolCall:
        """By the time that an undo is approved, somebody else's edit may be the latest."""
        if call["name"] != f"{self._toolkit.prefix}undo" or call["args"].get("step") is not None:
            return call
        step = latest_step(self._toolkit.workspace())
        return call | {"args": {"step": step.step}} if step else call

    def _failed(self, turn: Turn, cause: str) -> AIMessage:
        """A checkpointer does not roll the graph back, so this undoes what the turn has done."""
        steps = [step for each in turn.noted("steps") for step in each]
        try:
            roll_back(self._toolkit.workspace(), steps)
        except GraphwrightError as error:
            cause += f" Not all of its edits could be undone: {error}"
        else:
            cause += " Its edits are undone." * bool(steps)
        return AIMessage(cause, response_metadata={KEY: {"failed": True}})


def _with_outcome(message: Any) -> Any:
    if isinstance(message, ToolMessage) and message.artifact is not None:
        message.response_metadata[KEY] = outcome_of(message.artifact)
    return message
