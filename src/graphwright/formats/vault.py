"""A folder of Markdown notes, as Obsidian keeps them. Each note is a node, and each `[[link]]` a link."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import yaml

from graphwright.errors import EmptyError
from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts
from graphwright.formats.source import read_text
from graphwright.graph.data import RELATION, Attributes, GraphData
from graphwright.graph.text_safety import composed
from graphwright.graph.values import MAX_DEPTH, items_of
from graphwright.progress import note, progress

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_LINK_OR_CODE = re.compile(
    r"""^[ \t>]*+(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+).*?(?:\n[ \t>]*+(?P=fence)|\Z) | `[^`\n]++`
    | !?\[\[(?P<target>[^\[\]|\n]*?)(?:\\?\|(?P<shown>[^\[\]\n]*))?\]\]
    | !?\[(?P<label>[^\[\]\n]*)\]\((?P<path><[^<>\n]*+>|[^\s()]++)(?:[ ]"[^"\n]*")?\)""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_ATTACHMENT = re.compile(
    r"(?i).*\.(png|jpe?g|gif|bmp|svg|webp|avif|pdf|mp[34]|m4a|wav|ogg|flac|webm|mov|mkv|canvas|base)"
)
_OWN = ("name", "text", "folder")


class _Notes:
    """Finds the note that a link means, as Obsidian does: in any letter case, and by the end of its path."""

    def __init__(self, paths: list[str]) -> None:
        self._by_name = defaultdict[str, list[str]](list)
        for path in sorted(paths, key=len):
            self._by_name[posixpath.basename(path).casefold()].append(path)
        self._missing: dict[str, str] = {}

    def find(self, link: str, source: str) -> str | None:
        """None for a link to an attachment, or to a place in the same note."""
        link = re.sub(r"(?i)\.md$", "", re.split(r"[#^]", link)[0].strip())
        folder = posixpath.dirname(source)
        wanted = (posixpath.normpath(posixpath.join(folder, link)) if re.match(r"\.\.?/", link) else link).lstrip("/")
        named = self._by_name.get(posixpath.basename(wanted).casefold(), [])
        fitting = [path for path in named if f"/{path}".casefold().endswith(f"/{wanted}".casefold())]
        if fitting:
            return min(fitting, key=lambda path: (len(path) != len(wanted), not path.startswith(f"{folder}/")))
        return self._missing.setdefault(wanted.casefold(), wanted) if link and not _ATTACHMENT.fullmatch(link) else None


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
            relations: dict[str | None, str | None] = {}
            for relation, link in _links(properties, body):
                relations.setdefault(notes.find(link, source), relation)
            for target, relation in relations.items():
                if target is not None and target != source:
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
        text = composed(re.sub(r"\r\n?", "\n", read_text(file, encoding)))
    except EmptyError:
        return {}, ""
    if not (front := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        _check_size(front[1] or "")
        properties = dict(yaml.load(front[1] or "", yaml.CSafeLoader) or {})
    except yaml.YAMLError, ValueError, TypeError:
        note(f"{file}: its properties are not plain YAML, and are kept as text.")
        return {}, text
    return {str(key): value for key, value in properties.items()}, text[front.end() :]


def _check_size(front_matter: str) -> None:
    """Aliases can expand without bound, and deep nesting overflows the loader's stack."""
    depth = 0
    for event in yaml.parse(front_matter, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent | yaml.CollectionEndEvent):
            depth += 1 if isinstance(event, yaml.CollectionStartEvent) else -1
        if isinstance(event, yaml.AliasEvent) or depth > MAX_DEPTH:
            raise ValueError


def _links(properties: Attributes, body: str) -> Iterator[tuple[str | None, str]]:
    """Each with the property that holds it, if any."""
    texts = [(key, item) for key, value in properties.items() for item in items_of(value) if isinstance(item, str)]
    for relation, text in (*texts, (None, body)):
        for match in _LINK_OR_CODE.finditer(text):
            if match["target"]:
                yield relation, match["target"]
            elif match["path"] and _is_note(path := unquote(match["path"].strip("<>"))):
                yield relation, composed(path)


def _is_note(address: str) -> bool:
    return not re.match(r"[\w+.-]+:|//", address) and Path(address.partition("#")[0]).suffix.lower() in (".md", "")


def _plain(value: Any) -> Any:
    """With each link as the words that it shows."""
    if isinstance(value, list):
        return list(map(_plain, value)) or None
    if not isinstance(value, str):
        return value
    return _LINK_OR_CODE.sub(lambda match: match["shown"] or match["target"] or match["label"] or match[0], value)
