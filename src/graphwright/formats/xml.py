"""What the XML formats share: safe parsing, typed values, and exact values beside readable ones."""

import io
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from graphwright.errors import InputError
from graphwright.formats.source import read_bytes
from graphwright.graph.data import Nodes
from graphwright.graph.values import as_text, from_json, plain, to_json

Element = etree._Element

# What XML text cannot give back, such as a date, a list or a control character, also goes in an
# attribute of this namespace. Gephi disregards namespaces, so the names there must be unlike the format's own.
NAMESPACE = "urn:graphwright"
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_PARSERS: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: _TRUTH[text.lower()],
    **dict.fromkeys(["int", "integer", "long", "short", "byte", "biginteger"], int),
    **dict.fromkeys(["float", "double", "bigdecimal"], float),
}


def elements(path: Path, root: str, tags: Iterable[str]) -> Iterator[Element]:
    """Each element with one of these tags, once it is complete. No entity is expanded and nothing is fetched."""
    events = etree.iterparse(
        io.BytesIO(read_bytes(path).lstrip()),
        events=("start", "end"),
        tag=[f"{{*}}{tag}" for tag in (root, *tags)],
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    begun = False
    try:
        for event, element in events:
            if not begun:
                _check_start(path, element, root)
                begun = True
            elif event == "end":
                yield element
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path} is not well-formed XML, or is cut short: {error.msg}.") from error
    if not begun:
        raise InputError(f"{path} has no <{root}> element.")


def _check_start(path: Path, element: Any, root: str) -> None:
    if tag_of(element) != root:
        raise InputError(f"{path} has no <{root}> element.")
    declarations = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError(f"{path} declares XML entities, which are refused because they can expand without bound.")


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def required(element: Element, name: str) -> str:
    if (value := element.get(name)) is None:
        raise ValueError(f"the <{tag_of(element)}> on line {element.sourceline} has no {name}")
    return value


def _written(element: Element, name: str) -> str | None:
    """Files from version 0.1.0 have the name without `exact-`."""
    return element.get(f"{{{NAMESPACE}}}exact-{name}") or element.get(f"{{{NAMESPACE}}}{name}")


def exact(element: Element, name: str, readable: Any) -> Any:
    """The exact value that we wrote beside a readable one, unless another program has since changed that."""
    written = _written(element, name)
    if written is None:
        return readable
    value = from_json(written)
    return value if legal(as_text(value)) == readable else readable


def exact_id(element: Element) -> Hashable:
    written = _written(element, "id")
    node = required(element, "id") if written is None else from_json(written)
    if node is None or not isinstance(node, Hashable):
        raise ValueError(f"line {element.sourceline} has no usable id")
    return node


def parse_value(text: str, kind: str, element: Element) -> Any:
    if (parser := _PARSERS.get(kind.lower())) is None:
        return exact(element, "value", text)
    try:
        return parser(text.strip()) if text.strip() else None
    except KeyError, ValueError:
        raise ValueError(f"{text[:40]!r} on line {element.sourceline} is declared as {kind} but is not one") from None


def column_type(values: Iterable[Any]) -> str:
    present = [plain(value) for value in values if value is not None]
    types = set(map(type, present))
    if types == {bool}:
        return "boolean"
    if types == {int} and all(-(2**63) <= value < 2**63 for value in present):
        return "long"
    if float in types and all(type(value) is float or (type(value) is int and abs(value) < 2**53) for value in present):
        return "double"
    return "string"


def legal(text: str) -> str:
    return _ILLEGAL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def content(value: Any, kind: str) -> str:
    return escape(spelled(value, kind), {"\r": "&#13;"})


def spelled(value: Any, kind: str) -> str:
    text = legal(as_text(value))
    return {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}.get(text, text) if kind == "double" else text


def quoted(text: str) -> str:
    return quoteattr(legal(text))


def quoted_ids(nodes: Nodes) -> list[str]:
    return list(map(quoted, nodes.id_strings))


def exact_attribute(name: str, value: Any, kind: str = "string") -> str:
    """The attribute that keeps `value` exactly, or nothing where the readable text is enough."""
    if kind != "string" or (isinstance(value, str) and not _ILLEGAL.search(value)):
        return ""
    return f" gw:exact-{name}={quoteattr(to_json(value))}"
