"""Edits that a model asks for. Each is one step of the history, and rests on exact names only."""

from collections.abc import Callable
from typing import Any

from pydantic import Field

from graphwright.errors import InputError
from graphwright.graph.data import Columns, find_column
from graphwright.graph.editor import Editor
from graphwright.graph.origins import ORIGIN
from graphwright.operations.base import Arguments, Node
from graphwright.operations.conditions import is_number, number_from
from graphwright.operations.edit_wording import in_words
from graphwright.operations.history import StepMade, step_made
from graphwright.operations.link_results import NamedLink
from graphwright.operations.workspace import Workspace

_NEW_VALUES = "Attribute values to set. Null removes an attribute."


class LinkArguments(Arguments):
    source: Node = Field(description="Id or exact name of the node that the link starts at.")
    target: Node = Field(description="Id or exact name of the node that the link ends at.")
    relation: str | None = Field(None, description="What kind of link it is, such as 'friend'.")


class ChangeLinkArguments(LinkArguments):
    attributes: dict[str, Any] = Field(description=_NEW_VALUES)


class NodeArguments(Arguments):
    node: Node = Field(description="Id or exact name of the node.")


class AddNodeArguments(Arguments):
    node: str = Field(min_length=1, description="The new node's name, which is its id too.")
    attributes: dict[str, Any] = Field({}, description="Its attribute values.")


class ChangeNodeArguments(NodeArguments):
    attributes: dict[str, Any] = Field(description=_NEW_VALUES)


class MergeArguments(Arguments):
    keep: Node = Field(description="Id or exact name of the node that stays.")
    other: Node = Field(description="Id or exact name of its duplicate.")


class AddedLink(NamedLink):
    step: int


class Edited(StepMade):
    summary: str


def add_edge(workspace: Workspace, arguments: LinkArguments) -> AddedLink:
    with workspace.edit("add_edge") as edit:
        source, target = edit.resolve(arguments.source), edit.resolve(arguments.target)
        if source == target:
            raise InputError(f"{arguments.source} cannot be linked to itself.")
        names = {"source_name": workspace.graph.name_of(source), "target_name": workspace.graph.name_of(target)}
        relation = arguments.relation and (
            workspace.graph.snapshot().known_relation(arguments.relation) or arguments.relation
        )
        link = edit.add_link(source, target, relation or None, {ORIGIN: workspace.origin("add_edge")})
    assert edit.step
    return AddedLink(source=source, target=target, relation=link.relation, step=edit.step.number, **names)


def remove_edge(workspace: Workspace, arguments: LinkArguments) -> Edited:
    source, target, relation = arguments.source, arguments.target, arguments.relation or None
    return _edited(workspace, "remove_edge", arguments, lambda edit: edit.remove_link(source, target, relation))


def change_edge(workspace: Workspace, arguments: ChangeLinkArguments) -> Edited:
    if find_column(arguments.attributes, [ORIGIN]):
        raise InputError("A link's origin cannot be changed by a tool.")
    values = _as_the_graph_has_them(workspace.graph.snapshot().links.columns, arguments.attributes)
    link = arguments.source, arguments.target, arguments.relation or None
    return _edited(workspace, "change_edge", arguments, lambda edit: edit.change_link(*link, values))


def add_node(workspace: Workspace, arguments: AddNodeArguments) -> Edited:
    def add(edit: Editor) -> None:
        graph = workspace.graph.snapshot()
        if rows := graph.names.matches(arguments.node, strict=True):
            raise InputError(f"The node {graph.label(rows[0])} exists already.")
        edit.add_node(
            arguments.node,
            dict.fromkeys(graph.texts.name_columns[:1], arguments.node)
            | _as_the_graph_has_them(graph.nodes.columns, arguments.attributes),
        )

    return _edited(workspace, "add_node", arguments, add)


def change_node(workspace: Workspace, arguments: ChangeNodeArguments) -> Edited:
    values = _as_the_graph_has_them(workspace.graph.snapshot().nodes.columns, arguments.attributes)
    return _edited(workspace, "change_node", arguments, lambda edit: edit.change_node(arguments.node, values))


def remove_node(workspace: Workspace, arguments: NodeArguments) -> Edited:
    return _edited(workspace, "remove_node", arguments, lambda edit: edit.remove_node(arguments.node))


def merge_nodes(workspace: Workspace, arguments: MergeArguments) -> Edited:
    return _edited(workspace, "merge_nodes", arguments, lambda edit: edit.merge_nodes(arguments.keep, arguments.other))


def _as_the_graph_has_them(columns: Columns, attributes: dict[str, Any]) -> dict[str, Any]:
    """`Age` is the graph's `age`, and "32" is a number where the other ages are."""
    found = {}
    for given, value in attributes.items():
        name = find_column(columns, [given]) or given
        others = [cell for cell in columns.get(name, ()) if cell is not None]
        if (
            isinstance(value, str)
            and others
            and all(map(is_number, others))
            and (value := number_from(text := value)) is None
        ):
            raise InputError(f"{name} holds numbers, and {text!r} is none.")
        found[name] = value
    return found


def _edited(workspace: Workspace, action: str, arguments: Arguments, change: Callable[[Editor], None]) -> Edited:
    with workspace.edit(action) as edit:
        change(edit)
    if edit.step is None:
        raise InputError("That is how it is already, so nothing has changed.")
    return Edited(**dict(step_made(edit.step)), summary=in_words(action, dict(arguments)))
