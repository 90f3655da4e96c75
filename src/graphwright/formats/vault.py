"""A folder of Markdown notes, as Obsidian keeps them. Each note is a node, and each `[[link]]` a link."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import yaml

from graphwright.errors import EmptyError
from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts, number_in
from graphwright.formats.source import read_with_plain_newlines
from graphwright.graph.data import RELATION, Attributes, GraphData
from graphwright.graph.text_safety import composed
from graphwright.graph.values import MAX_DEPTH, items_of
from graphwright.progress import note, progress

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_LINK_OR_CODE = re.compile(
    r"""^[ \t>]*+(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+).*?(?:\n[ \t>]*+(?P=fence)|\Z) | `[^`\n]++`
    | !?\[\[(?P<target>[^\[\]|\n]*?)(?:\\?\|(?P<shown>[^\[\]\n]*))?\]\]
    | !?\[(?P<label>[^\[\]\n]*)\]\((?P<path><[^<>\n]*+>|(?:[^\s()]|\([^\s()]*\))++)(?:[ ]"[^"\n]*")?\)""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_ATTACHMENT = re.compile(
    r"(?i).*\.(png|jpe?g|gif|bmp|svg|webp|avif|pdf|mp[34]|m4a|wav|ogg|flac|webm|mov|mkv|canvas|base"
    r"|csv|tsv|txt|json|html?|zip|(doc|xls|ppt)x?|epub|excalidraw)"
)
_CONSTANTS = {"true": True, "false": False, "null": None, "": None}
_OWN = ("name", "text", "folder")


class _Link(NamedTuple):
    written: str
    relation: str | None  # the property that holds it
    is_relative: bool  # as a Markdown link is


class _Notes:
    """Finds the note that a link means, as Obsidian does: in any letter case, and by the end of its path."""

    def __init__(self, paths: list[str]) -> None:
        self._by_path = {path.casefold(): path for path in paths}
        self._by_end: dict[tuple[str, str], str] = {}  # by a folder above it and an end of its path, the shortest
        for path in sorted(paths, key=len):
            parts = path.casefold().split("/")
            for above, end in combinations_with_replacement(range(len(parts)), 2):
                self._by_end.setdefault(("/".join(parts[:above]), "/".join(parts[end:])), path)
        self._missing: dict[str, str] = {}

    def find(self, link: _Link, source: str) -> str | None:
        """None for a link to an attachment, or to a place in the same note."""
        written, folder = (
            re.sub(r"(?i)\.md$", "", re.split(r"[#^]", link.written)[0].strip()),
            posixpath.dirname(source),
        )
        beside = posixpath.normpath(posixpath.join(folder, written))
        wanted = (beside if re.match(r"\.\.?/", written) else written).lstrip("/")
        key = wanted.casefold()
        found = (link.is_relative and self._by_path.get(beside.casefold())) or self._by_path.get(key)
        if found := found or self._by_end.get((folder.casefold(), key)) or self._by_end.get(("", key)):
            return found if written else None
        return self._missing.setdefault(key, wanted) if written and not _ATTACHMENT.fullmatch(written) else None


def read(path: Path, options: ReadOptions) -> GraphData:
    inside = (file.relative_to(path) for file in sorted(path.rglob("*.md", case_sensitive=False)) if file.is_file())
    files = {
        composed(file.as_posix()[:-3]): path / file for file in inside if not re.search(r"/\.", f"/{file.as_posix()}")
    }
    if not files:
        raise ValueError("it has no notes")
    notes, parts, linked = _Notes(list(files)), Parts(), dict[str, None]()
    with progress("Reading notes", len(files), "notes") as bar:
        for source, file in files.items():
            properties, body = _split(file, options.encoding)
            folder, name = posixpath.split(source)
            own = {"name": name, "text": _plain(body).strip() or None, "folder": folder or None}
            parts.add_node(source, own | {_free(key): _plain(value) for key, value in properties.items()})
            found = dict.fromkeys((notes.find(link, source), link.relation) for link in _links(properties, body))
            in_properties = {target for target, relation in found if relation}
            for target, relation in found:
                if target and target != source and (relation or target not in in_properties):
                    parts.add_link(source, target, {RELATION: relation}, directed=True)
                    linked[target] = None
            bar.update()
    for target in linked:
        parts.nodes.setdefault(target, {"name": posixpath.basename(target), "missing": True})
    return parts.build()


def _free(key: str) -> str:
    return f"{key} (property)" if key.lower() in _OWN else key


def _split(file: Path, encoding: str | None) -> tuple[Attributes, str]:
    """A note's properties and its body."""
    try:
        text = composed(read_with_plain_newlines(file, encoding))
    except EmptyError:
        return {}, ""
    if not (front := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        _check_size(front[1] or "")
        properties = dict(yaml.load(front[1] or "", yaml.CBaseLoader) or {})
    except yaml.YAMLError, ValueError, TypeError:
        note(f"{file}: its properties are not plain YAML, and are kept as text.")
        return {}, text
    return {str(key): _typed(value) for key, value in properties.items()}, text[front.end() :]


def _typed(value: Any) -> Any:
    """PyYAML's own rules would make 750 of `12:30`, and false of `NO`."""
    if not isinstance(value, str):
        return list(map(_typed, value)) if isinstance(value, list) else value
    if value in _CONSTANTS:
        return _CONSTANTS[value]
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            return date.fromisoformat(value)
    return number if (number := number_in(value)) is not None and str(number) == value else value


def _check_size(front_matter: str) -> None:
    """Aliases can expand without bound, and deep nesting overflows the loader's stack."""
    depth = 0
    for event in yaml.parse(front_matter, yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent | yaml.CollectionEndEvent):
            depth += 1 if isinstance(event, yaml.CollectionStartEvent) else -1
        if isinstance(event, yaml.AliasEvent) or depth > MAX_DEPTH:
            raise ValueError


def _links(properties: Attributes, body: str) -> Iterator[_Link]:
    texts = [(key, item) for key, value in properties.items() for item in items_of(value) if isinstance(item, str)]
    for relation, text in (*texts, (None, body)):
        for match in _LINK_OR_CODE.finditer(text):
            if match["target"]:
                yield _Link(match["target"], relation, is_relative=False)
            elif match["path"] and _is_note(path := unquote(match["path"].strip("<>"))):
                yield _Link(composed(path), relation, is_relative=True)


def _is_note(address: str) -> bool:
    return not re.match(r"[\w+.-]+:|//", address) and Path(address.partition("#")[0]).suffix.lower() in (".md", "")


def _plain(value: Any) -> Any:
    """With each link as the words that it shows."""
    if isinstance(value, list):
        return list(map(_plain, value)) or None
    if not isinstance(value, str):
        return value
    return _LINK_OR_CODE.sub(lambda match: match["shown"] or match["target"] or match["label"] or match[0], value)
