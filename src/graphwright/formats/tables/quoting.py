"""Whether the quotation marks in delimited text enclose cells, or belong to them."""

import re

import polars as pl

_ENCLOSED = re.compile(r'(?<![^\t\r\n]) *+"(?:[^"]++|"")*+" *+(?![^\t\r\n])')
_OPENING = re.compile(r'(?<![^\t\r\n]) *+"')


def has_literal_quotes(text: str) -> bool:
    """For text with tabs, which many programs write without any quoting: `"Low" Tide` is then just a name."""
    if '"' not in text or "\t" not in text or is_strictly_quoted(text, "\t", across_lines=False):
        return False
    spans_lines = any("\n" in cell or "\r" in cell for cell in _ENCLOSED.findall(text))
    if not spans_lines:
        return bool(_OPENING.search(_ENCLOSED.sub("", text)))
    return len({line.count("\t") for line in re.split(r"[\r\n]+", text) if line.strip()}) == 1


def is_strictly_quoted(block: str, separator: str, across_lines: bool = True) -> bool:
    """Whether every quotation mark opens, closes or is doubled inside a cell, so that all parsers agree."""
    mark, inside = rf"\x{ord(separator):02x}", '[^"]' if across_lines else r'[^"\r\n]'
    cell = rf'(?:"(?:{inside}|"")*"|[^"{mark}\r\n]*)'
    return bool(pl.Series([block]).str.contains(rf"\A(?:{cell}(?:{mark}|\r?\n))*{cell}\z")[0])
