"""An edit as it is put to the person who approves it."""

from typing import Any

_IN_WORDS = {
    "add_edge": "add the link {source} {joint} {target}",
    "remove_edge": "remove the link {source} {joint} {target}",
    "change_edge": "set {values} on the link {source} {joint} {target}",
    "add_node": "add the node {node} {values}",
    "change_node": "set {values} on {node}",
    "remove_node": "remove {node} and its links",
    "merge_nodes": "merge {other} into {keep}",
    "undo": "undo {step}",
}


def in_words(action: str, arguments: dict[str, Any]) -> str:
    given = {name: value for name, value in arguments.items() if value is not None}
    parts = given | {
        "joint": f"-[{given['relation']}]->" if given.get("relation") else "->",
        "values": given.get("attributes") or "",
        "step": f"step {given['step']}" if "step" in given else "the latest edit",
    }
    try:
        return _IN_WORDS[action].format_map(parts).strip()
    except KeyError:  # a call that lacks an argument, or one that needs no wording of its own
        return f"{action.replace('_', ' ')} with {given}"
