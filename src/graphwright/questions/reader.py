"""Choosing how a message is read: as an edit, a confirmed question, a chain or algorithm, or SQL."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import partial

from langchain_core.language_models import BaseChatModel

from graphwright.array_cache import ArrayCache
from graphwright.errors import InputError
from graphwright.graph.names import fold
from graphwright.graph.text_safety import composed, one_line
from graphwright.models.chosen import Models
from graphwright.operations.query import QueryArguments, query_snapshot
from graphwright.operations.workspace import Workspace
from graphwright.prompts.words import words_of
from graphwright.questions import cues, lessons
from graphwright.questions.completer import Completer
from graphwright.questions.dates import with_plain_dates
from graphwright.questions.edits.requests import read_edit
from graphwright.questions.linking import Linked
from graphwright.questions.mentions import finder_for
from graphwright.questions.problems import Problem
from graphwright.questions.readings import Exchange, Reading
from graphwright.questions.schema_builder import schema_of
from graphwright.questions.search.answers import Plan, plan_for
from graphwright.questions.search.checks import check_call
from graphwright.questions.search.intent import IntentModel, intent_model
from graphwright.questions.search.searcher import Candidate, contested, reranked, search
from graphwright.questions.search.steps import Follow, LinkQuery, NodeQuery
from graphwright.questions.sql.asking import ask_for_query
from graphwright.questions.sql.translator import Query
from graphwright.questions.sql.writer import name_class

_REMEMBERED = 2  # turns
_MOST_BEHIND = 2.5  # the doubt by which a reading that accounts for the question may trail one that does not
_RELATED = 0.3  # the support for some term, below which a message is about something else
_SECOND_QUESTION = re.compile(r"(?i)(?:[?,;]\s+(?:and\s+)?|\s+and\s+)(?=(?:how many|how much|what|which|who)\b)")
_FIRST_QUESTION = re.compile(r"(?i)\W*(how many|how much|what|which|who)\b")


class Reader:
    def __init__(self, model: BaseChatModel, models: Models) -> None:
        self._completer, self._models = Completer(model), models

    @property
    def _intents(self) -> IntentModel:
        return intent_model(self._models.embedder, ArrayCache(self._models.cache))

    def link(self, workspace: Workspace, question: str) -> Linked:
        """With no language model."""
        graph = workspace.graph.snapshot()
        return Linked(question, graph, schema_of(graph), lambda: self._intents.lexicon)

    def read(self, workspace: Workspace, message: str, earlier: Sequence[Exchange] = ()) -> list[Reading]:
        """The calls that answer it. Raises a Problem if it cannot be read with confidence."""
        message = one_line(composed(message))
        if earlier and (mended := _with_choice(earlier[-1], message)):
            message, earlier = mended, earlier[:-1]
        taught = workspace.graph.storage.lessons()
        if sql := lessons.confirmed(message, taught):
            query = Query(sql=sql, draft=sql, reading="the query that was confirmed for this question")
            return [Reading("query", {"sql": sql}, query.reading, query)]
        if edits := read_edit(self.link(workspace, message)):
            return edits
        question = with_plain_dates(lessons.spelled_out(message, taught), date.today())
        answered = [each for each in earlier if each.query or each.about][-_REMEMBERED:]
        try:
            return [self._question(workspace, question, answered)]
        except Problem:
            if len(parts := _SECOND_QUESTION.split(question)) == 2 and _FIRST_QUESTION.match(parts[0]):
                with suppress(Problem):
                    return self._two_questions(workspace, parts, answered)
            raise

    def _two_questions(self, workspace: Workspace, parts: list[str], earlier: list[Exchange]) -> list[Reading]:
        first = self._by_sql(workspace, parts[0], earlier if _follows_up(self.link(workspace, parts[0])) else [])
        assert isinstance(first.source, Query)
        return [first, self._by_sql(workspace, parts[1], [Exchange(question=parts[0], query=first.source)])]

    def _question(self, workspace: Workspace, question: str, earlier: list[Exchange]) -> Reading:
        linked = self.link(workspace, question)
        earlier = earlier if _follows_up(linked) else []
        if not earlier and (pronoun := _dangling_pronoun(linked)):
            raise Problem(f"I do not know what {pronoun!r} refers to. Please name them.")
        if reading := self._by_search(workspace, linked, earlier):
            return reading
        is_related = linked.links or any(linked.support(each.name) >= _RELATED for each in linked.terms)
        if not earlier and not is_related and not linked.says(f"{cues.SUPERLATIVE}|nodes?|links?"):
            names = ", ".join(each.name for each in linked.schema.shown[:10])
            raise Problem(f"I found nothing in the graph that this is about. It holds: {names}.")
        return self._by_sql(workspace, question, earlier)

    def _by_search(self, workspace: Workspace, linked: Linked, earlier: list[Exchange]) -> Reading | None:
        """None where the question is for SQL."""
        candidates, shown = search(workspace, self._intents, linked.question, earlier[-1].about if earlier else ())
        has_keys = any(each.own_field for each in linked.schema.references)
        fitting: list[Candidate] = []
        for each in candidates:
            is_for_sql = each.call.chain and (
                (has_keys and not _stays_in_one_kind(linked, each.call.chain))
                or (earlier and not each.query.startswith(("those", "node(")))
            )
            if not each.call.tool or each.doubt > candidates[0].doubt + _MOST_BEHIND:
                break
            with suppress(Problem):
                if not is_for_sql:
                    check_call(each.call, linked)
                    fitting.append(each)
        if not fitting:
            return None
        call = reranked(self._completer, linked.question, contested(fitting), shown).call
        if not call.chain:
            return Reading(call.tool, call.arguments, call.tool.replace("_", " "))
        try:
            plan = plan_for(linked.graph, call.chain)
        except InputError as error:
            raise Problem(str(error)) from None
        is_spelled = all(linked.is_spelled(each) for each in call.terms if each not in linked.graph.kinds.members)
        if not is_spelled and not _finds_anything(workspace, linked, plan):
            return None
        return Reading("query", {"sql": plan.compiled.sql}, "; ".join(plan.reading), plan)

    def _by_sql(self, workspace: Workspace, question: str, earlier: list[Exchange]) -> Reading:
        graph = workspace.graph.snapshot()
        examples = lessons.examples_for(question, workspace.graph.storage.lessons(), self._models.embedder)
        context = [*(each.draft for each in examples), *(each.query.draft for each in earlier if each.query)]
        schema = schema_of(graph, partial(name_class, self._completer))
        linked = Linked(question, graph, schema, lambda: self._intents.lexicon, "\n".join(context))
        query = ask_for_query(workspace, self._completer, linked, examples, earlier)
        return Reading("query", {"sql": query.sql}, query.reading, query)


def _finds_anything(workspace: Workspace, linked: Linked, plan: Plan) -> bool:
    """A chain that was guessed from synonyms, and that leads nowhere, is more likely misread than true."""
    if (
        plan.report not in ("nodes", "values")
        or len(linked.graph.relation_counts) + len(linked.graph.nodes.columns) < 2
    ):
        return True
    rows = query_snapshot(workspace, linked.graph, QueryArguments(sql=plan.compiled.sql)).rows
    return any(row[-1] is not None for row in rows)


def _stays_in_one_kind(linked: Linked, chain: NodeQuery | LinkQuery) -> bool:
    """Among linked tables, SQL does better, except at following a table's links to itself."""
    if not isinstance(chain, NodeQuery) or not chain.start:
        return False
    relations = [step.relation for step in chain.steps if isinstance(step, Follow)]
    one_way = finder_for(linked.graph).vocabulary.one_way
    return bool(relations) and all(relation and not one_way(relation) for relation in relations)


