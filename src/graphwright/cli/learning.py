"""Commands that learn from text and structure together: align and classify."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from graphwright import api
from graphwright.cli.app import command
from graphwright.cli.options import AlignerPath, Destination, Force, GraphOptions, ModelOptions, RankerOptions, lines_in
from graphwright.errors import InputError
from graphwright.operations.base import Result
from graphwright.operations.classify import Method

Label = Annotated[str | None, Option(metavar="COLUMN", help="The attribute that holds the known labels.")]


@command
def align(
    source: GraphOptions,
    learner: RankerOptions,
    output: Annotated[Path, Option(metavar="FOLDER", help="Where to save the aligner.")],
    method: Annotated[Literal["latent", "prediction"], Option(help="For search, or for classifying.")] = "latent",
    label: Label = None,
    fine_tune: Annotated[str | None, Option(metavar="MODEL", help="Train this whole encoder, such as BERT.")] = None,
    rounds: Annotated[int | None, Option(metavar="N", min=1, help="The most rounds to train for.")] = None,
    force: Force = False,
) -> Result:
    """Train a text model and a GNN to agree."""
    return api.align(
        source.load(),
        method,
        label=label,
        output=output,
        fine_tune=fine_tune,
        rounds=rounds,
        force=force,
        **learner.settings(),
    )


@command
def classify(
    source: GraphOptions,
    learner: RankerOptions,
    chat: ModelOptions,
    destination: Destination,
    label: Label = None,
    classes: Annotated[Path | None, Option(metavar="FILE", help="A class on each line: `name: description`.")] = None,
    method: Annotated[Method, Option(help="What to go by.")] = "auto",
    kind: Annotated[
        str | None, Option("--kind", metavar="KIND", help="Label this kind, or any. Else the kinds with examples.")
    ] = None,
    describe: Annotated[bool, Option("--describe", help="Have the language model describe the classes.")] = False,
    aligner: AlignerPath = None,
) -> Result:
    """Label the nodes that have no label, from examples or from the classes' names."""
    listed = lines_in(classes)
    if classes and not listed:
        raise InputError(f"{classes} lists no classes.")
    with destination.editing(source) as graph:
        return api.classify(
            graph,
            label,
            classes=listed,
            method=method,
            kind=kind,
            describe=describe,
            aligner=aligner,
            apply=destination.writes,
            model=chat.model,
            base_url=chat.base_url,
            **learner.settings(),
        )
