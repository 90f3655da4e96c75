"""Commands that look at a graph: describe, embed, similar and search."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from graphwright import api
from graphwright.cli.app import command
from graphwright.cli.options import EncoderOptions, Force, GraphOptions, Top
from graphwright.errors import InputError
from graphwright.files import atomic_path, check_writable
from graphwright.formats.source import read_text, split_lines
from graphwright.operations.base import Result


@command
def describe(source: GraphOptions) -> Result:
    """Count nodes and links, and list attributes and relations."""
    return api.describe(source.load())


@command
def embed(
    source: GraphOptions,
    encoder: EncoderOptions,
    output: Annotated[Path | None, Option(metavar="OUT.npz", help="Save `ids` and `vectors` for NumPy.")] = None,
    force: Force = False,
) -> Result:
    """Compute a vector for each node's text."""
    if output:
        check_writable(output, force)
    result = api.embed(source.load(), **encoder.settings())
    if output:
        with atomic_path(output) as scratch, scratch.open("wb") as file:
            np.savez(file, ids=np.array([str(node) for node in result.ids]), vectors=result.vectors)
    return result


@command
def similar(
    source: GraphOptions,
    node: Annotated[str, Argument(help="A node's id or name.")],
    encoder: EncoderOptions,
    top: Top = 10,
) -> Result:
    """Find the nodes most like a node."""
    return api.similar(source.load(), node, top, **encoder.settings())


@command
def search(
    source: GraphOptions,
    encoder: EncoderOptions,
    query: Annotated[str | None, Argument(metavar="[TEXT]", help="What to look for.")] = None,
    queries: Annotated[Path | None, Option(metavar="FILE", help="A file with one text a line.")] = None,
    top: Top = 10,
) -> Result:
    """Find the nodes that match a description."""
    if (query is None) == (queries is None):
        raise InputError("Give either a text to search for or --queries.")
    return api.search(
        source.load(), dict(split_lines(read_text(queries))) if queries else str(query), top, **encoder.settings()
    )
