"""Whether a call that the search found accounts for its question."""

import re

from graphwright.questions import cues
from graphwright.questions.coverage import is_glue, needs_no_column
from graphwright.questions.linking import Linked
from graphwright.questions.problems import Problem, left_out
from graphwright.questions.schema import Entity
from graphwright.questions.search.slots import Call
from graphwright.questions.search.steps import About, Follow, LinkQuery, NodeQuery, Others
from graphwright.questions.search.trail import goes_back
from graphwright.questions.terms import parts_of, spells

_BEYOND_A_CHAIN = "|".join(
    [cues.NEGATION, cues.SUPERLATIVE, "average|avg|(?<!i )mean", cues.MEDIAN, cues.SHARE, "than|each|per|sum"]
)
_ANY_LINK = r"link\w*|connect\w*|neighbou?r\w*|relat\w+|edges?|adjacent|ties?|hops?|steps?"
_SAME, _NEAR, _RELATED = 0.55, 0.35, 0.15  # the likeness of a word to a name
_SUMMARY = r"about|describe|summar\w+|overview|profile|details|info\w*|everything|look up"
_BY_A_MEASURE = r"cheapest|quickest|fastest|weighted|weights?|how (far|long)|total"
_AVOIDING = r"avoid\w*|without|except|via|passing"


def check_call(call: Call, linked: Linked) -> None:
    named = [*(link.mention for link in linked.links if link.is_sure and link.mention.weight > 0.5), *linked.numbers]
    for mention in named:
        is_word = mention.text.isalpha() and mention.number is not None
        if not is_word and not any(map(mention.overlaps, call.used)):
            raise left_out(mention.text)
    if call.chain:
        _check_chain(call, call.chain, linked)
    elif (
        call.tool == "inspect_node"
        and (linked.says("in|on|at|under|of|from|when|where") or not all(map(needs_no_column, linked.content)))
        and not linked.says(_SUMMARY)
    ):
        raise Problem("I could not tell what you want to know about it.")
    elif call.tool == "find_path" and (said := linked.says(_AVOIDING)) and len(named) > 2:
        raise Problem(f"I could not work {said[0]!r} into the search for a path.")
    elif call.tool == "find_path" and call.arguments["report"] == "path":
        weight = call.arguments.get("weight")
        if (
            weight
            and not linked.is_spelled(weight)
            and not linked.says(_BY_A_MEASURE)
            and linked.support(weight) < _SAME
        ):
            raise Problem(f"Nothing in the question asks for {weight}.")


def _check_chain(call: Call, chain: NodeQuery | LinkQuery, linked: Linked) -> None:
    follows = [step for step in chain.steps if isinstance(step, Follow)] if isinstance(chain, NodeQuery) else []
    if (said := linked.says(_BEYOND_A_CHAIN)) and said[0] not in " ".join(call.terms).lower():
        raise left_out(said[0])
    if (said := linked.says(cues.TRANSITIVE)) and [step.hops > 1 for step in follows] != [True]:
        raise left_out(said[0])
    if linked.says(r"how many|number of|total|count") and chain.report not in ("count", "values"):
        raise Problem("I could not tell what to count.")
    if linked.says(r"total|combined|altogether") and chain.report == "values":
        raise Problem("I could not tell what to add up.")
    if any(map(goes_back, follows, follows[1:])) and not any(isinstance(step, Others) for step in chain.steps):  # type: ignore[union-attr]
        raise Problem("The chain only leads back to where it began.")
    if isinstance(chain, NodeQuery) and len(chain.start or ()) > 1 and len(call.used) > 1:
        between = linked.text[call.used[0].end : call.used[1].start]
        if not re.search(r"\b(and|or|with|as)\b|[,&]", between):
            raise Problem("I could not tell how the names go together.")
    _check_words(call, chain, linked, follows)


def _check_words(call: Call, chain: NodeQuery | LinkQuery, linked: Linked, follows: list[Follow]) -> None:
    """Each step needs a word, and each word a step.

    The search has no other way to read a question, so it always finds some chain. SQL is tried where that is in doubt.
    """
    graph, steps = linked.graph, chain.steps if isinstance(chain, NodeQuery) else ()
    is_only = len(graph.relation_counts) <= 1
    relations = [chain.relation] if isinstance(chain, LinkQuery) else [step.relation for step in follows]
    if isinstance(chain, LinkQuery) and chain.report == "values":
        relations = []
    names = [each for each in (*([] if is_only else relations), chain.attribute) if each and each != "relation"]
    # Where every fact is a link, a row of nouns such as "the job of his wife's father" can mean nothing but a chain.
    is_row_of_nouns = (
        not graph.nodes.columns
        and len(follows) > 1
        and len(re.findall(r"'s\b|\bof\b|grand", linked.masked)) >= len(follows) - 1
    )
    for name in names:
        speaking = [not needs_no_column(word) or len(parts_of(name)) == 1 for word in linked.content]
        if linked.likeness(name)[speaking].max(initial=0) < (_RELATED if is_row_of_nouns else _SAME):
            raise Problem(f"Nothing in the question clearly asks for {name}.")
    if (
        not is_row_of_nouns
        and len(set(names)) > 1
        and len({int(linked.likeness(name).argmax()) for name in names}) < len(set(names))
    ):
        raise Problem("Not every step has a word of its own.")
    for name in set(names) if not linked.says(r"grand\w+|great") else ():
        if (linked.likeness(name) >= (_RELATED if is_row_of_nouns else _SAME)).sum() < names.count(name):
            raise Problem("Not every step has a word of its own.")
    if None in relations and not is_only and not linked.says(_ANY_LINK):
        raise Problem("I could not tell which relation you mean.")
    texts = [step.text for step in steps if isinstance(step, About)]
    spoken = [*call.terms, *names, *texts, *(["link edge connection neighbour relation hop step"] if relations else [])]
    left = [
        place
        for place, word in enumerate(linked.content)
        if not needs_no_column(word) and max((linked.likeness(name)[place] for name in spoken), default=0) < _NEAR
    ]
    others = [each.name for each in linked.terms if each.name not in spoken]
    for word in () if is_row_of_nouns or (is_only and not chain.attribute) else linked.content:
        if (
            any(spells(word.text, each.name) for each in linked.terms if not isinstance(each, Entity))
            and not any(spells(word.text, name) for name in spoken)
            and not needs_no_column(word)
        ):
            raise left_out(word.text)
    # Without kinds, one word may say what the answer is. With one relation, any wording of it will do.
    spare = (
        len(left)
        if is_row_of_nouns
        else 2
        if is_only and relations
        else 0
        if graph.kinds.members or not relations
        else 1
    )
    unplaced = [place for place in left if not is_glue(linked, linked.content[place])]
    if len(unplaced) > spare or (
        not is_row_of_nouns and any(linked.likeness(name)[place] >= _SAME for name in others for place in left)
    ):
        raise left_out(linked.content[(unplaced or left)[0]].text)
