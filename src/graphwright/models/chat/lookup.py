"""Guessing the next tokens by looking the last ones up in the text so far (prompt lookup decoding)."""

import numpy as np

# How many tokens to guess after a match of each length. Without VNNI, a step of five costs far more than one of four.
_GUESSED = {1: 1, 2: 2, 3: 3, 4: 3, 5: 3, 6: 7}


def guess_next(tokens: list[int]) -> list[int]:
    """What followed the last time that the text ended as it does now. The longest match counts, then the latest."""
    text, ends, guess = np.array(tokens), np.arange(len(tokens)), []
    for matched, count in _GUESSED.items():
        ends = ends[ends >= matched]
        ends = ends[text[ends - matched] == text[len(text) - matched]]
        if not len(ends):
            break
        guess = tokens[ends[-1] : ends[-1] + count]
    return guess
