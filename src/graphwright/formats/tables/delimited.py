"""CSV and TSV, with whichever separator the file uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path

import polars as pl

from graphwright.errors import InputError
from graphwright.formats.options import ReadOptions
from graphwright.formats.source import MAX_BYTES, read_text, stem_of
from graphwright.formats.tables import headers
from graphwright.formats.tables.first_row import is_like_the_rest
from graphwright.formats.tables.neo4j import header_file
from graphwright.formats.tables.quoting import has_literal_quotes, is_strictly_quoted
from graphwright.formats.tables.table import HEADER_SEARCH_ROWS, MAX_COLUMNS, Table, header_row, is_known_header, tidy

SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS = 1 << 18
_BLOCK_CHARACTERS = 1 << 21
_CHUNK_ROWS = 512  # small enough for the rows to die before the garbage collector looks at them

Schema = Mapping[str, type[pl.String]]

csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES - 1))


def read_table(path: Path, options: ReadOptions) -> Table:
    text = read_text(path, options.encoding)
    if separate := header_file(path):
        text = read_text(separate, options.encoding).rstrip() + "\n" + text
    if "\x00" in text[:4]:
        raise InputError(f"{path} is not text, or is UTF-16 without a byte-order mark: try --encoding utf-16-le.")
    separator = _separator(text, options)
    quoted = _is_quoted(text, separator)
    sample = _sample(text, separator, quoted)
    skipped = header_row(sample, options)
    rows = _rows(text, separator, path) if quoted else csv.reader(_lines(text), delimiter="\t", quoting=csv.QUOTE_NONE)
    header = next(islice(rows, skipped, None), [])
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns.")
    schema = dict.fromkeys(map(str, range(len(header))), pl.String)
    is_a_line_a_row = not any("\n" in cell for row in sample[: skipped + 1] for cell in row)
    body = _regular_frame(text, separator, schema, skipped + 1, quoted) if is_a_line_a_row else None
    if body is None:
        body = _frame(rows, schema, path, skipped + 2)
    return tidy(stem_of(path), str(path), header, body, {";": True, ",": False}.get(separator))


def has_header(text: str, options: ReadOptions) -> bool:
    rows = [[cell.strip() for cell in row[:200]] for row in _sample(text, _separator(text, options))]
    return any(
        row
        and row[0][:1] != "#"
        and headers.find_ends(row, options)
        and not is_like_the_rest(row, rows[:number] + rows[number + 1 :])
        for number, row in enumerate(rows)
    )


def _separator(text: str, options: ReadOptions) -> str:
    stated = re.match(r'"?sep=([,;\t|:])"?\s*[\r\n]', text)
    start = text[:_SAMPLE_CHARACTERS]
    fits = {each: _fit(_sample(start, each, _is_quoted(start, each)), options) for each in SEPARATORS}
    return stated[1] if stated else max(fits, key=fits.__getitem__)


def _is_quoted(text: str, separator: str) -> bool:
    return separator != "\t" or not has_literal_quotes(text)


def _blocks(text: str, quoted: bool = False) -> Iterator[str]:
    """Whole lines, so that no second copy of a large file is needed. With `quoted`, none ends inside a cell."""
    start = end = marks = 0
    while end < len(text):
        further = text.find("\n", end + (_BLOCK_CHARACTERS if end == start else 0)) + 1 or len(text)
        marks, end = marks + text.count('"', end, further) if quoted else 0, further
        if marks % 2 == 0 or end == len(text):
            yield text[start:end]
            start = end


def _regular_frame(text: str, separator: str, schema: Schema, skipped: int, quoted: bool) -> pl.DataFrame | None:
    """Polars is several times as fast as `csv`, and agrees with it on text without stray quotes or line ends."""
    if len(text) < _BLOCK_CHARACTERS or text.count("\r") != text.count("\r\n"):
        return None
    quoted = quoted and '"' in text
    read = partial(
        pl.read_csv, has_header=False, separator=separator, schema=schema, quote_char='"' if quoted else None
    )
    frames = []
    for number, block in enumerate(_blocks(text, quoted)):
        if quoted and not is_strictly_quoted(block, separator):
            return None
        try:
            frames.append(read(block.encode(), skip_lines=0 if number else skipped, glob=False))
        except pl.exceptions.PolarsError:  # `_frame` reads what it can, and names the row that it cannot
            return None
    return pl.concat(frames)


def _lines(text: str) -> Iterator[str]:
    return chain.from_iterable(io.StringIO(block, newline="") for block in _blocks(text))


def _rows(text: str, separator: str, path: Path) -> Iterator[list[str]]:
    """Read leniently, since people leave spaces after a closing quotation mark.

    But then a stray quotation mark swallows the lines after it. So a row of several lines must also read strictly, and
    so must the last.
    """
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    rows, doubtful, start, end = reader(_lines(text)), {}, 0, 0
    for row in rows:
        start, end = end, rows.line_num
        if end - start > 1:
            doubtful[start] = end
        yield row
    lines, passed = _lines(text), 0
    for first, stop in (doubtful | {start: end}).items():
        spanned, passed = list(islice(lines, first - passed, stop - passed)), stop
        try:
            next(reader((re.sub(r'" +', '"', line) for line in spanned), strict=True), None)
        except csv.Error:
            raise InputError(f"{path} is cut short, or a quotation mark on line {first + 1} is never closed.") from None


def _sample(text: str, separator: str, quoted: bool = True) -> list[list[str]]:
    lines = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="")
    return list(
        islice(
            csv.reader(lines, delimiter=separator, skipinitialspace=True, quotechar='"' if quoted else None),
            HEADER_SEARCH_ROWS,
        )
    )


def _fit(rows: list[list[str]], options: ReadOptions) -> tuple[bool, int, int]:
    """How well a separator splits these rows: into known headers, and evenly."""
    split = [row for row in rows if len(row) > 1]
    width, count = Counter(map(len, split)).most_common(1)[0] if split else (0, 0)
    return any(is_known_header(row, options) for row in split), count, width


def _frame(rows: Iterator[list[str]], schema: Schema, path: Path, first_row: int) -> pl.DataFrame:
    names, width = list(schema), len(schema)
    frames = []
    done = 0
    columns: list[list[str]] = [[] for _ in names]
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        if max(map(len, chunk)) > width:
            _refuse_extra_cells(chunk, width, path, first_row + done)
        done += len(chunk)
        # The row of padding gives short rows their missing cells.
        for column, cells in zip(columns, zip_longest(names, *chunk, fillvalue=""), strict=False):
            column.extend(cells[1:])
        if done % (32 * _CHUNK_ROWS) == 0:
            frames.append(pl.DataFrame(columns, schema=schema, orient="col"))
            columns = [[] for _ in names]
    return pl.concat([*frames, pl.DataFrame(columns, schema=schema, orient="col")])


def _refuse_extra_cells(rows: list[list[str]], width: int, path: Path, first_row: int) -> None:
    for number, row in enumerate(rows, start=first_row):
        if any(cell.strip() for cell in row[width:]) and not row[0].startswith("# "):
            raise InputError(
                f"{path}, row {number}: {len(row)} cells under {width} headers. Put quotes around a cell that "
                "holds the separator, or use --format adjlist if each row lists a node's neighbours."
            )
