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
    top: Annotated[int | None, Option(metavar="K", min=1, help="Add the best K, however unlikely.")] = None,
    min_confidence: Annotated[
        float | None, Option(metavar="P", help="Add only links that are this likely. Without --top it is 0.5.")
    ] = None,
    node: NodeOption = None,
) -> Result:
    """Add the missing links that are likelier than not, with a language model where it helps."""
    with destination.editing(source) as graph:
        result = api.complete(
            graph,
            top,
            min_confidence=min_confidence,
            node=node,
            model=chat.model,
            base_url=chat.base_url,
            apply=destination.writes,
            **limits.limits(),
            **ranker.settings(),
        )
    from graphwright.cli.completion_report import CompletionReport

    return CompletionReport(**dict(result), output=destination.output and str(destination.output))
