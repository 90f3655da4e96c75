"""From what the user named to a LangChain chat model."""

from typing import TYPE_CHECKING, TypeAlias

from graphwright.errors import ModelError, first_line
from graphwright.models import remote

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

ChatChoice: TypeAlias = "str | BaseChatModel | None"

SERVER_REPLY_TOKENS = 4096  # room for a model that reasons first, and an end to one that never stops


def choose_chat_model(model: ChatChoice = None, base_url: str | None = None) -> "BaseChatModel":
    if model is not None and not isinstance(model, str):
        return model
    if base_url:
        from langchain_openai import ChatOpenAI

        settings = remote.server_settings(model, base_url, "--model")
        # The client would rename max_tokens to max_completion_tokens, which not every server knows.
        return ChatOpenAI(
            **settings, temperature=0, use_responses_api=False, extra_body={"max_tokens": SERVER_REPLY_TOKENS}
        )
    if model and remote.names_provider(model):
        from langchain.chat_models import init_chat_model

        try:
            return init_chat_model(model)
        except Exception as error:  # an unknown provider, a missing package or a missing key
            raise ModelError(f"Cannot use the model {model}: {first_line(error)}") from error
    from graphwright.models.chat.local import DEFAULT_MODEL, LocalChatModel

    local = LocalChatModel(model=model or DEFAULT_MODEL)
    local.load()
    return local


def runs_in_process(model: ChatChoice, base_url: str | None) -> bool:
    """Told without loading the model."""
    from graphwright.models.chat.local import LocalChatModel

    if model is not None and not isinstance(model, str):
        return isinstance(model, LocalChatModel)
    return not base_url and not (model and remote.names_provider(model))
