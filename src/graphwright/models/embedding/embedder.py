"""Embedding texts of any length with the chosen model, through the cache."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from graphwright.errors import ModelError, first_line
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

EmbeddingChoice: TypeAlias = "str | Embeddings | None"

_BATCH = 256  # texts between saves, which is the most that an interruption loses


class Embedder:
    def __init__(self, model: EmbeddingChoice = None, base_url: str | None = None, use_cache: bool = True) -> None:
        self._encoder = _choose(model, base_url)
        self._use_cache = use_cache
        self.name = self._encoder.name

    @property
    def version(self) -> str:
        return self._encoder.version

    def embed(self, texts: Sequence[str], queries: bool = False) -> Vectors:
        """A unit vector for each text, and zeros for a blank one."""
        keys = [fingerprint("query" if queries else "document", text) if text.strip() else "" for text in texts]
        wanted = {key: text for key, text in zip(keys, texts, strict=True) if key}
        with BlobCache("vectors", self.version if self._use_cache else "", self._use_cache) as store:
            vectors = {key: np.frombuffer(data, np.float32) for key, data in store.get(list(wanted)).items()}
            for batch in self._encode({key: text for key, text in wanted.items() if key not in vectors}, queries):
                vectors |= batch
                store.put({key: vector.tobytes() for key, vector in batch.items()})
        example = next(iter(vectors.values())) if vectors else self._encoder.encode(["graph"], queries)[0]
        result = np.zeros((len(keys), len(example)), dtype=np.float32)
        for row, key in enumerate(keys):
            if key:
                result[row] = vectors[key]
        return result

    def _encode(self, texts: dict[str, str], queries: bool) -> Iterator[dict[str, Vectors]]:
        """A text longer than the model's window is the mean of its pieces, weighted by their length."""
        keys = list(texts)
        if not keys:
            return
        with progress("Embedding", len(keys), "texts") as bar:
            for start in range(0, len(keys), _BATCH):
                batch = keys[start : start + _BATCH]
                split = [self._encoder.split(texts[key].encode(errors="replace").decode()) for key in batch]
                pieces = [piece for each in split for piece in each]
                lengths = np.array([len(piece) for piece in pieces], dtype=np.float32)
                weighted = unit(self._encoder.encode(pieces, queries)) * lengths[:, None]
                firsts = np.cumsum([0, *map(len, split[:-1])])
                yield dict(zip(batch, unit(np.add.reduceat(weighted, firsts)), strict=True))
                bar.update(len(batch))


def _choose(model: EmbeddingChoice, base_url: str | None) -> Encoder:
    if model is not None and not isinstance(model, str):
        return HostedEncoder(model)
    if base_url:
        from langchain_openai import OpenAIEmbeddings

        settings = remote.server_settings(model, base_url, "--embedding-model")
        # With the length check on, the client sends token arrays, which local servers refuse.
        return HostedEncoder(OpenAIEmbeddings(**settings, check_embedding_ctx_length=False, chunk_size=64))
    if model and remote.names_provider(model):
        from langchain.embeddings import init_embeddings

        try:
            return HostedEncoder(init_embeddings(model))
        except Exception as error:  # an unknown provider, a missing package or a missing key
            raise ModelError(f"Cannot use the embedding model {model}: {first_line(error)}") from error
    return _in_process(model or minilm.NAME)


@cache
def _in_process(name: str) -> Encoder:
    return minilm.MiniLM() if name in (minilm.NAME, minilm.NAME.partition("/")[2]) else TransformerEncoder(name)
