"""The middleware that makes up for what a provider's client or server would lose on the way."""

import json
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function

from graphwright.agent.written_calls import calls_written_in
from graphwright.prompts.cuts import check_prompt_was_read, was_cut_short


class ProviderMiddleware(AgentMiddleware[Any, Any, Any]):
    """Gemini gets each tool's whole schema, a call written as text is a call, and what was cut is never used."""

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return _checked(request, handler(_with_whole_schemas(request)))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        return _checked(request, await handler(_with_whole_schemas(request)))


def _functions(request: ModelRequest[Any]) -> list[dict[str, Any]]:
    return [convert_to_openai_function(tool) for tool in request.tools if isinstance(tool, BaseTool)]


def _with_whole_schemas(request: ModelRequest[Any]) -> ModelRequest[Any]:
    """Gemini's `bind_tools` drops `additionalProperties`, and `anyOf` inside `items`. Its API takes them."""
    is_gemini = getattr(request.model, "_llm_type", None) == "chat-google-generative-ai"
    if not is_gemini or request.response_format or not (functions := _functions(request)):
        return request
    declarations = [
        {"name": each["name"], "description": each["description"], "parameters_json_schema": each["parameters"]}
        for each in functions
    ]
    declared = import_module("google.genai.types").Tool(function_declarations=declarations)
    built_in = [tool for tool in request.tools if not isinstance(tool, BaseTool)]
    settings = {"tools": [declared, *built_in], "tool_choice": request.tool_choice}
    return request.override(tools=[], model_settings=request.model_settings | settings)


def _checked(request: ModelRequest[Any], response: ModelResponse[Any]) -> ModelResponse[Any]:
    reply = response.result[-1]
    if isinstance(reply, AIMessage):
        messages = filter(None, [request.system_message, *request.messages])
        functions = _functions(request)
        check_prompt_was_read([each.text for each in messages], reply, json.dumps(functions))
        if was_cut_short(reply):  # its text may be reasoning, and its call may lack a condition
            response.result[-1] = AIMessage("", id=reply.id, usage_metadata=reply.usage_metadata)
        elif not reply.tool_calls:
            # The text stays, since a template that the server cannot read calls by will not show them either.
            reply.tool_calls = calls_written_in(reply.text, [each["name"] for each in functions])
    return response
