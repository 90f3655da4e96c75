"""The tools over the Model Context Protocol."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import anyio
from mcp import MCPError, stdio_server, types
from mcp.server import Server
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from pydantic import AnyHttpUrl

from graphwright.errors import GraphwrightError
from graphwright.loopback import Listener
from graphwright.operations.workspace import Workspace
from graphwright.prompts.budget import defused
from graphwright.tools.adapter import ToolSpec

HTTP_PATH = "/mcp"


def server_for(workspace: Workspace, specs: Sequence[ToolSpec], instructions: str) -> Server[Any]:
    by_name = {spec.name: spec for spec in specs}

    async def list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, specs)))

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in by_name:
            raise MCPError(types.INVALID_PARAMS, f"No tool is called {call.name!r}. There are: {', '.join(by_name)}.")
        try:  # abandoned, so that Ctrl-C does not wait for a slow tool
            text, _ = await anyio.to_thread.run_sync(
                by_name[call.name].run, workspace, call.arguments or {}, abandon_on_cancel=True
            )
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


def serve_on_http(server: Server[Any], listener: Listener, token: str | None) -> None:
    """Streamable HTTP. The SDK refuses a foreign Host or Origin, so no other site can call it, even with no token."""
    # The SDK wants an issuer, but names it to nobody while there is no resource URL.
    auth = AuthSettings(issuer_url=AnyHttpUrl(listener.address), resource_server_url=None)
    app = server.streamable_http_app(
        streamable_http_path=HTTP_PATH,
        stateless_http=True,  # tools keep nothing for a client, so one outlives a restart of the server
        json_response=True,
        auth=None if token is None else auth,
        token_verifier=None if token is None else _OneToken(token),
    )
    listener.serve(app, lifespan="on")


@dataclass(frozen=True)
class _OneToken:
    expected: str = field(repr=False)

    async def verify_token(self, token: str) -> AccessToken | None:
        if secrets.compare_digest(token.encode(errors="replace"), self.expected.encode()):
            return AccessToken(token=token, client_id="owner", scopes=[])
        return None


def _described(spec: ToolSpec) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=spec.effect == "reads", destructive_hint=spec.effect == "destroys", open_world_hint=False
    )
    return types.Tool(name=spec.name, description=spec.description, input_schema=spec.parameters, annotations=hints)
