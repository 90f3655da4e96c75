"""Tool calls that arrive as text, because the server does not know the model's format."""

import json
import re
from collections.abc import Collection
from typing import Any

from langchain_core.messages import ToolCall

from graphwright.models.chat.tool_calls import HERMES, new_call_id
from graphwright.prompts.replies import is_json, without_reasoning

_BETWEEN = re.compile(r"(?:\s|[\[\],;]|</?tool_call>|```(?:json)?|<\|python_tag\|>)*")


def calls_written_in(reply: str, tools: Collection[str]) -> list[ToolCall]:
    """None unless the reply ends in calls of these tools. Without a tag, a call among other words may be a quote."""
    text, calls = without_reasoning(reply), []
    place = max(text.find(HERMES.opening), 0)
    while (gap := _BETWEEN.match(text, place)) and gap.end() < len(text):
        try:
            call, place = json.JSONDecoder(strict=False).raw_decode(text, gap.end())
        except ValueError, RecursionError:
            return []
        match call:
            case {"name": str(name), **rest} if name in tools and (given := _arguments(rest)) is not None:
                calls.append(ToolCall(name=name, args=given, id=new_call_id(), type="tool_call"))
            case _:
                return []
    return calls


def _arguments(call: dict[Any, Any]) -> dict[str, Any] | None:
    given = call.get("arguments", call.get("parameters", None if call else {}))
    given = json.loads(given) if isinstance(given, str) and is_json(given) else given
    return given if isinstance(given, dict) else None


def holds_a_call(reply: str) -> bool:
    """Whether it has any call, even one that cannot be made. Such a reply is no answer."""
    return bool(re.search(rf'{HERMES.opening}|\{{\s*"name"\s*:', reply))
