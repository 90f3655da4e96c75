"""Users' text where a line break or a control code would mean something."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Text that cannot command a terminal."""
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))
