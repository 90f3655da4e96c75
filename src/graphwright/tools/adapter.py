"""From an operation to a LangChain tool."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from graphwright.errors import GraphwrightError
from graphwright.operations.base import Arguments, Result, explained
from graphwright.operations.workspace import Workspace
from graphwright.prompts.budget import defused, estimate_tokens
from graphwright.tools.lines import Lines, lines_of

PAGE_TOKENS = 1200


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    arguments: type[Arguments]
    operation: Callable[[Workspace, Any], Result]


def as_tool(spec: ToolSpec, workspace: Workspace) -> BaseTool:
    """The model gets short text, and the program the whole result as the artifact. An error is text for the model."""

    def run(**arguments: Any) -> tuple[str, Result]:
        try:
            result = spec.operation(workspace, spec.arguments(**arguments))
        except GraphwrightError as error:
            raise ToolException(defused(str(error))) from error
        return defused(_page(lines_of(result))), result

    return StructuredTool.from_function(
        run,
        name=spec.name,
        description=spec.description,
        args_schema=spec.arguments,
        response_format="content_and_artifact",
        handle_tool_error=True,
        handle_validation_error=lambda error: str(explained(error)),
    )


def _page(lines: Lines) -> str:
    shown, spent = [lines.heading], 0
    for count, entry in enumerate(lines.entries):
        if (spent := spent + estimate_tokens(entry)) > PAGE_TOKENS and count:
            return "\n".join([*shown, f"({len(lines.entries) - count:,} more are not shown.)"])
        shown.append(entry)
    return "\n".join(shown)
