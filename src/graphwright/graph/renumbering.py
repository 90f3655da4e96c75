"""Finding again, in a newer export, the rows of tables that have no key column.

Their ids are their places, or as many of their first cells as told them apart in that export.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import replace

from graphwright.errors import InputError
from graphwright.graph.data import GraphData, Indices, NodeId, Nodes, has_any
from graphwright.graph.kinds import Kinds
from graphwright.graph.values import comparable


def keyless_kinds(data: GraphData) -> set[str]:
    keyless = (table for table in data.tables if all(column.place != "id" for column in table.columns))
    return {kind for table in keyless for kind in table.kinds or ()}


def with_old_ids(export: GraphData, old: GraphData, edited: Collection[NodeId]) -> GraphData:
    """A row gets the id that the same row had in `old`. Any other row gets an id that was never in use."""
    ids, used = list(export.nodes.ids), {*edited, *old.nodes.ids}
    now, before = Kinds(export.nodes).members, Kinds(old.nodes).members
    for kind in (keyless_kinds(export) | keyless_kinds(old)) & now.keys() & before.keys():
        if kind not in keyless_kinds(export):
            if any(old.nodes.ids[row] in edited for row in before[kind]):
                raise InputError(
                    f"Each {kind} has a key in the export and had none before, so its edits cannot be kept."
                )
        elif (widths := _widths(export, now[kind])) == {1} or widths != _widths(old, before[kind]):
            shared = [
                name
                for name, cells in export.nodes.columns.items()
                if has_any(cells, now[kind])
                and name in old.nodes.columns
                and has_any(old.nodes.columns[name], before[kind])
            ]
            earlier = defaultdict(list)
            for row, content in reversed(_contents(old, before[kind], shared).items()):
                earlier[content].append(old.nodes.ids[row])
            unused = (node for number in itertools.count(1) if (node := f"{kind}:{number}") not in used)
            for row, content in _contents(export, now[kind], shared).items():
                ids[row] = earlier[content].pop() if earlier[content] else next(unused)
    return replace(export, nodes=Nodes(ids, export.nodes.columns))


def _widths(data: GraphData, rows: Indices) -> set[int]:
    """Of how many parts the ids are made. The same several parts in both exports are a composite key."""
    return {len(re.split(r"(?<!\\),", data.nodes.id_strings[row])) for row in rows}


def _contents(data: GraphData, rows: Indices, attributes: list[str]) -> dict[int, Hashable]:
    """The attributes and references of each row."""
    columns, references = [data.nodes.columns[name] for name in attributes], defaultdict(list)
    for (source, target), relation in zip(data.links.pairs(), data.links.relations, strict=True):
        references[source].append((relation or "", data.nodes.id_strings[target]))
    return {row: (*(comparable(cells[row]) for cells in columns), *sorted(references[row])) for row in rows.tolist()}
