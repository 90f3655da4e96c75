"""The default encoder: all-MiniLM-L6-v2 with 8-bit weights, on ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from graphwright.models.embedding.encoder import Encoder, Vectors, split_by_tokens
from graphwright.models.hub import fetch, version_of
from graphwright.models.runtimes import cores, import_quietly

if TYPE_CHECKING:
    from tokenizers import Tokenizer

NAME = "sentence-transformers/all-MiniLM-L6-v2"
_EXPORT = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = "onnx/model_quantized.onnx"
_WINDOW = 254  # sentence-transformers reads 256 tokens, two of them special


class MiniLM(Encoder):
    """One text a call, with a call on each core.

    Activations are quantised over a whole call, so in a batch a vector would depend on its companions.
    """

    name = NAME

    def __init__(self) -> None:
        self._folder = fetch(_EXPORT, [_WEIGHTS, "tokenizer.json"])

    @cached_property
    def version(self) -> str:
        return version_of(self._folder)

    def split(self, text: str) -> list[str]:
        return split_by_tokens(text, self._tokenizer, _WINDOW)

    def encode(self, pieces: Sequence[str], queries: bool) -> Vectors:
        session, tokenizer = self._session, self._tokenizer

        def encode_one(piece: str) -> Any:
            tokens = np.array([tokenizer.encode(piece).ids], dtype=np.int64)
            inputs = {
                "input_ids": tokens,
                "attention_mask": np.ones_like(tokens),
                "token_type_ids": np.zeros_like(tokens),
            }
            return session.run(None, inputs)[0][0].mean(axis=0)

        with ThreadPoolExecutor(cores()) as pool:
            return np.stack(list(pool.map(encode_one, pieces)))

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        from tokenizers import Tokenizer

        tokenizer: Tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        runtime = import_quietly("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        return runtime.InferenceSession(str(self._folder / _WEIGHTS), options, providers=["CPUExecutionProvider"])
