"""Commands about missing links: suggest and complete."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from graphwright import api
from graphwright.cli.app import command
from graphwright.cli.options import Force, GraphOptions, ModelOptions, NodeOption, RankerOptions, Top
from graphwright.errors import InputError
from graphwright.formats.registry import check_output
from graphwright.formats.store import Store
from graphwright.graph.text_safety import one_line
from graphwright.operations.base import Result
from graphwright.tools.lines import Lines, arrow, counted, lines_of

if TYPE_CHECKING:
    from graphwright.agent.complete import Completion


@command
def suggest(
    source: GraphOptions,
    ranker: RankerOptions,
    top: Top = 10,
    node: NodeOption = None,
    queries: Annotated[
        Path | None, Option(metavar="CSV", help="Rows of source, target, relation with one end blank.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Give the evidence for each link.")] = False,
) -> Result:
    """List the likeliest missing links."""
    asked = None
    if queries:
        from graphwright.formats.tables.queries import read_queries

        asked = read_queries(queries)
    return api.suggest_links(source.load(), top, node=node, queries=asked, explain=explain, **ranker.settings())


@command
def complete(
    source: GraphOptions,
    chat: ModelOptions,
    ranker: RankerOptions,
    top: Annotated[int, Option(metavar="K", min=1, help="How many links to add at most.")] = 5,
    node: NodeOption = None,
    output: Annotated[Path | None, Option(metavar="OUT", help="Write a copy of the graph with the new links.")] = None,
    apply: Annotated[bool, Option("--apply", help="Add the links to the store, as one step.")] = False,
    force: Force = False,
) -> Result:
    """Have a language model review the likeliest missing links, and add those that pass."""
    if output:
        check_output(output, force)
    if apply and output:
        raise InputError("Give --output or --apply, not both.")
    graph = source.load()
    if apply and not isinstance(graph.storage, Store):
        raise InputError("--apply edits a .gw store, in its own direction. Make one with `convert`, or use --output.")
    if output:
        if isinstance(graph.storage, Store) and output.exists() and output.samefile(graph.storage.path):
            raise InputError("To add the links to this store, use --apply.")
        graph = graph.copy()
    result = api.complete(
        graph,
        top,
        node=node,
        model=chat.model,
        base_url=chat.base_url,
        apply=apply or bool(output),
        **ranker.settings(),
    )
    if output:
        api.save(graph, output, force=force)
    lines_of.register(type(result), lambda result: _completion_lines(result, output))
    return result


def _completion_lines(result: "Completion", output: Path | None) -> Lines:
    entries = [f"{link.confidence:.2f}  {arrow(link)}\n      {one_line(link.reason)}" for link in result.added]
    if result.rejected:
        entries += ["Rejected:", *(f"      {arrow(link)}: {one_line(link.reason)}" for link in result.rejected)]
    trust = result.trust
    if trust.measured:
        say = "so it counts in the confidences" if trust.weight else "which may be chance, so the ranker's order stands"
        standing = f"On {trust.reviews} test links its verdict had an AUC of {trust.auc:.2f}, {say}."
    else:
        standing = "Its verdict stands unmeasured, because the graph has too few links to test it on."
    entries += ["", f"Reviewed by {result.model}. {standing}", *filter(None, [result.note])]
    stored = (
        "They are in the store; `undo` takes them out."
        if result.applied
        else "Nothing was changed: use --output or --apply."
    )
    entries.append(f"Wrote {output}." if output else stored)
    return Lines(f"Accepted {counted(len(result.added), 'link')}{':' if result.added else '.'}", entries)
