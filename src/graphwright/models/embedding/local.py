"""An encoder in this process, as LangChain `Embeddings`."""

from functools import cached_property

from langchain_core.embeddings import Embeddings
from pydantic import BaseModel, ConfigDict

from graphwright.models.embedding import minilm
from graphwright.models.embedding.embedder import Embedder


class LocalEmbeddings(BaseModel, Embeddings):
    """Unit vectors. A long text is pooled over its pieces, and a blank one gives zeros."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str = minilm.NAME
    cache: bool = True

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return list(self._embedder.embed(texts).tolist())

    def embed_query(self, text: str) -> list[float]:
        return list(self._embedder.embed([text], queries=True)[0].tolist())

    @cached_property
    def _embedder(self) -> Embedder:
        return Embedder(self.model, use_cache=self.cache)
