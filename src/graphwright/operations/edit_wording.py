"""An edit as it is put to the person who approves it."""

from contextlib import suppress
from typing import Any

from graphwright.errors import InputError
from graphwright.graph.data import Attributes, find_column
from graphwright.graph.graph import Graph
from graphwright.graph.values import as_text

_IN_WORDS = {
    "add_edge": "add the link {source} {joint} {target}",
    "remove_edge": "remove the link {source} {joint} {target}",
    "change_edge": "set {values} on the link {source} {joint} {target}",
    "move_edge": "replace the link {source} {joint} {target} by {new_source} {joint} {new_target}{with_values}",
    "add_node": "add the node {node}{with_values}",
    "change_node": "set {values} on {node}",
    "remove_node": "remove {node} and its links",
    "merge_nodes": "merge {other} into {keep}",
    "undo": "undo {step}",
}


def in_words(action: str, arguments: dict[str, Any], graph: Graph | None = None) -> str:
    """With the `graph` as it is before the edit, a node's old values are told too."""
    given = {name: value for name, value in arguments.items() if value is not None}
    attributes = given["attributes"] if isinstance(given.get("attributes"), dict) else {}
    if action == "change_node" and graph and attributes:
        with suppress(InputError, KeyError, TypeError):  # the tool will say what is wrong with the node
            before = graph.storage.node(graph.find_exactly(given["node"])) or {}
            return ", and ".join(_change(given["node"], before, *each) for each in attributes.items())
    values = " and ".join(f"{name} to {_shown(value)}" for name, value in attributes.items())
    parts = given | {
        "joint": f"-[{given['relation']}]->" if given.get("relation") else "->",
        "values": values or "nothing",
        "with_values": "".join(f", with the {name} {_shown(value)}" for name, value in attributes.items()),
        "step": f"step {given['step']}" if "step" in given else "the latest edit",
    }
    if action == "change_edge" and given.keys() & {"new_source", "new_target"}:
        action = "move_edge"
        parts = {f"new_{end}": given.get(end) for end in ("source", "target")} | parts
    try:
        return _IN_WORDS[action].format_map(parts)
    except KeyError:  # a call that lacks an argument, or one that needs no wording of its own
        return f"{action.replace('_', ' ')} with {given}"


def _change(node: str, before: Attributes, name: str, value: Any) -> str:
    if (known := find_column(before, [name])) is None:
        return f"give {node} the {name} {_shown(value)}, where there was none"
    if value is None:
        return f"remove the {known} {_shown(before[known])} from {node}"
    return f"change the {known} of {node} from {_shown(before[known])} to {_shown(value)}"


def _shown(value: Any) -> str:
    return "nothing" if value is None else repr(value) if isinstance(value, str) else as_text(value)
