"""The words of a label that is written in HTML."""

import html
import re

_TAG = re.compile(r"<(/?)([A-Za-z][A-Za-z0-9]*)(?:\s[^<>]*)?/?>")
_INLINE = {"a", "b", "code", "em", "font", "i", "o", "s", "small", "span", "strong", "sub", "sup", "u"}
_BREAKING = {"br", "center", "div", "h1", "h2", "h3", "hr", "img", "li", "p", "table", "td", "th", "tr", "ul", "vr"}


def without_tags(label: str) -> str:
    """Only HTML's own tags go, so `List<Item>` stays whole."""

    def replacement(tag: re.Match[str]) -> str:
        return "" if (name := tag[2].lower()) in _INLINE else " " if name in _BREAKING else tag[0]

    return " ".join(html.unescape(_TAG.sub(replacement, label)).split())
