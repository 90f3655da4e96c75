"""PyTorch Geometric's `Data`, in and out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import Attributes, Columns, GraphData, Links, Nodes
from graphwright.graph.values import plain, to_json
from graphwright.progress import note

NODE_ID = "node_id"
DIRECTED = "directed"


def from_pyg(data: Any, directed: bool | None) -> GraphData:
    """PyG holds an undirected link as one each way, so a graph in which all links pair up is taken as undirected."""
    if not hasattr(data, "is_node_attr") or hasattr(data, "edge_types"):
        raise InputError("Expected a torch_geometric.data.Data. For HeteroData, pass data.to_homogeneous().")
    values = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in data.items()}
    sources, targets = np.array(values.pop("edge_index", None) or [[], []], dtype=np.int64)
    values.pop("num_nodes", None)
    stated, size = values.pop(DIRECTED, None), data.num_nodes or 0
    if len(sources) and not 0 <= min(sources.min(), targets.min()) <= max(sources.max(), targets.max()) < size:
        raise InputError(f"edge_index names a node outside 0 to {size - 1}.")
    ids = values.pop(NODE_ID, None) or list(range(size))
    node_columns: Columns = {}
    link_columns: Columns = {}
    own: Attributes = {}
    for name, value in values.items():
        length = len(value) if isinstance(value, list) else -1
        if length == len(sources) and (name.startswith("edge_") or length != size):
            link_columns[{"edge_attr": name, "edge_index_": "index"}.get(name, name.removeprefix("edge_"))] = value
        else:
            (node_columns if length == size else own)[name.removeprefix("node_") if length == size else name] = value
    links = Links(sources, targets, link_columns)
    if directed is None and stated is not None:
        directed = bool(stated)
    if not directed:
        halved = _halved(links)
        directed = halved is None and directed is None
        links = links if halved is None else halved
    return GraphData(Nodes(ids, node_columns), links, directed, own)


def _halved(links: Links) -> Links | None:
    """One link of each mirrored pair, or None if some link has no mirror with the same attributes."""
    details = map(to_json, zip(*links.columns.values(), strict=True)) if links.columns else [""] * len(links)
    counts = Counter(zip(links.pairs(), details, strict=True))
    if any(counts[pair[::-1], detail] != count for (pair, detail), count in counts.items()):
        return None
    return links.take(np.flatnonzero(links.sources <= links.targets))


def to_pyg(data: GraphData) -> Any:
    """Numbers and equal lists of numbers become tensors; anything else stays a list."""
    try:
        import torch
        from torch_geometric.data import Data
    except ImportError as error:
        raise InputError("This needs graphwright's `torch` extra: run pip install '.[torch]' in a clone.") from error

    def tensor(values: Sequence[Any]) -> Any:
        try:
            exact = torch.tensor(list(map(plain, values)))
            # Above this, single precision would lose whole units, as of a timestamp.
            too_large = exact.is_floating_point() and exact.numel() and exact.abs().max() >= 2**24
            return torch.tensor(list(map(plain, values)), dtype=torch.float64) if too_large else exact
        except TypeError, ValueError, RuntimeError, OverflowError:
            return values

    links = data.links if data.directed else data.links.with_reverses()
    result = Data(edge_index=torch.from_numpy(np.stack([links.sources, links.targets])), num_nodes=len(data.nodes))
    result[NODE_ID], result[DIRECTED] = list(data.nodes.ids), data.directed
    for name, values in data.nodes.columns.items():
        result[f"node_{name}" if name in result or name.startswith(("edge_", "node_")) else name] = tensor(values)
    for name, values in links.columns.items():
        result[name if name == "edge_attr" else "edge_index_" if name == "index" else f"edge_{name}"] = tensor(values)
    if data.attributes:
        note(f"The graph's own attributes were left out: {', '.join(map(str, data.attributes))}.")
    return result
