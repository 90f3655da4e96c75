"""Users' text where a line break or a control code would mean something."""

import re
import unicodedata

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Text that cannot command a terminal."""
    return _CONTROL.sub("\ufffd", text)


def composed(text: str) -> str:
    """An accent that is a character of its own would split its word."""
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))
