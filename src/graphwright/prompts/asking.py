"""Getting a reply of a given shape from any chat model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from pydantic import ValidationError

from graphwright.errors import GraphwrightError, ModelError, ReplyError
from graphwright.models import remote
from graphwright.operations.base import explained
from graphwright.prompts.budget import shorten
from graphwright.prompts.render import render
from graphwright.prompts.replies import Reply, Schema, json_in, validated, without_reasoning

ATTEMPTS = 3
_REFUSED = 400, 422, 501  # what servers answer to a request in a form that they do not take
_CUT_SHORT = "length", "max_tokens", "MAX_TOKENS"


@dataclass(frozen=True)
class Question(Generic[Reply]):
    template: str
    variables: Mapping[str, Any]
    reply: type[Reply]
    schema: Schema
    read_plain: Callable[[str], Reply]  # for a reply in words; raises ValueError if it cannot be read


class Asker:
    """Asks for structured output, and for plain text from the moment that the model turns out to have none."""

    def __init__(self, model: BaseChatModel) -> None:
        self.model = model
        self.name = remote.name_of(model)
        self._structured = True

    def ask(self, question: Question[Reply]) -> tuple[Reply, AIMessage]:
        corrections: list[BaseMessage] = []
        for _ in range(ATTEMPTS):
            message = self._call(question, corrections, self._structured)
            text = without_reasoning(message.text)
            if not text and not message.tool_calls and _was_cut_short(message):
                raise self._out_of_budget(message.usage_metadata and message.usage_metadata["output_tokens"])
            try:
                return _read(question, message, text), message
            except ValueError as error:
                problem = str(explained(error)).rstrip(".") if isinstance(error, ValidationError) else str(error)
            corrections = [
                AIMessage(shorten(text, 100) or "(nothing)"),
                HumanMessage(f"That reply cannot be used: {shorten(problem, 80)}. Reply again, in the form asked for."),
            ]
        raise ReplyError(
            f"The model {self.name} gave no usable reply in {ATTEMPTS} tries: {problem}. "
            f"Its last was {shorten(text, 40)!r}."
        )

    def _call(self, question: Question[Reply], corrections: list[BaseMessage], structured: bool) -> AIMessage:
        prompt = render(question.template, structured=structured, **question.variables)
        messages = [SystemMessage(prompt.instructions), HumanMessage(prompt.question), *corrections]
        try:
            if not structured:
                return self.model.invoke(messages)
            output: Any = self.model.with_structured_output(question.schema, include_raw=True).invoke(messages)
            return output["raw"]  # type: ignore[no-any-return]
        except GraphwrightError:
            raise
        except Exception as error:  # every provider has errors of its own
            if type(error).__name__ == "LengthFinishReasonError":
                usage = getattr(getattr(error, "completion", None), "usage", None)
                raise self._out_of_budget(usage and usage.completion_tokens) from error
            if not (structured and is_refusal(error)):
                raise remote.failure(self.model, error) from error
        message = self._call(question, corrections, structured=False)
        self._structured = False  # only now is it clear that the schema was what it refused
        return message

    def _out_of_budget(self, tokens: object) -> ModelError:
        budget = f"budget of {tokens} tokens" if tokens else "token budget"
        return ModelError(
            f"The model {self.name} used its whole {budget} without answering. "
            "Turn its reasoning down or raise max_tokens."
        )


def is_refusal(error: Exception) -> bool:
    """Whether a model or its server does not take this form of request."""
    return isinstance(error, NotImplementedError) or getattr(error, "status_code", None) in _REFUSED


def _was_cut_short(message: AIMessage) -> bool:
    return any(
        message.response_metadata.get(key) in _CUT_SHORT for key in ("finish_reason", "stop_reason", "done_reason")
    )


def _read(question: Question[Reply], message: AIMessage, text: str) -> Reply:
    if not text and not message.tool_calls:
        raise ValueError("it is empty")
    value = message.tool_calls[0]["args"] if message.tool_calls else json_in(text)
    return question.read_plain(text) if value is None else validated(value, question.reply)
