"""The `gw.` functions. Each takes a `Graph` or a NetworkX graph."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, TypeVar, Unpack

from pydantic import ValidationError

from graphwright.errors import InputError
from graphwright.files import PathLike
from graphwright.formats import pyg
from graphwright.formats.opening import open_graph, save_graph
from graphwright.formats.options import Kinds, ReadOptions
from graphwright.graph.data import NodeId
from graphwright.graph.graph import Graph, as_graph
from graphwright.operations import align as aligning
from graphwright.operations import classify as classifying
from graphwright.operations import describe as describing
from graphwright.operations import evaluate as evaluating
from graphwright.operations import history as journal
from graphwright.operations import link_table, links, review, vectors
from graphwright.operations.base import Arguments, explained
from graphwright.operations.duplicates import Duplicates, DuplicatesArguments, find_duplicates
from graphwright.operations.link_results import NamedLink
from graphwright.operations.proposals import CheckedLinks, check_links
from graphwright.operations.scene import Scene, SceneArguments, scene
from graphwright.operations.workspace import Workspace
from graphwright.progress import note
from graphwright.prompts import graph_text
from graphwright.prompts.arrows import find_arrows
from graphwright.prompts.replies import without_reasoning

if TYPE_CHECKING:
    import pandas as pd

    from graphwright.agent.complete import Completion
    from graphwright.agent.conversation import Answers
    from graphwright.extraction.extract import Extraction
    from graphwright.graph.nx_bridge import NxGraph
    from graphwright.models.chat.choose import ChatChoice
    from graphwright.models.embedding.embedder import EmbeddingChoice

AnyGraph: TypeAlias = "Graph | NxGraph"
AnyAligner: TypeAlias = aligning.Alignment | PathLike | None
Checked = TypeVar("Checked", bound=Arguments)


class Settings(TypedDict, total=False):
    embedding_model: "EmbeddingChoice"
    embedding_base_url: str | None
    cache: bool
    seed: int


def load(
    path: PathLike,
    *,
    directed: bool | None = None,
    name: str | Sequence[str] = (),
    text: str | Sequence[str] = (),
    nodes: PathLike | None = None,
    source: str | None = None,
    target: str | None = None,
    relation: str | None = None,
    kinds: Kinds | None = None,
    encoding: str | None = None,
    mapping: PathLike | None = None,
    save_mapping: PathLike | None = None,
) -> Graph:
    """Read a graph file, a workbook or a folder of tables. Edits to a `.gw` store are kept as they are made."""
    nodes_path, *mappings = (Path(each).expanduser() if each else None for each in (nodes, mapping, save_mapping))
    options = ReadOptions(directed, encoding, nodes_path, source, target, relation, kinds, *mappings)
    return open_graph(Path(path).expanduser(), options, name, text)


def save(graph: AnyGraph, path: PathLike, *, force: bool = False) -> list[str]:
    """Write the format that the extension tells, and return what it could not hold. Only `force` overwrites."""
    left_out = save_graph(as_graph(graph), Path(path).expanduser(), force)
    if left_out:
        note(f"{path} leaves out: {'; '.join(left_out)}.")
    return left_out


def from_pandas(
    edges: "pd.DataFrame",
    nodes: "pd.DataFrame | None" = None,
    *,
    directed: bool | None = None,
    name: str | Sequence[str] = (),
    text: str | Sequence[str] = (),
    source: str | None = None,
    target: str | None = None,
    relation: str | None = None,
    kinds: Kinds | None = None,
) -> Graph:
    """A graph from tables like those that `load` reads. Without an id column, the index of `nodes` holds the ids."""
    from graphwright.formats import frames

    options = ReadOptions(directed, source=source, target=target, relation=relation, kinds=kinds)
    return Graph(frames.from_pandas(edges, nodes, options), name=name, text=text)


def to_pandas(graph: AnyGraph) -> "tuple[pd.DataFrame, pd.DataFrame]":
    """The tables of edges and of nodes."""
    from graphwright.formats import frames

    return frames.to_pandas(as_graph(graph).storage.read())


def from_pyg(data: Any, *, directed: bool | None = None) -> Graph:
    """A graph from a `torch_geometric.data.Data`."""
    return Graph(pyg.from_pyg(data, directed))


def to_pyg(graph: AnyGraph) -> Any:
    """A `torch_geometric.data.Data`, with the ids in `node_id` and link attributes as `edge_NAME`."""
    return pyg.to_pyg(as_graph(graph).storage.read())


def history(graph: AnyGraph, top: int = 20) -> journal.History:
    """The latest edits, newest first."""
    return journal.history(_workspace(graph), _checked(journal.HistoryArguments, top=top))


def undo(graph: AnyGraph, step: int | None = None) -> journal.StepMade:
    """Reverse a step, by default the latest that is still in effect."""
    return journal.undo(_workspace(graph), _checked(journal.UndoArguments, step=step))


def update(graph: Graph, export: AnyGraph, *, reason: str = "") -> journal.Update:
    """Bring `graph` up to date with a newer export, as one step, keeping the edits in its history."""
    return journal.update(_workspace(graph), replace(as_graph(export).storage.read(), directed=graph.directed), reason)


def describe(graph: AnyGraph) -> describing.Description:
    """The graph's size and schema."""
    return describing.describe(_workspace(graph), describing.DescribeArguments())


