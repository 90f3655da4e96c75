"""The routes. Each operation is the one that the tools and commands call."""

import json
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from graphwright import api
from graphwright.errors import GraphwrightError, InputError
from graphwright.loopback import Listener, new_token
from graphwright.operations import history, inspection, review, scene, vectors
from graphwright.operations.base import Result, explained
from graphwright.operations.registry import Operation
from graphwright.operations.workspace import Workspace
from graphwright.tools.lines import lines_of
from graphwright.web.chat import Chats, Said
from graphwright.web.guard import Guard

_ROUTED: tuple[Operation[Any, Any], ...] = (
    scene.scene,
    inspection.look_up,
    inspection.node_details,
    vectors.find_similar,
    review.review_queue,
    history.history,
    review.decide,
    history.undo,
)
_EXPORTS = ("graph.graphml", "graph.gexf", "graph.json", "graph.xlsx", "suggestions.xlsx", "suggestions.csv")
_STATIC = Path(str(files(__package__).joinpath("static")))


class Site:
    """`about` is what the page says of the graph's file, and `agent` holds the settings of its chat."""

    def __init__(self, workspace: Workspace, about: dict[str, Any], agent: dict[str, Any], read_only: bool) -> None:
        self._workspace, self._about = workspace, about | {"read_only": read_only, "exports": _EXPORTS}
        self._operations, self._read_only = {each.name: each for each in _ROUTED}, read_only
        self._chats = Chats(workspace.graph, agent | {"read_only": read_only})

    def app(self) -> Starlette:
        routes = [
            Route("/", lambda _: FileResponse(_STATIC / "index.html")),
            Route("/api/about", self._tell),
            Route("/api/chat", self._chat, methods=["POST"]),
            Route("/api/export/{name}", self._export),
            Route("/api/{name}", self._operate, methods=["POST"]),
            Mount("/static", StaticFiles(directory=_STATIC)),
        ]
        return Starlette(routes=routes, exception_handlers={GraphwrightError: _refused, ValidationError: _refused})

    def _tell(self, _: Request) -> Response:
        return _json(self._about | {"step": self._workspace.graph.last_step()})

    async def _operate(self, request: Request) -> Response:
        if (operation := self._operations.get(request.path_params["name"])) is None:
            raise InputError("There is no such operation.")
        if self._read_only and operation.effect != "reads":
            raise InputError("This page is read-only.")
        given = operation.arguments.model_validate_json(await request.body())
        return await run_in_threadpool(lambda: _json(_shown(operation(self._workspace, given))))

    async def _chat(self, request: Request) -> Response:
        return StreamingResponse(
            self._chats.stream(Said.model_validate_json(await request.body())), media_type="application/x-ndjson"
        )

    def _export(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in _EXPORTS:
            raise InputError(f"There is no such export. There are: {', '.join(_EXPORTS)}.")
        with tempfile.TemporaryDirectory() as folder:
            left_out = []
            if name.startswith("graph"):
                left_out = api.save(self._workspace.graph, Path(folder) / name)
            else:
                api.save_links(
                    review.review_queue(self._workspace, review.QueueArguments(top=100)), Path(folder) / name
                )
            headers = {
                "content-disposition": f'attachment; filename="{name}"',
                "x-left-out": quote("; ".join(left_out), errors="replace"),
            }
            return Response((Path(folder) / name).read_bytes(), headers=headers, media_type="application/octet-stream")


def _shown(result: Result) -> dict[str, Any]:
    """A step is told in words, since all its changes could be megabytes."""
    if not isinstance(result, history.History | history.StepMade):
        return result.model_dump(mode="json")
    steps = result.steps if isinstance(result, history.History) else [result]
    return {
        "steps": [
            each.model_dump(mode="json", exclude={"changes"}) | {"lines": lines_of(each).entries} for each in steps
        ]
    }


def _json(content: dict[str, Any], status: int = 200) -> Response:
    """In ASCII, since a file's name or a user's text may hold what UTF-8 cannot."""
    return Response(json.dumps(content), status, media_type="application/json")


def _refused(_: Request, error: Exception) -> Response:
    return _json({"error": str(explained(error) if isinstance(error, ValidationError) else error)}, 400)


def listen(site: Site, port: int) -> tuple[str, Callable[[], None]]:
    """The page's address, which takes connections from now on, and the function that serves them."""
    listener, token = Listener(port), new_token()
    return f"{listener.address}/?token={token}", lambda: listener.serve(Guard(site.app(), listener.port, token))
