"""Adding the links that a graph lacks."""

from __future__ import annotations  # `inspect.signature` would look up names that only type checkers import

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from graphwright.api.base import AnyGraph, Settings, workspace_for
from graphwright.graph.data import NodeId

if TYPE_CHECKING:
    from graphwright.completion.complete import Completion
    from graphwright.models.chat.choose import ChatChoice


def complete(
    graph: AnyGraph,
    top: int | None = None,
    *,
    min_confidence: float | None = None,
    node: NodeId | None = None,
    relation: str | None = None,
    kind: str | None = None,
    where: Mapping[str, Any] | None = None,
    model: ChatChoice = None,
    base_url: str | None = None,
    apply: bool = True,
    **settings: Unpack[Settings],
) -> Completion:
    """Add the missing links that are likelier than not, or the best `top`, or those that reach `min_confidence`."""
    from graphwright.completion import complete as completing

    workspace = workspace_for(graph, model=model, base_url=base_url, **settings)
    asked = {"top": top, "node": node, "apply": apply, "relation": relation, "kind": kind, "where": where or {}}
    arguments = completing.CompleteArguments.checked(asked | {"min_confidence": min_confidence})
    return completing.complete(workspace, arguments)
