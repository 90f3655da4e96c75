"""Accepting the model's proposal for an edit only as far as the message and the graph bear it out."""

from graphwright.graph.names import fold
from graphwright.questions.edits.evidence.links import accept_link
from graphwright.questions.edits.evidence.nodes import (
    GONE,
    NAMING,
    NEW,
    accept_merge,
    accept_name,
    accept_new_node,
    accept_removal,
)
from graphwright.questions.edits.evidence.values import accept_value
from graphwright.questions.edits.evidence.words import (
    unclear,
)
from graphwright.questions.edits.proposal import Proposal
from graphwright.questions.edits.request import Named, Request
from graphwright.questions.readings import Reading


def accepted(request: Request, proposal: Proposal) -> Reading:
    """Raises a Problem where the evidence is lacking."""
    cue = {"delete": GONE, "create": NEW, "rename": NAMING}.get(proposal.action)
    if cue and request.says(rf"(not|never|\w+n't) (\w+ )?({cue})"):
        raise unclear()
    match proposal:
        case ("set", [node, attribute, value]):
            return accept_value(request, _node(request, node), attribute, value)
        case ("rename", [node, name]):
            return accept_name(request, _node(request, node), name)
        case ("create", [kind, name]):
            return accept_new_node(request, kind, name)
        case ("delete", [node]):
            return accept_removal(request, _node(request, node))
        case ("merge", [spare, keep]):
            return accept_merge(request, _node(request, spare), _node(request, keep))
        case ("link" | "replace_link" | "unlink" as action, [source, relation, target]):
            return accept_link(request, action, _node(request, source), relation, _node(request, target))
    raise unclear()


def _node(request: Request, name: str) -> Named:
    if not (found := [each for each in request.nodes if fold(each.text) == fold(name)]):
        raise unclear()
    return found[0]
