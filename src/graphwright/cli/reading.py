"""Commands that look at a graph: describe, query, embed, similar and search."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from graphwright import api
from graphwright.cli.app import command
from graphwright.cli.options import AlignerPath, Destination, EncoderOptions, Force, GraphOptions, SpaceOptions, Top
from graphwright.errors import InputError
from graphwright.files import atomic_path, check_writable
from graphwright.formats.source import read_text, split_lines
from graphwright.operations.base import MOST_RESULTS, Result
from graphwright.operations.query import GIGABYTES, SECONDS
from graphwright.operations.vectors import BY_HELP, By


@command
def describe(source: GraphOptions) -> Result:
    """Count nodes and links, and list attributes and relations."""
    return api.describe(source.load())


@command
def query(
    source: GraphOptions,
    sql: Annotated[str, Argument(help="One SELECT, or SHOW TABLES.")],
    encoder: EncoderOptions,
    output: Annotated[Path | None, Option(metavar="TABLE", help="Also write them as .csv, .tsv or .xlsx.")] = None,
    force: Force = False,
    timeout: Annotated[float, Option(metavar="SECONDS", help="When to stop the query.")] = SECONDS,
    max_rows: Annotated[int, Option(metavar="N", help="The most rows that a query may give.")] = MOST_RESULTS,
    memory: Annotated[float, Option(metavar="GB", help="The most memory that a query may take.")] = GIGABYTES,
) -> Result:
    """Run a SQL query on the graph's tables."""
    from graphwright.queries.engine import start_engine

    start_engine()
    limits: dict[str, Any] = {"timeout": timeout, "max_rows": max_rows, "memory": memory}
    return api.query(source.load(), sql, output=output, force=force, **limits, **encoder.settings())


@command
def embed(
    source: GraphOptions,
    encoder: EncoderOptions,
    space: SpaceOptions,
    destination: Destination,
    by: Annotated[By, Option(help=BY_HELP)] = "text",
    attribute: Annotated[str | None, Option(metavar="NAME", help="Write each vector to this node attribute.")] = None,
) -> Result:
    """Compute a vector for each node. Without --attribute, --output saves `ids` and `vectors` for NumPy."""
    asked: dict[str, Any] = {"by": by, **asdict(space), **encoder.settings()}
    if attribute is not None:
        if not destination.writes:
            raise InputError("Say where the graph with the vectors goes, with --output or --apply.")
        with destination.editing(source) as graph:
            return api.embed(graph, attribute=attribute, **asked)
    if destination.apply:
        raise InputError("Name the attribute to write the vectors to, with --attribute.")
    if destination.output:
        if destination.output.suffix.lower() != ".npz":
            raise InputError("Vectors alone are saved as .npz. For a graph with its vectors, add --attribute NAME.")
        check_writable(destination.output, destination.force)
    result = api.embed(source.load(), **asked)
    if destination.output:
        with atomic_path(destination.output) as scratch, scratch.open("wb") as file:
            np.savez(file, ids=np.array([str(node) for node in result.ids]), vectors=result.vectors)
    return result


@command
def similar(
    source: GraphOptions,
    node: Annotated[str, Argument(help="A node's id or name.")],
    encoder: EncoderOptions,
    space: SpaceOptions,
    top: Top = 10,
    by: Annotated[By, Option(help=BY_HELP)] = "both",
    kind: Annotated[
        str | None, Option("--kind", metavar="KIND", help="The matches' kind, or any. Else the node's own.")
    ] = None,
) -> Result:
    """Find the nodes most like a node."""
    return api.similar(source.load(), node, top, kind=kind, by=by, **asdict(space), **encoder.settings())


@command
def search(
    source: GraphOptions,
    encoder: EncoderOptions,
    query: Annotated[str | None, Argument(metavar="[TEXT]", help="What to look for.")] = None,
    queries: Annotated[Path | None, Option(metavar="FILE", help="A file with one text a line.")] = None,
    top: Top = 10,
    document: Annotated[
        list[str] | None, Option(metavar="PATH", help="Only passages of this indexed file or folder. Repeatable.")
    ] = None,
    aligner: AlignerPath = None,
) -> Result:
    """Find the nodes, or the passages of indexed documents, that match a description."""
    if (query is None) == (queries is None):
        raise InputError("Give either a text to search for or --queries.")
    return api.search(
        source.load(),
        dict(split_lines(read_text(queries))) if queries else str(query),
        top,
        documents=document or (),
        aligner=aligner,
        **encoder.settings(),
    )
