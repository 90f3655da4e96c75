"""Plain edge lists: two names on a line, and perhaps a weight or a relation."""

import ast
import csv
import re
from pathlib import Path
from typing import IO

import polars as pl

from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import number_in
from graphwright.formats.source import read_text, split_lines, stem_of, suffix_of
from graphwright.formats.tables import delimited, headers
from graphwright.formats.tables.table import Table, tidy
from graphwright.graph.data import RELATION, GraphData
from graphwright.graph.text_safety import one_line
from graphwright.graph.values import as_text

_ARROW = re.compile(r"\s*(?:--?>|→)\s*|\s+--\s+")
_SAMPLE = 200


def read_table(path: Path, options: ReadOptions) -> Table:
    """As a table, with the headers that the file lacks."""
    text = read_text(path, options.encoding)
    if delimited.has_header(text, options):
        return delimited.read_table(path, options)
    lines = split_lines(text)
    hashtags = 2 * sum(bool(re.search(r"(^|\s)#\w", line)) for _, line in lines) > len(lines) > 3
    remark = re.compile(r"#([\s#]|$)|%|//|```" if hashtags else r"#|%|//|```")
    remarks = " ".join(line for _, line in lines[:20] if remark.match(line))
    lines = [(number, line) for number, line in lines if not remark.match(line)]
    sample = [line for _, line in lines[:_SAMPLE]]
    if not sample:
        raise ValueError("it has only comments")
    rows = _split([line for _, line in lines], sample)
    if suffix_of(path) == ".sif":  # Cytoscape: a node, a relation and any number of targets
        rows = [[*row[:2], target] for row in rows for target in row[2:] or [""]]
        header, lines = ["source", RELATION, "target"], [lines[0]] * len(rows)
    elif headers.find_ends(rows[0], options) or options.source:
        header, rows, lines = rows[0], rows[1:], lines[1:]
    else:
        header = _headers(rows)
    for (number, _), row in zip(lines, rows, strict=True):
        if len(row) > len(header):
            raise ValueError(
                f"line {number + 1} has {len(row)} fields where most have {len(header)}; "
                "put quotes around a name with spaces"
            )
    columns = {name: [row[place] if place < len(row) else "" for row in rows] for place, name in enumerate(header)}
    if remarks.startswith("% bip"):  # KONECT numbers each side of a two-mode graph from 1
        columns |= {
            end: [f"{side}:{node}" for node in columns[end]] for end, side in (("source", "left"), ("target", "right"))
        }
    columns |= _networkx_data(columns.pop("{}", []))
    if re.match(r"(?i)(?!.*\bdirected\b).*(\bundirected\b|% sym\b)", remarks) or " -- " in sample[0]:
        columns.setdefault("directed", ["false"] * len(rows))
    return tidy(
        stem_of(path), str(path), list(columns), pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)), False
    )


def _split(lines: list[str], sample: list[str]) -> list[list[str]]:
    def usual(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, re.sub(r'"[^"]*"|\{.*\}$', "", line))) for line in sample) > len(sample)

    if usual(_ARROW.pattern):
        return [_ARROW.split(line) for line in lines]
    if any(line.endswith("}") and " {" in line for line in sample):
        return [line.split(" ", 2) for line in lines]
    separator = next((each for each in "\t,;|" if usual(re.escape(each))), " ")
    return [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]


def _headers(rows: list[list[str]]) -> list[str]:
    """`a b 2.5` has a weight. Of `a b knows` and `a knows b`, the relation is the column with fewer values."""
    sample = rows[:: len(rows) // 10_000 + 1]
    width = max(2, sorted(map(len, sample))[len(sample) // 2])
    full = [row for row in sample if len(row) >= max(3, width)]
    if full and all(number_in(row[2]) is not None for row in full) and (width == 2 or not _is_triples(full)):
        return ["source", "target", "weight", *(f"column {place + 1}" for place in range(3, width))]
    if width == 2:
        return ["source", "target"]
    if all(row[2].startswith("{") for row in full):
        return ["source", "target", "{}"]
    middle = [RELATION, "target"] if _is_triples(full) else ["target", RELATION]
    return ["source", *middle, *(f"column {place + 1}" for place in range(3, width))]


def _is_triples(rows: list[list[str]]) -> bool:
    firsts, seconds, thirds = ({row[place] for row in rows} for place in range(3))
    if all(number_in(cell) is not None for cell in thirds):  # 12 knows 15, but not Ann Bo 15
        return all(number_in(cell) is not None for cell in firsts) and all(number_in(cell) is None for cell in seconds)
    return (len(thirds & firsts), len(thirds)) > (len(seconds & firsts), len(seconds))


def _networkx_data(cells: list[str]) -> dict[str, list[str]]:
    """The dictionaries that NetworkX writes after the ends."""
    try:
        rows = [dict(ast.literal_eval(cell or "{}")) for cell in cells]
    except (SyntaxError, TypeError, MemoryError) as error:
        raise ValueError("the data after a link's ends is not a dictionary") from error
    names = dict.fromkeys(name for row in rows for name in row if name not in ("source", "target"))
    return {str(name): [as_text(row.get(name, "")) for row in rows] for name in names}


def write(data: GraphData, file: IO[bytes]) -> None:
    names = [_field(node) for node in data.nodes.id_strings]
    weights = [number_in(str(weight)) for weight in data.links.columns.get("weight", [None] * len(data.links))]
    lines = [] if data.directed else ["# undirected"]
    for (source, target), weight in zip(data.links.pairs(), weights, strict=True):
        lines.append(f"{names[source]} {names[target]}" + ("" if weight is None else f" {weight}"))
    file.write("".join(f"{line}\n" for line in lines).encode())


def _field(node: str) -> str:
    return node if re.fullmatch(r"[\w.:@+]+(-\w+)*", node) else '"{}"'.format(one_line(node).replace('"', '""'))
