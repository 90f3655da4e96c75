"""From an operation to a tool: its arguments, and a page of its result in words."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import Field, ValidationError, create_model

from graphwright.operations.base import Arguments, Result, explained
from graphwright.operations.workspace import Workspace
from graphwright.prompts.budget import defused, estimate_tokens, shorten
from graphwright.tools.lines import lines_of

PAGE_TOKENS = 1200

Effect = Literal["reads", "adds", "destroys"]


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    arguments: type[Arguments]
    operation: Callable[[Workspace, Any], Result]
    effect: Effect = "reads"
    paged: bool = False

    @cached_property
    def schema(self) -> type[Arguments]:
        if not self.paged:
            return self.arguments
        offset = (int, Field(0, ge=0, description="How many entries to skip, to see the next page."))
        return create_model(self.arguments.__name__, __base__=self.arguments, offset=offset)

    def run(self, workspace: Workspace, given: dict[str, Any]) -> tuple[str, Result]:
        """Short text for the model, and the whole result for the program."""
        try:
            arguments = self.schema(**given)
        except ValidationError as error:
            raise explained(error) from None
        result = self.operation(workspace, arguments)
        return defused(self._page(result, getattr(arguments, "offset", 0))), result

    def _page(self, result: Result, offset: int) -> str:
        heading, entries = lines_of(result)
        shown, spent = [_fitted(heading)], 0
        for number, entry in enumerate(entries[offset : offset + PAGE_TOKENS], offset):
            if (spent := spent + 1 + estimate_tokens(entry := _fitted(entry))) > PAGE_TOKENS and number > offset:
                more = f" For those, use offset {number}." if self.paged else ""
                return "\n".join([*shown, f"({len(entries) - number:,} more are not shown.{more})"])
            shown.append(entry)
        return "\n".join(shown)


def _fitted(text: str) -> str:
    return "\n".join(line if len(line) < PAGE_TOKENS else shorten(line, PAGE_TOKENS // 2) for line in text.split("\n"))