def _follows_up(linked: Linked) -> bool:
    """It does unless it names its own subject and has no word that points back."""
    has_subject = any(linked.is_spelled(each.name) for each in linked.schema.shown)
    has_subject |= any(
        link.places[0].field is link.places[0].field.entity.label for link in linked.links if link.places
    )
    is_fragment = not linked.says(r"how many|how much|what|which|who|list|show|find|give|is|are|does|do")
    return bool(linked.says(cues.REFERS_BACK)) or not has_subject or (is_fragment and len(linked.content) < 2)


def _dangling_pronoun(linked: Linked) -> str:
    """One that nothing before it in the question can stand for."""
    said = linked.says(r"they|them|he|she|him|those(?! (who|that|which|with|in|from|whose))|these")
    before = linked.masked[: said.start()] if said else ""
    has_clause = re.search(r"[,;.?§]|\w \w+ (and|who|that|which|whose|where|with|by|if|when)\b", before)
    return said[0] if said and not has_clause else ""


def _with_choice(declined: Exchange, reply: str) -> str:
    """The declined question again, if the reply is one of the choices that were offered for its unplaced word."""
    said = re.sub(r"^(yes|i mean|i meant|use|the|\W)+\b|\W+$", "", fold(reply)).strip()
    chosen = [each for each in declined.choices if said in (fold(each), words_of(each))]
    if not chosen and len(declined.choices) == 1 and re.fullmatch(r"y|yes\W*", fold(reply)):
        chosen = declined.choices
    if not chosen or not declined.unplaced:
        return ""
    return re.sub(rf"(?i)(?<!\w){re.escape(declined.unplaced)}(?!\w)", lambda _: chosen[0], declined.question)
