"""the best ten among a million MiniLM vectors of snippets cut from four data sets, for 1,000 snippets of other texts.
The peer is scikit-learn's `NearestNeighbors(metric="cosine", algorithm="brute")`, which normalises the vectors anew for
each call. Times are milliseconds a query, for the search alone; a single query is the same one each time.
"""

from pathlib import Path

import numpy as np
from sklearn.neighbors import NearestNeighbors

from benchmarks.harness import in_turns, share, table, timed, times
from benchmarks.synthetic import snippets, texts_of
from graphwright.array_cache import ArrayCache
from graphwright.learning.similarity import Neighbours
from graphwright.models.embedding.embedder import Embedder

VECTORS, QUERIES, ALONE = 1_000_000, 1000, 9


def measure(data: Path, scratch: Path) -> str:
    texts = [text for graph in ("citeseer", "arxiv", "wikispeedia", "wn18rr") for text in texts_of(data / graph)]
    vectors = Embedder().embed(snippets([text for number, text in enumerate(texts) if number % 50], VECTORS))
    queries = Embedder().embed(snippets(texts[::50], QUERIES), queries=True)
    exact = NearestNeighbors(n_neighbors=10, metric="cosine", algorithm="brute").fit(vectors)
    ours = Neighbours(vectors, ArrayCache(enabled=False))

    def compared(name: str, asked: np.ndarray, rounds: int) -> list:
        own, peer = in_turns(
            {"own": lambda: ours.nearest(asked, 10), "peer": lambda: exact.kneighbors(asked)}, rounds
        ).values()
        recall = (own.result.scores >= 1 - peer.result[0][:, -1:] - 1e-5).mean()
        milliseconds = (1000 * each.seconds / len(asked) for each in (own, peer))
        return [name, *milliseconds, times(peer.seconds / own.seconds), share(recall)]

    rows = [compared("One, by a scan", queries[:1], ALONE)]
    building = timed(ours.nearest, queries, 10).seconds
    rows += [compared("One, with the index", queries[:1], ALONE), compared("1,000, with the index", queries, 3)]
    figures = table(["Queries", "graphwright", "scikit-learn", "Ratio", "Recall"], rows)
    return f"{figures}\n\nThe index takes {building:.0f} s to build, once."
