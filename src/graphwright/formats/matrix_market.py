"""Matrix Market, through SciPy. Each entry is a link from its row to its column."""

import io
import re
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.io import mminfo, mmread

from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import MAX_DECLARED_NODES
from graphwright.formats.source import read_with_plain_newlines
from graphwright.graph.data import KIND, Columns, GraphData, Links, NodeId, Nodes


def read(path: Path, options: ReadOptions) -> GraphData:
    content = _with_banner(read_with_plain_newlines(path, options.encoding)).encode()
    try:
        rows, columns, entries, _, field, symmetry = mminfo(io.BytesIO(content))
        if max(rows, columns) > MAX_DECLARED_NODES:
            raise ValueError(f"it has more than the limit of {MAX_DECLARED_NODES:,} rows or columns")
        if entries > len(content):
            raise ValueError(f"it is too short for the {entries:,} entries that it declares")
        if field == "complex" or (symmetry != "general" and rows != columns):
            raise ValueError("its entries are complex numbers, or it is symmetric but not square")
        cells = sparse.coo_array(mmread(io.BytesIO(content), spmatrix=False))
    except (OverflowError, RuntimeError) as error:
        raise ValueError(error) from error
    directed = symmetry != "symmetric"
    kept = np.flatnonzero(directed | (cells.row >= cells.col))  # SciPy fills in the other triangle
    sources, targets = cells.row[kept].astype(np.int64), cells.col[kept].astype(np.int64)
    weights: Columns = {} if field == "pattern" else {"weight": cells.data[kept].tolist()}
    if rows == columns:
        return GraphData(Nodes(_numbered("", rows)), Links(sources, targets, weights), directed)
    sides = Nodes(
        _numbered("row:", rows) + _numbered("column:", columns), {KIND: ["row"] * rows + ["column"] * columns}
    )
    return GraphData(sides, Links(sources, targets + rows, weights), directed)


def _numbered(prefix: str, count: int) -> list[NodeId]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def _with_banner(text: str) -> str:
    """Network Repository's files often have one percent sign in the banner, and some have no banner."""
    text = text.strip()
    if banner := re.match(r"(?i)%+\s*MatrixMarket", text):
        first, _, rest = text[banner.end() :].partition("\n")
        has_fractions = re.search(r"(?m)^[^%\n]*\.\d", rest)  # which SciPy would cut off
        return f"%%MatrixMarket{first.lower().replace('integer', 'real') if has_fractions else first}\n{rest}\n"
    field = "real" if len(text.rpartition("\n")[2].split()) > 2 else "pattern"
    return f"%%MatrixMarket matrix coordinate {field} general\n{text}\n"
