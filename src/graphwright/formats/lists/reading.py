"""Plain lists as tables of links: two names on a line, and perhaps a weight or a relation."""

import ast
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from statistics import median_high

import polars as pl

from graphwright.formats.lists.by_source import BY_SOURCE, layout_by_source
from graphwright.formats.lists.fields import Lines, lines_of, split_fields, without_punctuation
from graphwright.formats.lists.layouts import DATA, headers_for
from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import number_in
from graphwright.formats.source import read_with_plain_newlines, stem_of
from graphwright.formats.tables import delimited, headers
from graphwright.formats.tables.first_row import is_header
from graphwright.formats.tables.table import MAX_COLUMNS, Table, tidy
from graphwright.graph.values import as_text
from graphwright.progress import note

_SAMPLE = 10_000
_MOST_TITLES = 10
_NUMPY = re.compile(r"\bnp\.(?:float|u?int|str)\w*\(([^()]*)\)")  # how NumPy 2 prints a number


def read_table(path: Path, options: ReadOptions) -> Table:
    text, layout = read_with_plain_newlines(path, options.encoding), str(options.format)
    if layout == "list" and delimited.has_header(text, options):
        return delimited.read_table(path, options)
    lines = lines_of(text, comments=layout not in ("lgl", "ncol"))
    if layout in ("list", "edgelist", "triples"):
        lines = lines._replace(texts=without_punctuation(lines.texts))
    if layout == "list":
        layout = layout_by_source(lines.texts) or ("openke" if stem_of(path).endswith("2id") else layout)
    frame = BY_SOURCE[layout](lines.texts) if layout in BY_SOURCE else _by_link(path, lines, layout, options)
    says_undirected = re.match(r"(?i)(?!.*\bdirected\b).*\bundirected\b", " ".join(lines.remarks))
    if ("directed" not in frame or layout == "arrows") and (says_undirected or layout == "lgl"):
        frame = frame.with_columns(directed=pl.lit("false"))
    return replace(tidy(stem_of(path), str(path), frame.columns, frame, decimal_comma=False), is_list=True)


