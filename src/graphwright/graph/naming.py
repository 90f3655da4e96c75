"""Which attributes name and describe the nodes of one kind."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from graphwright.graph.data import KIND, Columns, find_column
from graphwright.graph.terms import singular, words_in
from graphwright.graph.values import as_text

USUAL_NAMES = ("name", "title", "label")
USUAL_TEXTS = ("text", "description", "abstract", "summary", "desc", "bio", "comment", "definition")
WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")  # letters alone: "n12" and "Q42" hold none
_FIRST_NAMES = ("firstname", "givenname", "forename", "fname")
_LAST_NAMES = ("lastname", "familyname", "surname", "lname")
_NAMING_CODES = ("code", "username", "ticker", "sku")
_CODES = re.compile(r"\b(version|(tele)?phone|mobile|fax|zip|zipcode|post(al)? ?code|isbn|sku)\b")
_NOT_PROSE = re.compile(r"#[0-9a-fA-F]{3,8}|\w+://\S+|model:(?:embed|classify:.*)")
# How Graphviz and its like draw a node. Without one of these marks, a colour or a shape may be a product's.
_DRAWING = re.compile(
    r"(?i)(fill|font|pen|bg|border)[ _]?(colou?r|name|size|width)|(label|image)(loc|pos|just)|rankdir"
)
_DRAWING_WORDS = {
    "shape": re.compile(r"(?i)box(3d)?|ellipse|(double)?circle|m?record|plain(text)?|none|point|diamond|rect(angle)?"),
    "style": re.compile(r"((filled|rounded|dashed|dotted|bold|solid|invis)[, ]*)+"),
}
_SAMPLE = 1000
_FEW = 10


class Naming(NamedTuple):
    names: list[list[str]]  # a node goes by the first of these that it has; each is one attribute, or several joined
    texts: list[str]
    prose: bool  # the texts are descriptions, and not attributes that have to be shown with their names

    @property
    def name_columns(self) -> list[str]:
        return [column for parts in self.names for column in parts]


def is_always_text(name: str) -> bool:
    """Whether an attribute holds names, prose or codes, even where they look like numbers."""
    return name.casefold() in (*USUAL_NAMES, *USUAL_TEXTS) or bool(_CODES.search(" ".join(words_in(name))))


def naming_of(kind: str | None, columns: Columns, coded: bool, name: list[str], text: list[str]) -> Naming:
    """`coded` says that the ids are numbers or codes. `name` and `text` are the user's choices."""
    name = [column for column in name if column in columns]
    names = [name] if name else _usual_names(kind, columns) or (_other_names(kind, columns) if coded else [])
    taken = [column for parts in names for column in parts]
    if text:
        return Naming(names, [column for column in text if column in columns], prose=True)
    if described := _usual(columns, USUAL_TEXTS) or _of_the_kind(kind, columns, USUAL_TEXTS):
        # A paper with a title and an abstract is described by both, even if something else names it.
        if title := find_column(columns, ["title"]):
            described = [column for column in (title, *described) if column not in taken]
        return Naming(names, described, prose=True)
    structural = (*taken, KIND, "parent", "aliases", *_styling(columns))
    wordy = [column for column, cells in columns.items() if column not in structural and _mostly_words(cells)]
    return Naming(names, wordy, prose=False)


def _styling(columns: Columns) -> list[str]:
    marks = [column for column in columns if _DRAWING.fullmatch(column)]
    for column, words in _DRAWING_WORDS.items():
        cells = [cell for cell in columns.get(column, ())[:_SAMPLE] if isinstance(cell, str)]
        if 2 * len(list(filter(words.fullmatch, cells))) > len(cells):
            marks.append(column)
    return [*marks, *_DRAWING_WORDS, "color", "fixedsize"] if marks else []


def _usual(columns: Columns, names: Sequence[str]) -> list[str]:
    return [found[0] for name in names if (found := _in_each_language(columns, [name]))]


