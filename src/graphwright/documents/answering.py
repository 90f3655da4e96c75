"""Answering a question from passages. The model gives a few words, and code finds the sentences that bear them out."""

import re
from itertools import groupby

from pydantic import Field

from graphwright.documents.excerpts import Coverage, Sentence, sentences_of, within_budget
from graphwright.documents.themes import asks_for_themes, themes
from graphwright.errors import InputError
from graphwright.extraction.spans import names_in
from graphwright.graph.passages import DOCUMENT
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.text_safety import one_line
from graphwright.learning.retrieval.words import terms_in
from graphwright.models.chat.choose import runs_in_process
from graphwright.operations.base import Arguments
from graphwright.operations.findings import Finding
from graphwright.operations.passages import find_passages, retriever_of
from graphwright.operations.quoting import passage_citation
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace
from graphwright.prompts.completer import Completer

# A model in process reads slowly, and one behind a server can be shown much more.
_PASSAGES, _CHARACTERS = {True: 4, False: 10}, {True: 2200, False: 9000}
_WHOLE = 2  # passages
_MOST_QUOTES, _WORTH_QUOTING = 3, 0.2
_ONE_LINE = r'start: /[^\n]{1,160}/ "\n"?'
_NOT_STATED = re.compile(r"(?i)\W*(not (stated|mentioned|specified|given)\b.*|unknown|n/a)")
_YES_OR_NO = re.compile(r"(?i)(yes|no)(?:[.,!].*)?")
_CLOSED_QUESTION = re.compile(
    r"(?i)(^|[,.?] )(is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|must|may)\b[^.?]*\??\s*$"
)


class AskArguments(Arguments):
    question: str = Field(min_length=1, max_length=4000)
    documents: list[str] = Field([])


@operation("ask_documents", "Answer from indexed documents, with quotes.")
def ask_documents(workspace: Workspace, arguments: AskArguments) -> Finding:
    graph, question = workspace.graph.snapshot(), one_line(arguments.question)
    if asks_for_themes(question):
        return themes(workspace, graph, arguments.documents)
    is_small = runs_in_process(workspace.models.model, workspace.models.base_url)
    [found] = find_passages(workspace, graph, [question], _PASSAGES[is_small], arguments.documents)
    rows, words = [each.row for each in found], retriever_of(workspace, graph).words
    asked = Coverage(question, words)
    sentences = sentences_of([str(graph.nodes.columns["text"][row]) for row in rows])
    shown = within_budget(sentences, asked, _CHARACTERS[is_small], _WHOLE)
    if not shown:
        raise InputError("I found no passage about this.")
    for name in names_in(question.partition(" ")[2]):
        if (terms := terms_in(name)) and " " in name and not words.has_any(terms):
            raise InputError(f"No document mentions {name!r}.")
    answer = _short_answer(Completer(workspace.chat_model), graph, rows, shown, question)
    is_verdict = bool(_CLOSED_QUESTION.search(question)) and answer in ("yes", "no")
    support = None if is_verdict or _NOT_STATED.fullmatch(answer) else _stating(answer, shown, asked, graph, rows)
    if not (is_verdict or support):
        nearest = dict.fromkeys(str(graph.nodes.columns[DOCUMENT][row]) for row in rows)
        raise InputError(f"I found no answer in the documents. The nearest passages are in {', '.join(nearest)}.")
    quoted = _covering(shown, asked, [support] if support else [])
    return Finding(
        reading="the passages that best fit the question",
        statement=answer.capitalize() + "." if is_verdict else answer,
        entries=[],
        nodes=[],
        value=answer == "yes" if is_verdict else answer,
        about=list(dict.fromkeys(graph.nodes.ids[rows[each.passage]] for each in quoted)),
        citations=[passage_citation(graph, rows[each.passage], each.text) for each in quoted],
    )


def _short_answer(completer: Completer, graph: Snapshot, rows: list[int], shown: list[Sentence], question: str) -> str:
    lines = []
    for place, own in groupby(shown, lambda each: each.passage):
        heading = graph.texts.given_names[rows[place]]
        lines.append(one_line(" ".join(["-", *([f"{heading}:"] if heading else []), *(each.text for each in own)])))
    case = "\n".join(["Passages:", *lines, f"Question: {question}", "Answer:"])
    reply = completer.complete("answer", "", case, _ONE_LINE).partition("\n")[0].removeprefix("Answer:").strip()
    return (
        verdict[1].lower()
        if (verdict := _YES_OR_NO.fullmatch(reply))
        else reply.replace("`", "").rstrip(" .").strip('"')
    )


def _stating(answer: str, shown: list[Sentence], asked: Coverage, graph: Snapshot, rows: list[int]) -> Sentence | None:
    """A sentence that has all of the answer's terms, with its heading, and among such most of the question's."""
    said, headings = set(terms_in(answer)), [terms_in(graph.texts.given_names[row]) for row in rows]
    if said:
        stating = [each for each in shown if said <= each.terms.union(headings[each.passage])]
    else:  # it has only words such as "The Who"
        stating = [each for each in shown if answer and re.search(rf"\b{re.escape(answer)}\b", one_line(each.text))]
    return max(stating, key=lambda each: (len(said & each.terms), asked.of(each.terms)), default=None)


def _covering(shown: list[Sentence], asked: Coverage, quoted: list[Sentence]) -> list[Sentence]:
    """With the sentences that add most of what the question says, such as the first step towards the answer."""
    while len(quoted) < _MOST_QUOTES:
        covered = frozenset[str]().union(*(each.terms for each in quoted))
        best = max(shown, key=lambda each: asked.of(each.terms - covered))
        if quoted and asked.of(best.terms - covered) < _WORTH_QUOTING:
            break
        quoted = [*quoted, best]
    return quoted
