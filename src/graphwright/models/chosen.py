"""The models that the user chose, or else the defaults."""

from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from graphwright.errors import TorchMissingError
from graphwright.graph.data import taken
from graphwright.graph.passages import passage_rows
from graphwright.graph.texts import NodeTexts
from graphwright.models import remote
from graphwright.models.chat.defaults import default_model
from graphwright.models.embedding.language import MULTILINGUAL, is_foreign
from graphwright.models.runtimes import gpu_memory
from graphwright.progress import note

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from graphwright.cluster import Cluster
    from graphwright.models.chat.choose import ChatChoice
    from graphwright.models.embedding.embedder import Embedder, EmbeddingChoice

_CHARACTERS_FOR_A_GPU = 3_000_000  # less is embedded on the CPU before torch has even loaded
_ENCODER_BYTES = 2 << 30


@dataclass
class Models:
    """Loaded when first needed, so an operation that needs none costs none."""

    model: ChatChoice = None
    base_url: str | None = None
    embedding_model: EmbeddingChoice = None
    embedding_base_url: str | None = None
    cache: bool = True
    ray: str | None = None

    def __post_init__(self) -> None:
        self.cluster: Cluster | None = None
        if self.ray is not None:
            from graphwright import cluster

            self.cluster = cluster.Cluster(self.ray)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads the models for itself."""
        return Models, (self.model, self.base_url, self.embedding_model, self.embedding_base_url, self.cache)

    @cached_property
    def chat_model(self) -> BaseChatModel:
        from graphwright.models.chat.choose import choose_chat_model

        return choose_chat_model(self.model, self.base_url, self.cache)

    @property
    def is_chat_chosen(self) -> bool:
        return self.model is not None or bool(self.base_url)

    @property
    def chat_title(self) -> str:
        """The chat model's name for people, without loading it."""
        if self.model is None or isinstance(self.model, str):
            return self.model or default_model()
        return remote.name_of(self.model)

    @property
    def chat_name(self) -> str:
        """What tells one chat model from another, without loading it."""
        if self.model is None or isinstance(self.model, str):
            return f"{self.chat_title} {self.base_url}"
        return f"{self.chat_title} {remote.address_of(self.model)} {self.model._identifying_params}"

    @cached_property
    def embedder(self) -> Embedder:
        return self._embedder(self.embedding_model)

    def embedder_for(self, texts: NodeTexts) -> Embedder:
        """Unless the user has named one, it goes by the language of these texts, and by their amount."""
        if self.embedding_model is not None or self.embedding_base_url:
            return self.embedder
        written = [text or name for text, name in zip(texts.descriptions, texts.documents, strict=True)]
        if is_foreign(taken(written, passage_rows(texts)) or written):
            if find_spec("sentence_transformers") is None:
                raise TorchMissingError(
                    "The graph's text is not English. Unless --embedding-model names a server's, its encoder"
                )
            note(f"The graph's text is not English, so it is embedded with {MULTILINGUAL}.")
            return self._embedder(MULTILINGUAL)
        if not self.ray and sum(map(len, texts.documents)) > _CHARACTERS_FOR_A_GPU and gpu_memory() > _ENCODER_BYTES:
            return self._embedder(None, on_gpu=True)
        return self.embedder

    def _embedder(self, model: EmbeddingChoice, on_gpu: bool = False) -> Embedder:
        from graphwright.models.embedding.embedder import Embedder

        return Embedder(model, self.embedding_base_url, self.cache, self.cluster, on_gpu)