def _in_each_language(columns: Columns, names: Sequence[str]) -> list[str]:
    """For each name: the attribute itself, its English forms such as `label@en-GB`, and then the others."""
    found: list[str] = []
    for name in names:
        tagged = [
            column
            for column in columns
            if re.fullmatch(rf"(?i)(\w+://.*[/#]{name}|{name}(?=@))(@[a-z]{{2,3}}(-\w+)*)?", column)
        ]
        tagged.sort(key=lambda column: (not re.search(r"(?i)@en(-|$)", column), "-" in column))
        found += filter(None, [find_column(columns, [name]), *tagged])
    return found


def _spelled(columns: Columns, names: Sequence[str]) -> list[str]:
    """Those that have one of these names, with any spacing."""
    return [column for name in names for column in columns if "".join(words_in(column)) == name]


def _of_the_kind(kind: str | None, columns: Columns, names: Sequence[str]) -> list[str]:
    """A product's `productName`, but not its `supplierName`."""
    words = words_in(singular(kind or ""))
    stems = dict.fromkeys(["".join(words), *words[-1:]]) if words else {}
    return _spelled(columns, [stem + name for stem in stems for name in names])


def _usual_names(kind: str | None, columns: Columns) -> list[list[str]]:
    """The first usual way, and any other that names nodes it leaves unnamed."""
    person = [*_spelled(columns, _FIRST_NAMES)[:1], *_spelled(columns, _LAST_NAMES)[:1]]
    name = _usual(columns, ["name"])
    if name and len(person) == 1 and person == _spelled(columns, ["surname"]):
        person, name = [*name, *person], []
    proper = [
        *name,
        *_in_each_language(columns, ["name"])[1:],
        *_in_each_language(columns, ["prefLabel"]),
        *_spelled(columns, ("fullname", "displayname")),
        *_of_the_kind(kind, columns, ("name", "title")),
    ]
    ways = [
        *([column] for column in proper),
        *([person] if len(person) == 2 else []),
        *([column] for column in _in_each_language(columns, USUAL_NAMES[1:]) if _tells_apart(kind, columns[column])),
    ]
    kept: list[list[str]] = []
    unnamed: Sequence[int] = range(len(columns[ways[0][0]])) if ways else []
    for parts in ways:
        still = unnamed
        for column in parts:
            still = [row for row in still if columns[column][row] is None]
        if len(still) < len(unnamed):
            kept.append(parts)
        unnamed = still
    return kept


def _tells_apart(kind: str | None, cells: Sequence[Any]) -> bool:
    """A title or label that many nodes share is a job or a class, and no name."""
    values = [as_text(value) for value in cells[:_SAMPLE] if value is not None]
    if kind is None and len(values) < _FEW:
        return True
    return 2 * len(set(values)) > len(values) and values[0].casefold() != (kind or "").casefold()


def _other_names(kind: str | None, columns: Columns) -> list[list[str]]:
    """Beside ids that are numbers or codes, a code or some other name that no two nodes share names them better."""
    others = [column for column in columns if words_in(column)[-1:] == ("name",)]
    others = _spelled(columns, words_in(kind or "")) or others  # a continent's `continent`
    for column in (*_usual(columns, _NAMING_CODES)[:1], *others[:1]):
        cells = columns[column]
        if all(isinstance(cell, str) for cell in cells) and len(set(cells)) == len(cells):
            return [[column]]
    return []


def _mostly_words(cells: Sequence[object]) -> bool:
    """As a job or a list of hobbies is."""

    def wordy(value: object) -> bool:
        if isinstance(value, list | tuple):
            return any(map(wordy, value))
        return isinstance(value, str) and bool(WORD.search(value)) and not _NOT_PROSE.fullmatch(value)

    present = [value for value in cells if value is not None]
    sample = present[:: len(present) // 100 + 1]
    return 2 * len(list(filter(wordy, sample))) > len(sample)
