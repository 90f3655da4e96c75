# mypy: disable-error-code="misc"
"""The two sides of an aligner, in torch: a GNN, and a head on frozen vectors or a whole encoder."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch_geometric.nn import TAGConv

from graphwright.array_cache import Arrays
from graphwright.errors import InputError, ModelError, first_line
from graphwright.learning.align.aligner import Aligner, Settings
from graphwright.learning.matrices import Dense, Sparse
from graphwright.models.runtimes import import_extra
from graphwright.progress import progress

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_HIDDEN = 128
_WINDOW = 128  # tokens
_TEXTS_AT_ONCE = 16
_NODES_AT_ONCE = 1 << 13


class Gnn(nn.Module):
    """Weighs a node, its neighbours and theirs apart (Du et al., TAGCN, 2017). It has nothing for any one node."""

    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__()
        self.latent = settings.method == "latent"
        width = settings.dimensions if self.latent else _HIDDEN
        self.hops = TAGConv(inputs, width, K=2, normalize=False)
        self.out = nn.Sequential(
            nn.GELU(), nn.Dropout(0.5), nn.Linear(width, width if self.latent else len(settings.classes))
        )
        if self.latent:  # it starts as the mean of the texts around
            for hop, share in zip(self.hops.lins, (1.0, 1.0, 0.5), strict=True):
                hop.weight.data = share * torch.eye(width, inputs)
            for parameter in self.out.parameters():
                nn.init.zeros_(parameter)

    def forward(self, rows: Dense, mean: Sparse, first: int) -> Any:
        """For the `first` nodes. The others are only their surroundings, and never pass through a layer."""
        return self._weighed(self._around(rows, mean, first))

    def place(self, rows: Dense, mean: Sparse) -> Dense:
        """For all nodes, some at a time."""
        parts = zip(*(each.split(_NODES_AT_ONCE) for each in self._around(rows, mean, len(rows))), strict=True)
        return np.vstack([self._weighed(part).cpu().numpy() for part in parts])

    def _around(self, rows: Dense, mean: Sparse, first: int) -> list[Any]:
        near = self.hops.propagate(_links(mean), x=(own := tensor(rows)), edge_weight=None)
        return [own[:first], near[:first], self.hops.propagate(_links(mean[:first]), x=near, edge_weight=None)]

    def _weighed(self, hops: Sequence[Any]) -> Any:
        hidden = sum(layer(hop) for layer, hop in zip(self.hops.lins, hops, strict=True)) + self.hops.bias
        return self.out(hidden) + hidden if self.latent else self.out(hidden)


def _links(mean: Sparse) -> Any:
    mean.sort_indices()
    with warnings.catch_warnings(action="ignore"):  # that torch's CSR is in beta
        parts = (mean.indptr.astype(np.int64), mean.indices.astype(np.int64), mean.data)
        return torch.sparse_csr_tensor(*map(torch.from_numpy, parts), size=mean.shape, device=DEVICE)


class Reader(nn.Module):
    """The text side. With an encoder it reads the texts, and otherwise their frozen vectors."""

    def __init__(self, settings: Settings, encoder_files: Path | None, pretrained: bool) -> None:
        super().__init__()
        loaded: tuple[Any, Any] = _encoder(encoder_files, pretrained) if encoder_files else (None, None)
        self.encoder, self.tokenizer = loaded
        inputs = self.encoder.config.hidden_size if self.encoder else settings.dimensions
        self.head = nn.Linear(inputs, settings.dimensions if settings.method == "latent" else len(settings.classes))
        self.dropout = nn.Dropout(0.1 if self.encoder else 0.2)
        if settings.method == "latent" and inputs == settings.dimensions:
            self.head.weight.data, self.head.bias.data = torch.eye(inputs), torch.zeros(inputs)

    def forward(self, texts: Sequence[str], vectors: Dense) -> Any:
        return self.head(self.dropout(self._encoded(texts) if self.encoder else tensor(vectors)))

    def read(self, texts: Sequence[str], vectors: Dense) -> Dense:
        size, parts = (
            _TEXTS_AT_ONCE if self.encoder else 1 << 16,
            [np.zeros((0, self.head.out_features), dtype=np.float32)],
        )
        with torch.no_grad(), progress("Reading", len(texts), "texts") as bar:
            for start in range(0, len(texts), size):
                parts.append(self.eval()(texts[start : start + size], vectors[start : start + size]).cpu().numpy())
                bar.update(len(parts[-1]))
        return np.vstack(parts)

    def _encoded(self, texts: Sequence[str]) -> Any:
        """The mean over all of a text's tokens. Training, where memory counts, sees its first window."""
        whole = not self.training
        tokens = self.tokenizer(
            list(texts),
            truncation=True,
            max_length=_WINDOW,
            padding=True,
            return_overflowing_tokens=whole,
            return_tensors="pt",
        ).to(DEVICE)
        owners = tokens.pop("overflow_to_sample_mapping") if whole else torch.arange(len(texts), device=DEVICE)
        mask = tokens["attention_mask"].unsqueeze(-1).float()
        sums = torch.cat([(self.encoder(**tokens).last_hidden_state * mask).sum(1), mask.sum(1)], dim=1)
        totals = sums.new_zeros(len(texts), sums.shape[1]).index_add(0, owners, sums)
        return totals[:, :-1] / totals[:, -1:]


class Pair(nn.Module):
    def __init__(self, settings: Settings, encoder_files: Path | None, pretrained: bool = True) -> None:
        super().__init__()
        self.gnn = Gnn(settings.dimensions + sum(settings.features.values()), settings)
        self.reader = Reader(settings, encoder_files, pretrained)
        self.to(DEVICE)

    @classmethod
    def of(cls, aligner: Aligner) -> Pair:
        try:
            pair = cls(aligner.settings, aligner.encoder_files, pretrained=False)
            pair.restore(aligner.weights)
        except (RuntimeError, KeyError) as error:
            raise InputError("The aligner is damaged: its settings do not fit its weights. Align again.") from error
        return pair

    def arrays(self) -> Arrays:
        return {name: value.detach().cpu().numpy().copy() for name, value in self.state_dict().items()}

    def restore(self, arrays: Arrays) -> None:
        self.load_state_dict({name: torch.from_numpy(arrays[name].copy()) for name in self.state_dict()})

    def place(self, rows: Dense, mean: Sparse) -> Dense:
        with torch.no_grad():
            return np.asarray(self.gnn.eval().place(rows, mean))

    def optimiser(self, gnn_rate: float, head_rate: float, decay: float) -> Any:
        own = [
            {"params": self.gnn.parameters(), "lr": gnn_rate},
            {"params": self.reader.head.parameters(), "lr": head_rate},
        ]
        encoder = (
            [{"params": self.reader.encoder.parameters(), "lr": 3e-5, "weight_decay": 0.01}]
            if self.reader.encoder
            else []
        )
        return torch.optim.AdamW([*own, *encoder], weight_decay=decay)


def tensor(array: Any) -> Any:
    return torch.as_tensor(array, device=DEVICE)


def step(optimiser: Any, loss: Any) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def _encoder(folder: Path, pretrained: bool) -> tuple[Any, Any]:
    transformers = import_extra("transformers", "Fine-tuning")
    transformers.logging.set_verbosity_error()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        if pretrained:
            return transformers.AutoModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32), tokenizer
        return transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(folder)).float(), tokenizer
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load the encoder in {folder}: {first_line(error)}") from error
