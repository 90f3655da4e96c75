"""Cutting the lines of a plain list into fields."""

import csv
import re
from typing import NamedTuple

import polars as pl

from graphwright.formats.tables.quoting import has_literal_quotes, is_strictly_quoted

_ARROW = r"\s*(?:--?>|→)\s*|\s+--\s+"
_QUOTED = r'"(?:[^"]|"")*"'
_SAMPLE = 200


class Lines(NamedTuple):
    numbers: pl.Series  # in the file, from 1
    texts: pl.Series
    remarks: list[str]  # the comments above the first line

    def after(self, count: int) -> Lines:
        return self._replace(numbers=self.numbers[count:], texts=self.texts[count:])


def lines_of(text: str, comments: bool = True) -> Lines:
    """Those that are neither blank nor comments."""
    raw = _records(re.sub(r"\r\n?", "\n", text))
    every = raw.str.strip_chars()
    filled = every != ""
    hashtags = 2 * int(every.str.contains(r"(^|\s)#\w").sum()) > int(filled.sum()) > 3
    is_remark = every.str.contains(r"^(#([\s#]|$)|%|//|```)" if hashtags else r"^(#|%|//|```)") & comments
    kept = (filled & ~is_remark).arg_true()
    if kept.is_empty():
        raise ValueError("it has only comments")
    texts, tabbed = every.gather(kept), raw.gather(kept).str.starts_with("\t")
    if 2 * tabbed.sum() < len(tabbed):  # then a tab at the start is an empty field, and no indent
        texts = ("\t" + texts).zip_with(tabbed & texts.str.contains("\t"), texts)
    breaks = raw.str.count_matches("\n")
    numbers = (breaks.cum_sum() - breaks).gather(kept) + kept + 1
    return Lines(numbers, texts, [line for line in every.head(kept[0]) if line])


def _records(text: str) -> pl.Series:
    """The lines, except that a properly quoted field may span several."""
    lines = pl.Series(text.split("\n"), dtype=pl.String)
    spans_lines = '"' in text and (lines.str.count_matches('"') % 2 == 1).any()
    if spans_lines and any(is_strictly_quoted(text, each) for each in "\t,;|") and not has_literal_quotes(text):
        return pl.Series([f"{text}\n"]).str.extract_all(r'(?:"[^"]*"|[^"\n])*\n').explode().str.strip_suffix("\n")
    return lines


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
