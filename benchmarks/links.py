"""beside PyG's GAE and LPFormer on Citeseer, with the same vectors. A tenth of the links is hidden, and those of 200
nodes are ranked among all nodes. The time is for training and ranking. The peers have common settings and are not
tuned; they stop early on a further twentieth of the links, which they get back for ranking.
"""

import copy
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch_geometric.nn import GAE, GCN, LPFormer
from torch_geometric.utils import to_undirected

import graphwright as gw
from benchmarks.harness import share, table, timed
from graphwright.array_cache import ArrayCache
from graphwright.learning.links.content import Content
from graphwright.learning.links.evaluation import DEPTH, reciprocal_ranks, split
from graphwright.learning.links.layout import Layout
from graphwright.learning.links.predictor import Predictor
from graphwright.learning.matrices import entries
from graphwright.models.embedding.embedder import Embedder

QUESTIONS = 200

Score = Callable[[torch.Tensor], torch.Tensor]  # of pairs, as a 2 by n tensor
Scorer = Callable[[torch.Tensor], Score]  # given the links that it may see


def gae(vectors: torch.Tensor) -> tuple[torch.nn.Module, Scorer]:
    model = GAE(GCN(vectors.shape[1], 256, 2, 128))

    def scorer(links: torch.Tensor) -> Score:
        codes = model.encode(vectors, to_undirected(links))
        return lambda pairs: model.decode(codes, pairs, sigmoid=False)

    return model, scorer


def lpformer(vectors: torch.Tensor, training: torch.Tensor) -> tuple[torch.nn.Module, Scorer]:
    model = LPFormer(vectors.shape[1], 64)
    page_rank = model.calc_sparse_ppr(to_undirected(training), len(vectors))
    return model, lambda links: lambda pairs: model(pairs, vectors, to_undirected(links), page_rank).ravel()


def fit(model: torch.nn.Module, scorer: Scorer, training: torch.Tensor, validation: torch.Tensor, size: int) -> None:
    """Each batch is masked out of the links that predict it."""
    optimiser = torch.optim.Adam(model.parameters(), 1e-3)
    rivals = torch.stack([validation[0].repeat_interleave(50), torch.randint(size, (50 * validation.shape[1],))])
    best, stale, state = 0.0, 0, None
    for _ in range(100):
        model.train()
        for batch in torch.randperm(training.shape[1]).split(512):
            shown = torch.ones(training.shape[1], dtype=torch.bool).index_fill(0, batch, False)
            logits = scorer(training[:, shown])(
                torch.cat([training[:, batch], torch.randint(size, (2, len(batch)))], 1)
            )
            labels = (torch.arange(len(logits)) < len(batch)).float()
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(logits, labels).backward()
            optimiser.step()
        model.eval()
        with torch.no_grad():
            score = scorer(training)
            quality = float((1 / (1 + (score(rivals).view(-1, 50) >= score(validation)[:, None]).sum(1))).mean())
        best, stale, state = (
            (quality, 0, copy.deepcopy(model.state_dict())) if quality > best else (best, stale + 1, state)
        )
        if stale == 10:
            break
    model.load_state_dict(state)


@torch.no_grad()
def rank(score: Score, sources: np.ndarray, known: torch.Tensor, size: int) -> list[np.ndarray]:
    lists, both_ways = [], to_undirected(known)
    for block in torch.from_numpy(sources).split(4):
        scores = score(torch.cartesian_prod(block, torch.arange(size)).T).view(len(block), size)
        for source, row in zip(block, scores, strict=True):
            row[both_ways[1, both_ways[0] == source]] = row[source] = -torch.inf
            lists.append(row.argsort(descending=True)[: 2 * DEPTH].numpy())
    return lists


def measure(data: Path, scratch: Path) -> str:
    torch.manual_seed(0)
    random, whole = np.random.default_rng(0), gw.load(data / "citeseer", directed=False).snapshot()
    whole = gw.Graph(
        replace(
            whole,
            nodes=replace(whole.nodes, columns={name: whole.nodes.columns[name] for name in whole.texts.text_columns}),
        )
    ).snapshot()
    hide, shown = split(whole, None, random)
    graph, size, embedder = replace(whole, links=whole.links.take(np.flatnonzero(shown))), len(whole.nodes), Embedder()
    vectors = torch.from_numpy(embedder.embed(graph.texts.documents))
    known = torch.from_numpy(np.stack([graph.links.sources, graph.links.targets]))[:, torch.randperm(len(graph.links))]
    validation, training = known.tensor_split([known.shape[1] // 20], dim=1)
    hidden = Layout(size, directed=False).of(whole.links.take(np.flatnonzero(hide)))
    sources = np.sort(random.permutation(np.flatnonzero(np.diff(hidden.indptr)))[:QUESTIONS])

    def ours() -> list[np.ndarray]:
        nothing = ArrayCache(enabled=False)
        return [
            found.targets
            for found in Predictor(graph, Content(graph, embedder, nothing), nothing, 0).ranker.answer(sources, DEPTH)
        ]

    def peer(model: torch.nn.Module, scorer: Scorer) -> list[np.ndarray]:
        fit(model, scorer, training, validation, size)
        return rank(scorer(known), sources, known, size)

    methods = {
        "graphwright": ours,
        "GAE": lambda: peer(*gae(vectors)),
        "LPFormer": lambda: peer(*lpformer(vectors, training)),
    }
    rows = []
    for name, method in methods.items():
        seconds, lists = timed(method)
        ranks = [
            reciprocal_ranks(ranked, entries(hidden, source)) for ranked, source in zip(lists, sources, strict=True)
        ]
        rows.append([name, share(np.concatenate(ranks).mean()), seconds])
    return table(["Method", "MRR", "Seconds"], rows)
