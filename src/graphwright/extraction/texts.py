"""The texts to extract from, each with the key by which a later run knows it again."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from graphwright.errors import InputError
from graphwright.files import PathLike, fingerprint
from graphwright.formats.documents import find_documents, read_document
from graphwright.formats.store import Store
from graphwright.graph.graph import Graph
from graphwright.graph.text_safety import composed


class Text(NamedTuple):
    name: str
    key: str
    read: Callable[[], str]  # raises InputError with the cause


def texts_of(documents: PathLike | Sequence[PathLike] | Mapping[str, str], graph: Graph) -> list[Text]:
    """A file is known by its path from the store, so that the two can move together."""
    if isinstance(documents, Mapping):
        texts = [
            Text(str(name), _key("text", str(name)), partial(_given, name, text)) for name, text in documents.items()
        ]
    else:
        names = find_documents(
            [os.fspath(each) for each in ([documents] if isinstance(documents, str | os.PathLike) else documents)]
        )
        home = graph.storage.path.parent if isinstance(graph.storage, Store) else Path.cwd()
        paths = {name: Path(name).expanduser() for name in names}
        texts = [
            Text(name, _key("file", os.path.relpath(path.resolve(), home)), partial(read_document, path))
            for name, path in paths.items()
        ]
    if not texts:
        raise InputError("There are no documents to read.")
    return texts


def _key(*parts: str) -> str:
    return "d" + fingerprint(*parts)[:12]  # the letter keeps a table from taking it for a number


def _given(name: str, text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{name} has no text.")
    return composed(text)
