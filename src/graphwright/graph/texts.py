"""Which attributes name and describe a node, and the text that results."""

import re
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote

from graphwright.errors import InputError
from graphwright.graph.data import Nodes, find_column
from graphwright.graph.values import as_text

USUAL_NAMES = ("name", "title", "label")
USUAL_TEXTS = ("text", "description", "abstract", "summary", "desc", "bio", "comment")
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")  # letters alone: "n12" and "Q42" hold none
_NOT_PROSE = re.compile(r"#[0-9a-fA-F]{3,8}|\w+://\S+")


def local_name(iri: str) -> str:
    """The end of an IRI, which is what people call the thing. Other text stays whole."""
    match = re.fullmatch(r"(?:\w+://|urn:)\S*[/#:]([^/#:\s]+)/?", iri) if ":" in iri else None
    return unquote(match[1]) if match else iri


class NodeTexts:
    """Each node's name and description. `name` and `text` choose the columns; otherwise the usual ones are taken."""

    def __init__(self, nodes: Nodes, name: Sequence[str] = (), text: Sequence[str] = ()) -> None:
        self.nodes = nodes
        self.name_columns = self._chosen(name, "name") or self._usual(USUAL_NAMES)[:1]
        named_text = self._chosen(text, "text") or self._usual(USUAL_TEXTS)
        self._show_column_names = not named_text
        self.text_columns = named_text or self._descriptive()
        # A paper with a title and an abstract is described by both, even if something else names it.
        if not text and (title := find_column(nodes.columns, ["title"])) and named_text:
            self.text_columns = [column for column in (title, *named_text) if column not in self.name_columns]

    @cached_property
    def names(self) -> list[str]:
        """A node without a name goes by its id."""
        return [name or local_name(key) for name, key in zip(self._given_names, self.nodes.id_strings, strict=True)]

    @cached_property
    def descriptions(self) -> list[str]:
        if self._show_column_names:
            return self._joined(self.text_columns, "; ", "{column}: {value}")
        return self._joined(self.text_columns, ". ")

    @cached_property
    def documents(self) -> list[str]:
        """What is embedded: name and description, or else an id that reads as words. Empty for a node with neither."""
        documents = []
        for key, name, description in zip(self.nodes.id_strings, self._given_names, self.descriptions, strict=True):
            if not name and not description and _WORD.search(short := local_name(key)):
                name = short.replace("_", " ")
            named = description.startswith(name)
            documents.append(description if named else f"{name}. {description}" if description else name)
        return documents

    @cached_property
    def _given_names(self) -> list[str]:
        return self._joined(self.name_columns, " ")

    def _joined(self, columns: list[str], separator: str, form: str = "{value}") -> list[str]:
        parts = [
            [
                "" if value is None or not (text := as_text(value).strip()) else form.format(column=column, value=text)
                for value in self.nodes.columns[column]
            ]
            for column in columns
        ]
        if not parts:
            return [""] * len(self.nodes)
        return [separator.join(filter(None, row)) for row in zip(*parts, strict=True)]

    def _chosen(self, wanted: Sequence[str], role: str) -> list[str]:
        columns = []
        for name in wanted:
            if (column := find_column(self.nodes.columns, [name])) is None:
                known = ", ".join(self.nodes.columns) or "none"
                raise InputError(
                    f"No node attribute is called {name!r}, so it cannot be the {role}. There are: {known}."
                )
            columns.append(column)
        return columns

    def _usual(self, names: Sequence[str]) -> list[str]:
        return [column for name in names if (column := find_column(self.nodes.columns, [name, f"{name}@en"]))]

    def _descriptive(self) -> list[str]:
        """Attributes that hold words, such as a job or a list of hobbies."""

        def wordy(value: object) -> bool:
            if isinstance(value, list | tuple):
                return any(map(wordy, value))
            return isinstance(value, str) and bool(_WORD.search(value)) and not _NOT_PROSE.fullmatch(value)

        def mostly_words(values: list[object]) -> bool:
            present = [value for value in values if value is not None]
            sample = present[:: len(present) // 100 + 1]
            return 2 * sum(map(wordy, sample)) > len(sample)

        columns = self.nodes.columns
        return [column for column in columns if column not in self.name_columns and mostly_words(columns[column])]
