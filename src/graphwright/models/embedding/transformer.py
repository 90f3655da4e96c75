"""A Hugging Face encoder run by sentence-transformers, on a GPU if there is one."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from graphwright.errors import ModelError, first_line
from graphwright.models.embedding.encoder import Encoder, Vectors, prefix_for, split_by_tokens
from graphwright.models.hub import fetch, version_of
from graphwright.models.runtimes import gpu_memory, import_extra

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_RESERVED_TOKENS = 12  # for special tokens and a prefix


class TransformerEncoder(Encoder):
    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = fetch(name)
        self.batch, self._at_once = (8192, 256) if gpu_memory() else (256, 32)

    @cached_property
    def version(self) -> str:
        return version_of(self._folder)

    def split(self, text: str) -> list[str]:
        return split_by_tokens(text, self._tokenizer, self._model.max_seq_length - _RESERVED_TOKENS)

    def encode(self, pieces: Sequence[str], queries: bool) -> Vectors:
        # These two methods apply the prompts that a model declares, unless they are given one.
        encode = self._model.encode_query if queries else self._model.encode_document
        prompt = prefix_for(self.name, queries) or None
        return np.asarray(
            encode(list(pieces), prompt=prompt, batch_size=self._at_once, show_progress_bar=False), dtype=np.float32
        )

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        from tokenizers import Tokenizer

        tokenizer: Tokenizer = Tokenizer.from_str(self._model.tokenizer.backend_tokenizer.to_str())
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _model(self) -> Any:
        library = import_extra("sentence_transformers", f"The embedding model {self.name}")
        try:
            return library.SentenceTransformer(str(self._folder), model_kwargs={"use_safetensors": True})
        except (OSError, ValueError) as error:
            raise ModelError(f"Cannot load the embedding model {self.name}: {first_line(error)}") from error
