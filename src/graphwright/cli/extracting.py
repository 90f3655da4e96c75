"""Commands that build a graph from documents and clean it: extract and duplicates."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from graphwright import api
from graphwright.cli.app import command, print_result
from graphwright.cli.options import EncoderOptions, Force, GraphOptions, ModelOptions, lines_in
from graphwright.formats.opening import open_store
from graphwright.formats.registry import check_output, is_store
from graphwright.graph.graph import Graph
from graphwright.operations.base import Result


@command
def extract(
    documents: Annotated[
        list[str], Argument(metavar="DOCUMENT...", help="Text, Markdown, HTML, PDF, Word, or folders.")
    ],
    chat: ModelOptions,
    encoder: EncoderOptions,
    relations: Annotated[Path | None, Option(metavar="FILE", help="The relations to look for, one a line.")] = None,
    examples: Annotated[Path | None, Option(metavar="JSONL", help="Texts with their triples, one a line.")] = None,
    output: Annotated[Path | None, Option(metavar="OUT", help="A graph file to write, or a store to add to.")] = None,
    workers: Annotated[int, Option(metavar="N", min=1, max=64, help="Requests to a server at once.")] = 4,
    force: Force = False,
    as_json: bool = False,
) -> None:
    """Build a graph from documents, with a quote for every link."""
    allowed = lines_in(relations)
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
