"""Asking the model for links of its own."""

import re
from collections.abc import Sequence

from graphwright.errors import ReplyError
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.proposals import CheckedLinks, check_links
from graphwright.progress import note
from graphwright.prompts.arrows import find_arrows
from graphwright.prompts.asking import Asker, Question
from graphwright.prompts.graph_text import graph_to_text
from graphwright.prompts.replies import Proposals, ProposedLink, proposals_schema

WHOLE_GRAPH_TOKENS = 2000  # with instructions and reply, well inside the 4,096 at which Ollama cuts a prompt
_SURROUNDINGS_TOKENS = 1000
_MOST_PROPOSALS = 5
_MOST_NODES = 200


def propose(asker: Asker, graph: Snapshot, around: Sequence[int], count: int) -> CheckedLinks:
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
        reply, _ = asker.ask(Question("propose", variables, Proposals, schema, read_plain))
    except ReplyError as error:  # the ranker's links can still be reviewed
        note(f"The model's own proposals could not be read. {error}")
        return nothing
    return check_links(graph, [(link.source, link.target, link.relation) for link in reply.links])
