"""Suggesting and reviewing the links that a graph lacks."""

from __future__ import annotations  # `inspect.signature` would look up names that only type checkers import

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from graphwright.api.base import AnyGraph, Settings, bare_workspace, numbered, workspace_for
from graphwright.errors import InputError
from graphwright.files import PathLike
from graphwright.graph.data import NodeId
from graphwright.operations import evaluate as evaluating
from graphwright.operations import history as journal
from graphwright.operations import links, review, spreadsheets
from graphwright.operations.link_results import NamedLink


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
    workspace = workspace_for(graph, **settings)
    asked = {"top": top, "explain": explain, "relation": relation, "kind": kind, "where": where or {}}
    if queries is None:
        return links.suggest_links.run(workspace, node=node, between=between, **asked)
    if node is not None or between is not None:
        raise InputError("Queries cannot be combined with a node, or with the kinds that links are between.")
    return links.answer_queries.run(workspace, queries=numbered(queries), **asked)


def review_queue(
    graph: AnyGraph, top: int = 20, *, node: NodeId | None = None, **settings: Unpack[Settings]
) -> review.Queue:
    """The links that wait for a decision: those that a model added, and then the likeliest missing ones."""
    return review.review_queue.run(workspace_for(graph, **settings), top=top, node=node)


def decide(graph: AnyGraph, link: NamedLink, *, accept: bool) -> journal.StepMade:
    """Accept or reject a link from `review_queue` or `suggest_links`, as one step."""
    asked = {
        "source": link.source,
        "target": link.target,
        "relation": link.relation,
        "confidence": getattr(link, "confidence", None),
    }
    return review.decide.run(bare_workspace(graph), **asked, accept=accept)


def save_links(result: links.Suggestions | review.Queue, path: PathLike, *, force: bool = False) -> None:
    """Write suggestions as a .csv, .tsv or .xlsx table."""
    spreadsheets.check_table(path := Path(path).expanduser(), force)
    spreadsheets.save_links(result.links, path)


def evaluate(
    graph: AnyGraph, *, date: str | None = None, between: Sequence[str] | None = None, **settings: Unpack[Settings]
) -> evaluating.Evaluation:
    """Hide a tenth of the links, the latest by `date` if given, and see how well each method finds them.

    `between` names two kinds, whose links alone are hidden. They may be joined through records, such as orders.
    """
    return evaluating.evaluate.run(workspace_for(graph, **settings), date=date, between=between)
