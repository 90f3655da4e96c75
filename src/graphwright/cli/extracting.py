"""Commands that build a graph from documents and clean it: index, extract and duplicates."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from graphwright import api
from graphwright.cli.app import command, print_result
from graphwright.cli.options import EncoderOptions, Force, GraphOptions, ModelOptions, lines_in
from graphwright.errors import GraphwrightError, InputError
from graphwright.formats.opening import open_store
from graphwright.formats.registry import check_output, is_store
from graphwright.graph.graph import Graph
from graphwright.operations.base import Result


@command
def index(
    output: Annotated[Path, Option(metavar="STORE", help="The .gw store to make, or to bring up to date.")],
    encoder: EncoderOptions,
    documents: Annotated[
        list[str] | None, Argument(metavar="DOCUMENT...", help="Text, Markdown, HTML, PDF, Word, or folders.")
    ] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="PATH", help="An indexed file or folder to take out. Repeatable.")
    ] = None,
    as_json: bool = False,
) -> None:
    """Make documents ready for search, ask and chat, with no language model."""
    if not is_store(output):
        raise InputError(f"--output must be a store, such as {output.with_suffix('.gw')}.")
    with _adding_to(output) as graph:
        result = api.index(documents or (), graph, remove=remove or (), **encoder.settings())
    from graphwright.tools import extraction_lines  # noqa: F401  (it registers a wording)

    print_result(result, as_json)
    if result.skipped:
        raise Exit(1)


@contextmanager
def _adding_to(store: Path) -> Iterator[Graph]:
    """A store that is made here is removed again if nothing gets into it."""
    if is_new := not store.exists():
        api.save(Graph(), store)
    graph = open_store(store)
    try:
        yield graph
    except GraphwrightError:
        if is_new and not graph.last_step():
            store.unlink()
        raise


@command
def extract(
    documents: Annotated[
        list[str], Argument(metavar="DOCUMENT...", help="Text, Markdown, HTML, PDF, Word, or folders.")
    ],
    chat: ModelOptions,
    encoder: EncoderOptions,
    relations: Annotated[Path | None, Option(metavar="FILE", help="The relations to look for, one a line.")] = None,
    kinds: Annotated[Path | None, Option(metavar="FILE", help="Your own kinds of entity, one a line.")] = None,
    examples: Annotated[Path | None, Option(metavar="JSONL", help="Texts with their triples, one a line.")] = None,
    output: Annotated[Path | None, Option(metavar="OUT", help="A graph file to write, or a store to add to.")] = None,
    workers: Annotated[int, Option(metavar="N", min=1, max=64, help="Requests to a server at once.")] = 4,
    force: Force = False,
    as_json: bool = False,
) -> None:
    """Build a graph from documents, with a quote for every link."""
    allowed, own_kinds = lines_in(relations), lines_in(kinds)
    graph = Graph()
    if output and is_store(output):
        if not output.exists():
            api.save(graph, output)
        graph = open_store(output)
    elif output:
        check_output(output, force)
    result = api.extract(
        documents,
        graph,
        relations=allowed,
        kinds=own_kinds,
        examples=examples or (),
        workers=workers,
        model=chat.model,
        base_url=chat.base_url,
        **encoder.settings(),
    )
    if output and not is_store(output):
        api.save(graph, output, force=force)
    from graphwright.tools import extraction_lines  # noqa: F401  (it registers a wording)

    print_result(result, as_json)
    if result.skipped:
        raise Exit(1)


@command
def duplicates(
    source: GraphOptions, top: Annotated[int, Option(metavar="K", min=1, help="How many pairs to list.")] = 20
) -> Result:
    """List pairs of nodes that may be the same, with the evidence."""
    return api.duplicates(source.load(), top)
