"""The tools over the Model Context Protocol."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import anyio
from mcp import MCPError, stdio_server, types
from mcp.server import Server

from graphwright.errors import GraphwrightError
from graphwright.operations.workspace import Workspace
from graphwright.prompts.budget import defused
from graphwright.tools.adapter import ToolSpec


def server_for(workspace: Workspace, specs: Sequence[ToolSpec], instructions: str) -> Server[Any]:
    by_name = {spec.name: spec for spec in specs}

    async def list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, specs)))

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in by_name:
            raise MCPError(types.INVALID_PARAMS, f"No tool is called {call.name!r}. There are: {', '.join(by_name)}.")
        try:
            text, _ = await anyio.to_thread.run_sync(by_name[call.name].run, workspace, call.arguments or {})
        except GraphwrightError as error:
            return types.CallToolResult(content=[types.TextContent(text=defused(str(error)))], is_error=True)
        # No structured content: clients show that to the model in place of the text, and it is not paged.
        return types.CallToolResult(content=[types.TextContent(text=text)])

    return Server(
        "graphwright",
        version=version("graphwright"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve_on_stdio(server: Server[Any]) -> None:
    async def serve() -> None:
        async with stdio_server() as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())

    anyio.run(serve)


def _described(spec: ToolSpec) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=spec.effect == "reads", destructive_hint=spec.effect == "destroys", open_world_hint=False
    )
    return types.Tool(name=spec.name, description=spec.description, input_schema=spec.parameters, annotations=hints)