def _by_link(path: Path, lines: Lines, layout: str, options: ReadOptions) -> pl.DataFrame:
    rows = _without_row_numbers(split_fields(lines.texts))
    if _numbers_the_columns(rows):
        rows, lines = rows[1:], lines.after(1)
    if titles := _title_lines(rows.head(_SAMPLE).to_list(), options):
        note(f"{path}: what is above line {lines.numbers[titles]} was taken for a title, and skipped.")
        rows, lines = rows[titles:], lines.after(titles)
    if _counts_the_rest(rows):
        note(f"{path}: line {lines.numbers[0]} counts the nodes or links, and was skipped.")
        rows, lines = rows[1:], lines.after(1)
    if header := _header_in(lines.remarks, len(rows[0]), options):
        return as_columns(rows, header, lines.numbers)
    first, *sample = rows.head(_SAMPLE).to_list()
    if options.source or (layout == "list" and is_header(first, sample, options)):
        return as_columns(rows[1:], [name.strip() for name in first], lines.numbers[1:])
    spread = rows.gather_every(len(rows) // _SAMPLE + 1).to_list()
    if any(len(row) > 3 and row[-1].startswith("{") for row in spread):
        raise ValueError(
            "some names have spaces, so the two ends cannot be told apart. Write it with tabs between them"
        )
    frame = as_columns(rows, headers_for(spread, layout, str(path)), lines.numbers)
    return frame.drop(DATA).hstack(_networkx_data(frame[DATA])) if DATA in frame else frame


def as_columns(rows: pl.Series, header: list[str], line_numbers: pl.Series) -> pl.DataFrame:
    if len(header) > MAX_COLUMNS or len(set(header)) < len(header):
        raise ValueError(f"its columns repeat a name, or are more than the limit of {MAX_COLUMNS:,}")
    if not (long := (rows.list.len() > len(header)).arg_true()).is_empty():
        raise ValueError(
            f"line {line_numbers[long[0]]} has {len(rows[long[0]])} fields where most have {len(header)}; put quotes "
            "around a name with spaces, or use --format adjlist if each line lists a node's neighbours"
        )
    return pl.DataFrame({name: rows.list.get(place, null_on_oob=True) for place, name in enumerate(header)})


def _without_row_numbers(rows: pl.Series) -> pl.Series:
    """pandas writes them under an empty header, and R under none."""
    first, numbers = rows[0].to_list(), rows[1:].list.first().cast(pl.Int64, strict=False)
    if len(rows) < 3 or numbers.null_count() or not (numbers.diff() == 1).all() or len(rows[1]) < 3:
        return rows
    if first[:1] == [""]:
        return rows.list.slice(1)
    is_header = len(first) == len(rows[1]) - 1 and all(number_in(cell) is None for cell in first)
    return pl.concat([rows[:1], rows[1:].list.slice(1)]) if is_header and numbers[0] == 1 else rows


def _numbers_the_columns(rows: pl.Series) -> bool:
    """As pandas does for a table without a header."""
    first = rows[0].to_list()
    return (
        len(rows) > 1
        and first == list(map(str, range(len(first))))
        and not rows[1:].list.first().str.contains(r"^\d+$").any()
    )


def _title_lines(rows: list[list[str]], options: ReadOptions) -> int:
    """How many lines at the top are a phrase, or stand above the header or above nothing but numbers."""
    width = median_high(map(len, rows))
    count = next((place for place, row in enumerate(rows[:_MOST_TITLES]) if len(list(filter(None, row))) == width), 0)
    above, below = [list(filter(None, row)) for row in rows[:count]], rows[count:]
    ends = {cell for row in below for cell in row[:3]}
    if not above or any(word in ends for row in above for word in (*row, *" ".join(row).split())):
        return 0
    are_phrases = all(len(row) == 1 and " " in row[0] for row in above)
    are_words = all(re.search(r"[^\W\d]", " ".join(row)) for row in above)
    stand_out = is_header(below[0], below[1:], options) or all(number_in(cell) is not None for cell in ends)
    return count if are_phrases or (are_words and stand_out) else 0


def _counts_the_rest(rows: pl.Series) -> bool:
    """As a lone number does, or `5 7` above seven links between nodes up to 5."""
    first = rows[0].to_list()
    if len(rows) < 3 or not all(re.fullmatch(r"[0-9]{1,12}", cell) for cell in first):
        return False
    if len(first) == 1:
        return bool((rows[1:].list.len() > 1).all())
    if int(first[-1]) != len(rows) - 1:
        return False
    ends = rows[1:].list.head(2).explode().cast(pl.Int64, strict=False)
    return not ends.null_count() and bool((ends <= int(first[0])).all())


def _header_in(remarks: list[str], width: int, options: ReadOptions) -> list[str] | None:
    """The last comment may name the columns."""
    names = split_fields(pl.Series([remarks[-1].lstrip("#%/ \t")]))[0].to_list() if remarks else []
    if len(names) == width > 1 and (headers.find_ends(names, options) or headers.are_numbered_pair(*names[:2])):
        return [name.strip() for name in names]
    return None


def _networkx_data(cells: pl.Series) -> pl.DataFrame:
    try:
        rows: list[Mapping[object, object]] = [
            dict(ast.literal_eval(_NUMPY.sub(r"\1", cell or "{}"))) for cell in cells
        ]
    except (SyntaxError, TypeError, ValueError, MemoryError) as error:
        raise ValueError("the data after a link's ends is not a dictionary") from error
    names = dict.fromkeys(name for row in rows for name in row if name not in ("source", "target"))
    return pl.DataFrame({str(name): [as_text(row.get(name, "")) for row in rows] for name in names})
