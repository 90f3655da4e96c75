"""What a DOT label shows, without the marks that lay it out."""

import re

from graphwright.graph.data import Attributes

LABELS = ("label", "xlabel", "headlabel", "taillabel")


class Label(str):
    """A quoted label as it was written. What it shows depends on its node's id and shape."""


def unescaped(text: str) -> str:
    return re.sub(r'\\(\r?\n|["\\])', lambda escape: escape[1].strip(), text)


def shown(attributes: Attributes, node: str = "") -> Attributes:
    is_record = str(attributes.get("shape")).lower() in ("record", "mrecord")
    labels = {name: value for name in LABELS if isinstance(value := attributes.get(name), Label)}
    # Graphviz's own output gives every node the label \N, which is its id.
    return attributes | {
        name: None if each == r"\N" else _words(each, node, is_record) for name, each in labels.items()
    }


def _words(label: str, node: str, is_record: bool) -> str:
    escapes = {"n": "\n", "l": "\n", "r": "\n", "N": node, "\n": "", "\r\n": ""}

    def replacement(match: re.Match[str]) -> str:
        if (escaped := match[1]) is None:  # a record's port, brace or bar
            return " "
        return escapes.get(escaped, escaped if not escaped.isalnum() else match[0])

    text = re.sub(r"(?s)\\(\r\n|.)" + (r"|<[^<>]*>|[{}|]" if is_record else ""), replacement, label)
    return " ".join(text.split()) if is_record else text.rstrip("\n")
