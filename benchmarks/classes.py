"""`classify --method prediction` beside PyG's GLEM on Citeseer. Both get 60% of the labels and MiniLM, and pay for
embedding. GLEM runs the shortest schedule that it has: one epoch for the language model alone, the GNN alone, and one
exchange. Its better half on the test nodes counts.
"""

import contextlib
import io
from pathlib import Path

import numpy as np

import graphwright as gw
from benchmarks.harness import share, table, timed
from graphwright.models.embedding.minilm import NAME

TOKENS = 128
BATCH = 32
GNN_STEPS = 100


class Batches(list):
    """GLEM asks its loaders for their size in these ways."""

    def __init__(self, batches: list, rows: object) -> None:
        super().__init__(batches)
        self.dataset, self.indices, self.input_nodes = self, rows, rows


def glem(graph: gw.Graph, labels: np.ndarray, known: np.ndarray) -> list[np.ndarray]:
    import torch
    from torch_geometric.data import Data
    from torch_geometric.llm.models import GLEM
    from torch_geometric.nn import GCN
    from transformers import AutoTokenizer

    torch.manual_seed(0)
    snapshot, size, classes = graph.snapshot(), len(labels), int(labels.max()) + 1
    x, links = torch.tensor(gw.embed(graph, cache=False).vectors), snapshot.links.with_reverses()
    y, gold, everyone = torch.tensor(np.where(known, labels, 0)), torch.tensor(known), torch.arange(size)
    tokens = AutoTokenizer.from_pretrained(NAME)(
        snapshot.texts.documents, truncation=True, max_length=TOKENS, padding=True, return_tensors="pt"
    )
    model = GLEM(
        NAME, GCN(x.shape[1], 128, 2, classes, dropout=0.5), classes, lm_dtype=torch.float32, lm_use_lora=False
    )

    def texts(rows: torch.Tensor) -> Batches:
        batches = [
            {
                "input": {name: each[part] for name, each in tokens.items()},
                "labels": y[part],
                "is_gold": gold[part],
                "n_id": part,
            }
            for part in rows.tensor_split(len(rows) // BATCH)
        ]
        return Batches(batches, rows)

    def nodes(first: torch.Tensor, steps: int) -> Batches:
        order = torch.cat([first, everyone[~torch.isin(everyone, first)]])
        edges = order.argsort()[torch.tensor(np.array([links.sources, links.targets]))]
        batch = Data(x=x[order], edge_index=edges, y=y[order], is_gold=gold[order], n_id=order, batch_size=len(first))
        return Batches([batch] * steps, first)

    for_lm = torch.optim.AdamW(model.lm.parameters(), lr=1e-4)
    for_gnn = torch.optim.Adam(model.gnn.parameters(), lr=0.01, weight_decay=5e-4)
    shuffled = torch.randperm(size)
    with contextlib.redirect_stdout(io.StringIO()):
        model.train("lm", texts(shuffled[gold[shuffled]]), for_lm, None, 0)
        model.train("gnn", nodes(everyone[gold], GNN_STEPS), for_gnn, None, 0)
        model.train("lm", texts(shuffled), for_lm, model.inference("gnn", nodes(everyone, 1)).argmax(1), 1, True)
        from_text = model.inference("lm", texts(everyone)).argmax(1)
        model.train("gnn", nodes(everyone, GNN_STEPS), for_gnn, from_text, 1, True)
    return [from_text.numpy(), model.inference("gnn", nodes(everyone, 1)).argmax(1).numpy()]


def measure(data: Path, scratch: Path) -> str:
    edges, nodes = gw.to_pandas(gw.load(data / "citeseer", directed=False))
    labels = nodes.pop("topic").astype("category").cat.codes.to_numpy().astype(np.int64)
    known = (np.random.default_rng(0).random(len(labels)) < 0.6) & (labels >= 0)
    tested, plain = ~known & (labels >= 0), gw.from_pandas(edges, nodes, directed=False)
    labelled = gw.from_pandas(edges, nodes.assign(known=np.where(known, labels.astype(str), None)), directed=False)

    ours, (seconds, result) = labels.copy(), timed(gw.classify, labelled, "known", method="prediction", cache=False)
    for each in result.predictions:
        ours[plain.snapshot().nodes.rows[each.node]] = int(each.label)
    peer = timed(glem, plain, labels, known)
    rows = [
        ["graphwright", share((ours == labels)[tested].mean()), seconds],
        ["GLEM", share(max((each == labels)[tested].mean() for each in peer.result)), peer.seconds],
    ]
    return table(["Method", "Accuracy", "Seconds"], rows)