def embed(
    graph: AnyGraph,
    nodes: Sequence[NodeId] | None = None,
    *,
    by: vectors.By = "text",
    structure_weight: float | None = None,
    aligner: AnyAligner = None,
    attribute: str | None = None,
    **settings: Unpack[Settings],
) -> vectors.Embedding:
    """Unit vectors for the nodes, as `.ids` and `.vectors`. With `attribute`, they are written to the nodes too."""
    workspace, asked = (
        _aligned(_workspace(graph, **settings), aligner),
        {"by": by, "structure_weight": structure_weight},
    )
    if attribute is None:
        return vectors.embed(workspace, _checked(vectors.EmbedArguments, nodes=nodes, **asked))
    return vectors.write_vectors(
        workspace, _checked(vectors.WriteVectorsArguments, nodes=nodes, attribute=attribute, **asked)
    )


def similar(
    graph: AnyGraph,
    node: NodeId,
    top: int = 10,
    *,
    by: vectors.By = "both",
    structure_weight: float | None = None,
    aligner: AnyAligner = None,
    **settings: Unpack[Settings],
) -> vectors.Matches:
    """The nodes that are most like this one."""
    arguments = _checked(vectors.SimilarArguments, node=node, top=top, by=by, structure_weight=structure_weight)
    return vectors.find_similar(_aligned(_workspace(graph, **settings), aligner), arguments)


def search(
    graph: AnyGraph,
    text: str | Sequence[str] | Mapping[int, str],
    top: int = 10,
    *,
    aligner: AnyAligner = None,
    **settings: Unpack[Settings],
) -> vectors.Matches:
    """The nodes that best match a description, or each of several."""
    arguments = _checked(vectors.SearchArguments, texts=_numbered([text] if isinstance(text, str) else text), top=top)
    return vectors.search(_aligned(_workspace(graph, **settings), aligner), arguments)


def align(
    graph: AnyGraph,
    method: str = "latent",
    *,
    label: str | None = None,
    output: PathLike | None = None,
    fine_tune: str | None = None,
    rounds: int | None = None,
    force: bool = False,
    **settings: Unpack[Settings],
) -> aligning.Alignment:
    """Train a text model and a GNN to agree. Give the result, or the folder `output`, to others as `aligner`."""
    from graphwright.learning.align.aligner import check_folder

    arguments = _checked(aligning.TrainingArguments, method=method, label=label, fine_tune=fine_tune, rounds=rounds)
    if folder := None if output is None else Path(output).expanduser():
        check_folder(folder, force)
    result = aligning.align(_workspace(graph, **settings), arguments)
    if folder:
        result.aligner.save(folder, force)
    return result


