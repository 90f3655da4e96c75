"""Fitting users' text into a prompt."""

import re

from graphwright.graph.text_safety import one_line

# Errs on the high side for every tokenizer in common use: a token for six letters, for each digit and mark.
_PIECES = re.compile(r"[A-Za-z]{1,6}|\n|\S")


def _cost(piece: str) -> int:
    return 1 if piece.isascii() else len(piece.encode(errors="replace")) - 1 or 1


def estimate_tokens(text: str) -> int:
    return sum(map(_cost, _PIECES.findall(text)))


def shorten(text: str, tokens: int) -> str:
    """`text` on one line, ending in an ellipsis if it had to be cut."""
    spent = 0
    for piece in _PIECES.finditer(text):
        if (spent := spent + _cost(piece[0])) > tokens:
            kept = text[: piece.start()]
            return one_line(kept.rpartition(" ")[0] if " " in kept[-20:] else kept) + "..."
    return one_line(text)


def defused(prompt: str) -> str:
    """Servers read control tokens such as <|im_end|> anywhere in a message, so none is left intact."""
    control = r"<(?=[|｜]|/?(?:s|think|tool_call|start_of_turn|end_of_turn)>)|\[(?=/?(?:INST|THINK)\])"
    return re.sub(control, r"\g<0> ", prompt)
