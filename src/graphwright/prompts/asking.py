"""Getting a reply of a given shape from any chat model."""

import inspect
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from langchain_core.exceptions import ContextOverflowError, ModelInvalidRequestError, ModelRefusalError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import RunnableParallel
from pydantic import BaseModel, ValidationError

from graphwright.errors import GraphwrightError, ModelError, ReplyError
from graphwright.models import remote
from graphwright.operations.base import explained
from graphwright.prompts.budget import shorten
from graphwright.prompts.cuts import check_prompt_was_read, was_cut_short
from graphwright.prompts.render import render
from graphwright.prompts.replies import Schema, is_json, json_in, validated, without_reasoning

ATTEMPTS = 3
_ABOUT_THE_REQUEST = re.compile(r"(?i)tool|function|context|filter")
_GREETING = [SystemMessage("Reply with one word."), HumanMessage("Hello.")]


@dataclass(frozen=True)
class Question[Reply: BaseModel]:
    template: str
    variables: Mapping[str, Any]
    reply: type[Reply]
    schema: Schema
    read_plain: Callable[[str], Reply]  # for a reply in words; raises ValueError if it cannot be read


class Form(IntEnum):
    """The ways to ask, best first."""

    STRICT_SCHEMA = 1
    SCHEMA = 2
    WORDS = 3


class Asker:
    """Asks in the best form that the model takes.

    A ReplyError is about one question, and others may still be answered. After any other ModelError, none will be.
    """

    def __init__(self, model: BaseChatModel) -> None:
        self.model = model
        self.name = remote.name_of(model)
        self._has_strict = "strict" in inspect.signature(model.with_structured_output).parameters
        self._taken: dict[str, Form] = {}  # by template, since a server may refuse one schema and take another
        self._has_replied = False

    def ask[Reply: BaseModel](self, question: Question[Reply]) -> tuple[Reply, AIMessage]:
        corrections: list[BaseMessage] = []
        form = self._best_form(question)
        for _ in range(ATTEMPTS):
            message, form = self._call(question, corrections, form)
            if message.response_metadata.get("normalized_finish_reason") in ("refusal", "content_filter"):
                raise ReplyError(f"The model {self.name} declined to reply, or its reply was filtered.")
            if was_cut_short(message):
                raise self._out_of_budget(message.usage_metadata and message.usage_metadata["output_tokens"])
            text = _answer_in(message, form)
            try:
                return _read(question, message, text), message
            except ValueError as error:
                problem = str(explained(error)).rstrip(".") if isinstance(error, ValidationError) else str(error)
            if not text and not message.tool_calls:  # a server may hold the reasoning to the schema, and stop there
                form = Form.WORDS
            corrections = [
                AIMessage(shorten(text, 100) or "(nothing)"),
                HumanMessage(f"That reply cannot be used: {shorten(problem, 80)}. Reply again, in the form asked for."),
            ]
        raise ReplyError(
            f"The model {self.name} gave no usable reply in {ATTEMPTS} tries: {problem}. "
            f"Its last was {shorten(text, 40)!r}."
        )

    def _best_form[Reply: BaseModel](self, question: Question[Reply]) -> Form:
        # OpenAI's strict mode takes no quotation mark or line break in a choice.
        strict = self._has_strict and "\\" not in json.dumps(question.schema, ensure_ascii=False)
        return max(Form.STRICT_SCHEMA if strict else Form.SCHEMA, self._taken.get(question.template, min(Form)))

    def _call[Reply: BaseModel](
        self, question: Question[Reply], corrections: list[BaseMessage], best: Form
    ) -> tuple[AIMessage, Form]:
        form = best
        while True:
            try:
                message = self._send(question, corrections, form)
            except GraphwrightError:
                raise
            except Exception as error:  # every provider has errors of its own
                if form is Form.WORDS or isinstance(error, ContextOverflowError) or not is_refusal(error):
                    raise self._failure(error) from error
                form = Form(form + 1)
            else:
                if form is not best:  # only now is it clear that the form was what it refused
                    self._taken[question.template] = form
                self._has_replied = True
                return message, form

    def _send[Reply: BaseModel](
        self, question: Question[Reply], corrections: list[BaseMessage], form: Form
    ) -> AIMessage:
        prompt = render(question.template, structured=form is not Form.WORDS, **question.variables)
        messages = [SystemMessage(prompt.instructions), HumanMessage(prompt.question), *corrections]
        if form is Form.WORDS:
            reply = self.model.invoke(messages)
        else:
            strict = {"strict": True} if form is Form.STRICT_SCHEMA else {}
            reply = _raw_reply(self.model.with_structured_output(question.schema, include_raw=True, **strict), messages)
        check_prompt_was_read(prompt, reply)
        return reply

    def _failure(self, error: Exception) -> ModelError:
        if type(error).__name__ == "LengthFinishReasonError":
            usage = getattr(getattr(error, "completion", None), "usage", None)
            return self._out_of_budget(usage and usage.completion_tokens)
        failure = remote.failure(self.model, error)
        declined = isinstance(error, ModelRefusalError) or type(error).__name__ == "ContentFilterFinishReasonError"
        if declined or (is_refusal(error) and (self._has_replied or takes_other_requests(self.model, error))):
            return ReplyError(str(failure))
        return failure

    def _out_of_budget(self, tokens: object) -> ReplyError:
        budget = f"budget of {tokens} tokens" if tokens else "token budget"
        return ReplyError(
            f"The model {self.name} used its whole {budget} without answering. "
            "Turn its reasoning down, or raise its max_tokens or context length."
        )


def is_refusal(error: Exception) -> bool:
    """Whether a model or its server does not take this request as it is."""
    kinds = NotImplementedError, ModelInvalidRequestError, ContextOverflowError
    statuses = getattr(error, "status_code", None), getattr(getattr(error, "response", None), "status_code", None)
    return isinstance(error, kinds) or any(status in remote.REFUSED for status in statuses)


def takes_other_requests(model: BaseChatModel, refusal: Exception) -> bool:
    """Some servers refuse a wrong key or an unloaded model just as they refuse one request. In doubt, it asks."""
    if isinstance(refusal, NotImplementedError | ContextOverflowError) or _ABOUT_THE_REQUEST.search(str(refusal)):
        return True
    try:
        model.invoke(_GREETING, {"tags": ["nostream"]})
    except Exception:
        return False
    return True


def _raw_reply(chain: Any, messages: list[BaseMessage]) -> AIMessage:
    """LangChain's chain sends its request from a pool of threads, and waits for that even after Ctrl-C."""
    first = getattr(chain, "first", None)
    if isinstance(first, RunnableParallel) and "raw" in first.steps__:
        return first.steps__["raw"].invoke(messages)  # type: ignore[no-any-return]
    return chain.invoke(messages)["raw"]  # type: ignore[no-any-return]


def _answer_in(message: AIMessage, form: Form) -> str:
    """LM Studio may hold a model to the schema from its first token on, and then report all of that as reasoning."""
    reasoning = message.additional_kwargs.get("reasoning_content")
    if not message.text.strip() and form is not Form.WORDS and isinstance(reasoning, str) and is_json(reasoning):
        return reasoning
    return without_reasoning(message.text)


def _read[Reply: BaseModel](question: Question[Reply], message: AIMessage, text: str) -> Reply:
    if not text and not message.tool_calls:
        raise ValueError("it is empty")
    value = message.tool_calls[0]["args"] if message.tool_calls else json_in(text)
    return question.read_plain(text) if value is None else validated(value, question.reply)
