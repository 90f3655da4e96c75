"""What the `gw.` functions share."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from graphwright.graph.data import NodeId
from graphwright.graph.graph import Graph, as_graph
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    from graphwright.graph.nx_bridge import NxGraph
    from graphwright.models.embedding.embedder import EmbeddingChoice

type AnyGraph = Graph | NxGraph


class Settings(TypedDict, total=False):
    embedding_model: EmbeddingChoice
    embedding_base_url: str | None
    cache: bool
    seed: int
    ray: str | None


def workspace_for(graph: AnyGraph, **settings: Any) -> Workspace:
    """The last call's if the settings are the same, so that what it loaded and learned is at hand."""
    graph = as_graph(graph)
    if not settings.get("cache", True):
        return Workspace(graph, **settings)
    given = {name: value for name, value in settings.items() if value is not None}
    key = {name: value if isinstance(value, str | int) else id(value) for name, value in given.items()}
    if (kept := graph.memo.get("workspace")) is None or kept[0] != key:
        kept = graph.memo["workspace"] = key, Workspace(graph, **settings)
    return kept[1]


def bare_workspace(graph: AnyGraph) -> Workspace:
    """For work that needs no model, and so must not take the place of the workspace that is kept."""
    return Workspace(as_graph(graph))


def node_list(nodes: NodeId | list[NodeId] | None) -> list[NodeId]:
    """A tuple is one node's id."""
    return [] if nodes is None else nodes if isinstance(nodes, list) else [nodes]


def numbered(items: Sequence[Any] | Mapping[int, Any]) -> Mapping[int, Any]:
    return items if isinstance(items, Mapping) else dict(enumerate(items))