def classify(
    graph: AnyGraph,
    label: str | None = None,
    *,
    classes: Sequence[str] | Mapping[str, str] = (),
    method: classifying.Method = "auto",
    describe: bool = False,
    aligner: AnyAligner = None,
    apply: bool = False,
    model: "ChatChoice" = None,
    base_url: str | None = None,
    **settings: Unpack[Settings],
) -> classifying.Classification:
    """Predict a label for each node that has none in `label`. With `apply`, write them there as one step."""
    workspace = _aligned(_workspace(graph, model=model, base_url=base_url, **settings), aligner)
    if workspace.aligner:
        if (
            not (trained := workspace.aligner.settings.label)
            or (label or trained).lower() != trained.lower()
            or classes
        ):
            raise InputError(
                "To classify, an aligner must be trained by prediction on this label, and takes no classes."
            )
        label = trained
    listed = [f"{name}\t{text}" for name, text in classes.items()] if isinstance(classes, Mapping) else classes
    if describe:
        from graphwright.agent.describe_classes import describe_classes

        if not listed:
            raise InputError("Give the classes that are to be described.")
        listed = describe_classes(workspace, listed)
    if apply:
        if not label:
            raise InputError("Name the attribute to write the labels to, with --label.")
        arguments = _checked(classifying.WriteLabelsArguments, label=label, classes=listed, method=method)
        return classifying.write_labels(workspace, arguments)
    return classifying.classify(
        workspace, _checked(classifying.ClassifyArguments, label=label, classes=listed, method=method)
    )


def suggest_links(
    graph: AnyGraph,
    top: int = 10,
    *,
    node: NodeId | None = None,
    queries: Sequence[Mapping[str, Any]] | Mapping[int, Mapping[str, Any]] | None = None,
    relation: str | None = None,
    kind: str | None = None,
    where: Mapping[str, Any] | None = None,
    between: Sequence[str] | None = None,
    explain: bool = False,
    **settings: Unpack[Settings],
) -> links.Suggestions:
    """The likeliest missing links: of the whole graph, of `node`, or for each query such as `{"source": "Alice"}`."""
    workspace = _workspace(graph, **settings)
    asked = {"top": top, "explain": explain, "relation": relation, "kind": kind, "where": where or {}}
    if queries is None:
        return links.suggest_links(workspace, _checked(links.SuggestArguments, node=node, between=between, **asked))
    if node is not None or between is not None:
        raise InputError("Queries cannot be combined with a node, or with the kinds that links are between.")
    return links.answer_queries(workspace, _checked(links.QueriesArguments, queries=_numbered(queries), **asked))


def complete(
    graph: AnyGraph,
    top: int = 5,
    *,
    node: NodeId | None = None,
    relation: str | None = None,
    kind: str | None = None,
    where: Mapping[str, Any] | None = None,
    model: "ChatChoice" = None,
    base_url: str | None = None,
    apply: bool = True,
    **settings: Unpack[Settings],
) -> "Completion":
    """Have a language model review the likeliest missing links, and add up to `top` of them unless `apply` is False."""
    from graphwright.agent import complete as completing

    workspace = _workspace(graph, model=model, base_url=base_url, **settings)
    return completing.complete(
        workspace,
        _checked(
            completing.CompleteArguments,
            top=top,
            node=node,
            apply=apply,
            relation=relation,
            kind=kind,
            where=where or {},
        ),
    )


def ask(graph: AnyGraph, questions: str | Sequence[str], *, apply: bool = False, **settings: Any) -> "Answers":
    """Answer each question on its own. Edits are made only with `apply`. Settings go to `create_graph_agent`."""
    asked = [questions] if isinstance(questions, str) else list(questions)
    if not asked or not all(isinstance(question, str) and question.strip() for question in asked):
        raise InputError("The question is empty.")
    from graphwright.agent import conversation

    return conversation.ask(conversation.Conversation(as_graph(graph), approve=not apply, **settings), asked)


def extract(
    documents: PathLike | Sequence[PathLike] | Mapping[str, str],
    graph: "AnyGraph | None" = None,
    *,
    relations: Sequence[str] = (),
    examples: PathLike | Sequence[Mapping[str, Any]] = (),
    workers: int = 4,
    model: "ChatChoice" = None,
    base_url: str | None = None,
    **settings: Unpack[Settings],
) -> "Extraction":
    """Add the facts of files and folders, or of texts by name, to `graph` or to a new one, which is `.graph`."""
    from graphwright.extraction import extract as extracting
    from graphwright.extraction.guide import examples_from
    from graphwright.extraction.texts import texts_of

    graph = Graph() if graph is None else as_graph(graph)
    workspace = _workspace(graph, model=model, base_url=base_url, **settings)
    allowed = [relations] if isinstance(relations, str) else relations
    return extracting.extract(workspace, texts_of(documents, graph), allowed, examples_from(examples), workers)


def duplicates(graph: AnyGraph, top: int = 20) -> Duplicates:
    """Pairs of nodes that may be the same, with the evidence. Merges nothing."""
    return find_duplicates(_workspace(graph), _checked(DuplicatesArguments, top=top))


