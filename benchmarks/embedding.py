"""Embedding speed beside sentence-transformers on the same model: python benchmarks/embedding.py GRAPH..."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np
from sentence_transformers import SentenceTransformer

import graphwright as gw
from graphwright.models.embedding.embedder import Embedder


def timed(encode: Callable[[list[str]], np.ndarray], texts: list[str]) -> tuple[float, np.ndarray]:
    start = time.perf_counter()
    vectors = encode(texts)
    return time.perf_counter() - start, vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+")
    parser.add_argument("--characters", type=int, default=250_000, help="how much of each graph's text to embed")
    options = parser.parse_args()
    embedder = Embedder(use_cache=False)
    encoders = (
        embedder.embed,
        partial(SentenceTransformer(embedder.name, device="cpu").encode, normalize_embeddings=True),
    )
    for path in options.graphs:
        texts = list(dict.fromkeys(filter(None, gw.load(path).snapshot().texts.documents)))
        texts = texts[: int(np.cumsum([len(text) for text in texts]).searchsorted(options.characters))]
        for encode in encoders:
            encode(texts[:8])
        runs = [[timed(encode, texts) for encode in encoders] for _ in range(3)]
        ours, theirs = (len(texts) / median(run[side][0] for run in runs) for side in (0, 1))
        cosine = (runs[0][0][1] * runs[0][1][1]).sum(axis=1).mean()
        print(
            f"{path}: {len(texts)} texts, {ours:.0f} against {theirs:.0f} a second, "
            f"{ours / theirs:.1f}x, mean cosine {cosine:.3f}"
        )


if __name__ == "__main__":
    main()
