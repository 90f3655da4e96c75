"""A Hugging Face model in this process, as a LangChain chat model."""

import codecs
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.output_parsers import JsonOutputParser, PydanticOutputParser
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_json_schema
from langchain_core.utils.pydantic import is_basemodel_subclass

from graphwright.models.chat.decoder import Token, decoder_for

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_ROLES = {"system": "system", "ai": "assistant", "AIMessageChunk": "assistant"}


class Continuation(NamedTuple):
    text: str
    log_probability: float  # among the matches
    tokens: int  # that were read or written for it


class LocalChatModel(BaseChatModel):
    """Structured output is enforced while decoding. Replies carry log-probabilities, in OpenAI's layout."""

    model: str = DEFAULT_MODEL
    max_tokens: int = 512
    temperature: float = 0.0
    stop: list[str] | None = None
    reuse_prefix: bool = True

    @property
    def _llm_type(self) -> str:
        return "graphwright-local"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return {"model": self.model, "max_tokens": self.max_tokens, "temperature": self.temperature}

    def load(self) -> None:
        """Download, prepare and load the model now, and not on the first call."""
        decoder_for(self.model)

    def weigh(self, instructions: str, begun: str, endings: Sequence[tuple[str, str]]) -> list[float]:
        """For each pair of texts, the log-probability of the second, in a reply that has `begun` and then the first."""
        decoder = decoder_for(self.model)
        tokens = decoder.template.plain_tokens
        prompt = decoder.template.tokens([("user", instructions)])
        return [decoder.weigh(prompt + tokens(begun + given), tokens(wanted)) for given, wanted in endings]

    def go_on(self, instructions: str, begun: str, pattern: str) -> Continuation:
        """The likeliest way in which a reply that has `begun` goes on, among those that match a regular expression."""
        decoder = decoder_for(self.model)
        prompt, before = (
            decoder.template.tokens([("user", instructions)]) + decoder.template.plain_tokens(begun),
            decoder.tokens_read,
        )
        tokens = list(decoder.generate(prompt, pattern, self.max_tokens, 0, self.reuse_prefix))
        text = b"".join(token.data for token in tokens).decode(errors="replace")
        return Continuation(text, sum(token.log_probability for token in tokens), decoder.tokens_read - before)

    def with_structured_output(
        self, schema: dict[str, Any] | type, *, include_raw: bool = False, **kwargs: Any
    ) -> Runnable[LanguageModelInput, Any]:
        parser: JsonOutputParser = JsonOutputParser()
        if isinstance(schema, type) and is_basemodel_subclass(schema):
            parser = PydanticOutputParser(pydantic_object=schema)
        json_schema = schema if isinstance(schema, dict) and "type" in schema else convert_to_json_schema(schema)
        traced = {"kwargs": {"method": kwargs.get("method", "json_schema")}, "schema": json_schema}
        constrained = self.bind(json_schema=_closed(json_schema), ls_structured_output_format=traced)

        def parsed(message: AIMessage) -> Any:
            if message.response_metadata.get("finish_reason") == "length":  # the parser would close the JSON itself
                raise OutputParserException(f"The reply was cut off at max_tokens={self.max_tokens}.")
            return parser.invoke(message)

        def with_raw(message: AIMessage) -> dict[str, Any]:
            try:
                return {"raw": message, "parsed": parsed(message), "parsing_error": None}
            except OutputParserException as error:
                return {"raw": message, "parsed": None, "parsing_error": error}

        return constrained | (with_raw if include_raw else parsed)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        return generate_from_stream(self._stream(messages, stop, **kwargs))

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        decoder, stop = decoder_for(self.model), stop or self.stop
        prompt = decoder.template.tokens([(_ROLES.get(message.type, "user"), message.text) for message in messages])
        limit, temperature = kwargs.get("max_tokens", self.max_tokens), kwargs.get("temperature", self.temperature)
        utf8 = codecs.getincrementaldecoder("utf-8")(errors="replace")
        held_back = max(map(len, stop or [""]))  # the end of the text may turn out to begin a stop sequence
        tokens: list[Token] = []
        unsent = ""
        for token in decoder.generate(prompt, kwargs.get("json_schema"), limit, temperature, self.reuse_prefix):
            tokens.append(token)
            unsent += utf8.decode(token.data)
            if stops := [unsent.index(sequence) for sequence in stop or [] if sequence in unsent]:
                unsent = unsent[: min(stops)]
                break
            if (ready := len(unsent) - held_back) > 0:
                yield ChatGenerationChunk(message=AIMessageChunk(content=unsent[:ready]))
                unsent = unsent[ready:]
        metadata = {
            "model_name": self.model,
            "finish_reason": "length" if len(tokens) >= limit else "stop",
            "logprobs": {"content": [_logprob_entry(token) for token in tokens]},
        }
        usage = UsageMetadata(
            input_tokens=len(prompt), output_tokens=len(tokens), total_tokens=len(prompt) + len(tokens)
        )
        last = AIMessageChunk(content=unsent, response_metadata=metadata, usage_metadata=usage, chunk_position="last")
        yield ChatGenerationChunk(message=last)


def _logprob_entry(token: Token) -> dict[str, Any]:
    others = [{"token": data.decode(errors="replace"), "logprob": score} for data, score in token.alternatives]
    return {"token": token.data.decode(errors="replace"), "logprob": token.log_probability, "top_logprobs": others}


def _closed(schema: Any) -> Any:
    """The schema with no room for properties that it does not list, which a small model would fill without end."""
    if isinstance(schema, list):
        return [_closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    closing = {"additionalProperties": False} if schema.get("type") == "object" and "properties" in schema else {}
    return closing | {key: _closed(value) for key, value in schema.items()}
