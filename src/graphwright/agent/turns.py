"""Reading a conversation: the question in hand, and what its tool calls found."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple, TypedDict

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage

from graphwright.extraction.extract import Extraction
from graphwright.graph.graph import Graph
from graphwright.operations.findings import Finding
from graphwright.operations.link_results import NamedLink
from graphwright.operations.links import Suggestions
from graphwright.operations.query import QueryResult, answer_in_rows
from graphwright.operations.vectors import Matches
from graphwright.prompts.budget import estimate_tokens
from graphwright.questions.readings import Exchange
from graphwright.questions.results import Answered
from graphwright.tools.lines import READING

HISTORY_TOKENS = 8000
NOT_MADE = "The edit was not made."
KEY = "graphwright"  # in a message's response_metadata, which is kept in checkpoints and sent to no model


class Outcome(TypedDict, total=False):
    """What later steps need of a tool's result. Unlike its artifact, it comes back from a checkpoint as it went in."""

    about: list[str]  # ids
    short_answer: str
    steps: list[int]  # of the history, for an edit


class Turn(NamedTuple):
    question: str
    messages: Sequence[BaseMessage]  # those after the question

    @property
    def calls(self) -> list[ToolCall]:
        return [call for message in self.messages if isinstance(message, AIMessage) for call in message.tool_calls]

    @property
    def results(self) -> list[ToolMessage]:
        return [message for message in self.messages if isinstance(message, ToolMessage)]

    def call_of(self, result: ToolMessage) -> ToolCall:
        """The latest before it, since some servers use the same ids in every reply."""
        before = Turn("", list(takewhile(lambda message: message is not result, self.messages)))
        return [call for call in before.calls if call["id"] == result.tool_call_id][-1]

    def noted(self, name: str) -> list[Any]:
        """What its messages have under this name, in order."""
        notes = (message.response_metadata.get(KEY, {}) for message in self.messages)
        return [note[name] for note in notes if name in note]

    def note_on(self, result: ToolMessage) -> dict[str, Any]:
        """How its call was read, if code made that call."""
        notes = {call: note for each in self.noted("readings") for call, note in each.items()}
        return dict(notes.get(result.tool_call_id, {}))

    def exchange(self) -> Exchange:
        notes = [note for each in self.noted("readings") for note in each.values()]
        last: dict[str, Any] = notes[-1] if notes else {}
        problem: dict[str, Any] = next(iter(self.noted("declined")), {})
        return Exchange(
            question=last.get("question") or self.question,
            query=last.get("query"),
            about=next((each for each in reversed(self.noted("about")) if each), []),
            short_answer=next(reversed(self.noted("short_answer")), ""),
            was_edit=bool(self.noted("steps")),
            was_declined=bool(self.noted("declined")),
            **problem,
        )


def turns_of(messages: Sequence[BaseMessage]) -> list[Turn]:
    asked = [number for number, message in enumerate(messages) if isinstance(message, HumanMessage)]
    ends = [*asked[1:], len(messages)]
    return [Turn(messages[at].text, messages[at + 1 : end]) for at, end in zip(asked, ends, strict=False)] or [
        Turn("", [])
    ]


def for_the_model(messages: Sequence[BaseMessage]) -> list[Any]:
    """The latest turns that fit the budget. A call that was left waiting gets a result, since providers demand one."""
    kept = spent = 0
    for turn in reversed(turns_of(messages)):
        spent += estimate_tokens(turn.question) + sum(estimate_tokens(message.text) for message in turn.messages)
        if kept and spent > HISTORY_TOKENS:
            messages = messages[-kept:]
            break
        kept += 1 + len(turn.messages)
    shown: list[BaseMessage] = []
    answered: set[str] = set()
    for message in reversed(messages):
        if isinstance(message, ToolMessage):
            answered.add(message.tool_call_id)
        elif isinstance(message, AIMessage):
            waiting = [call["id"] for call in reversed(message.tool_calls) if call["id"] not in answered]
            shown += [ToolMessage(NOT_MADE, tool_call_id=each, status="error") for each in waiting]
            answered -= {call["id"] for call in message.tool_calls}  # an earlier call may have had the same id
        shown.append(message)
    return shown[::-1]


def was_rejected(result: ToolMessage) -> bool:
    """An error that no tool gave, since the person said no."""
    return result.status == "error" and result.text.startswith("User rejected")


def has_reason(rejection: ToolMessage) -> bool:
    return "with reason:" in rejection.text


def told(result: ToolMessage) -> str:
    return NOT_MADE if was_rejected(result) else result.text


def answer_in(result: object) -> tuple[list[Any], Any, list[Any]]:
    """The nodes that are the answer, its value, and the nodes that it is about."""
    match result:
        case Finding():
            return result.nodes, result.value, result.about
        case QueryResult():
            return answer_in_rows(result)
        case Matches():
            nodes = [match.node for match in result.matches]
        case Suggestions():
            ends = [(link.source, link.target) for link in result.links]
            nodes = list(dict.fromkeys(end for pair in ends for end in pair))
            if len(ends) > 1:  # the node that all the links share is the one that was asked about
                nodes = [node for node in nodes if not all(node in pair for pair in ends)]
        case NamedLink():
            return [], None, [result.source, result.target]
        case _:
            nodes = []
    return nodes, None, nodes


def table_in(result: object, graph: Graph) -> tuple[list[str], list[list[Any]]]:
    """The columns and rows of a result. One that came from no query has its nodes, or else its value."""
    if isinstance(result, Answered | QueryResult):
        return result.columns, result.rows
    nodes, value, _ = answer_in(result)
    if nodes:
        names = graph.names_of(nodes)
        return ["id", "name"], [[node, names[node]] for node in nodes]
    return ([], []) if value is None else (["value"], [[value]])


def outcome_of(result: object) -> Outcome:
    outcome = Outcome(about=list(map(str, answer_in(result)[2])))
    if isinstance(result, Finding) and isinstance(result.value, str):
        outcome["short_answer"] = result.value
    if isinstance(result, Extraction):
        outcome["steps"] = result.steps
    elif isinstance(step := getattr(result, "step", None), int):
        outcome["steps"] = [step]
    return outcome


def split_reading(text: str) -> tuple[str, str]:
    """How a tool read its call, if it says, and the rest of its text."""
    match = re.match(rf"{READING}(.*)\.\n", text)
    return (match[1], text[match.end() :]) if match else ("", text)
