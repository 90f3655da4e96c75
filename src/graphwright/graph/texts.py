"""Each node's name and text."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from urllib.parse import unquote

from graphwright.errors import InputError
from graphwright.graph.data import Columns, Nodes, find_column, has_any, taken
from graphwright.graph.kinds import Kinds
from graphwright.graph.naming import WORD, Naming, naming_of
from graphwright.graph.values import as_text, items_of

_SHORT = 200  # characters
_LONGEST_CAPTION = 60
_CODE = re.compile(r"(.*:)?[A-Z\d-]+")


def local_name(iri: str) -> str:
    """The end of an IRI, which is what people call the thing. Other text stays whole."""
    match = re.fullmatch(r"(?:\w+://|urn:)\S*[/#:]([^/#:\s]+)/?", iri) if ":" in iri else None
    return unquote(match[1]) if match else iri


def _begins_with(text: str, name: str) -> bool:
    return not name or (text.startswith(name) and not text[len(name) : len(name) + 1].isalnum())


def _opening_title(text: str) -> str:
    """As in "Bede. Bede was a monk" or "BERT: a language model", but not in "Dr. Smith"."""
    match = re.match(r"(?![A-Z][a-z]{0,2}\.\s|Prof\.)(.{2,80}?)(?:(?<!\b\w)\.\s|:\s|\s\()", text)
    return match[1] if match else ""


def _opening(text: str) -> str:
    start = " ".join(text[: 2 * _LONGEST_CAPTION].split())
    if len(start) <= _LONGEST_CAPTION and len(text) <= 2 * _LONGEST_CAPTION:
        return start
    return _opening_title(start) or f"{start[:_LONGEST_CAPTION].rsplit(' ', 1)[0]}…"


def _spelled(value: object) -> str:
    is_words = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return ", ".join(items_of(value)) if is_words else as_text(value)


def _joined(columns: Columns, names: list[str], separator: str, form: str = "{value}") -> Iterable[str]:
    parts = [
        [
            "" if value is None or not (text := _spelled(value).strip()) else form.format(column=name, value=text)
            for value in columns[name]
        ]
        for name in names
    ]
    return (separator.join(filter(None, row)) for row in zip(*parts, strict=True))


class NodeTexts:
    """`name` and `text` choose the attributes. A kind that lacks the chosen name gets its usual one."""

    def __init__(self, nodes: Nodes, name: Sequence[str] = (), text: Sequence[str] = ()) -> None:
        self.nodes, self.kinds = nodes, Kinds(nodes)
        self._choices = self._chosen(name, "name"), self._chosen(text, "text")

    def of(self, nodes: Nodes) -> NodeTexts:
        """The same choices, as far as these nodes have the attributes."""
        name, text = ([column for column in chosen if column in nodes.columns] for chosen in self._choices)
        return NodeTexts(nodes, name, text)

    @cached_property
    def columns(self) -> dict[str | None, Columns]:
        """For each main kind, the attributes that it has, with a cell for each of its nodes."""
        if len(groups := self.kinds.groups) < 2:
            return {next(iter(groups), None): self.nodes.columns}
        return {
            kind: {name: taken(cells, rows) for name, cells in self.nodes.columns.items() if has_any(cells, rows)}
            for kind, rows in groups.items()
        }

    @cached_property
    def namings(self) -> dict[str | None, Naming]:
        def coded(kind: str | None) -> bool:
            keys = taken(self.nodes.id_strings, self.kinds.groups[kind]) if len(self.nodes) else []
            return all(key.rpartition(":")[2].isdigit() or _CODE.fullmatch(key) for key in keys)

        found = {kind: naming_of(kind, own, coded(kind), *self._choices) for kind, own in self.columns.items()}
        if not any(each.prose for each in found.values()):
            return found
        # Beside nodes with descriptions, the name of a kind is no text.
        return {
            kind: each._replace(texts=[column for column in each.texts if each.prose or column != self.kinds.column])
            for kind, each in found.items()
        }

    @cached_property
    def name_columns(self) -> list[str]:
        return list(dict.fromkeys(column for each in self.namings.values() for column in each.name_columns))

    @cached_property
    def text_columns(self) -> list[str]:
        return list(dict.fromkeys(column for each in self.namings.values() for column in each.texts))

    @cached_property
    def prose_columns(self) -> list[str]:
        """Those of the text's attributes that are descriptions."""
        return list(dict.fromkeys(column for each in self.namings.values() if each.prose for column in each.texts))

    @property
    def column_words(self) -> list[str]:
        """The words that are in the descriptions only because they name a column."""
        shown = dict.fromkeys(column for each in self.namings.values() if not each.prose for column in each.texts)
        return re.findall(r"\w+", " ".join(shown).lower())

    @cached_property
    def names(self) -> list[str]:
        """A node without a name goes by its id."""
        return [name or local_name(key) for name, key in zip(self.given_names, self.nodes.id_strings, strict=True)]

    @cached_property
    def captions(self) -> list[str]:
        """The names for people, who know a node like `n12` better by the start of its text than by its id."""
        if not self.prose_columns or all(self.given_names):
            return self.names
        rows = zip(self.names, self._spoken_names, self.prose, strict=True)
        return [name if spoken or not text else _opening(text) for name, spoken, text in rows]

    @cached_property
    def prose(self) -> list[str]:
        """Empty for a node that only its attributes describe."""
        return self._by_kind(lambda naming, own: _joined(own, naming.texts if naming.prose else [], ". "))

    @cached_property
    def descriptions(self) -> list[str]:
        if all(each.prose for each in self.namings.values()):
            return self.prose
        listed = self._by_kind(
            lambda naming, own: _joined(own, [] if naming.prose else naming.texts, "; ", "{column}: {value}")
        )
        return [text or attributes for text, attributes in zip(self.prose, listed, strict=True)]

    @cached_property
    def documents(self) -> list[str]:
        """What is embedded: name and description. Empty for a node with neither."""
        return [
            description if _begins_with(description, name) else f"{name}. {description}" if description else name
            for name, description in zip(self._spoken_names, self.descriptions, strict=True)
        ]

    @cached_property
    def subjects(self) -> list[str]:
        """What nodes are compared by. In a short text a name would count for much and tell little, so it goes."""
        rows = zip(self._spoken_names, self.descriptions, self.documents, strict=True)
        return [text if text and len(text) < _SHORT and len(name.split()) <= 3 else whole for name, text, whole in rows]

    @cached_property
    def headings(self) -> list[str]:
        """What another text would call each node: its name, or the title that opens its text. Empty if it has none."""
        rows = zip(self._spoken_names, self.prose, strict=True)
        return [re.sub(r"\s\(.*\)$", "", name) or _opening_title(text) for name, text in rows]

    @cached_property
    def _spoken_names(self) -> list[str]:
        """The given name, or an id that reads as words. Beside a description, `user_12` adds nothing."""

        def spoken(key: str, described: bool) -> str:
            short = local_name(key)
            return short.replace("_", " ") if WORD.search(short) and not (described and re.search(r"\d", short)) else ""

        rows = zip(self.nodes.id_strings, self.given_names, self.descriptions, strict=True)
        return [name or spoken(key, bool(description)) for key, name, description in rows]

    @cached_property
    def given_names(self) -> list[str]:
        def names(naming: Naming, own: Columns) -> Iterable[str]:
            ways = [_joined(own, parts, " ") for parts in naming.names]
            return ways[0] if len(ways) == 1 else (next(filter(None, row), "") for row in zip(*ways, strict=True))

        return self._by_kind(names)

    def _by_kind(self, texts_of: Callable[[Naming, Columns], Iterable[str]]) -> list[str]:
        """`texts_of` gives a text for each node of a kind, or none at all."""
        texts = [""] * len(self.nodes)
        for kind, rows in self.kinds.groups.items():
            for row, text in zip(rows.tolist(), texts_of(self.namings[kind], self.columns[kind]), strict=False):
                texts[row] = text
        return texts

    def _chosen(self, wanted: Sequence[str], role: str) -> list[str]:
        columns = []
        for name in (
            part.strip() for each in wanted for part in ([each] if each in self.nodes.columns else each.split(","))
        ):
            if (column := find_column(self.nodes.columns, [name])) is None:
                known = ", ".join(self.nodes.columns) or "none"
                raise InputError(
                    f"No node attribute is called {name!r}, so it cannot be the {role}. There are: {known}."
                )
            columns.append(column)
        return columns
