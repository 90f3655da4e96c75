"""Extracting facts from documents into a graph, a passage at a time."""

import json
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import Field

from graphwright.cluster import Cluster
from graphwright.concurrency import Requests, in_order
from graphwright.errors import InputError, ReplyError
from graphwright.extraction.building import Builder, Document
from graphwright.extraction.guide import Guide, Worked
from graphwright.extraction.passages import Passage, passages_of
from graphwright.extraction.reading import TEMPLATE, VERSION, Fact, Reader
from graphwright.extraction.texts import Text, texts_of
from graphwright.files import fingerprint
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
_IN_PART = "part"  # no text has this version, so the next run asks again for what is missing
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
    texts = texts_of({name: arguments.text}, workspace.graph)
    result = extract(workspace, texts, arguments.relations, in_part=False)
    if result.skipped:
        raise InputError(result.skipped[0].cause)
    return result


def extract(
    workspace: Workspace,
    texts: Sequence[Text],
    relations: Sequence[str] = (),
    examples: Sequence[Worked] = (),
    workers: int = REQUESTS_AT_ONCE,
    in_part: bool = True,
) -> Extraction:
    """With `in_part`, a new document gives the facts of its other passages where the model fails on some."""
    if workers < 1:
        raise InputError("There must be at least one worker.")
    if not workspace.graph.directed:
        raise InputError("Facts have a direction, so they can be added only to a directed graph.")
    job = _Job(workspace, Guide(relations, examples, workspace.models.embedder))
    builder = Builder(workspace, not job.guide.relations)
    documents: list[Document] = []
    waiting: list[tuple[Document, list[Passage]]] = []
    skipped: list[Skipped] = []
    for text in {text.key: text for text in texts}.values():
        try:
            content = text.read()
        except InputError as error:
            skipped.append(Skipped(document=text.name, cause=str(error)))
            continue
        documents.append(document := Document(text.name, text.key, fingerprint(content, job.key)[:12]))
        waiting += [] if builder.has(document) else [(document, list(passages_of(content)))]
    unchanged, everything = len(documents) - len(waiting), [passage for _, passages in waiting for passage in passages]
    with closing(job.read_all(everything, workers)) as readings:
        for document, passages in waiting:
            results = [next(readings) for _ in passages]
            facts = [fact for each in results if isinstance(each, list) for fact in each]
            if cause := _unread(document, passages, results):
                skipped.append(Skipped(document=document.name, cause=cause))
                if not (in_part and facts) or builder.stated_in(document):  # it gives up no facts for a part
                    documents.remove(document)
                    continue
                document = document._replace(version=_IN_PART)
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


def _unread(document: Document, passages: list[Passage], results: list[list[Fact] | ReplyError]) -> str | None:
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
                for key in keys:
                    if key in known:
                        facts: list[Fact] | ReplyError = [Fact(*each) for each in json.loads(known[key])]
                    else:
                        facts, tokens = next(fresh)
                        self.tokens += tokens
                        cache.put({key: json.dumps(facts).encode()} if isinstance(facts, list) else {})
                    bar.set_postfix_str(f"{self.tokens:,} tokens", refresh=False)
                    bar.update()
                    yield facts

    def _workers(self, requests: int) -> int | Requests | Cluster:
        in_process, cluster = runs_in_process(self._models.model, self._models.base_url), self._models.cluster
        if cluster:
            return replace(cluster, cores=_CORES_A_MODEL if in_process else 1)
        return 1 if in_process or requests == 1 else Requests(requests)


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
