"""Cutting the lines of a plain list into fields."""

import csv
import re
from typing import NamedTuple

import polars as pl

from graphwright.formats.tables.quoting import has_literal_quotes, is_strictly_quoted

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
    raw = _records(text)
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


def without_punctuation(lines: pl.Series) -> pl.Series:
    """Without a comment or semicolon at the end of a line, or the brackets of a tuple around it."""
    lines = lines.str.replace(r" +# .*$", "")
    if lines.head(_SAMPLE).str.contains(r"^[^;]*;$").all():
        lines = lines.str.strip_chars_end("; ")
    if lines.head(_SAMPLE).str.contains(r"^[(\[][^()\[\]]*,[^()\[\]]*[)\]],?$").all():
        lines = lines.str.replace(r"^.(.*)[)\]],?$", "${1}").str.replace_all(r"(^|,\s*)'([^']*)'", '${1}"${2}"')
    return lines


def mostly(lines: pl.Series, pattern: str) -> bool:
    """Whether most of the first lines have this, outside of quotes and of NetworkX's data."""
    sample = lines.head(_SAMPLE).str.replace_all(r'\{.*\}$|"[^"\t]*"', "")
    return 2 * int(sample.str.contains(pattern).sum()) > len(sample)


def split_fields(lines: pl.Series, separator: str | None = None) -> pl.Series:
    """A list for each line, cut at the separator that most of the lines have, or else at spaces."""
    if lines.head(_SAMPLE).str.contains(r"[\s,;|]\{.*\}$").any():  # NetworkX's data, after nodes that may be tuples
        plain = lines.str.replace_all(r"\([^()]*\)", "")
        mark = next((re.escape(each) for each in "\t,;|" if mostly(plain, re.escape(each))), r"\s")
        return lines.str.extract_all(rf"\{{.*\}}$|\([^()]*\)|[^{mark}]+")
    separator = separator or next((each for each in "\t,;|" if mostly(lines, re.escape(each))), None)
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
