"""What a reply may be, as grammars for llguidance."""

import json
from collections.abc import Mapping
from typing import Any

from llguidance import LLMatcher

from graphwright.models.chat.tool_calls import CallFormat

Schema = dict[str, Any]

# JSON as `json.dumps` spaces it. Given the choice, a small model may write blanks without end.
_SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def regex_grammar(pattern: str) -> str:
    return LLMatcher.grammar_from_regex(pattern)


def lark_grammar(rules: str) -> str:
    return LLMatcher.grammar_from_lark(rules)


def json_grammar(schema: Schema) -> str:
    return LLMatcher.grammar_from_json_schema({"x-guidance": _SPACING} | schema)


def calls_grammar(form: CallFormat, tools: Mapping[str, Schema], *, required: bool, parallel: bool) -> str:
    """Calls of these tools, each with arguments that fit its schema. Unless one is `required`, text may come first."""
    calls = 'call ("\\n" opening call)*' if parallel and form.parallel else "call"
    rules = {
        "start": f"opening {calls}" if required else f"TEXT | lead {calls}",
        "TEXT": "/(?s:.*)/",
        "opening": json.dumps(form.opening),
        "lead[lazy]": f"TEXT {json.dumps(form.opening)}",
        "call": " | ".join(_call_rule(form, name, schema) for name, schema in tools.items()),
    }
    return lark_grammar("\n".join(f"{name}: {rule}" for name, rule in rules.items()))


def _call_rule(form: CallFormat, name: str, schema: Schema) -> str:
    # A keyword that cannot be enforced, such as `uniqueItems`, is left for the tool to check.
    arguments = schema | {"x-guidance": _SPACING | {"lenient": True, "coerce_one_of": True}}
    return f"{json.dumps(form.heading(name))} %json {json.dumps(arguments)} {json.dumps(form.closing)}"
