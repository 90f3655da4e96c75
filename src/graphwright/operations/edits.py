"""Edits that a model asks for."""

from pydantic import Field

from graphwright.errors import InputError
from graphwright.graph.origins import ADDED_BY_TOOL, ORIGIN
from graphwright.operations.base import Arguments, Node
from graphwright.operations.link_results import NamedLink
from graphwright.operations.workspace import Workspace


class AddEdgeArguments(Arguments):
    source: Node = Field(description="Id or exact name of the node that the link starts at.")
    target: Node = Field(description="Id or exact name of the node that the link ends at.")
    relation: str | None = Field(None, description="What kind of link it is, such as 'friend'.")


def add_edge(workspace: Workspace, arguments: AddEdgeArguments) -> NamedLink:
    with workspace.graph.edit(ADDED_BY_TOOL) as edit:
        source, target = edit.resolve(arguments.source), edit.resolve(arguments.target)
        if source == target:
            raise InputError(f"{arguments.source} cannot be linked to itself.")
        names = {"source_name": workspace.graph.name_of(source), "target_name": workspace.graph.name_of(target)}
        link = edit.add_link(source, target, arguments.relation or None, {ORIGIN: ADDED_BY_TOOL})
    return NamedLink(source=source, target=target, relation=link.relation, **names)
