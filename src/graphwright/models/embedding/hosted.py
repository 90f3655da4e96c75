"""Any LangChain `Embeddings`, such as a client for a server."""

import textwrap
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from graphwright.errors import ModelError
from graphwright.files import fingerprint
from graphwright.models.cache import BlobCache
from graphwright.models.embedding.encoder import Encoder, Vectors, prefix_for, unit
from graphwright.models.remote import address_of, failure, name_of

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

_PIECE_BYTES = 1200  # stays within 512 tokens, the shortest window in common use
_PROBE = "A graph has nodes, and links between them."
_SAME_MODEL_COSINE = 0.999


class HostedEncoder(Encoder):
    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self.name = name_of(embeddings)

    @cached_property
    def version(self) -> str:
        """A server can put another model behind the same name, so models are told apart by one sentence's vector."""
        probe = unit(self.encode([_PROBE], queries=False))[0]
        with BlobCache("vectors", fingerprint("probes", self.name, address_of(self._embeddings))) as probes:
            known = [np.frombuffer(data, np.float32) for data in probes.everything()]
            if not any(self._agree(probe, vector) for vector in known):
                probes.put({fingerprint(probe.tobytes()): probe.tobytes()})
        first = next((vector for vector in known if self._agree(probe, vector)), probe)
        return fingerprint(self.name, first.tobytes())

    @staticmethod
    def _agree(first: Vectors, second: Vectors) -> bool:
        return first.shape == second.shape and float(first @ second) > _SAME_MODEL_COSINE

    def split(self, text: str) -> list[str]:
        size = len(text.encode())
        return [text] if size <= _PIECE_BYTES else textwrap.wrap(text, _PIECE_BYTES * len(text) // size)

    def encode(self, pieces: Sequence[str], queries: bool) -> Vectors:
        texts = [prefix_for(self.name, queries) + piece for piece in pieces]
        try:
            rows = (
                list(map(self._embeddings.embed_query, texts)) if queries else self._embeddings.embed_documents(texts)
            )
            vectors = np.array(rows, dtype=np.float32)
        except Exception as error:  # every provider has errors of its own
            raise failure(self._embeddings, error) from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise ModelError(f"The embedding model {self.name} did not return one finite vector for each text.")
        return vectors
