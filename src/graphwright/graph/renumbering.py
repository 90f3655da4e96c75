"""Finding again, in a newer export, the rows of tables that have no key. Their ids are only their places."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import replace

from graphwright.graph.data import GraphData, NodeId, Nodes, row_of
from graphwright.graph.kinds import Kinds
from graphwright.graph.values import comparable


def numbered_kinds(data: GraphData) -> list[str]:
    keyless = (table for table in data.tables if all(column.place != "id" for column in table.columns))
    return [kind for table in keyless for kind in table.kinds or ()]


def with_old_numbers(export: GraphData, old: GraphData, taken: Collection[NodeId]) -> GraphData:
    """A row gets the id that the same row had in `old`. Any other row gets none of the `taken` ids."""
    kinds, shared = numbered_kinds(export), sorted(export.nodes.columns.keys() & old.nodes.columns.keys())
    earlier = defaultdict(list)
    for row, content in reversed(_contents(old, kinds, shared).items()):
        earlier[content].append(old.nodes.ids[row])
    ids, new = list(export.nodes.ids), []
    for row, content in _contents(export, kinds, shared).items():
        if earlier[content]:
            ids[row] = earlier[content].pop()
        else:
            new.append(row)
    used = {*taken, *old.nodes.ids}
    numbers: dict[str, itertools.count[int]] = defaultdict(lambda: itertools.count(1))
    for row in new:
        prefix = str(ids[row]).rpartition(":")[0]
        ids[row] = next(node for number in numbers[prefix] if (node := f"{prefix}:{number}") not in used)
    return replace(export, nodes=Nodes(ids, export.nodes.columns))


def _contents(data: GraphData, kinds: list[str], attributes: list[str]) -> dict[int, Hashable]:
    """The attributes and references of each numbered row. A composite key has commas, and stays."""
    members, columns = Kinds(data.nodes).members, {name: data.nodes.columns[name] for name in attributes}
    rows = [row for kind in kinds if kind in members for row in members[kind].tolist()]
    references = defaultdict(list)
    for (source, target), relation in zip(data.links.pairs(), data.links.relations, strict=True):
        references[source].append((relation or "", data.nodes.id_strings[target]))
    return {
        row: (*((name, comparable(cell)) for name, cell in row_of(columns, row).items()), *sorted(references[row]))
        for row in rows
        if re.search(r":\d+$", data.nodes.id_strings[row])
    }
