"""A chat model behind an OpenAI-compatible server, of which nothing else is known."""

import re
from collections.abc import AsyncIterator, Iterator
from typing import Any, NamedTuple

import openai
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from pydantic import PrivateAttr

from graphwright.models.remote import REFUSED, REPLY_TOKENS

REASONING = "reasoning_content"  # in a message's additional_kwargs, where LangChain's own clients put it
_ABOUT_THE_LIMIT = re.compile(r"(?i)max_\w*tokens|max_model_len|context (length|size|window)")


class Sampling(NamedTuple):
    """The settings that we want but can do without."""

    limit: str | None = "max_tokens"  # the name under which the reply's budget is sent
    greedy: bool = True

    @property
    def body(self) -> dict[str, int]:
        return ({self.limit: REPLY_TOKENS} if self.limit else {}) | ({"temperature": 0} if self.greedy else {})

    def after(self, error: openai.APIStatusError) -> Sampling:
        """Without the setting that the server objects to. If it objects to neither, the error stands."""
        complaint = error.message if error.status_code in REFUSED else ""
        if self.greedy and "temperature" in complaint.lower():
            return self._replace(greedy=False)
        if self.limit == "max_tokens" and "max_completion_tokens" in complaint and "support" in complaint:
            return self._replace(limit="max_completion_tokens")
        if self.limit and _ABOUT_THE_LIMIT.search(complaint):
            return self._replace(limit=None)  # the window is too small for it, and ends the reply sooner anyway
        raise error


class ServerChatModel(ChatOpenAI):
    """It learns from the server's refusals which settings to leave out, and keeps reasoning that comes apart.

    The settings go in `extra_body`, since the client renames max_tokens, and not every server knows the new name.
    """

    _accepted: Sampling = PrivateAttr(Sampling())

    def _generate(self, *arguments: Any, **settings: Any) -> ChatResult:
        sampling = self._accepted
        while True:
            try:
                result = super()._generate(*arguments, **settings, extra_body=sampling.body)
            except openai.APIStatusError as error:
                sampling = sampling.after(error)
            else:
                self._accepted = sampling
                return result

    async def _agenerate(self, *arguments: Any, **settings: Any) -> ChatResult:
        sampling = self._accepted
        while True:
            try:
                result = await super()._agenerate(*arguments, **settings, extra_body=sampling.body)
            except openai.APIStatusError as error:
                sampling = sampling.after(error)
            else:
                self._accepted = sampling
                return result

    def _stream(self, *arguments: Any, **settings: Any) -> Iterator[ChatGenerationChunk]:
        sampling = self._accepted
        while True:
            try:  # a status comes before any chunk, so none is yielded twice
                yield from super()._stream(*arguments, **settings, extra_body=sampling.body)
            except openai.APIStatusError as error:
                sampling = sampling.after(error)
            else:
                self._accepted = sampling
                return

    async def _astream(self, *arguments: Any, **settings: Any) -> AsyncIterator[ChatGenerationChunk]:
        sampling = self._accepted
        while True:
            try:
                async for chunk in super()._astream(*arguments, **settings, extra_body=sampling.body):
                    yield chunk
            except openai.APIStatusError as error:
                sampling = sampling.after(error)
            else:
                self._accepted = sampling
                return

    def _create_chat_result(self, response: Any, generation_info: dict[str, Any] | None = None) -> ChatResult:
        result = super()._create_chat_result(response, generation_info)
        for generation, choice in zip(result.generations, response.choices, strict=True):
            if reasoning := getattr(choice.message, REASONING, None) or getattr(choice.message, "reasoning", None):
                generation.message.additional_kwargs[REASONING] = reasoning
        return result
