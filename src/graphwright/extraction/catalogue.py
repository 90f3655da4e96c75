"""The documents that a graph has facts from, and knowing each again after it is changed, renamed or moved."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from graphwright.extraction.texts import Text, key_for, paths_of, places_of, unused_key
from graphwright.graph.citations import sources_of
from graphwright.graph.journal import DocumentRead, Step
from graphwright.graph.standing import standing
from graphwright.graph.text_safety import one_line

ACTION = "extract"
GONE = ""  # the version of a document that is deleted or empty
OUTDATED = "part"  # no text has this version, so the next run reads the document again


def document_of(step: Step) -> DocumentRead | None:
    """In store format 2, only the step's reason tells it."""
    name, _, marks = step.reason.rpartition(" #")
    if step.document or not step.origin.endswith(ACTION) or marks.count("/") != 1:
        return step.document
    key, version = marks.split("/")
    return DocumentRead(name, key, version)


def _restores_facts(undo: Step) -> bool:
    return any(each.before is None and sources_of(each.after or {}) for each in undo.changes)


class Catalogue:
    """`home` is the folder of the store, and `quotes` gives what the graph cites from a document."""

    def __init__(self, newest_first: Iterable[Step], home: Path, quotes: Callable[[DocumentRead], list[str]]) -> None:
        self._home, self._quotes = home, quotes
        self._known: dict[str, DocumentRead] = {}
        steps = list(newest_first)
        restored = [range(each.undoes, each.number) for each in steps if each.undoes and _restores_facts(each)]
        for step in (each.step for each in standing(steps)):
            if (document := document_of(step)) and document.key not in self._known:
                # It was read while a correction stood that has been undone since.
                is_outdated = document.version != GONE and any(step.number in span for span in restored)
                self._known[document.key] = self._with_paths(
                    document._replace(version=OUTDATED) if is_outdated else document
                )
        self._unmet = {key: each for key, each in self._known.items() if each.version != GONE}
        self._by_path = {path: each for each in reversed(self._known.values()) for path in each.paths}
        self._lost: dict[str, DocumentRead] = {}

    def meet(self, texts: Sequence[Text]) -> dict[str, DocumentRead]:
        """Those that are where they were, by the keys of the texts. Any other file that no longer exists is lost."""
        met, taken = {}, set()
        for text in texts:
            by_key = self._known.get(text.key)
            by_path = next((self._by_path[path] for path in reversed(text.paths) if path in self._by_path), None)
            known = by_path or (by_key if by_key and not by_key.paths else None)
            if known and known.key not in taken:
                met[text.key] = known
                taken.add(known.key)
                self._unmet.pop(known.key, None)
        self._lost = {key: each for key, each in self._unmet.items() if self._is_lost(each)}
        return met

    def claim(self, text: Text, content: str, version: str) -> DocumentRead | None:
        """The lost document that a new file is, by its text or most of its quotes. Without a path, its name will do."""
        if not text.paths or not self._lost:
            return None
        flat = one_line(content)

        def likeness(document: DocumentRead) -> float:
            quotes = self._quotes(document)
            shared = len([quote for quote in quotes if one_line(quote) in flat]) / max(len(quotes), 1)
            return (
                2
                if document.version == version
                else max(shared, 0.5 if document.name == text.name and not document.paths else 0)
            )

        best = max(self._lost.values(), key=likeness)
        return self._lost.pop(best.key) if likeness(best) >= 0.5 else None

    def unused_key(self, text: Text) -> str:
        return unused_key(text, self._known)

    def gone_from(self, folders: Sequence[Path]) -> list[DocumentRead]:
        return [
            each
            for each in self._lost.values()
            if any(place.is_relative_to(folder.resolve()) for place in self._places(each) for folder in folders)
        ]

    def _is_lost(self, document: DocumentRead) -> bool:
        is_a_file = document.key != key_for("text", document.name)
        return is_a_file and not any(place.exists() for place in self._places(document))

    def _places(self, document: DocumentRead) -> list[Path]:
        return places_of(document.paths or [str(Path(document.name).absolute())], self._home)

    def _with_paths(self, document: DocumentRead) -> DocumentRead:
        """Store format 2 has only the name as it was typed. If that leads to the same key, it leads to the file."""
        if document.paths or document.key == key_for("text", document.name):
            return document._replace(paths=tuple(document.paths))
        paths = paths_of(Path(document.name).expanduser(), self._home)
        is_its_own = key_for("file", paths[0]) == document.key or Path(paths[1]).exists()
        return document._replace(paths=paths if is_its_own else ())
