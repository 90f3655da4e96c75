"""The middleware that decides how each step of the agent is taken, and how a turn ends."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, Literal

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.runnables import run_in_executor
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp

from graphwright.agent.grounding import is_grounded
from graphwright.agent.offering import MORE_TOOLS, offered
from graphwright.agent.turns import (
    KEY,
    Turn,
    for_the_model,
    has_reason,
    outcome_of,
    split_reading,
    told,
    turns_of,
    was_rejected,
)
from graphwright.agent.written_calls import holds_a_call
from graphwright.errors import GraphwrightError
from graphwright.graph.passages import has_passages
from graphwright.models import remote
from graphwright.models.chat.local import LocalChatModel
from graphwright.models.chat.tool_calls import new_call_id
from graphwright.operations.history import latest_step, roll_back
from graphwright.operations.query import QueryResult
from graphwright.prompts.asking import is_refusal, takes_other_requests
from graphwright.prompts.budget import defused
from graphwright.prompts.render import render
from graphwright.prompts.replies import without_reasoning
from graphwright.questions.edits.request import is_question
from graphwright.questions.problems import Problem
from graphwright.questions.reader import Reader
from graphwright.questions.readings import Reading
from graphwright.questions.schema_builder import schema_of
from graphwright.questions.search import answers as chain_answers
from graphwright.questions.sql import answers as sql_answers
from graphwright.questions.sql.review import objections, places_in_words
from graphwright.questions.sql.translator import Query
from graphwright.tools.catalogue import BY_NAME
from graphwright.tools.toolkit import GraphToolkit, as_typed_by_the_user

Mode = Literal["auto", "tools", "choices"]

LONGEST_QUESTION = 2000  # characters
_UNPAGED = replace(BY_NAME["query"], paged=False)  # a person has no offset to give
_MOST_LESSONS = 30
_SHOW_QUERY = re.compile(
    r"(?i)\W*((show|give|print|what is|what's|what was)( me)? )?(the |that |your )?(sql|query)( query)?\W*"
)


class Conductor(AgentMiddleware[Any, Any, Any]):
    """A model that calls tools is left to it. Any other gets one call for each question, through choices.

    All users of an agent share it, so it keeps nothing from one request to the next.
    """

    def __init__(
        self, toolkit: GraphToolkit, tools: list[BaseTool], model: BaseChatModel, mode: Mode, most_calls: int
    ) -> None:
        self._tools, self._names = tools, [tool.name for tool in tools]
        self._editing = editing_tools(tools)
        self._toolkit, self._model, self._most_calls = toolkit, model, most_calls
        self._reader = Reader(model, toolkit.models)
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
        with as_typed_by_the_user(_was_read_by_code(request)):
            return self._objection(request) or _with_outcome(self._in_words(request, handler(request)))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        if objection := await run_in_executor(None, self._objection, request):
            return objection
        with as_typed_by_the_user(_was_read_by_code(request)):
            return _with_outcome(await run_in_executor(None, self._in_words, request, await handler(request)))

    def _objection(self, request: ToolCallRequest) -> ToolMessage | None:
        """A model's own SQL gets the checks that a draft gets, as errors to mend. If it insists, the query runs."""
        call, turn = request.tool_call, turns_of(request.state["messages"])[-1]
        sql = call["args"].get("sql")
        is_repeated = sum(each["args"] == call["args"] for each in turn.calls) > 1
        if (
            call["name"] != f"{self._toolkit.prefix}query"
            or turn.noted("readings")
            or not isinstance(sql, str)
            or is_repeated
        ):
            return None
        found = objections(sql, schema_of(self._toolkit.workspace().graph.snapshot()))
        return (
            ToolMessage(defused(" ".join(found)), tool_call_id=call["id"], name=call["name"], status="error")
            if found
            else None
        )

    def _in_words(self, request: ToolCallRequest, result: Any) -> Any:
        """The rows of a query that came from choices are told as a sentence, since no model will do that."""
        if not isinstance(getattr(result, "artifact", None), QueryResult):
            return result
        note, workspace = turns_of(request.state["messages"])[-1].note_on(result), self._toolkit.workspace()
        try:
            if "plan" in note:
                found = chain_answers.answer_from(workspace, chain_answers.Plan(**note["plan"]), result.artifact)
            elif "query" in note:
                found = sql_answers.answer_from(workspace, Query(**note["query"]), result.artifact)
            else:
                return result
        except GraphwrightError as error:
            return result.model_copy(update={"content": str(error), "artifact": None, "status": "error"})
        return result.model_copy(update={"content": _UNPAGED.page(found), "artifact": found})

    def _notes(self, turn: Turn) -> list[str]:
        """Where the question's values are, and what the user has taught."""
        workspace = self._toolkit.workspace()
        taught = [
            f"{each.text!r} {'means' if each.kind == 'term' else 'is answered by'} {each.meaning}"
            for each in workspace.graph.storage.lessons()[-_MOST_LESSONS:]
        ]
        return [*places_in_words(self._reader.link(workspace, turn.question[:LONGEST_QUESTION])), *taught]

    def _before(self, request: ModelRequest[Any]) -> ModelRequest[Any] | AIMessage:
        """The request for the model, or the next message if that needs no free reply."""
        turn = turns_of(request.messages)[-1]
        if not turn.question.strip():
            return AIMessage("The question is empty.")
        if any(was_rejected(each) and not has_reason(each) for each in turn.results):  # a model may try again
            return AIMessage(self._edits_told(turn))
        if turn.noted("readings") and isinstance(request.messages[-1], ToolMessage):
            first, *others = map(told, turn.results)
            return AIMessage("\n".join([first, *(split_reading(each)[1] for each in others)]))
        if self._mode == "choices" or (self._mode == "auto" and not turn.calls and self._is_for_passages(turn)):
            return self._chosen(request)
        description, _ = BY_NAME["describe_graph"].run(self._toolkit.workspace(), {})
        system = SystemMessage("\n\n".join(render("agent", description=description, notes=self._notes(turn))))
        messages = for_the_model(request.messages)
        tools: list[Any] = offered(self._tools, self._toolkit.prefix, messages)
        return request.override(system_message=system, messages=messages, tools=tools)

    def _is_for_passages(self, turn: Turn) -> bool:
        """Then any model answers through the tool, which checks its quotes."""
        if f"{self._toolkit.prefix}ask_documents" not in self._names or not is_question(turn.question):
            return False
        return has_passages(self._toolkit.workspace().graph.snapshot())

    def _after(
        self, request: ModelRequest[Any], reply: ModelResponse[Any] | Exception
    ) -> ModelResponse[Any] | AIMessage:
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
            if is_question(turn.question) and any(call["name"] in self._editing for call in message.tool_calls):
                return _declined(f"The model tried an edit, but you asked a question. {self._edits_told(turn)}".strip())
            message.tool_calls = list(map(self._pinned, message.tool_calls))
            return reply
        if all(each.name == self._toolkit.prefix + MORE_TOOLS for each in turn.results):
            # Nothing was computed: a server may take tools that its model's template never shows.
            return self._chosen(request).model_copy(update={"id": message.id})
        if self._edits(turn):  # a model may say that an edit was made, or fail to
            return AIMessage(self._edits_told(turn), id=message.id)
        text, shown = without_reasoning(message.text), [*filter(None, [request.system_message]), *request.messages]
        if text and not holds_a_call(text) and is_grounded(text, shown, self._toolkit.workspace().graph.snapshot()):
            return reply if text == message.text else message.model_copy(update={"content": text})  # type: ignore[return-value]
        return AIMessage(told(turn.results[-1]), id=message.id)

    def _edits(self, turn: Turn) -> list[ToolMessage]:
        return [each for each in turn.results if each.name in self._editing]

    def _edits_told(self, turn: Turn) -> str:
        return "\n".join(dict.fromkeys(map(told, self._edits(turn))))

    def _chosen(self, request: ModelRequest[Any]) -> AIMessage:
        *before, turn = turns_of(request.messages)
        if len(turn.question) > LONGEST_QUESTION:
            return _declined(f"The question is longer than the limit of {LONGEST_QUESTION:,} characters.")
        if _SHOW_QUERY.fullmatch(turn.question):
            queries = [call["args"]["sql"] for each in before for call in each.calls if "sql" in call["args"]]
            return AIMessage(defused(queries[-1])) if queries else _declined("No query has been run yet.")
        try:
            readings = self._reader.read(self._toolkit.workspace(), turn.question, [each.exchange() for each in before])
        except Problem as problem:
            return _declined(problem.reason, unplaced=problem.word, choices=problem.choices)
        except GraphwrightError as error:
            return self._failed(turn, str(error))
        for each in readings:
            if self._toolkit.prefix + each.tool not in self._names:
                return _declined(f"To {each.words} needs the tool {each.tool}, which is not allowed here.")
        calls = [
            ToolCall(name=self._toolkit.prefix + each.tool, args=each.arguments, id=new_call_id()) for each in readings
        ]
        notes = {call["id"]: _note_for(each) for call, each in zip(calls, readings, strict=True)}
        return AIMessage("", tool_calls=list(map(self._pinned, calls)), response_metadata={KEY: {"readings": notes}})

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
            cause += " Its edits are undone." if steps else ""
        return AIMessage(cause, response_metadata={KEY: {"failed": True}})


def editing_tools(tools: list[BaseTool]) -> list[str]:
    return [tool.name for tool in tools if (tool.metadata or {})["effect"] != "reads"]


def _was_read_by_code(request: ToolCallRequest) -> bool:
    return any(request.tool_call["id"] in each for each in turns_of(request.state["messages"])[-1].noted("readings"))


def _declined(reason: str, **problem: Any) -> AIMessage:
    return AIMessage(defused(reason), response_metadata={KEY: {"declined": problem}})


def _note_for(reading: Reading) -> dict[str, Any]:
    key = "query" if isinstance(reading.source, Query) else "plan"
    return {"words": reading.words, "question": reading.question} | (
        {key: reading.source.model_dump()} if reading.source else {}
    )


def _with_outcome(message: Any) -> Any:
    if isinstance(message, ToolMessage) and message.artifact is not None:
        message.response_metadata[KEY] = outcome_of(message.artifact)
    return message
