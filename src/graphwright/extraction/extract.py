"""Extracting facts from documents into a graph, a passage at a time."""

import json
from base64 import urlsafe_b64encode
from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from cryptography.fernet import Fernet
from pydantic import Field

from graphwright.cluster import Cluster
from graphwright.concurrency import Requests, in_order
from graphwright.errors import EmptyError, InputError, ReplyError
from graphwright.extraction.building import Builder
from graphwright.extraction.catalogue import GONE, OUTDATED, Catalogue, document_of
from graphwright.extraction.guide import Guide, Worked
from graphwright.extraction.passages import Passage, passages_of
from graphwright.extraction.reading import TEMPLATE, VERSION, Fact, Reader
from graphwright.extraction.texts import Documents, folders_in, home_of, texts_of
from graphwright.files import fingerprint
from graphwright.graph.journal import DocumentRead
from graphwright.graph.standing import standing
from graphwright.models.cache import BlobCache
from graphwright.models.chat.choose import runs_in_process
from graphwright.models.chosen import Models
from graphwright.operations.base import Arguments, Node, Result
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace
from graphwright.progress import note, progress
from graphwright.prompts.budget import shorten
from graphwright.prompts.render import source_of

REQUESTS_AT_ONCE = 4
_CORES_A_MODEL = 4  # on a cluster, where each worker holds gigabytes of it


class ExtractArguments(Arguments):
    text: str = Field(min_length=1, max_length=100_000, description="The text to take facts from.")
    document: str | None = Field(None, description="What to cite it as. The same name again replaces its facts.")
    relations: list[str] = Field([], description="The only relations to look for. Leave out for any.")


class Triple(Result):
    source: str
    relation: str | None
    target: str
    document: str
    quote: str
    source_id: Node
    target_id: Node


class Skipped(Result):
    document: str
    cause: str


class Extraction(Result):
    triples: list[Triple]
    read: int
    unchanged: int
    skipped: list[Skipped]
    tokens: int
    steps: list[int] = Field(exclude=True)  # of the history
    graph: Any = Field(exclude=True, repr=False)


@operation("extract_facts", "Add the facts that a text states, cited as `document`.", "destroys")
def extract_text(workspace: Workspace, arguments: ExtractArguments) -> Extraction:
    name = arguments.document or f"text {fingerprint(arguments.text)[:6]}"
    result = extract(workspace, {name: arguments.text}, arguments.relations, in_part=False)
    if result.skipped:
        raise InputError(result.skipped[0].cause)
    return result


def extract(
    workspace: Workspace,
    given: Documents,
    relations: Sequence[str] = (),
    examples: Sequence[Worked] = (),
    workers: int = REQUESTS_AT_ONCE,
    in_part: bool = True,
    kinds: Sequence[str] = (),
) -> Extraction:
    """With `in_part`, a new document gives the facts of its other passages where the model fails on some."""
    if workers < 1:
        raise InputError("There must be at least one worker.")
    if not workspace.graph.directed:
        raise InputError("Facts have a direction, so they can be added only to a directed graph.")
    job = _Job(workspace, Guide(relations, examples, workspace.models.embedder, kinds))
    builder = Builder(workspace, not job.guide.relations)
    documents, waiting, gone, skipped = _survey(given, workspace, builder, job.key)
    unchanged, everything = len(documents) - len(waiting), [passage for _, passages in waiting for passage in passages]
    for document in gone:
        builder.add(document, [])
        note(f"{document.name} is gone or empty, so its facts were removed. `undo` brings them back.")
    with closing(job.read_all(everything, workers)) as readings:
        for document, passages in waiting:
            results = [next(readings) for _ in passages]
            facts = [fact for each in results if isinstance(each, list) for fact in each]
            if cause := _unread(document, passages, results):
                skipped.append(Skipped(document=document.name, cause=cause))
                if not (in_part and facts) or builder.stated_in(document):  # it gives up no facts for a part
                    documents.remove(document)
                    continue
                document = document._replace(version=OUTDATED)
            builder.add(document, facts)
    for each in skipped:
        note(f"Skipped: {each.cause}")
    triples = [
        Triple(
            source=builder.name_of(link.source),
            relation=link.relation,
            target=builder.name_of(link.target),
            document=document.name,
            quote=quote,
            source_id=link.source,
            target_id=link.target,
        )
        for document in documents
        for link, quote in builder.stated_in(document)
    ]
    return Extraction(
        triples=triples,
        read=len(documents) - unchanged,
        unchanged=unchanged,
        skipped=skipped,
        tokens=job.tokens,
        steps=builder.steps,
        graph=workspace.graph,
    )


