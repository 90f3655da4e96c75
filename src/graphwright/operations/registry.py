"""Every operation is declared once, here. The tools, MCP, the page, the command and `gw.` all run that declaration."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from graphwright.operations.base import Arguments, Result
from graphwright.operations.workspace import Workspace

Effect = Literal["reads", "adds", "destroys"]
Given = TypeVar("Given", bound=Arguments)
Found = TypeVar("Found", bound=Result, covariant=True)


@dataclass(frozen=True)
class Operation(Generic[Given, Found]):
    name: str
    summary: str
    effect: Effect
    arguments: type[Given]
    function: Callable[[Workspace, Given], Found]

    def __call__(self, workspace: Workspace, arguments: Given) -> Found:
        return self.function(workspace, arguments)

    def run(self, workspace: Workspace, /, **values: Any) -> Found:
        """Checks the values first."""
        return self(workspace, self.arguments.checked(values))


def operation(
    name: str, summary: str, effect: Effect = "reads"
) -> Callable[[Callable[[Workspace, Given], Found]], Operation[Given, Found]]:
    """Declares a function of a workspace and arguments. `summary` is what a model is told of it, so it is short."""

    def declare(function: Callable[[Workspace, Given], Found]) -> Operation[Given, Found]:
        arguments = inspect.get_annotations(function)["arguments"]
        return Operation(name, summary, effect, arguments, function)

    return declare
