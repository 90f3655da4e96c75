"""Cutting the lines of a plain list into fields."""

import csv
import re
from typing import NamedTuple

import polars as pl

from graphwright.formats.tables.quoting import has_literal_quotes

_ARROW = r"\s*(?:--?>|→)\s*|\s+--\s+"
_QUOTED = r'"(?:[^"]|"")*"'
_SAMPLE = 200


class Lines(NamedTuple):
    numbers: pl.Series  # in the file, from 1
    texts: pl.Series
    remarks: list[str]  # the comments above the first line

    def without_first(self) -> Lines:
        return self._replace(numbers=self.numbers[1:], texts=self.texts[1:])


def lines_of(text: str, comments: bool = True) -> Lines:
    """Those that are neither blank nor comments."""
    every = pl.Series(re.sub(r"\r\n?", "\n", text).split("\n"), dtype=pl.String).str.strip_chars()
    filled = every != ""
    hashtags = 2 * int(every.str.contains(r"(^|\s)#\w").sum()) > int(filled.sum()) > 3
    is_remark = every.str.contains(r"^(#([\s#]|$)|%|//|```)" if hashtags else r"^(#|%|//|```)") & comments
    kept = (filled & ~is_remark).arg_true()
    if kept.is_empty():
        raise ValueError("it has only comments")
    return Lines(kept + 1, every.gather(kept), [line for line in every.head(kept[0]) if line])


def split_fields(lines: pl.Series) -> pl.Series:
    """A list for each line, cut at the separator that most of the lines have."""
    sample = lines.head(_SAMPLE).str.replace_all(r"\{.*\}$", "")
    unquoted = sample.str.replace_all(r'"[^"\t]*"', "")

    def usual(pattern: str) -> bool:
        return 2 * int(unquoted.str.contains(pattern).sum()) > len(sample)

    if usual(_ARROW) and not usual("\t"):
        return lines.str.replace_all(_ARROW, "\n").str.split("\n")
    if lines.head(_SAMPLE).str.contains(r"\s\{.*\}$").any():  # NetworkX's data
        return lines.str.extract_all(r"\{.*\}$|[^\t]+" if usual("\t") else r"\{.*\}$|\S+")
    separator = next((each for each in "\t,;|" if usual(re.escape(each))), None)
    if separator is None:
        return _without_quotes(lines.str.extract_all(rf"{_QUOTED}(?:\s|$)|\S+"))
    if not lines.str.contains('"', literal=True).any() or (separator == "\t" and has_literal_quotes("\n".join(lines))):
        return lines.str.split(separator)
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
    return pl.Series(list(rows), dtype=pl.List(pl.String))


def _without_quotes(rows: pl.Series) -> pl.Series:
    field = pl.element().str.strip_chars_end()
    inner = field.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    return rows.list.eval(pl.when(field.str.contains(f"^{_QUOTED}$")).then(inner).otherwise(field))
