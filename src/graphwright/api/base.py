"""What the `gw.` functions share."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, TypeVar

from pydantic import ValidationError

from graphwright.graph.graph import Graph, as_graph
from graphwright.operations.base import Arguments, explained
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    from graphwright.graph.nx_bridge import NxGraph
    from graphwright.models.embedding.embedder import EmbeddingChoice

AnyGraph: TypeAlias = "Graph | NxGraph"
Checked = TypeVar("Checked", bound=Arguments)


class Settings(TypedDict, total=False):
    embedding_model: "EmbeddingChoice"
    embedding_base_url: str | None
    cache: bool
    seed: int
    ray: str | None


def workspace_for(graph: AnyGraph, **settings: Any) -> Workspace:
    """The last call's if the settings are the same, so that what it loaded and learned is at hand."""
    graph = as_graph(graph)
    if not settings.get("cache", True):
        return Workspace(graph, **settings)
    key = {name: value if isinstance(value, str | int | None) else id(value) for name, value in settings.items()}
    if (kept := graph.memo.get("workspace")) is None or kept[0] != key:
        kept = graph.memo["workspace"] = key, Workspace(graph, **settings)
    return kept[1]


def numbered(items: Sequence[Any] | Mapping[int, Any]) -> Mapping[int, Any]:
    return items if isinstance(items, Mapping) else dict(enumerate(items))


def checked(arguments: type[Checked], **values: Any) -> Checked:
    try:
        return arguments(**values)
    except ValidationError as error:
        raise explained(error) from None
