"""What the name of a file or a sheet says that its table holds."""

import re
from collections.abc import Callable, Sequence

from graphwright.progress import note

NODES = re.compile(r"(.*[\W_])?(nodes?|vertices|elements)([\W_].*)?", re.IGNORECASE)
LINKS = re.compile(r"(.*[\W_])?(edges?|links|relationships|rels|connections)([\W_].*)?", re.IGNORECASE)


def of_nodes_and_links[Place](places: Sequence[Place], name_of: Callable[[Place], str]) -> Sequence[Place]:
    """Beside tables called nodes and edges, only those count: the rest may be test sets or reports."""
    kept = [place for place in places if name_of(place).lower() in ("nodes", "vertices", "edges")]
    if len(kept) < 2:
        kept = [place for place in places if LINKS.fullmatch(name_of(place)) or NODES.fullmatch(name_of(place))]
    if not all(any(name.fullmatch(name_of(place)) for place in kept) for name in (NODES, LINKS)):
        return places
    if others := [name_of(place) for place in places if place not in kept]:
        note(f"Only the tables of nodes and edges were read, not {', '.join(others[:10])}.")
    return kept
