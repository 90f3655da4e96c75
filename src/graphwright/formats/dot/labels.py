"""What a DOT label shows, without the marks that lay it out."""

import re

from graphwright.formats.markup import without_tags
from graphwright.graph.data import Attributes

LABELS = ("label", "xlabel", "headlabel", "taillabel")
_BETWEEN_FIELDS = "\0"


class Label(str):
    """A quoted label as it was written. What it shows depends on its node's id and shape."""


class HtmlLabel(str):
    """What was between the outer angle brackets."""


def unescaped(text: str) -> str:
    return re.sub(r'\\(\r?\n|["\\])', lambda escape: escape[1].strip(), text)


def shown(attributes: Attributes, node: str = "") -> Attributes:
    """Of a table or a record, the first part names the node and the others describe it."""
    plain = dict(attributes)
    for name in LABELS:
        if isinstance(label := attributes.get(name), HtmlLabel):
            parts = list(map(without_tags, re.split(r"(?i)</tr\s*>", label)))
        elif isinstance(label, Label):
            parts = _parts(label, node, is_record=str(attributes.get("shape")).lower() in ("record", "mrecord"))
        else:
            continue
        first, *others = list(filter(None, parts)) or [""]
        if others and node and name == "label" and "description" not in plain:
            plain["description"], others = "\n".join(others), []
        # Graphviz's own output gives every node the label \N, which is its id.
        plain[name] = None if label == r"\N" else " ".join([first, *others])
    return plain


def _parts(label: str, node: str, is_record: bool) -> list[str]:
    escapes = {"n": "\n", "l": "\n", "r": "\n", "N": node, "\n": "", "\r\n": ""}

    def replacement(match: re.Match[str]) -> str:
        if (escaped := match[1]) is None:  # a record's port, brace or bar
            return _BETWEEN_FIELDS if match[0] == "|" else ""
        return escapes.get(escaped, escaped if not escaped.isalnum() else match[0])

    text = re.sub(r"(?s)\\(\r\n|.)" + (r"|<[^<>]*>|[{}|]" if is_record else ""), replacement, label)
    return [" ".join(part.split()) for part in text.split(_BETWEEN_FIELDS)] if is_record else [text.rstrip("\n")]
