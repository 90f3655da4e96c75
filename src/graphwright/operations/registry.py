"""Every operation is declared once, here. The tools, MCP, the page, the command and `gw.` all run that declaration."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from graphwright.operations.base import Arguments, Result
from graphwright.operations.workspace import Workspace

Effect = Literal["reads", "adds", "destroys"]


@dataclass(frozen=True)
class Operation[Given: Arguments, Found: Result]:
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


def operation[Given: Arguments, Found: Result](
    name: str, summary: str, effect: Effect = "reads"
) -> Callable[[Callable[[Workspace, Given], Found]], Operation[Given, Found]]:
    """Declares a function of a workspace and arguments. `summary` is what a model is told of it, so it is short."""

    def declare(function: Callable[[Workspace, Given], Found]) -> Operation[Given, Found]:
        arguments = inspect.get_annotations(function)["arguments"]
        return Operation(name, summary, effect, arguments, function)

    return declare
