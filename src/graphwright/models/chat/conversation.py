"""LangChain's messages and tools as a model's prompt."""

import json
import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage

from graphwright.models.chat.template import ChatTemplate, Tool
from graphwright.models.chat.tool_calls import Call

_TOOL_TAG = re.compile(r"<(?=/?tool_(?:call|response)>)")
# For a model whose template has no place for tools.
_INSTRUCTIONS = """You have access to the following tools:
<tools>
{tools}
</tools>

If a tool is needed, the output MUST have this format, tags included, and no other text:
<tool_call>
{{"name": "tool_name", "arguments": {{"argument1": "value1"}}}}
</tool_call>
If no tool is needed, answer in plain words."""
# Given the bare result, a small model repeats its call without end.
_RESULT = "The tool returned: {result}\nIf that answers my question, tell me the answer in a sentence."


def prompt_for(template: ChatTemplate, messages: Sequence[BaseMessage], tools: Sequence[Tool]) -> list[int]:
    """Where the template has no place for tools, they are described in the system message."""
    turns = [_turn(template, message) for message in messages]
    if template.shows_tools or not tools:
        return template.tokens(turns, tools)
    listed = "\n".join(json.dumps(tool["function"], ensure_ascii=False) for tool in tools)
    system = [text for role, text in turns if role == "system"] + [_INSTRUCTIONS.format(tools=listed)]
    return template.tokens([("system", "\n\n".join(system)), *(turn for turn in turns if turn[0] != "system")])


def _turn(template: ChatTemplate, message: BaseMessage) -> tuple[str, str]:
    if isinstance(message, AIMessage):
        # Calls go in as text, because SmolLM3's template leaves out a message's `tool_calls`.
        calls = [template.call_format.write(Call(call["name"], call["args"])) for call in message.tool_calls]
        return "assistant", "\n".join(filter(None, [message.text, *calls]))
    if isinstance(message, ToolMessage):
        result = _TOOL_TAG.sub("< ", message.text)  # a result is data, and cannot pose as a call or end itself
        return ("tool", result) if template.shows_tools else ("user", _RESULT.format(result=result))
    return "system" if isinstance(message, SystemMessage) else "user", message.text
