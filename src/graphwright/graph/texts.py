"""Which attributes name and describe a node, and the text that results."""

import re
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote

from graphwright.errors import InputError
from graphwright.graph.data import KIND, Nodes, find_column
from graphwright.graph.values import as_text

USUAL_NAMES = ("name", "title", "label")
USUAL_TEXTS = ("text", "description", "abstract", "summary", "desc", "bio", "comment")
_CODES = ("code", "username", "ticker", "sku")
_SHORT = 200  # characters
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")  # letters alone: "n12" and "Q42" hold none
_NOT_PROSE = re.compile(r"#[0-9a-fA-F]{3,8}|\w+://\S+|model:(?:embed|classify:.*)")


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


class NodeTexts:
    """Each node's name and description. `name` and `text` choose the columns; otherwise the usual ones are taken."""

    def __init__(self, nodes: Nodes, name: Sequence[str] = (), text: Sequence[str] = ()) -> None:
        self.nodes = nodes
        self._join_names = bool(name)
        self._choices = chosen_names, chosen_texts = self._chosen(name, "name"), self._chosen(text, "text")
        self.name_columns = chosen_names or self._usual_names()
        named_text = chosen_texts or self._usual(USUAL_TEXTS)
        self._show_column_names = not named_text
        self.text_columns = named_text or self._descriptive()
        # A paper with a title and an abstract is described by both, even if something else names it.
        if not text and (title := find_column(nodes.columns, ["title"])) and named_text:
            self.text_columns = [column for column in (title, *named_text) if column not in self.name_columns]

    def of(self, nodes: Nodes) -> "NodeTexts":
        """The same choices, as far as these nodes have the attributes."""
        name, text = ([column for column in chosen if column in nodes.columns] for chosen in self._choices)
        return NodeTexts(nodes, name, text)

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

    @property
    def column_words(self) -> list[str]:
        """The words that are in the descriptions only because they name a column."""
        return re.findall(r"\w+", " ".join(self.text_columns).lower()) if self._show_column_names else []

    @cached_property
    def headings(self) -> list[str]:
        """What another text would call each node: its name, or the title that opens its text. Empty if it has none."""
        titles = [""] * len(self.nodes) if self._show_column_names else map(_opening_title, self.descriptions)
        return [re.sub(r"\s\(.*\)$", "", name) or title for name, title in zip(self._spoken_names, titles, strict=True)]

    @cached_property
    def _spoken_names(self) -> list[str]:
        """The given name, or an id that reads as words. Beside a description, `user_12` adds nothing."""

        def spoken(key: str, described: bool) -> str:
            short = local_name(key)
            return (
                short.replace("_", " ") if _WORD.search(short) and not (described and re.search(r"\d", short)) else ""
            )

        rows = zip(self.nodes.id_strings, self._given_names, self.descriptions, strict=True)
        return [name or spoken(key, bool(description)) for key, name, description in rows]

    @cached_property
    def _given_names(self) -> list[str]:
        if self._join_names or len(self.name_columns) < 2:
            return self._joined(self.name_columns, " ")
        return [
            next(filter(None, row), "")
            for row in zip(*(self._joined([each], "") for each in self.name_columns), strict=True)
        ]

    def _usual_names(self) -> list[str]:
        """The first usual column, and any other that names nodes it leaves unnamed: people have names, deals titles."""
        columns: list[str] = []
        rows: Sequence[int] = range(len(self.nodes))
        for column in filter(self._tells_apart, self._usual(USUAL_NAMES)):
            still = [row for row in rows if self.nodes.columns[column][row] is None]
            columns += [column] if len(still) < len(rows) else []
            rows = still
        return columns or self._codes()

    def _tells_apart(self, column: str) -> bool:
        """A title or label that many nodes share is a job or a class, and no name."""
        values = [as_text(value) for value in self.nodes.columns[column][:1000] if value is not None]
        return column.lower() == "name" or len(values) < 10 or 2 * len(set(values)) > len(values)

    def _codes(self) -> list[str]:
        """Where ids are bare numbers, an attribute such as an airport's code names a node better."""
        columns = self._usual(_CODES)[:1]
        if not columns or not all(key.isdigit() for key in self.nodes.id_strings):
            return []
        codes = self.nodes.columns[columns[0]]
        return columns if all(isinstance(code, str) for code in codes) and len(set(codes)) == len(codes) else []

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

    def _usual(self, names: Sequence[str]) -> list[str]:
        return [column for name in names if (column := find_column(self.nodes.columns, [name, f"{name}@en"]))]

    def _descriptive(self) -> list[str]:
        """Attributes that hold words, such as a job or a list of hobbies."""

        def wordy(value: object) -> bool:
            if isinstance(value, list | tuple):
                return any(map(wordy, value))
            return isinstance(value, str) and bool(_WORD.search(value)) and not _NOT_PROSE.fullmatch(value)

        def mostly_words(values: Sequence[object]) -> bool:
            present = [value for value in values if value is not None]
            sample = present[:: len(present) // 100 + 1]
            return 2 * sum(map(wordy, sample)) > len(sample)

        columns = self.nodes.columns
        structural = (*self.name_columns, KIND, "parent", "aliases")
        return [column for column in columns if column not in structural and mostly_words(columns[column])]
