"""Pairs of nodes that share much, in a graph that never links their kinds: who should meet whom."""

import numpy as np

from graphwright.learning.links.content import Content
from graphwright.learning.links.ranker import Ranked
from graphwright.learning.matrices import Mask, Sparse, binary, blocks, inverse_power, row_sums, scaled, transposed
from graphwright.progress import progress

_FARTHER = 0.25  # the worth of a path of three links, or a shared value, beside a shared neighbour
_TEXT = 0.1  # enough to order pairs that share the same


def most_shared(pairs: Sparse, linked: Sparse, content: Content, sources: Mask, targets: Mask, count: int) -> Ranked:
    """A shared neighbour counts for more the fewer nodes share it. The scores are no log-odds."""
    either = binary(pairs + pairs.T)
    walk = scaled(either, inverse_power(row_sums(either)))
    linked = binary(linked + linked.T)
    holders = [transposed(each.members) for each in content.categories if each.column != content.kind_column]
    values = [(transposed(each), scaled(each, inverse_power(row_sums(each)))) for each in holders]
    kept, rows = Ranked.joined([]), np.flatnonzero(sources)
    with progress("Comparing nodes", len(rows), "nodes") as bar:
        for block in blocks(rows, content.size):
            near = either[block] @ walk
            scores = (near + _FARTHER * (near @ walk)).toarray()
            for members, rare_holders in values:
                scores += _FARTHER * (members[block] @ rare_holders).toarray()
            if content.texts:
                scores *= 1 + _TEXT * (content.texts.vectors[block] @ content.texts.vectors.T)
            later = np.arange(content.size) > block[:, None]
            twice = targets[block, None] & sources  # these pairs also come up from their other end
            positions, others = np.nonzero((scores > 0) & targets & (later | ~twice) & (linked[block].toarray() == 0))
            distinct = block[positions] != others
            found = Ranked(block[positions], others, scores[positions, others]).take(np.flatnonzero(distinct))
            kept = Ranked.joined([kept, found]).best(count)
            bar.update(len(block))
    return kept
