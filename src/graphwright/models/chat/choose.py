"""From what the user named to a LangChain chat model."""

from typing import TYPE_CHECKING, Any

from graphwright.models import remote
from graphwright.models.chat.defaults import default_model

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

type ChatChoice = str | BaseChatModel | None

_GREETING_SECONDS = 2


def choose_chat_model(model: ChatChoice = None, base_url: str | None = None, cache: bool = True) -> BaseChatModel:
    if model is not None and not isinstance(model, str):
        return model
    if base_url:
        return _behind_server(remote.server_settings(model, base_url, "--model"))
    if model and remote.names_provider(model):
        return _from_provider(model)
    from graphwright.models.chat.local import LocalChatModel

    local = LocalChatModel(model=model or default_model(), keep_prefix=cache)
    local.load()
    return local


def runs_in_process(model: ChatChoice, base_url: str | None) -> bool:
    """Told without loading the model."""
    from graphwright.models.chat.local import LocalChatModel

    if model is not None and not isinstance(model, str):
        return isinstance(model, LocalChatModel)
    return not base_url and not (model and remote.names_provider(model))


def _behind_server(settings: dict[str, Any]) -> BaseChatModel:
    root = settings["base_url"].rstrip("/").removesuffix("/v1")
    if _is_ollama(root, settings["api_key"]):
        from graphwright.models.chat.ollama import OllamaChatModel

        return OllamaChatModel.at(settings["model"], root, settings["api_key"])
    from graphwright.models.chat.server import ServerChatModel

    return ServerChatModel(**settings, use_responses_api=False)


def _is_ollama(root: str, key: str) -> bool:
    """By its front page, since other servers imitate its API."""
    import httpx

    try:
        page = httpx.get(root, headers={"authorization": f"Bearer {key}"}, timeout=_GREETING_SECONDS)
    except httpx.HTTPError, httpx.InvalidURL, UnicodeError:  # the first real request will say what is wrong
        return False
    return page.text == "Ollama is running"


def _from_provider(model: str) -> BaseChatModel:
    provider, _, name = model.partition(":")
    if provider == "ollama":
        from graphwright.models.chat.ollama import OllamaChatModel

        return OllamaChatModel.at(name)
    from langchain.chat_models import init_chat_model

    return remote.provider_client(init_chat_model, model, "model")