def withdraw(workspace: Workspace, places: Collection[str]) -> None:
    """Remove the facts of the documents with these names or full paths, in a step for each."""
    latest: dict[str, DocumentRead] = {}
    for each in standing(workspace.graph.storage.steps()):
        if document := document_of(each.step):
            latest.setdefault(document.key, document)
    builder = Builder(workspace, open_relations=False)
    for document in latest.values():
        if document.version != GONE and (document.paths or [document.name])[-1] in places:
            builder.add(document._replace(version=GONE), [])


class _Survey(NamedTuple):
    documents: list[DocumentRead]
    waiting: list[tuple[DocumentRead, list[Passage]]]  # those of them that are new or changed
    gone: list[DocumentRead]
    skipped: list[Skipped]


def _survey(given: Documents, workspace: Workspace, builder: Builder, reading: str) -> _Survey:
    """`reading` is a key for how the documents are read."""
    steps = workspace.graph.storage.steps()
    catalogue = Catalogue(steps, home_of(workspace.graph), lambda each: [quote for _, quote in builder.stated_in(each)])
    texts, found = texts_of(given, workspace.graph), _Survey([], [], [], [])
    met = catalogue.meet(texts)
    for text in texts:
        known = met.get(text.key)
        try:
            content = text.read()
        except InputError as error:
            if not known or not isinstance(error, EmptyError):
                found.skipped.append(Skipped(document=text.name, cause=str(error)))
            elif known.version != GONE:
                found.gone.append(known._replace(version=GONE))
            continue
        version = fingerprint(content, reading)[:12]
        is_unchanged = known is not None and known.version == version
        known = known or catalogue.claim(text, content, version)
        document = DocumentRead(text.name, known.key if known else catalogue.unused_key(text), version, text.paths)
        found.documents.append(document)
        if not is_unchanged:
            found.waiting.append((document, list(passages_of(content))))
    found.gone.extend(each._replace(version=GONE) for each in catalogue.gone_from(folders_in(given)))
    if not texts and not found.gone:
        raise InputError("There are no documents to read.")
    return found


def _unread(document: DocumentRead, passages: list[Passage], results: list[list[Fact] | ReplyError]) -> str | None:
    """Which of its passages the model failed on, and why, if any."""
    failed = [(passage, each) for passage, each in zip(passages, results, strict=True) if isinstance(each, ReplyError)]
    if not failed:
        return None
    passage, error = failed[0]
    if len(failed) == len(passages):
        return f"{document.name}: {error}"
    return f"{document.name}, {len(failed)} of {len(passages)} passages, first “{shorten(passage.text, 12)}”: {error}"


class _Job:
    """Each passage's facts are cached as soon as they arrive, so that an interruption loses only those in hand."""

    def __init__(self, workspace: Workspace, guide: Guide) -> None:
        self._models, self.guide, self.tokens = workspace.models, guide, 0
        self.key = fingerprint(workspace.models.chat_name, guide.key, source_of(TEMPLATE), VERSION)

    def read_all(self, passages: Sequence[Passage], workers: int) -> Generator[list[Fact] | ReplyError]:
        """In order, though several are asked for at once."""
        keys = [fingerprint(repr(passage)) for passage in passages]
        with (
            BlobCache("facts", self.key, self._models.cache) as cache,
            progress("Reading", len(passages), "passages") as bar,
        ):
            known = cache.get(keys)
            new = [passage for key, passage in zip(keys, passages, strict=True) if key not in known]
            with closing(in_order(_Reading(self._models, self.guide), new, self._workers(workers))) as fresh:
                for key, passage in zip(keys, passages, strict=True):
                    if key in known:
                        stored = json.loads(_seal(passage).decrypt(known[key]))
                        facts: list[Fact] | ReplyError = [Fact(*each) for each in stored]
                    else:
                        facts, tokens = next(fresh)
                        self.tokens += tokens
                        if isinstance(facts, list):
                            cache.put({key: _seal(passage).encrypt(json.dumps(facts).encode())})
                    bar.set_postfix_str(f"{self.tokens:,} tokens", refresh=False)
                    bar.update()
                    yield facts

    def _workers(self, requests: int) -> int | Requests | Cluster:
        in_process, cluster = runs_in_process(self._models.model, self._models.base_url), self._models.cluster
        if cluster:
            return replace(cluster, cores=_CORES_A_MODEL if in_process else 1)
        return 1 if in_process or requests == 1 else Requests(requests)


def _seal(passage: Passage) -> Fernet:
    """The cache outlives a store, so only who has the passage can read its facts there."""
    return Fernet(urlsafe_b64encode(fingerprint("seal", repr(passage)).encode()))


@dataclass
class _Reading:
    """Gives a passage's facts and their cost in tokens. The model is loaded wherever this is called."""

    models: Models
    guide: Guide

    def __call__(self, passage: Passage) -> tuple[list[Fact] | ReplyError, int]:
        try:
            return self._reader.read(passage)
        except ReplyError as error:
            return error, 0

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.models.chat_model, self.guide)
