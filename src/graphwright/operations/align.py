"""Training an aligner."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from graphwright.errors import InputError
from graphwright.graph.selection import column_named
from graphwright.graph.values import readable
from graphwright.learning.classes.labels import read_labels, without_labels
from graphwright.models.hub import fetch
from graphwright.models.runtimes import import_extra
from graphwright.operations.base import Arguments, Result
from graphwright.operations.limits import ALIGNING
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace


class AlignArguments(Arguments):
    method: Literal["latent", "prediction"]
    label: str | None = None

    @model_validator(mode="after")
    def _a_label(self) -> Self:
        if (self.method == "prediction") != (self.label is not None):
            raise ValueError("The method prediction needs a label, and latent takes none")
        return self


class TrainingArguments(AlignArguments):
    fine_tune: str | None = None
    rounds: int | None = Field(None, ge=1)


class Alignment(Result):
    method: str
    embedding_model: str
    fine_tuned: str | None
    held_out: int
    figures: dict[str, float]  # on those; empty if the graph is too small to hold any out
    rounds: list[dict[str, float]]
    best_round: int
    aligner: Any = Field(exclude=True, repr=False)


@operation("train_aligner", "Align a text model and a GNN. Slow.")
def train_aligner(workspace: Workspace, arguments: AlignArguments) -> Alignment:
    """From here on, this workspace's other operations use the aligner."""
    result = align(workspace, TrainingArguments(**dict(arguments)))
    workspace.keep_aligner(result.aligner)
    return result


@operation("align", "Train an aligner, and return it.")
def align(workspace: Workspace, arguments: TrainingArguments) -> Alignment:
    graph, labels, column = workspace.graph.snapshot(), None, None
    ALIGNING.check(graph)
    if arguments.label:
        column = column_named(graph.nodes.columns, arguments.label, "node")
        graph, labels = without_labels(graph, column), read_labels(graph.nodes, column)
        if len(labels.classes) < 2:
            raise InputError(
                f"Aligning by prediction needs labels of at least two classes, and {column} has {len(labels.classes)}."
            )
    elif not len(graph.trusted_links):
        raise InputError(
            "The graph has no links, so there is nothing to align its texts with. Search needs no aligner."
        )
    import_extra("torch_geometric", "An aligner")
    vectors = workspace.vectors(graph)
    from graphwright.learning.align import latent, prediction
    from graphwright.learning.align.aligner import Settings
    from graphwright.learning.align.inputs import Scaler
    from graphwright.learning.align.training import Job, best_round

    scaler, embedder = Scaler.fit(graph.nodes, vectors), workspace.embedder
    about: dict[str, Any] = {
        "method": arguments.method,
        "embedding_model": embedder.name,
        "fine_tuned": arguments.fine_tune,
    }
    classes = readable(labels.classes) if labels else []
    settings = Settings(
        **about, dimensions=vectors.shape[1], features=dict(scaler.widths), label=column, classes=classes
    )
    files = fetch(arguments.fine_tune) if arguments.fine_tune else None
    job = Job(graph, vectors, embedder, scaler, settings, files, workspace.cache, workspace.seed)
    if labels:
        aligner, rounds, held_out = prediction.train_prediction(job, labels, arguments.rounds or prediction.ROUNDS)
        names = ["text", "gnn", "together"]
        figures = {"accuracy": rounds[best_round(rounds)][2], "text_alone": rounds[0][0], "gnn_alone": rounds[0][1]}
    else:
        aligner, rounds, found = latent.train_latent(job, arguments.rounds or latent.ROUNDS)
        names, figures = ["without_text"], found._asdict() if found else {}
        held_out = int(figures.pop("held_out", 0))
    return Alignment(
        **about,
        held_out=held_out,
        figures={name: round(value, 4) for name, value in figures.items() if held_out},
        rounds=[
            {name: round(value, 4) for name, value in zip(names, each, strict=True) if held_out} for each in rounds
        ],
        best_round=best_round(rounds),
        aligner=aligner,
    )
