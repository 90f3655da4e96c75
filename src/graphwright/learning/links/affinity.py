"""Pairs of nodes that share much, in a graph that never links their kinds: who should meet whom."""

import numpy as np

from graphwright.learning.links.content import Content
from graphwright.learning.links.scope import Everything, Lead, Shortlists, is_large, question_blocks, reach_in
from graphwright.learning.links.view import Ranked
from graphwright.learning.matrices import Mask, Sparse, binary, inverse_power, row_sums, scaled, transposed
from graphwright.progress import progress

_FARTHER = 0.25  # the worth of a path of three links, or a shared value, beside a shared neighbour
_SHORTLIST = 100
_TEXT = 0.1  # enough to order pairs that share the same


def most_shared(pairs: Sparse, linked: Sparse, content: Content, sources: Mask, targets: Mask, count: int) -> Ranked:
    """A shared neighbour counts for more the fewer nodes share it. The scores are no log-odds."""
    either = binary(pairs + pairs.T)
    walk = scaled(either, inverse_power(row_sums(either)))
    linked = binary(linked + linked.T)
    holders = [transposed(each.members) for each in content.categories if each.column != content.kind_column]
    values = [(transposed(each), scaled(each, inverse_power(row_sums(each)))) for each in holders]
    kept, rows, size = Ranked.joined([]), np.flatnonzero(sources), content.size
    everyone = np.arange(size)
    with progress("Comparing nodes", len(rows), "nodes") as bar:
        for block in question_blocks(rows, size):
            near = reach_in(size, either[block], walk)
            shared = near + _FARTHER * reach_in(size, near, walk)
            for members, rare_holders in values:
                shared = shared + _FARTHER * reach_in(size, members[block], rare_holders)
            leads = [Lead(shared, _SHORTLIST + min(count, 10 * _SHORTLIST))]
            scope = (
                Shortlists(block, size, leads, [targets] * len(block)) if is_large(size) else Everything(block, size)
            )
            scores = scope.without_self(scope.dense(shared))
            if content.texts:
                scores *= 1 + _TEXT * scope.dots(content.texts.vectors[block], content.texts.vectors)
            later = scope.at(everyone) > block[:, None]
            twice = targets[block, None] & scope.at(sources)  # these pairs also come up from their other end
            unlinked = scope.dense(linked[block]) == 0
            cells = np.nonzero((scores > 0) & scope.at(targets) & (later | ~twice) & unlinked)
            found = Ranked(block[cells[0]], scope.nodes(*cells), scores[cells])
            kept = Ranked.joined([kept, found]).best(count)
            bar.update(len(block))
    return kept
