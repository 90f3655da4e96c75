"""Graphs and texts of any size."""

from pathlib import Path

import numpy as np
import polars as pl

import graphwright as gw

LINKS_A_NODE = 5


def random_links(nodes: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Five distinct links a node. Most stay within a circle of about 50, and the rest favour hubs by a power law."""
    random, count = np.random.default_rng(seed), 8 * nodes
    sources = random.integers(nodes, size=count)
    close = np.minimum(sources // 50 * 50 + (50 * random.random(count) ** 2).astype(int), nodes - 1)
    far = random.permutation(nodes)[(nodes * random.random(count) ** 3).astype(int)]
    targets = np.where(random.random(count) < 0.7, close, far)
    pairs = np.minimum(sources, targets) * nodes + np.maximum(sources, targets)
    distinct = np.unique(pairs, return_index=True)[1]
    kept = random.permutation(distinct[sources[distinct] != targets[distinct]])[: LINKS_A_NODE * nodes]
    names = random.permutation(nodes)  # so that neighbours are not near in memory
    return names[sources[kept]], names[targets[kept]]


def write_links(path: Path, nodes: int, relations: int = 0) -> Path:
    """A table of links among the nodes n0, n1 and so on, with weights and relations if `relations` is given."""
    sources, targets = random_links(nodes)
    frame = pl.DataFrame({"source": sources, "target": targets}).select(
        pl.format("n{}", end).alias(end) for end in ("source", "target")
    )
    if relations:
        names = np.array(["knows", "likes", "cites", "follows"])[:relations]
        weights = np.random.default_rng(0).random(len(frame))
        frame = frame.with_columns(relation=names[(sources + targets) % relations], weight=weights)
    frame.write_csv(path)
    return path


def texts_of(graph: Path) -> list[str]:
    return list(dict.fromkeys(filter(None, gw.load(graph).snapshot().texts.documents)))


def snippets(texts: list[str], count: int) -> list[str]:
    """Distinct short texts, each of two runs of four words from one of `texts`. Longer texts give more."""
    random, split = np.random.default_rng(0), [words for text in texts if len(words := text.split()) >= 8]
    lengths = np.array([len(words) - 3 for words in split])
    owners = random.choice(len(split), 2 * count, p=lengths / lengths.sum())
    starts = (random.random((2 * count, 2)) * lengths[owners, None]).astype(int).tolist()
    joined = (
        " ".join(split[owner][first : first + 4] + split[owner][second : second + 4])
        for owner, (first, second) in zip(owners.tolist(), starts, strict=True)
    )
    return list(dict.fromkeys(joined))[:count]
