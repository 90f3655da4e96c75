"""A chat model behind Ollama, through its own API: the OpenAI-compatible one cuts a long prompt and says nothing."""

import json
import math
from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_ollama import ChatOllama
from ollama import ChatResponse
from pydantic import PrivateAttr

from graphwright.models import remote

_WINDOW_STEP = 4096
_BYTES_A_TOKEN = 3  # where a prompt is denser, it takes some of the reply's room


class OllamaChatModel(ChatOllama):
    """It asks for a window that holds the prompt and the reply, and for an error if the model has none so large."""

    _window: int = PrivateAttr(0)  # it never shrinks, since Ollama loads the model again for each change

    @classmethod
    def at(cls, model: str, address: str | None = None, key: str | None = None) -> OllamaChatModel:
        """Without an address and a key, the client takes OLLAMA_HOST and OLLAMA_API_KEY."""
        client = {"timeout": remote.TIMEOUT_SECONDS, "headers": {"authorization": f"Bearer {key}"} if key else {}}
        return cls(
            model=model,
            base_url=address,
            temperature=0,
            repeat_penalty=1,  # Ollama's default of 1.1 keeps a model from copying names, columns and tags
            num_predict=remote.REPLY_TOKENS,
            client_kwargs=client,
        )

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return {"model": self.model, "temperature": self.temperature}

    def _body(self, messages: list[BaseMessage], stop: list[str] | None, **settings: Any) -> dict[str, Any]:
        body = self._chat_params(messages, stop, **settings)
        size = len(json.dumps([body["messages"], body.get("tools")], ensure_ascii=False).encode(errors="replace"))
        needed = math.ceil((size / _BYTES_A_TOKEN + remote.REPLY_TOKENS) / _WINDOW_STEP) * _WINDOW_STEP
        self._window = body["options"]["num_ctx"] = max(self._window, needed)
        return {name: value for name, value in body.items() if value is not None} | {"truncate": False, "shift": False}

    # The client's `chat` has no `truncate`, and drops `anyOf` from the parameters of tools.
    def _create_chat_stream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, **settings: Any
    ) -> Iterator[Any]:
        body = self._body(messages, stop, **settings)
        yield from self._client._request(ChatResponse, "POST", "/api/chat", json=body, stream=True)

    async def _acreate_chat_stream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, **settings: Any
    ) -> AsyncIterator[Any]:
        body = self._body(messages, stop, **settings)
        async for part in await self._async_client._request(ChatResponse, "POST", "/api/chat", json=body, stream=True):
            yield part
