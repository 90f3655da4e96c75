"""The texts to extract from, each with the key by which a later run knows it again."""

import os
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from graphwright.errors import EmptyError, InputError
from graphwright.files import PathLike, fingerprint
from graphwright.formats.documents import find_documents, read_document
from graphwright.formats.store import Store
from graphwright.graph.graph import Graph
from graphwright.graph.text_safety import composed

type Documents = PathLike | Sequence[PathLike] | Mapping[str, str]


class Text(NamedTuple):
    name: str
    key: str
    read: Callable[[], str]  # raises InputError with the cause
    paths: tuple[str, ...] = ()  # of a file: from the store, and in full


def home_of(graph: Graph) -> Path:
    return graph.storage.path.parent if isinstance(graph.storage, Store) else Path.cwd()


def paths_of(path: Path, home: Path) -> tuple[str, str]:
    """Both, so that a store can move with its documents or without them."""
    return os.path.relpath(path.resolve(), home), str(path.resolve())


def places_of(paths: Sequence[str], home: Path) -> list[Path]:
    """Where a file should be: beside the store if its folder came along, and else where it was."""
    places = [(home / path).resolve() for path in paths]
    return places[:1] if places[0].parent.is_dir() and places[0].parent != home else places


def texts_of(documents: Documents, graph: Graph) -> list[Text]:
    if isinstance(documents, Mapping):
        texts = [
            Text(str(name), key_for("text", str(name)), partial(_given, name, text)) for name, text in documents.items()
        ]
    else:
        files = {name: Path(name).expanduser() for name in find_documents(_named(documents))}
        places = {name: paths_of(path, home_of(graph)) for name, path in files.items()}
        texts = [
            Text(name, key_for("file", places[name][0]), partial(read_document, path), places[name])
            for name, path in files.items()
        ]
    return list({text.key: text for text in texts}.values())


def folders_in(documents: Documents) -> list[Path]:
    named = [] if isinstance(documents, Mapping) else _named(documents)
    return [path for each in named if (path := Path(each).expanduser()).is_dir()]


def _named(documents: PathLike | Sequence[PathLike]) -> list[str]:
    return [os.fspath(each) for each in ([documents] if isinstance(documents, str | os.PathLike) else documents)]


def key_for(*parts: str) -> str:
    return "d" + fingerprint(*parts)[:12]  # the letter keeps a table from taking it for a number


def unused_key(text: Text, taken: Container[object]) -> str:
    """A document that was renamed keeps the key of its old path."""
    keys = (key_for(text.key, str(number)) if number else text.key for number in count())
    return next(key for key in keys if key not in taken)


def _given(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"{name} has no text.")
    if not text.strip():
        raise EmptyError(f"{name} has no text.")
    return composed(text)
