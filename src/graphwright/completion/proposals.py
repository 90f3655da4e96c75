"""Asking the model for links of its own."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from graphwright.errors import ReplyError
from graphwright.graph.snapshot import Snapshot
from graphwright.learning.links.predictor import Candidate
from graphwright.models.chosen import Models
from graphwright.operations.links import Search
from graphwright.operations.proposals import CheckedLinks, Refusal, check_links
from graphwright.progress import note
from graphwright.prompts.arrows import find_arrows
from graphwright.prompts.asking import Asker, Question
from graphwright.prompts.graph_text import graph_to_text
from graphwright.prompts.replies import Proposals, ProposedLink, proposals_schema

WHOLE_GRAPH_TOKENS = 2000  # with instructions and reply, well inside the 4,096 at which Ollama cuts a prompt
_SURROUNDINGS_TOKENS = 1000
_MOST_PROPOSALS = 5
_MOST_NODES = 200
_CANDIDATES_SHOWN = 5  # beside a node's surroundings, which for a new node are empty


class Proposed(NamedTuple):
    links: list[Candidate]
    refused: list[Refusal]


def proposals(models: Models, search: Search, ranked: Sequence[Candidate], count: int) -> Proposed:
    """The model's own links, scored by the ranker."""
    predictor, _, row, relation, targets, _ = search
    graph = predictor.graph
    nearby = [end for each in ranked[:_CANDIDATES_SHOWN] for end in each[:2] if end != row]
    checked = _ask(models, graph, [] if row is None else [row, *nearby], count or _MOST_PROPOSALS)
    candidates: list[Candidate] = []
    refused = list(checked.rejected)
    for link in checked.links:
        source, target = graph.nodes.rows[link.source], graph.nodes.rows[link.target]
        sought = [source if row == target else target, *([source] if row is None and not graph.directed else [])]
        if row not in (None, source, target):
            cause = f"It is not a link of {graph.label(row or 0)}."
        elif (relation and link.relation not in (None, relation)) or (
            targets is not None and not targets[sought].any()
        ):
            cause = "It is not what was asked for."
        elif len(graph.links.between(source, target, graph.directed)) or graph.pair(source, target) in {
            graph.pair(*each[:2]) for each in candidates
        }:
            cause = "The two are linked already, by another relation."
        elif predictor.layout.relations and link.relation and link.relation not in predictor.layout.relations:
            cause = f"The graph has no relation {link.relation!r}."
        elif (scored := predictor.between(source, target, link.relation or relation)) and predictor.feedback.rules_out(
            *scored[0][:3]
        ):
            cause = "It was rejected in a review."
        elif scored:
            candidates.append(scored[0])
            continue
        else:
            cause = "The graph never links nodes of these kinds in this way."
        refused.append(Refusal(**dict(link), reason=cause))
    return Proposed(candidates, refused)


def _ask(models: Models, graph: Snapshot, around: Sequence[int], count: int) -> CheckedLinks:
    """For the first node of `around`, or else for the whole graph if it is small enough to be read."""
    nothing = CheckedLinks(links=[], rejected=[])
    if not around and max(len(graph.nodes), len(graph.links)) > _MOST_NODES:
        return nothing
    shown = graph_to_text(graph, around, "narrative", _SURROUNDINGS_TOKENS if around else WHOLE_GRAPH_TOKENS)
    sources = around[:1] if around else shown.rows if shown.whole else []
    lacking = {
        graph.label(source): [
            graph.label(row)
            for row in shown.rows
            if row != source and not len(graph.links.between(source, row, graph.directed))
        ]
        for source in sources
    }
    if not any(lacking.values()):
        return nothing

    def read_plain(text: str) -> Proposals:
        arrows = find_arrows(text, graph.names)
        if not arrows and not re.match(r"\W*(none|no|nothing)\b", text, re.IGNORECASE):
            raise ValueError("it has no line of the form Name -> Name")
        return Proposals(links=[ProposedLink(**arrow._asdict()) for arrow in arrows])

    most = min(count, _MOST_PROPOSALS)
    variables = {"graph": shown.text, "most": most, "node": graph.label(around[0]) if around else None}
    schema = proposals_schema(lacking, most)
    try:
        reply, _ = Asker(models.chat_model).ask(Question("propose", variables, Proposals, schema, read_plain))
    except ReplyError as error:  # the ranker's links can still be reviewed
        note(f"The model's own proposals could not be read. {error}")
        return nothing
    return check_links(graph, [(link.source, link.target, link.relation) for link in reply.links])