def review_queue(
    graph: AnyGraph, top: int = 20, *, node: NodeId | None = None, **settings: Unpack[Settings]
) -> review.Queue:
    """The links that wait for a decision: those that a model added, and then the likeliest missing ones."""
    return review.review_queue(_workspace(graph, **settings), _checked(review.QueueArguments, top=top, node=node))


def decide(graph: AnyGraph, link: NamedLink, *, accept: bool) -> journal.StepMade:
    """Accept or reject a link from `review_queue` or `suggest_links`, as one step."""
    asked = {
        "source": link.source,
        "target": link.target,
        "relation": link.relation,
        "confidence": getattr(link, "confidence", None),
    }
    return review.decide(Workspace(as_graph(graph)), _checked(review.DecideArguments, **asked, accept=accept))


def save_links(result: links.Suggestions | review.Queue, path: PathLike, *, force: bool = False) -> None:
    """Write suggestions as a .csv, .tsv or .xlsx table."""
    link_table.check_table(path := Path(path).expanduser(), force)
    link_table.save_table(result.links, path)


def draw(
    graph: AnyGraph,
    path: PathLike,
    *,
    around: NodeId | list[NodeId] | None = None,
    hops: int = 1,
    top: int = 250,
    colour: str | None = None,
    force: bool = False,
) -> Scene:
    """Draw the graph, or what lies within `hops` of some nodes, as .html, .svg or .png."""
    from graphwright.drawing.files import check_drawing, save_drawing

    check_drawing(path := Path(path).expanduser(), force)
    starts = [] if around is None else around if isinstance(around, list) else [around]
    drawn = scene(_workspace(graph), _checked(SceneArguments, around=starts, hops=hops, top=top, colour=colour))
    save_drawing(drawn, path)
    return drawn


def evaluate(graph: AnyGraph, *, date: str | None = None, **settings: Unpack[Settings]) -> evaluating.Evaluation:
    """Hide a tenth of the links, the latest by `date` if given, and see how well each method finds them."""
    return evaluating.evaluate(_workspace(graph, **settings), _checked(evaluating.EvaluateArguments, date=date))


def graph_to_text(
    graph: AnyGraph,
    around: NodeId | list[NodeId] | None = None,
    *,
    style: graph_text.Style = "narrative",
    budget: int = 2000,
    hops: int = 2,
) -> str:
    """The graph, or what lies within `hops` of some nodes, in at most `budget` tokens."""
    snapshot = as_graph(graph).snapshot()
    rows = (
        []
        if around is None
        else [snapshot.names.find(node) for node in (around if isinstance(around, list) else [around])]
    )
    return graph_text.graph_to_text(snapshot, rows, style, budget, hops).text


def parse_links(text: str, graph: AnyGraph) -> CheckedLinks:
    """The new links that `text` writes as `Alice -> Bob`, and the cause for each that is refused. Adds nothing."""
    snapshot = as_graph(graph).snapshot()
    return check_links(snapshot, find_arrows(without_reasoning(text), snapshot.names, snapshot.directed))


def _workspace(graph: AnyGraph, **settings: Any) -> Workspace:
    """The last call's if the settings are the same, so that what it loaded and learned is at hand."""
    graph = as_graph(graph)
    if not settings.get("cache", True):
        return Workspace(graph, **settings)
    key = {name: value if isinstance(value, str | int | None) else id(value) for name, value in settings.items()}
    if (kept := graph.memo.get("workspace")) is None or kept[0] != key:
        kept = graph.memo["workspace"] = key, Workspace(graph, **settings)
    return kept[1]


def _aligned(workspace: Workspace, aligner: AnyAligner) -> Workspace:
    if aligner is None or isinstance(aligner, aligning.Alignment):
        return workspace.with_aligner(aligner.aligner if aligner else None)
    from graphwright.learning.align.aligner import load_aligner

    return workspace.with_aligner(load_aligner(Path(aligner).expanduser()))


def _numbered(items: Sequence[Any] | Mapping[int, Any]) -> Mapping[int, Any]:
    return items if isinstance(items, Mapping) else dict(enumerate(items))


def _checked(arguments: type[Checked], **values: Any) -> Checked:
    try:
        return arguments(**values)
    except ValidationError as error:
        raise explained(error) from None
