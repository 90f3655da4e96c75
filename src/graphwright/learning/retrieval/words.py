"""The words of a text in any script, and the terms under which each is indexed."""

import re
from collections.abc import Sequence
from functools import lru_cache

import polars as pl
from snowballstemmer import stemmer

from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.learning.mentions import Phrases

# Rust's \w, unlike Python's, holds the vowel signs of Indic scripts.
WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w&&[^\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+[#+]*"
COMPOUND = r"\w+(?:[-./]\w+)*[#+]*"
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)")
_LONGEST_TERM = 60
_MOST_NAMESAKES = 10


def unaccented(texts: Sequence[str]) -> pl.Series:
    cleaned = [text if text.isascii() else text.encode(errors="replace").decode() for text in texts]
    apart = pl.Series(cleaned, dtype=pl.String).str.normalize("NFKD")
    return apart.str.replace_all("[\u0300-\u036f]", "").str.normalize("NFC")


def words_of(texts: Sequence[str], pattern: str = WORD) -> pl.Series:
    """A list for each text, in lower case and without accents."""
    return unaccented(texts).str.to_lowercase().str.extract_all(pattern)


def phrases_of(names: Sequence[str]) -> Phrases:
    """To be sought among a text's words in lower case and without accents."""
    return Phrases(list(map(tuple, words_of(names).to_list())), _MOST_NAMESAKES)


@lru_cache(maxsize=1 << 16)
def terms_of(compound: str) -> tuple[str, ...]:
    """The stems of its words, pairs of letters where no spaces part them, and a code such as `e-1042` as a whole."""
    terms: list[str] = []
    for place, run in enumerate(_UNSPACED.split(compound)):
        if place % 2:
            terms += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
            continue
        parts = list(filter(None, re.split(r"[-./_]", run)))
        terms += [_stem(part) for part in parts if part not in FUNCTION_WORDS]
        if len(parts) > 1 and re.search(r"[\d_./]", run):
            terms.append(run)
    return tuple(term[:_LONGEST_TERM] for term in terms)


def _stem(word: str) -> str:
    """A stemmer keeps state, so threads cannot share one."""
    return str(stemmer("english").stemWord(word)) if word.isascii() and word.isalpha() else word


def terms_in(text: str) -> list[str]:
    return list(dict.fromkeys(term for compound in words_of([text], COMPOUND)[0] for term in terms_of(compound)))
