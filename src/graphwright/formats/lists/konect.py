"""KONECT's networks: the links in `out.NAME`, and each attribute of the nodes in `ent.NAME.KIND.ATTRIBUTE`."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from graphwright.formats.lists.fields import lines_of, split_fields
from graphwright.formats.lists.reading import as_columns
from graphwright.formats.options import ReadOptions
from graphwright.formats.source import read_with_plain_newlines
from graphwright.formats.tables.assemble import from_tables
from graphwright.formats.tables.table import Table, tidy
from graphwright.graph.data import KIND, GraphData
from graphwright.progress import note

_COLUMNS = ["source", "target", "weight", "time"]
_SIDES = ("left:", "right:")  # each side of a two-mode network is numbered from 1


def read(path: Path, options: ReadOptions) -> GraphData:
    if path.is_dir():
        if len(networks := sorted(path.glob("out.*"))) != 1:
            raise ValueError(f"it has {len(networks)} files called out.NAME; give one such file")
        [path] = networks
    lines = lines_of(read_with_plain_newlines(path, options.encoding))
    rows, shape = split_fields(lines.texts), re.findall(r"\w+", " ".join(lines.remarks[:1]).lower())[:1]
    links = as_columns(rows, _COLUMNS, lines.numbers)
    prefixes = _SIDES if shape == ["bip"] else ("",)
    links = links.with_columns(source=prefixes[0] + pl.col("source"), target=prefixes[-1] + pl.col("target"))
    kinds = _kinds(path, options) if shape == ["bip"] else []
    nodes = [_nodes(path, links, prefix, kind, options) for prefix, kind in zip(prefixes, kinds or [""], strict=False)]
    listed = [table for table in nodes if len(table.headers) > 1 and (kinds or len(prefixes) == 1)]
    if shape == ["bip"] and not kinds and any(path.parent.glob("ent.*")):
        note(f"{path} has no meta file to say which side the ent files describe, so they were not read.")
    data = from_tables(listed, [tidy("links", str(path), _COLUMNS, links, decimal_comma=False)], ReadOptions())
    return replace(data, directed=shape != ["sym"], tables=())


def _kinds(path: Path, options: ReadOptions) -> list[str]:
    meta = path.with_name(f"meta.{path.name.removeprefix('out.')}")
    named = meta.is_file() and re.search(
        r"(?m)^entity-names:\s*(\w.*?)\s*,\s*(\w.*?)\s*$", read_with_plain_newlines(meta, options.encoding)
    )
    return list(named.groups()) if named else []


def _nodes(path: Path, links: pl.DataFrame, prefix: str, kind: str, options: ReadOptions) -> Table:
    """In each file of an attribute, line 1 is about node 1."""
    start = f"ent.{path.name.removeprefix('out.')}.{f'{kind}.' if kind else ''}"
    ends = pl.concat([links["source"], links["target"].drop_nulls()]).unique(maintain_order=True)
    frame = pl.DataFrame({"id": ends.filter(ends.str.starts_with(prefix))})
    for file in sorted(path.parent.iterdir()):
        if file.name.startswith(start) and (name := file.suffix[1:]) not in frame:
            cells = read_with_plain_newlines(file, options.encoding).rstrip().split("\n")
            ids = [f"{prefix}{number}" for number in range(1, len(cells) + 1)]
            frame = frame.join(
                pl.DataFrame({"id": ids, name: cells}), "id", "full", coalesce=True, maintain_order="left_right"
            )
    frame = frame.with_columns(pl.lit(kind).alias(KIND)) if kind else frame
    return tidy(kind or "nodes", str(path), frame.columns, frame)
