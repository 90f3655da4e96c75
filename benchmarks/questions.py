"""`ask` beside a plain prompt, in which the same model gets `CREATE TABLE` lines, writes SQL and may retry once after
an error. Each cell is the share that was right / wrong; the rest were declined. To decline a question that has no
answer is right. "Search alone" and "SQL alone" each turn off the other half of `ask`.
[Accuracy](accuracy.md#questions) says which sets were seen in development.
"""

import json
import random
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import median
from unittest.mock import patch

from tqdm import tqdm

import graphwright as gw
from benchmarks import nlgraph, outcomes
from benchmarks.harness import share, table, timed
from graphwright.agent.conversation import Conversation
from graphwright.prompts.completer import Completer
from graphwright.queries.catalog import catalog_of
from graphwright.queries.syntax import as_typed
from graphwright.questions.problems import Problem
from graphwright.questions.reader import MessageReader

UNSEEN = Path(__file__).parent / "unseen"
SETS = {
    "Spider": ("spider", 100),
    "Airports": ("airports", 24),
    "PathQuestion, 2 hops": ("pathquestion-2hop", 25),
    "PathQuestion, 3 hops": ("pathquestion-3hop", 25),
}

Cases = dict[Path, list[dict]]  # by the folder of their graph
Method = Callable[[dict], str]


def draw(folder: Path, count: int, name: str = "questions.jsonl") -> Cases:
    files = sorted(folder.glob(f"**/{name}"))
    cases = [(file, json.loads(line)) for file in files for line in file.read_text("utf-8").splitlines()]
    drawn = random.Random(0).sample(cases, min(count, len(cases)))
    return {file.parent: [case for source, case in drawn if source == file] for file in files}


def graph_in(folder: Path) -> gw.Graph:
    return gw.load(next(folder.glob("graph*"), folder / "edges.csv"))


def asking(model: gw.LocalChatModel, graph: gw.Graph) -> Method:
    conversation = Conversation(graph, model=model, read_only=True)

    def outcome(case: dict) -> str:
        conversation.forget()
        answer = conversation.answer(case["question"], approve=lambda _: False)
        return outcomes.of_answer(case, answer.declined, answer.rows, answer.nodes, answer.value)

    return outcome


def prompting(model: gw.LocalChatModel, graph: gw.Graph) -> Method:
    snapshot = graph.snapshot()
    catalog, references = catalog_of(snapshot), gw.describe(graph).references
    tables = [each for each in catalog.main_tables if not references or each not in (catalog.nodes, catalog.links)]
    lines = ["Answer with one SQLite query on one line."]
    for each in tables:
        columns = [as_typed(column.name) for column in each.visible]
        own = {key.partition(".")[2]: other for key, other in references.items() if key.startswith(f"{each.name}.")}
        keys = [f"FOREIGN KEY ({name}) REFERENCES {as_typed(other)}" for name, other in own.items()]
        lines.append(f"CREATE TABLE {as_typed(each.name)} ({', '.join(columns + keys)});")
    lines += [] if references else [f"The relations are: {', '.join(snapshot.relation_counts)}."]

    def outcome(case: dict) -> str:
        prompt = "\n".join([*lines, case["question"]])
        for _ in range(2):
            sql = model.go_on(prompt, "", r"SELECT [^;`]+;?").text
            try:
                found = gw.query(graph, sql)
            except gw.InputError as error:
                prompt += f"\n{sql} failed: {str(error)[:200]}"
            else:
                return outcomes.of_answer(case, False, found.rows, found.nodes, None)
        return outcomes.of_answer(case, True, [], [], None)

    return outcome


def compared(model: gw.LocalChatModel, cases: Cases) -> list:
    """The methods take turns, graph by graph, so that a slower spell of the machine reaches them all."""
    both, search_alone, sql_alone, prompted = [], [], [], []
    for folder, own in tqdm(cases.items(), unit=" graphs"):
        ask, prompt = (method(model, graph_in(folder)) for method in (asking, prompting))
        # Decoding is greedy, so the halves can reuse the replies that the whole got.
        with patch.object(Completer, "complete", cache(Completer.complete)):
            both += [timed(ask, case) for case in own]
            with patch.object(MessageReader, "_by_sql", side_effect=Problem("The search found nothing.")):
                search_alone += map(ask, own)
            with patch.object(MessageReader, "_by_search", return_value=None):
                sql_alone += map(ask, own)
        prompted += [timed(prompt, case) for case in own]
    return [*summary(both), shares(search_alone), shares(sql_alone), *summary(prompted)]


def summary(runs: list[tuple[float, str]]) -> tuple[str, float]:
    return shares([outcome for _, outcome in runs]), median(seconds for seconds, _ in runs)


def shares(results: list[str]) -> str:
    return " / ".join(share(results.count(each) / len(results)) for each in (outcomes.RIGHT, outcomes.WRONG))


def edited(model: gw.LocalChatModel, folder: Path, case: dict) -> str:
    graph = graph_in(folder)
    before = outcomes.facts_of(graph)
    gw.ask(graph, case["request"], model=model, apply=True)
    return outcomes.of_edit(case["edit"], before, outcomes.facts_of(graph))


def measure(data: Path, scratch: Path) -> str:
    model = gw.LocalChatModel(max_tokens=150, keep_prefix=True)
    model.load()
    sets = {"Unseen": draw(UNSEEN, 100)} | {name: draw(data / folder, count) for name, (folder, count) in SETS.items()}
    rows = []
    for name, cases in sets.items():
        rows.append([name, sum(map(len, cases.values())), *compared(model, cases)])
        print(*rows[-1], sep=" | ", flush=True)  # the whole takes over an hour
    edits = [edited(model, folder, case) for folder, own in draw(UNSEEN, 40, "edits.jsonl").items() for case in own]
    rows.append(["Unseen edits", len(edits), shares(edits), *[""] * 5])
    solved = [outcomes.RIGHT if nlgraph.solves(each) else outcomes.WRONG for each in nlgraph.draw(data / "nlgraph", 60)]
    rows.append(["NLGraph", len(solved), shares(solved), *[""] * 5])
    seconds = "Median seconds"
    return table(["Questions", "Drawn", "`ask`", seconds, "Search alone", "SQL alone", "Plain prompt", seconds], rows)
