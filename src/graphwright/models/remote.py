"""What chat and embedding models behind a server have in common."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from graphwright.errors import InputError, ModelError, first_line

RETRIES = 2
TIMEOUT_SECONDS = 300
REPLY_TOKENS = 4096  # room for a model that reasons first, and an end to one that never stops
REFUSED = 400, 413, 422, 501  # what servers answer to a request that they do not take as it is


def names_provider(model: str) -> bool:
    """Whether this is LangChain's `provider:name`. A Windows drive letter is no provider."""
    return bool(re.match(r"[a-z_]{2,}:", model)) and not Path(model).exists()


def server_settings(model: str | None, base_url: str, option: str) -> dict[str, Any]:
    """Arguments for langchain-openai's clients. OPENAI_API_KEY is for OpenAI, so it is never sent to this server."""
    if not re.match(r"https?://([^/\s]*@)?(\[[0-9a-fA-F:.]+\]|[\w.-]+)(:\d{1,5})?(/\S*)?$", base_url):
        raise InputError(f"The server's address must look like http://localhost:1234/v1, not {base_url!r}.")
    if not model:
        raise InputError(f"Name the model that the server at {_without_password(base_url)} should use, with {option}.")
    return {
        "model": model,
        "base_url": base_url if urlsplit(base_url).path.strip("/") else f"{base_url.rstrip('/')}/v1",
        "api_key": os.environ.get("GRAPHWRIGHT_API_KEY") or "unused",
        "max_retries": RETRIES,
        "timeout": TIMEOUT_SECONDS,
    }


def provider_client[Client](make: Callable[..., Client], model: str, role: str) -> Client:
    """The client for `provider:name`, with those of our limits that it has settings for. Many have none by default."""
    limits = _limits_for(model.partition(":")[0])
    try:
        # Only a client tells its class. An unknown setting would be refused, or be sent on with each request.
        client = make(model)
        fields = getattr(type(client), "model_fields", {})
        known = {*fields, *(field.alias for field in fields.values())}
        settings = {name: value for name, value in limits.items() if name in known}
        return make(model, **settings) if settings else client
    except Exception as error:  # an unknown provider, a missing package or a missing key
        raise ModelError(f"Cannot use the {role} {model}: {first_line(error)}") from error


def _limits_for(provider: str) -> dict[str, Any]:
    in_its_terms: dict[str, dict[str, Any]] = {
        "google_genai": {"max_retries": RETRIES + 1},  # it counts the first try
        "ollama": {"client_kwargs": {"timeout": TIMEOUT_SECONDS}},
        "openrouter": {"timeout": TIMEOUT_SECONDS * 1000},
    }
    return {"timeout": TIMEOUT_SECONDS, "max_retries": RETRIES} | in_its_terms.get(provider, {})


def name_of(model: object) -> str:
    names = (getattr(model, attribute, None) for attribute in ("model_name", "model", "model_id"))
    return next((name for name in names if isinstance(name, str)), type(model).__name__)


def address_of(model: object) -> str:
    address = getattr(model, "openai_api_base", None) or getattr(model, "base_url", None)
    return _without_password(str(address)) if address else ""


def failure(model: object, error: Exception) -> ModelError:
    """One line that names the model, its address and what went wrong."""
    where = f" at {address}" if (address := address_of(model)) else ""
    hint = " Is the server running?" if re.search("Connect(ion)?Error", type(error).__name__) else ""
    return ModelError(f"The model {name_of(model)}{where} failed: {first_line(error)}{hint}")


def _without_password(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url)
