"""What every way of running an embedding model provides."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Vectors = NDArray[np.float32]


class Encoder(Protocol):
    name: str
    batch: int = 256  # texts between saves, which is the most that an interruption loses

    @property
    def version(self) -> str:
        """A key that differs between any two models whose vectors differ."""

    def split(self, text: str) -> list[str]:
        """Pieces that the model reads whole."""

    def encode(self, pieces: Sequence[str], queries: bool) -> Vectors: ...


def unit(vectors: Vectors) -> Vectors:
    """Each row at length 1. A row of zeros stays zero."""
    scaled: Vectors = vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], np.float32(1e-12))
    return scaled


def split_by_tokens(text: str, tokenizer: Tokenizer, limit: int) -> list[str]:
    """Pieces of at most `limit` tokens, cut between words where there are any."""
    if len(text.encode()) <= limit:
        return [text]
    starts = [start for start, _ in tokenizer.encode(text, add_special_tokens=False).offsets]
    cuts, position = [0], 0
    while position + limit < len(starts):
        window = range(position + limit, position + limit // 2, -1)
        position = next((each for each in window if text[starts[each] - 1 : starts[each]].isspace()), window[0])
        cuts.append(starts[position])
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def prefix_for(model: str, queries: bool) -> str:
    """What the E5 and Nomic families were trained to find before a text."""
    if "nomic-embed-text" in model.lower():
        return "search_query: " if queries else "search_document: "
    if re.search(r"(?<![a-z0-9])e5-(small|base|large)(?!-instruct)", model.lower()):
        return "query: " if queries else "passage: "
    return ""
