"""How a model writes a tool call, and reading the calls in its reply."""

import json
import re
import uuid
from dataclasses import dataclass, replace
from typing import Any, NamedTuple


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class CallFormat:
    """A call is the opening, `before_name`, the quoted name, `before_arguments`, a JSON object and the closing."""

    opening: str
    before_name: str
    before_arguments: str
    closing: str
    parallel: bool  # whether a reply may hold several
    hallmark: str  # words by which a chat template that asks for this format is known

    def heading(self, name: str) -> str:
        return f"{self.before_name}{json.dumps(name, ensure_ascii=False)}{self.before_arguments}"

    def write(self, call: Call) -> str:
        return self.opening + self.heading(call.name) + json.dumps(call.arguments, ensure_ascii=False) + self.closing

    def read(self, reply: str) -> tuple[str, list[Call]]:
        """The text and the calls of a reply that follows their grammar. A call that is cut short stays text."""
        before, after = map(re.escape, (self.opening + self.before_name, self.before_arguments))
        heading, calls = re.compile(f'\n?{before}(".*?"){after}'), []
        text, opening, rest = reply.partition(self.opening)
        rest = opening + rest
        while named := heading.match(rest):
            try:
                arguments, end = json.JSONDecoder().raw_decode(rest, named.end())
            except json.JSONDecodeError:
                break
            calls.append(Call(json.loads(named[1]), arguments))
            rest = rest[end + len(self.closing) :]
        return text + rest, calls


# SmolLM3 and Qwen have the format of Nous Research's Hermes models.
HERMES = CallFormat(
    opening="<tool_call>",
    before_name='\n{"name": ',
    before_arguments=', "arguments": ',
    closing="}\n</tool_call>",
    parallel=True,
    hallmark="<args-json-object>",
)
LLAMA_3 = CallFormat(
    opening='{"name":',
    before_name=" ",
    before_arguments=', "parameters": ',
    closing="}",
    parallel=False,
    hallmark='"parameters": dictionary of argument name',
)
# For a model that is told the format in its prompt. Allowed several calls, it would repeat one.
PROMPTED = replace(HERMES, parallel=False)


def new_call_id() -> str:
    return f"call_{uuid.uuid4().hex[:24]}"


def format_asked_by(template: str) -> CallFormat:
    return next((form for form in (HERMES, LLAMA_3) if form.hallmark in template), PROMPTED)
