"""From a question to a tool call: code finds the readings that the graph allows, and the model picks among them."""

import re
from collections.abc import Sequence
from functools import partial
from threading import Lock
from typing import NamedTuple

from langchain_core.language_models import BaseChatModel

from graphwright.agent.planning.drafts import least_doubtful
from graphwright.agent.planning.intent import intent_model
from graphwright.agent.planning.mentions import finder_for
from graphwright.agent.planning.queries import write_query
from graphwright.agent.planning.slots import Call, Setting
from graphwright.agent.planning.support import Support
from graphwright.array_cache import ArrayCache
from graphwright.graph.text_safety import composed, one_line
from graphwright.models.chat.local import LocalChatModel
from graphwright.models.chosen import Models
from graphwright.operations.workspace import Workspace
from graphwright.prompts.asking import Asker, Question
from graphwright.prompts.examples import Example
from graphwright.prompts.render import render
from graphwright.prompts.replies import Pick, pick_schema

MOST_READINGS = 6
_CONTESTED = 4.5  # a reading that is this much more doubtful than the best is not put to the model
_PICKED = 2.0  # what the pick of a model that tells no probabilities counts for
_MODEL_WEIGHT = 0.4


class Reading(NamedTuple):
    call: Call
    query: str
    doubt: float


class Planner:
    def __init__(self, model: BaseChatModel, models: Models) -> None:
        self._model, self._models = model, models
        self._lock = Lock()  # a local model would read its prompt again each time that two questions took turns

    def plan(self, workspace: Workspace, question: str, those: Sequence[str] = ()) -> Reading:
        """`those` are the ids of the nodes that the last answer was about."""
        question = one_line(composed(question))
        readings, shown = self.readings(workspace, question, those)
        readings = [each for each in readings[:MOST_READINGS] if each.doubt < readings[0].doubt + _CONTESTED]
        if len(readings) == 1:
            return readings[0]
        if not isinstance(self._model, LocalChatModel):
            return self._picked(question, readings, shown)
        fits = self.fits(self._model, question, readings, shown)
        return min(zip(readings, fits, strict=True), key=lambda each: each[0].doubt - _MODEL_WEIGHT * each[1])[0]

    def readings(
        self, workspace: Workspace, question: str, those: Sequence[str] = ()
    ) -> tuple[list[Reading], list[Example]]:
        """The different calls that the question may mean, best first, and the examples that are most like it."""
        graph = workspace.graph.snapshot()
        finder = finder_for(graph)
        vocabulary, mentions = finder.vocabulary, finder.find(question)
        intents = intent_model(self._models.embedder, ArrayCache(self._models.cache))
        rows = [row for node in those for row in graph.names.matches(node, strict=True)[:1]]
        intent = intents.read(question, mentions, vocabulary.roles, bool(rows))
        support = Support(question, mentions, vocabulary, intents.lexicon)
        setting = Setting(workspace, graph, vocabulary, question, mentions, support, intent, rows)
        different: dict[str, Reading] = {}
        for call, draft in least_doubtful(partial(write_query, setting), intent.doubts):
            different.setdefault(repr(call), Reading(call, _closed(draft.text), draft.doubt))
        return list(different.values()), intent.examples

    def fits(
        self, model: LocalChatModel, question: str, readings: Sequence[Reading], shown: list[Example]
    ) -> list[float]:
        """The log-probability of the question given each query. Asked the other way, a model favours short queries."""
        prompt = render("question", examples=shown)
        # A property that the graph lacks is spelled with the question's own word, which would give the question away.
        queries = [re.sub(r"(?<=[.(])\?\w+", "property", each.query) for each in readings]
        with self._lock:
            return model.weigh(
                prompt.instructions,
                f"{prompt.question}\n\n",
                [(f"Query: {query}\nQuestion:", f" {question}\n") for query in queries],
            )

    def _picked(self, question: str, readings: Sequence[Reading], shown: list[Example]) -> Reading:
        queries = list(dict.fromkeys(each.query for each in readings))

        def read_plain(text: str) -> Pick:
            if not (written := [query for query in queries if query in text]):
                raise ValueError("it is not one of the queries")
            return Pick(query=max(written, key=len))

        variables = {"examples": shown, "question": question, "queries": queries}
        asker = Asker(self._model)  # its own, so that one user's refused request changes no other's
        reply, _ = asker.ask(Question("pick", variables, Pick, pick_schema(queries), read_plain))
        return min(readings, key=lambda each: each.doubt - _PICKED * (each.query == reply.query))


def _closed(query: str) -> str:
    """A draft stops at its last choice."""
    query = query.strip()
    return query + ")" * (query.count("(") - query.count(")")) + "()" * query.endswith((".count", ".exists"))
