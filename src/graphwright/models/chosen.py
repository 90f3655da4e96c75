"""The models that the user chose, or else the defaults."""

from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from graphwright.errors import ModelError
from graphwright.models import remote
from graphwright.models.embedding.language import MULTILINGUAL
from graphwright.progress import note

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from graphwright.models.chat.choose import ChatChoice
    from graphwright.models.embedding.embedder import Embedder, EmbeddingChoice


@dataclass
class Models:
    """Loaded when first needed, so an operation that needs none costs none."""

    model: "ChatChoice" = None
    base_url: str | None = None
    embedding_model: "EmbeddingChoice" = None
    embedding_base_url: str | None = None
    cache: bool = True

    @cached_property
    def chat_model(self) -> "BaseChatModel":
        from graphwright.models.chat.choose import choose_chat_model

        return choose_chat_model(self.model, self.base_url)

    @property
    def chat_name(self) -> str:
        """What tells one chat model from another, without loading it."""
        if self.model is None or isinstance(self.model, str):
            return f"{self.model} {self.base_url}"
        return f"{remote.name_of(self.model)} {remote.address_of(self.model)} {self.model._identifying_params}"

    @cached_property
    def embedder(self) -> "Embedder":
        from graphwright.models.embedding.embedder import Embedder

        return Embedder(self.embedding_model, self.embedding_base_url, use_cache=self.cache)

    @cached_property
    def multilingual(self) -> "Embedder":
        from graphwright.models.embedding.embedder import Embedder

        if find_spec("sentence_transformers") is None:
            raise ModelError(
                "The graph's text is not English, and the multilingual encoder needs graphwright's `torch` extra: "
                "run pip install '.[torch]' in a clone, or name an encoder with --embedding-model."
            )
        note(f"The graph's text is not English, so it is embedded with {MULTILINGUAL}.")
        return Embedder(MULTILINGUAL, use_cache=self.cache)
