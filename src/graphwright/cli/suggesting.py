"""Commands about missing links: suggest and evaluate."""

from pathlib import Path
from typing import Annotated

from typer import Option

from graphwright import api
from graphwright.cli.app import command
from graphwright.cli.options import (
    Force,
    GraphOptions,
    LimitOptions,
    NodeOption,
    RankerOptions,
    Top,
)
from graphwright.operations.base import Result
from graphwright.operations.spreadsheets import check_table
from graphwright.tools import evaluation_lines  # noqa: F401  (it registers a wording)


@command
def suggest(
    source: GraphOptions,
    limits: LimitOptions,
    ranker: RankerOptions,
    top: Top = 10,
    node: NodeOption = None,
    queries: Annotated[
        Path | None, Option(metavar="CSV", help="Rows of source, target, relation with one blank.")
    ] = None,
    between: Annotated[
        tuple[str, str] | None,
        Option(metavar="KIND KIND", help="Only pairs of these kinds: linked, joined by records, or neither."),
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Give the evidence for each link.")] = False,
    output: Annotated[Path | None, Option(metavar="TABLE", help="Also write them as .csv, .tsv or .xlsx.")] = None,
    force: Force = False,
) -> Result:
    """List the likeliest missing links."""
    if output:
        check_table(output, force)
    asked = None
    if queries:
        from graphwright.formats.tables.queries import read_queries

        asked = read_queries(queries)
    result = api.suggest_links(
        source.load(),
        top,
        node=node,
        queries=asked,
        between=between,
        explain=explain,
        **limits.limits(),
        **ranker.settings(),
    )
    if output:
        api.save_links(result, output, force=force)
    return result


@command
def evaluate(
    source: GraphOptions,
    ranker: RankerOptions,
    date: Annotated[str | None, Option(metavar="COLUMN", help="Hide the latest links by this attribute.")] = None,
    between: Annotated[
        tuple[str, str] | None,
        Option(metavar="KIND KIND", help="Only links of these kinds, direct or through records such as orders."),
    ] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Also draw the result, as .png or .svg.")] = None,
    force: Force = False,
) -> Result:
    """Hide a tenth of the links, and see how well the ranker and the usual methods find them."""
    from graphwright.drawing.files import check_plot, save_plot

    if plot:
        check_plot(plot, force)
    result = api.evaluate(source.load(), date=date, between=between, **ranker.settings())
    if plot:
        save_plot(result, plot)
    return result
