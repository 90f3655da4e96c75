"""The tools that an agent gets, as LangChain tools."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, BaseToolkit, StructuredTool, ToolException
from langgraph.errors import GraphBubbleUp
from langgraph.runtime import get_runtime
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from graphwright.errors import GraphwrightError, InputError
from graphwright.graph.graph import Graph, as_graph
from graphwright.models.chosen import Models
from graphwright.operations.base import Result
from graphwright.operations.workspace import ProposedEdit, Workspace
from graphwright.progress import logger
from graphwright.prompts.budget import defused
from graphwright.tools.adapter import ToolSpec
from graphwright.tools.catalogue import chosen_tools

_LOOP: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("loop", default=None)
_AS_TYPED = ContextVar("as typed", default=False)


@contextmanager
def as_typed_by_the_user(is_so: bool) -> Iterator[None]:
    """Within the block, an edit is what a person typed and no model's idea, so its links count as truth."""
    token = _AS_TYPED.set(is_so)
    try:
        yield
    finally:
        _AS_TYPED.reset(token)


def _consult(hook: Callable[[ProposedEdit], Any], edit: ProposedEdit) -> Any:
    """An async hook runs on the loop of the call, where the host's connections live. One that fails refuses."""
    try:
        if not inspect.isawaitable(verdict := hook(edit)):
            return verdict

        async def awaited() -> Any:
            return await verdict

        loop = _LOOP.get()
        return asyncio.run_coroutine_threadsafe(awaited(), loop).result() if loop else asyncio.run(awaited())
    except GraphBubbleUp:
        raise
    except Exception as error:
        logger.exception("before_edit failed")  # its message is the host's, and may not be for the model to see
        return f"its check failed with {type(error).__name__}"


class _Tool(StructuredTool):
    """A model is shown the short schema. A program that asks for the input's type gets the operation's own."""

    arguments: type[BaseModel] = Field(exclude=True)

    def get_input_schema(self, config: RunnableConfig | None = None) -> type[BaseModel]:
        return self.arguments


class GraphToolkit(BaseToolkit):
    """Tools for a `Graph` or a NetworkX graph, or for the one that `graph(context)` picks from LangGraph's runtime.

    `before_edit` sees each edit first, and refuses it by returning False or a reason. `approved` says that a person
    agrees to each edit before its tool runs, so that added links count as truth.
    """

    model_config = ConfigDict(extra="forbid")

    graph: Any
    tools: list[str] | None = None
    read_only: bool = False
    prefix: str = Field("", pattern=r"^[a-zA-Z0-9_-]{0,40}$")  # providers allow a tool's name 64 of these
    about: str = ""
    before_edit: Any = None
    approved: bool = False
    model: Any = None  # for extract_facts
    base_url: str | None = None
    embedding_model: Any = None
    embedding_base_url: str | None = None
    cache: bool = True
    ray: str | None = None
    _workspace: Workspace = PrivateAttr()
    _specs: list[ToolSpec] = PrivateAttr()

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._specs = chosen_tools(self.tools, self.read_only)
        self._workspace = Workspace(
            Graph() if callable(self.graph) else as_graph(self.graph),
            model=self.model,
            base_url=self.base_url,
            embedding_model=self.embedding_model,
            embedding_base_url=self.embedding_base_url,
            cache=self.cache and not callable(self.graph),  # the cache on disk would be shared between users
            ray=self.ray,
            before_edit=self.before_edit and partial(_consult, self.before_edit),
            approved=self.approved,
        )

    def get_tools(self) -> list[BaseTool]:
        return list(map(self._tool, self._specs))

    @property
    def models(self) -> Models:
        return self._workspace.models

    def workspace(self) -> Workspace:
        """The graph for the call in hand, with its models."""
        workspace = self._workspace.as_approved() if _AS_TYPED.get() else self._workspace
        if not callable(self.graph):
            return workspace
        try:
            context = get_runtime().context
        except RuntimeError, KeyError, AttributeError:
            context = None
        if context is None:
            raise InputError("The graph is picked from the runtime context, but this call has none.")
        return workspace.on(self.graph(context))

    def _tool(self, spec: ToolSpec) -> BaseTool:
        def run(**arguments: Any) -> tuple[str, Result]:
            try:
                return spec.run(self.workspace(), arguments)
            except GraphwrightError as error:
                raise ToolException(defused(str(error))) from error

        async def run_async(**arguments: Any) -> tuple[str, Result]:
            _LOOP.set(asyncio.get_running_loop())
            return await asyncio.to_thread(run, **arguments)

        return _Tool.from_function(
            run,
            run_async,
            name=self.prefix + spec.name,
            description=spec.description + (f" This graph: {self.about}" if self.about else ""),
            args_schema=spec.parameters,
            arguments=spec.operation.arguments,
            response_format="content_and_artifact",
            handle_tool_error=True,
            metadata={"effect": spec.effect},
        )
