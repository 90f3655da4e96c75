"""The evidence for adding, renaming, removing or merging a node."""

import re

from graphwright.graph.names import fold, slips
from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.prompts.words import WORD
from graphwright.questions.edits import attributes, nodes
from graphwright.questions.edits.evidence.words import (
    RELATED,
    check_all_is_used,
    closeness_of,
    is_a_term,
    typed_place,
    unclear,
)
from graphwright.questions.edits.request import Named, Request, edit
from graphwright.questions.problems import Problem
from graphwright.questions.readings import Reading
from graphwright.questions.terms import spells

GONE = (
    rf"{nodes.REMOVING}|removed|deleted|purge|wipe|scrap|bin|nuke|ditch|axe|kill|trash|scratch|strike|chuck|toss|zap"
    r"|take .*(out|off)|(does|do)n'?t (belong|exist)|no longer exists|(can|has to|should|must|needs to) go(?! \w)"
    r"|throw .*(out|away)|come (out|off)"
)
_THE_WHOLE = r"(the|our|this|my) (\w+ )?(graph|data\w*|system|list|table|catalog\w*|records|books|directory|chart|db)"
_A_PART = (
    rf"§'s(?! (entry|record|node|profile|row|account)\b)|\b(from|off|out of)(?! here| {_THE_WHOLE}) \w|\b(link|edge)"
)
_KEEPS = [  # from the plainest sign to the least plain
    r"(?:keep(?:ing)?|retain|stick with) (?:just |only |the )*[\"“']?(?P<name>§+)",
    r"(?P<name>§+)[\"”']? (?:stays|should stay|is the (?:one to keep|(?:right|real|correct|main) one))",
    r"(?:into|under) (?:the )?[\"“']?(?P<name>§+)",
    r"(?:(?:dup\w*|copy|alias|version) of|same as) (?:the )?[\"“']?(?P<name>§+)",
]
_SAME = rf"{nodes.MERGING}|merged|same|dup\w*|twice|double|one (and|person|thing)|consolidate|alias|copy|identical"
NEW = (
    rf"{nodes.ADDING}|added|another|need|entry|sign(ed)?( up)?|hired"
    r"|onboard\w*|enrol+|set up|open(ed)?|put .*in|join\w+"
)
NAMING = (
    r"\w*nam(e|ed|es|ing)|\w*titled?|call(ed|ing)?|known as|go(es|ing)? by|refer to|rebrand\w*|\w*spel\w+|typo"
    r"|should (be|read|say)|listed as"
)


def accept_name(request: Request, node: Named, name: str) -> Reading:
    typed = typed_place(request, name)
    is_respelled = slips(name, [fold(node.text)]) or set(fold(name).split()) & set(fold(node.text).split())
    is_cut = re.match(r" [A-Z]\w", request.text[typed.end() :]) or re.search(
        r"\w [A-Z]\w+ $", request.masking([node])[: typed.start()]
    )
    has_its_name = typed.start() < node.end and node.start < typed.end()
    if (
        has_its_name
        or is_cut
        or not _is_name_like(request, typed)
        or not (request.says(NAMING) or is_respelled or re.search("->|→", request.text))
    ):
        raise unclear()
    check_all_is_used(request, [node], [typed], old=typed[0])
    return nodes.renaming(request, node, typed[0])


def _is_name_like(request: Request, typed: re.Match[str]) -> bool:
    """It has a capital, a figure or a hyphen, or the words before it say that it is a name."""
    is_announced = re.search(r"""(called|named|to|as|:|>) ["“']?$|["“]$""", request.lowered[: typed.start()])
    is_marked = re.search(r"[\d_-]", typed[0]) or (typed[0][0].isupper() and request.text[: typed.start()].strip())
    words = typed[0].split()
    return (
        bool(is_marked or is_announced)
        and words[-1] not in FUNCTION_WORDS
        and not all(is_a_term(request, word) for word in words)
    )


def accept_new_node(request: Request, kind: str, name: str) -> Reading:
    graph, typed = request.linked.graph, typed_place(request, name)
    is_a_value = any(fold(name) in each.spellings for each in request.linked.schema.fields())
    if is_a_value or not request.says(NEW) or request.says(rf"{GONE}|§+'s") or not _is_name_like(request, typed):
        raise unclear()
    if re.match(r"'s\b", request.text[typed.end() :]) or (
        re.search(r"\b(in|from|of|for|by) $", request.lowered[: typed.start()])
        and not request.says("(entry|record|node) for")
    ):
        raise unclear()
    check_all_is_used(request, [], [typed])
    kinds = list(graph.kinds.members)
    closeness = dict(zip(kinds, closeness_of(request, kinds, without=name), strict=True))
    is_clear = kind in kinds and (len(kinds) == 1 or closeness[kind] >= max(RELATED, *closeness.values()))
    return edit("add_node", node=typed[0], attributes={graph.kinds.column: kind} if is_clear else None)


def accept_removal(request: Request, node: Named) -> Reading:
    """Taking a node off something that the message does not name, or taking something from it, removes no node."""
    orders = [each for each in re.split(r"[,;!?]|\. | - | so ", request.masked) if re.search(rf"\b({GONE})\b", each)]
    fields = [each.name for each in attributes.fields_of(request, node) if each is not each.entity.label]
    names_an_attribute = any(spells(word, name) for each in orders for word in WORD.findall(each) for name in fields)
    if not orders or names_an_attribute or any(re.search(_A_PART, each) for each in orders):
        raise unclear()
    if request.says(r"§+'s [\w ]+ (is|are)") and not request.says(r"him|her|them"):  # "it" is what the node has
        raise unclear()
    word = request.says(r"(\w+) §+")
    if (
        word
        and not request.is_kind_of(node, word[1])
        and any(spells(word[1], each) for each in request.linked.graph.kinds.members)
    ):
        raise unclear()
    check_all_is_used(request, [node])
    return edit("remove_node", node=request.checked(node))


def accept_merge(request: Request, spare: Named, keep: Named) -> Reading:
    """The model often keeps the wrong one, so the words decide."""
    is_denied = request.says(r"(not|n't) (an? |the )?(same|dup\w*|copy)")
    same = request.says(r"same (\w+)")
    is_a_likeness = same and any(spells(same[1], each.name) for each in attributes.fields_of(request, keep))
    if not request.says(_SAME) or is_denied or is_a_likeness or request.entity_of(spare) is not request.entity_of(keep):
        raise unclear()
    check_all_is_used(request, [spare, keep])
    for cue in _KEEPS:
        if said := request.says(cue):
            kept = next(each for each in request.nodes if each.start == said.start("name"))
            other = spare if kept.row == keep.row else keep
            return edit("merge_nodes", keep=request.checked(kept), other=request.checked(other))
    raise Problem(f"Which of the two is to stay? Please say it as: Merge {spare.text} into {keep.text}.")
