"""Lists in which a line may give several links: a chain of arrows, or a node and its neighbours."""

import re

import polars as pl

from graphwright.formats.lists.fields import mostly, split_fields
from graphwright.graph.data import RELATION

_ARROW = r"\s*(<?)(?:-\[([^\[\]]*)\])?(--?>|→|↔)\s*|\s+--\s+"


def layout_by_source(lines: pl.Series) -> str | None:
    """For a plain list that shows it."""
    if mostly(lines, _ARROW) and not mostly(lines, "\t"):
        return "arrows"
    return "adjlist" if mostly(lines, r"^[^:\t,;|]+:(\s|$)") else None


def _arrows(lines: pl.Series) -> pl.DataFrame:
    """`a -> b -> c`, `a -[knows]-> b` or `a -- b`, perhaps with a weight at the end of each line."""
    is_weighted = lines.str.contains(rf"^\S+(?:(?:{_ARROW})\S+)+\s+-?[\d.]+$").all()
    rows: list[tuple[str | None, ...]] = []
    for line in lines:
        chain, weight = line.rsplit(maxsplit=1) if is_weighted else (line, None)
        parts = re.split(_ARROW, chain)
        rows += [(chain, None, None, None, None)] if len(parts) == 1 else []
        for start in range(0, len(parts) - 1, 4):
            source, back, relation, head, target = parts[start : start + 5]
            directed = "false" if back or head in (None, "↔") else "true"
            rows.append((source.strip('"'), target.strip('"'), relation, weight, directed))
    schema = dict.fromkeys(["source", "target", RELATION, "weight", "directed"], pl.String)
    frame = pl.DataFrame(rows, schema=schema, orient="row")
    return frame.drop(name for name in (RELATION, "weight") if not frame[name].count())


def _sif(lines: pl.Series) -> pl.DataFrame:
    """Cytoscape's: a node, a relation and any number of targets. One tab anywhere makes it the separator."""
    rows = split_fields(lines, "\t") if lines.str.contains("\t").any() else lines.str.extract_all(r"\S+")
    columns = {"source": rows.list.first(), RELATION: rows.list.get(1, null_on_oob=True), "target": rows.list.slice(2)}
    return pl.DataFrame(columns).explode("target", empty_as_null=True)


def _adjacency(lines: pl.Series) -> pl.DataFrame:
    """A node and then its neighbours, as in `a b c` or `a: b, c`."""
    listing = lines.filter(lines.str.contains(r"[\s,;]"))
    is_spaced = not (mostly(listing, "[,;\t]") or listing.str.contains(":\\s.*, ").any())
    separated = lines.str.replace(r"\s*:(\s+|$)", "\t")
    rows = separated.str.extract_all(r"\S+" if is_spaced else r"[^\s,;](?:[^\t,;]*[^\s,;])?")
    return pl.DataFrame({"source": rows.list.first(), "target": rows.list.slice(1)}).explode(
        "target", empty_as_null=True
    )


def _lgl(lines: pl.Series) -> pl.DataFrame:
    """`# a` starts the neighbours of a, which follow one to a line, each perhaps with a weight."""
    sources = lines.str.extract(r"^#\s*(\S+)").fill_null(strategy="forward")
    if sources.null_count():
        raise ValueError("it does not begin with # and a node")
    links = pl.DataFrame({"source": sources}).hstack(
        lines.str.extract_groups(r"^(?P<target>[^#\s]\S*)\s*(?P<weight>\S*)").struct.unnest()
    )
    lone = pl.col("target").is_null().all().over("source") & ~pl.col("source").is_in(pl.col("target").implode())
    return links.filter(pl.col("target").is_not_null() | lone)


BY_SOURCE = {"arrows": _arrows, "sif": _sif, "adjlist": _adjacency, "lgl": _lgl}
