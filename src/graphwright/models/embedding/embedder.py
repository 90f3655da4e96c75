"""Embedding texts of any length with the chosen model, through the cache."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from graphwright.concurrency import in_order
from graphwright.files import fingerprint
from graphwright.models import remote
from graphwright.models.cache import BlobCache
from graphwright.models.embedding import minilm
from graphwright.models.embedding.encoder import Encoder, Vectors, unit
from graphwright.models.embedding.hosted import HostedEncoder
from graphwright.models.embedding.transformer import TransformerEncoder
from graphwright.progress import progress

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from graphwright.cluster import Cluster

type EmbeddingChoice = str | Embeddings | None


class Embedder:
    def __init__(
        self,
        model: EmbeddingChoice = None,
        base_url: str | None = None,
        use_cache: bool = True,
        cluster: Cluster | None = None,
        on_gpu: bool = False,
    ) -> None:
        """`on_gpu` is for the default model. Any other in this process takes a GPU if there is one."""
        self._choice, self._use_cache, self._cluster = (model, base_url, use_cache, None, on_gpu), use_cache, cluster
        self._encoder = _choose(model, base_url, on_gpu)
        self.name = self._encoder.name

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads the model for itself."""
        return Embedder, self._choice

    @property
    def version(self) -> str:
        return self._encoder.version

    def embed(self, texts: Sequence[str], queries: bool = False) -> Vectors:
        """A unit vector for each text, and zeros for a blank one."""
        firsts: dict[str, int] = {}
        first_of = np.array([firsts.setdefault(text, row) for row, text in enumerate(texts)], dtype=np.int64)
        role = "query" if queries else "document"
        wanted = {fingerprint(role, text): row for text, row in firsts.items() if text.strip()}
        result = None
        for rows, vectors in self._vectors(wanted, texts, queries):
            result = np.zeros((len(texts), vectors.shape[1]), dtype=np.float32) if result is None else result
            result[rows] = vectors
        if result is None:
            return np.zeros((len(texts), len(self._encoder.encode(["graph"], queries)[0])), dtype=np.float32)
        repeats = np.flatnonzero(first_of != np.arange(len(texts)))
        result[repeats] = result[first_of[repeats]]
        return result

    def _vectors(
        self, wanted: dict[str, int], texts: Sequence[str], queries: bool
    ) -> Iterator[tuple[list[int], Vectors]]:
        """Some rows at a time: first those that are cached, then the others, which are cached as they come."""
        with BlobCache("vectors", self.version if self._use_cache else "", self._use_cache) as store:
            for found in store.in_batches(list(wanted)):
                vectors = np.frombuffer(b"".join(found.values()), np.float32).reshape(len(found), -1)
                yield [wanted.pop(key) for key in found], vectors
            if not (keys := list(wanted)):
                return
            size = self._encoder.batch
            batches = [keys[start : start + size] for start in range(0, len(keys), size)]
            parts = ([texts[wanted[key]] for key in batch] for batch in batches)
            workers = self._cluster if self._cluster and len(batches) > 1 else 1
            with progress("Embedding", len(keys), "texts") as bar:
                for batch, vectors in zip(
                    batches, in_order(partial(self._pooled, queries), parts, workers), strict=True
                ):
                    store.put({key: vector.tobytes() for key, vector in zip(batch, vectors, strict=True)})
                    bar.update(len(batch))
                    yield [wanted[key] for key in batch], vectors

    def _pooled(self, queries: bool, texts: list[str]) -> Vectors:
        """A text longer than the model's window is the mean of its pieces, weighted by their length."""
        split = [self._encoder.split(text.encode(errors="replace").decode()) for text in texts]
        pieces = [piece for each in split for piece in each]
        lengths = np.array([len(piece) for piece in pieces], dtype=np.float32)
        weighted = unit(self._encoder.encode(pieces, queries)) * lengths[:, None]
        return unit(np.add.reduceat(weighted, np.cumsum([0, *map(len, split[:-1])])))


def _choose(model: EmbeddingChoice, base_url: str | None, on_gpu: bool) -> Encoder:
    if model is not None and not isinstance(model, str):
        return HostedEncoder(model)
    if base_url:
        from langchain_openai import OpenAIEmbeddings

        settings = remote.server_settings(model, base_url, "--embedding-model")
        # With the length check on, the client sends token arrays, which local servers refuse.
        return HostedEncoder(OpenAIEmbeddings(**settings, check_embedding_ctx_length=False, chunk_size=64))
    if model and remote.names_provider(model):
        from langchain.embeddings import init_embeddings

        return HostedEncoder(remote.provider_client(init_embeddings, model, "embedding model"))
    return _in_process(model or minilm.NAME, on_gpu)


@cache
def _in_process(name: str, on_gpu: bool) -> Encoder:
    if name not in (minilm.NAME, minilm.NAME.partition("/")[2]):
        return TransformerEncoder(name)
    return TransformerEncoder(minilm.NAME) if on_gpu else minilm.MiniLM()
