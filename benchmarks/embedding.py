"""all-MiniLM-L6-v2 on about 250,000 characters, in texts a second, as the median of three turns. The cosine is the
mean between graphwright's vectors and those of sentence-transformers. graphwright runs an 8-bit ONNX export, and
sentence-transformers float32. fastembed has float32 for this model, and is also given the same 8-bit file.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from sentence_transformers import SentenceTransformer

from benchmarks.harness import figure, in_turns, share, table, times
from benchmarks.synthetic import texts_of
from graphwright.models.embedding.embedder import Embedder
from graphwright.models.hub import fetch

CHARACTERS = 250_000
EXPORT = "Xenova/all-MiniLM-L6-v2"


def fast_embedder(weights: str) -> Callable[[list[str]], list]:
    """Its own copy of the model is not on every mirror of the hub, so it gets an export from another."""
    TextEmbedding.add_custom_model(weights, PoolingType.MEAN, True, ModelSource(hf=EXPORT), 384, weights)
    model = TextEmbedding(weights, specific_model_path=str(fetch(EXPORT, [weights, "*.json"])))
    model.model.tokenizer.enable_truncation(256)  # as sentence-transformers does
    return lambda texts: list(model.embed(texts, batch_size=16))


def measure(data: Path, scratch: Path) -> str:
    embedder, rows = Embedder(use_cache=False), []
    encoders = {
        "graphwright": embedder.embed,
        "sentence-transformers": SentenceTransformer(embedder.name, device="cpu").encode,
        "fastembed": fast_embedder("onnx/model.onnx"),
        "fastembed, 8-bit": fast_embedder("onnx/model_quantized.onnx"),
    }
    for name, graph in ("Citeseer abstracts", "citeseer"), ("arXiv titles", "arxiv"):
        texts = texts_of(data / graph)
        texts = texts[: int(np.cumsum([len(text) for text in texts]).searchsorted(CHARACTERS))]
        in_turns({name: partial(encode, texts[:8]) for name, encode in encoders.items()}, 1)
        ours, *peers = in_turns({name: partial(encode, texts) for name, encode in encoders.items()}, 3).values()
        rates = (f"{figure(len(texts) / peer.seconds)}, {times(peer.seconds / ours.seconds)}" for peer in peers)
        rows.append([name, len(texts) / ours.seconds, *rates, share(np.vecdot(ours.result, peers[0].result).mean())])
    return table(["Texts", *encoders, "Cosine"], rows)
