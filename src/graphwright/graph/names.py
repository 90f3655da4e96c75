"""Finding the node that a person or a model means."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from graphwright.errors import NodeError
from graphwright.graph.text_safety import one_line
from graphwright.graph.texts import NodeTexts
from graphwright.graph.values import items_of

SHORT_TEXT = 64  # a longer attribute is prose, not a name
_LONGEST_LABEL = 200
_SHOWN = 5
_IDENTIFIERS = ("aliases", "code", "iata", "icao", "email", "username", "sku", "ticker", "isbn", "doi", "key", "id")
_VALUES_OF_A_KEY = 20
_ACCENT = "[\u0300-\u036f]"


def fold(name: str) -> str:
    """A name without its case, accents, underscores and extra spaces."""
    if not name.isascii():
        name = re.sub(_ACCENT, "", unicodedata.normalize("NFKD", name))
    return " ".join(name.casefold().replace("_", " ").split())


def marks_agree(typed: str, name: str) -> bool:
    """Zoe may be Zoë, but a name that is typed with marks must have those: Hưng is not Hùng."""
    return not (marks := _marks(typed)) or marks == _marks(name)


def may_be_one(first: str, second: str) -> bool:
    """The same, where either may have been typed without its marks."""
    return marks_agree(first, second) or marks_agree(second, first)


def _marks(text: str) -> list[str]:
    """Each letter that has any, with them."""
    return [] if text.isascii() else sorted(re.findall(f".{_ACCENT}+", unicodedata.normalize("NFKD", text.casefold())))


def spelling_among(wanted: str, names: Iterable[str]) -> str | None:
    """The very name if it is there, and else the first that differs only in case, accents or spacing."""
    known, folded = list(names), fold(wanted)
    return (
        wanted
        if wanted in known
        else next((name for name in known if fold(name) == folded and marks_agree(wanted, name)), None)
    )


def _shown(name: str) -> str:
    if not (name.isalnum() and name.isascii()):
        name = one_line(name) or repr(name)
    return name if len(name) <= _LONGEST_LABEL else f"{name[:_LONGEST_LABEL]}…"


class Index:
    """The rows that have each name. Most names have one, which is kept without a list."""

    def __init__(self, names: Sequence[str], rows: Sequence[int]) -> None:
        self._last = dict(zip(names, rows, strict=True))
        self._earlier = defaultdict(set)
        if len(self._last) < len(names):
            for name, row in zip(names, rows, strict=True):
                if row != self._last[name]:
                    self._earlier[name].add(row)

    def __iter__(self) -> Iterator[str]:
        return iter(self._last)

    def __getitem__(self, name: str) -> list[int]:
        return sorted([*self._earlier.get(name, ()), self._last[name]]) if name in self._last else []


def _short_texts(columns: Iterable[Sequence[Any]]) -> Index:
    entries = [
        (row, fold(value))
        for values in columns
        for row, cell in enumerate(values)
        for value in (cell if isinstance(cell, list) else [cell])
        if isinstance(value, str) and 0 < len(value) <= SHORT_TEXT
    ]
    return Index([name for _, name in entries], [row for row, _ in entries])


class Names:
    def __init__(self, texts: NodeTexts) -> None:
        self.texts = texts
        self._nodes = texts.nodes

    @cached_property
    def labels(self) -> list[str]:
        """What each node is called in all output: its caption, and its id too where that alone would not find it."""
        names = [_shown(name) for name in self.texts.captions]
        if names == (keys := self._nodes.id_strings):
            return keys
        uses = Counter(names) + Counter(key for key, name in zip(keys, names, strict=True) if key != name)
        return [
            name if uses[name] == 1 or name == key else f"{name} [{key}]" for name, key in zip(names, keys, strict=True)
        ]

    def find(self, wanted: Hashable, *, guess: bool = True) -> int:
        """The row of the node with this id, name or short attribute. With `guess`, a clear typo is forgiven."""
        rows = self.matches(wanted, strict=not guess) or (self._typos(str(wanted)) if guess else [])
        if len(rows) == 1:
            return rows[0]
        if rows:
            listed = ", ".join(self._with_id(row) for row in rows[:_SHOWN])
            more = f" and {len(rows) - _SHOWN} more" if len(rows) > _SHOWN else ""
            raise NodeError(f"{str(wanted)!r} is ambiguous: it could be {listed}{more}. Use the id.")
        near = ", ".join(self._near(str(wanted)))
        raise NodeError(f"No node is called {str(wanted)[:200]!r}." + (f" Near names: {near}." if near else ""))

    def matches(self, wanted: Hashable, strict: bool = False) -> list[int]:
        """The nodes that `wanted` names most exactly. If `strict`, an attribute must be one that identifies."""
        text = str(wanted)
        if rows := self.spelled(wanted) or self.called(text) or self.identified(text):
            return rows
        return [] if strict else self._folded[fold(text)] or self._attributes[fold(text)]

    def called(self, text: str) -> list[int]:
        """The nodes with this id or name, in any case."""
        return self._with_marks(text, self._folded, self._ways_to_call)

    def identified(self, text: str) -> list[int]:
        return self._with_marks(text, self._identifiers, self._identifying_cells)

    def identifying(self, attributes: Iterable[str]) -> set[str]:
        """Attributes like an airport's code. A team or a manager may happen to fit one node, but does not name it."""
        return {name for name in attributes if name.lower() in _IDENTIFIERS or name in self._keys}

    @staticmethod
    def _with_marks(text: str, index: Index, columns: Sequence[Sequence[Any]]) -> list[int]:
        rows = index[folded := fold(text)]
        if text.isascii():
            return rows
        spellings = {row: [str(each) for cells in columns for each in items_of(cells[row])] for row in rows}
        return [row for row in rows if any(fold(each) == folded and marks_agree(text, each) for each in spellings[row])]

    def spelled(self, wanted: Hashable) -> list[int]:
        """The nodes that have exactly this id or name."""
        if (row := self._nodes.rows.get(wanted)) is not None:
            return [row]
        return next(filter(None, (index[str(wanted)] for index in self._exact)), [])

    def _with_id(self, row: int) -> str:
        return f"{self.texts.captions[row]} (id {self._nodes.id_strings[row]})"

    @cached_property
    def _exact(self) -> list[Index]:
        return [Index(names, range(len(names))) for names in self._ways_to_call]

    @cached_property
    def _folded(self) -> Index:
        names = [fold(name) for each in self._ways_to_call for name in each]
        return Index(names, list(range(len(self._nodes))) * len(self._ways_to_call))

    @cached_property
    def _ways_to_call(self) -> list[list[str]]:
        """Ids, labels and names, in the order in which they count. In many graphs they are the same."""
        ways = self._nodes.id_strings, self.labels, self.texts.names, self.texts.captions
        return [each for place, each in enumerate(ways) if each not in ways[:place]]

    @cached_property
    def _keys(self) -> set[str]:
        def is_key(values: Sequence[Any]) -> bool:
            texts = [value for value in values if isinstance(value, str)]
            return len(set(texts)) == len(texts) >= max(_VALUES_OF_A_KEY, len(values) / 2)

        return {name for name, values in self._nodes.columns.items() if is_key(values)}

    @cached_property
    def _identifying_cells(self) -> list[Sequence[Any]]:
        return [self._nodes.columns[name] for name in self.identifying(self._nodes.columns)]

    @cached_property
    def _identifiers(self) -> Index:
        return _short_texts(self._identifying_cells)

    @cached_property
    def _attributes(self) -> Index:
        return _short_texts(self._nodes.columns.values())

    @cached_property
    def spellings(self) -> list[str]:
        """Every id and name, folded. The start of a text is left out, as its words name nothing."""
        if self.texts.captions == self.texts.names:
            return list(self._folded)
        return list(dict.fromkeys(map(fold, [*self._nodes.id_strings, *self.texts.names])))

    def _typos(self, wanted: str) -> list[int]:
        return sorted({row for name in slips(wanted, self.spellings) for row in self._folded[name]})

    def _near(self, wanted: str) -> list[str]:
        from rapidfuzz import fuzz, process

        close = process.extract(fold(wanted)[:200], self.spellings, scorer=fuzz.WRatio, score_cutoff=65, limit=_SHOWN)
        return list(dict.fromkeys(self.labels[row] for name, _, _ in close for row in self._folded[name]))[:_SHOWN]


def slips(typed: str, spellings: Sequence[str]) -> list[str]:
    """The folded spellings from which `typed` differs by a slip of the fingers."""
    from rapidfuzz import distance, process

    close = process.extract(typed := fold(typed), spellings, scorer=distance.OSA.distance, score_cutoff=1, limit=None)
    return [name for name, _, _ in close if _is_slip(typed, name)]


def _is_slip(typed: str, name: str) -> bool:
    """Whether one edit is a slip of the fingers. Iran is not Iraq, Gambia not Zambia, and gate 12 not gate 13."""
    if len(typed) < 4 or typed[0] != name[:1] or re.findall(r"\d+", typed) != re.findall(r"\d+", name):
        return False
    doubled = re.sub(r"(.)\1", r"\1", typed) == re.sub(r"(.)\1", r"\1", name)
    cut_short = len(typed) >= 7 and name.startswith(typed)
    return doubled or cut_short or sorted(typed) == sorted(name) or (len(typed) >= 6 and typed[-1] == name[-1])
