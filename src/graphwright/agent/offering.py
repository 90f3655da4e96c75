"""Which tools a model is shown for a turn. Definitions fill its window, and many mislead a small model."""

import re
from collections.abc import Collection, Sequence

from langchain_core.messages import BaseMessage
from langchain_core.tools import BaseTool, StructuredTool

from graphwright.agent.turns import turns_of

MORE_TOOLS = "more_tools"
_ALWAYS = ("query", "inspect_node", "find_path", "analyse_graph", "find_similar", "suggest_links")
# The words that call for a tool. A question that needs one without them costs one more request, for `more_tools`.
_CUES = {
    r"add|connect|link|creat|insert|record": ("add_edge", "add_node"),
    r"remov|delet|drop|disconnect|unlink": ("remove_edge", "remove_node"),
    r"set\b|chang|updat|renam|mov|correct|edit": ("change_node", "change_edge"),
    r"merg|duplicat|same": ("find_duplicates", "merge_nodes"),
    r"undo|revert|history|edits": ("history", "undo"),
    r"why|explain|likel": ("explain_link",),
    r"classif|label|categori": ("classify", "write_labels"),
    r"embed|vector": ("embed", "write_vectors"),
    r"align|train": ("train_aligner",),
    r"document|passage|quot": ("ask_documents",),
    r"extract": ("extract_facts",),
    r"describe|overview|schema": ("describe_graph",),
}
_FEW = 8


def more_tools(prefix: str, names: Collection[str]) -> list[BaseTool]:
    """The tool that brings out the rest, unless there are so few that all are always shown."""
    if len(names) <= _FEW:
        return []
    rest = [name for name in names if name not in _ALWAYS]
    return [
        StructuredTool.from_function(
            lambda **_: "These tools can now be called.",
            name=prefix + MORE_TOOLS,
            description=f"Call this to get any of these tools that you lack: {', '.join(rest)}.",
            args_schema={"type": "object", "properties": {}},
            metadata={"effect": "reads"},
        )
    ]


def offered(tools: Sequence[BaseTool], prefix: str, messages: Sequence[BaseMessage]) -> list[BaseTool]:
    """A tool that was called earlier stays, since providers check a conversation's calls against the definitions."""
    by_name, turns = {tool.name.removeprefix(prefix): tool for tool in tools}, turns_of(messages)
    called = [[call["name"].removeprefix(prefix) for call in turn.calls] for turn in turns]
    if MORE_TOOLS not in by_name or MORE_TOOLS in called[-1]:
        return list(tools)
    cued = (
        name for cue, names in _CUES.items() if re.search(rf"(?i)\b(?:{cue})", turns[-1].question) for name in names
    )
    wanted = {*_ALWAYS, *cued, *(name for names in called for name in names), MORE_TOOLS}
    return [tool for name, tool in by_name.items() if name in wanted]
