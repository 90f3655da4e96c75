"""all-MiniLM-L6-v2 on about 250,000 characters, in texts a second, as the median of three turns. The cosine is the
mean between graphwright's vectors and those of sentence-transformers. fastembed runs the model's ONNX export.
"""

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
EXPORT, WEIGHTS = "Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"


def fast_embedder() -> TextEmbedding:
    """Its own copy of the model is not on every mirror of the hub, so it gets the same export from another."""
    TextEmbedding.add_custom_model(EXPORT, PoolingType.MEAN, True, ModelSource(hf=EXPORT), 384, WEIGHTS)
    model = TextEmbedding(EXPORT, specific_model_path=str(fetch(EXPORT, [WEIGHTS, "*.json"])))
    model.model.tokenizer.enable_truncation(256)  # as sentence-transformers does
    return model


def measure(data: Path, scratch: Path) -> str:
    embedder, fast, rows = Embedder(use_cache=False), fast_embedder(), []
    encoders = {
        "graphwright": embedder.embed,
        "sentence-transformers": SentenceTransformer(embedder.name, device="cpu").encode,
        "fastembed": lambda texts: list(fast.embed(texts, batch_size=16)),
    }
    for name, graph in ("Citeseer abstracts", "citeseer"), ("arXiv titles", "arxiv"):
        texts = texts_of(data / graph)
        texts = texts[: int(np.cumsum([len(text) for text in texts]).searchsorted(CHARACTERS))]
        in_turns({name: partial(encode, texts[:8]) for name, encode in encoders.items()}, 1)
        ours, *peers = in_turns({name: partial(encode, texts) for name, encode in encoders.items()}, 3).values()
        rates = (f"{figure(len(texts) / peer.seconds)}, {times(peer.seconds / ours.seconds)}" for peer in peers)
        rows.append([name, len(texts) / ours.seconds, *rates, share(np.vecdot(ours.result, peers[0].result).mean())])
    return table(["Texts", *encoders, "Cosine"], rows)
