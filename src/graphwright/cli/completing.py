"""The command that adds missing links."""

from typing import Annotated

from typer import Option

from graphwright import api
from graphwright.cli.app import command
from graphwright.cli.options import (
    Destination,
    GraphOptions,
    LimitOptions,
    ModelOptions,
    NodeOption,
    RankerOptions,
)
from graphwright.operations.base import Result


@command
def complete(
    source: GraphOptions,
    chat: ModelOptions,
    destination: Destination,
    limits: LimitOptions,
    ranker: RankerOptions,
    top: Annotated[int, Option(metavar="K", min=1, help="How many links to add at most.")] = 5,
    node: NodeOption = None,
) -> Result:
    """Have a language model review the likeliest missing links, and add those that pass."""
    with destination.editing(source) as graph:
        result = api.complete(
            graph,
            top,
            node=node,
            model=chat.model,
            base_url=chat.base_url,
            apply=destination.writes,
            **limits.limits(),
            **ranker.settings(),
        )
    from graphwright.cli.completion_report import CompletionReport

    return CompletionReport(**dict(result), output=destination.output and str(destination.output))
