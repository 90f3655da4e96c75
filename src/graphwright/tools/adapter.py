"""From an operation to a tool: a short, flat schema, and a page of its result in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import Field

from graphwright.errors import InputError
from graphwright.operations.base import Arguments, Result
from graphwright.operations.registry import Effect, Operation
from graphwright.operations.workspace import Workspace
from graphwright.prompts.budget import defused, estimate_tokens, shorten
from graphwright.tools.lines import lines_of

PAGE_TOKENS = 1200
_KEPT = ("type", "enum", "description", "additionalProperties")


class _Paging(Arguments):
    offset: int = Field(0, ge=0)


@dataclass(frozen=True)
class ToolSpec:
    operation: Operation[Any, Any]
    paged: bool = False
    withheld: tuple[str, ...] = ()  # arguments that are not for a model to set

    @property
    def name(self) -> str:
        return self.operation.name

    @property
    def description(self) -> str:
        return self.operation.summary

    @property
    def effect(self) -> Effect:
        return self.operation.effect

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """A JSON schema without unions or references, which some providers drop. Bounds are checked on the call."""
        whole = self.operation.arguments.model_json_schema()
        properties = {name: _flat(each) for name, each in whole["properties"].items() if name not in self.withheld}
        paging = {"offset": {"type": "integer"}} if self.paged else {}
        required = {"required": whole["required"]} if "required" in whole else {}
        return {"type": "object", "properties": properties | paging, **required}

    def run(self, workspace: Workspace, given: Mapping[str, Any]) -> tuple[str, Result]:
        """Short text for the model, and the whole result for the program. Null leaves an argument out."""
        if unknown := [name for name in given if name not in self.parameters["properties"]]:
            known = ", ".join(self.parameters["properties"]) or "none"
            raise InputError(f"{self.name} has no argument {unknown[0][:100]!r}. It takes: {known}.")
        values = {name: value for name, value in given.items() if value is not None}
        offset = _Paging.checked({"offset": values.pop("offset", 0)}).offset
        result = self.operation.run(workspace, **values)
        return self.page(result, offset), result

    def page(self, result: Result, offset: int = 0) -> str:
        heading, entries = lines_of(result)
        shown, spent = [_fitted(heading)], 0
        for number in range(offset, len(entries)):
            if (
                spent := spent + 1 + estimate_tokens(entry := _fitted(entries[number]))
            ) > PAGE_TOKENS and number > offset:
                more = f" For those, use offset {number}." if self.paged else ""
                shown.append(f"({len(entries) - number:,} more are not shown.{more})")
                break
            shown.append(entry)
        return defused("\n".join(shown))


def _flat(schema: dict[str, Any]) -> dict[str, Any]:
    """Of a type or null, the type."""
    whole = schema.get("anyOf", [{}])[0] | schema
    return {key: whole[key] for key in _KEPT if key in whole} | (
        {"items": _flat(whole["items"])} if "items" in whole else {}
    )


def _fitted(text: str) -> str:
    return "\n".join(line if len(line) < PAGE_TOKENS else shorten(line, PAGE_TOKENS // 2) for line in text.split("\n"))
