"""How well links can be predicted on this graph, by the ranker and by the usual methods."""

import re
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.data import find_column
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments, Result
from graphwright.operations.limits import RANKING
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace

FEWEST_LINKS = 30


class EvaluateArguments(Arguments):
    date: str | None = None


class Score(Result):
    method: str
    mrr: float
    low: float
    high: float
    hits10: float | None
    beats_popularity: bool


class Evaluation(Result):
    methods: list[Score]  # best first
    hidden: int
    questions: int
    split: str
    ranker: str
    verdict: str


@operation("evaluate", "Hide a tenth of the links, and see how well each method finds them.")
def evaluate(workspace: Workspace, arguments: EvaluateArguments) -> Evaluation:
    from graphwright.learning.links import evaluation
    from graphwright.learning.links.evaluation import CHANCE, POPULARITY, RANKER, interval, is_ahead

    graph = workspace.graph.snapshot()
    if len(graph.trusted_links) < FEWEST_LINKS:
        raise InputError(
            f"It takes {FEWEST_LINKS} links to test on a tenth of them, and the graph has {len(graph.trusted_links)}."
        )
    RANKING.check(graph)
    times = None if arguments.date is None else _times(graph, arguments.date)
    hide, shown = evaluation.split(graph, times, np.random.default_rng(workspace.seed))
    trial = evaluation.run_trial(graph, workspace.content(graph), hide, shown, workspace.seed, workspace.models.cluster)
    if not len(trial.questions):
        raise InputError("No link is left to find: the hidden ones are loops, or repeat earlier ones.")
    popular = trial.reciprocals[POPULARITY]
    scores = []
    for method, values in trial.reciprocals.items():
        low, high = interval(values, trial.questions)
        scores.append(
            Score(
                method=method,
                mrr=round(float(values.mean()), 4),
                low=round(low, 4),
                high=round(high, 4),
                hits10=None if method == CHANCE else round(float((values >= 0.1).mean()), 4),
                beats_popularity=low > trial.reciprocals[CHANCE].mean() and is_ahead(values, popular, trial.questions),
            )
        )
    scores.sort(key=lambda score: -score.mrr)
    by_name = {score.method: score for score in scores}
    rival = next(score for score in scores if score.method not in (RANKER, CHANCE))
    ours, theirs = trial.reciprocals[RANKER], trial.reciprocals[rival.method]
    ahead, behind = is_ahead(ours, theirs, trial.questions), is_ahead(theirs, ours, trial.questions)
    if all(score.low <= by_name[CHANCE].mrr for score in scores):
        verdict = "Nothing beats popularity, or even chance: these links cannot be predicted from this graph."
    elif not any(score.beats_popularity for score in scores):
        verdict = "Nothing beats popularity: suggesting the most linked nodes does as well as any method."
    else:
        standing = "beats" if ahead else "does worse than" if behind else "cannot be told apart from"
        verdict = f"The ranker {standing} the best usual method, {rival.method}."
    return Evaluation(
        methods=scores,
        hidden=trial.hidden,
        questions=int(trial.questions.max()) + 1,
        split="random" if arguments.date is None else f"latest by {arguments.date}",
        ranker="learned" if trial.learned else "prior",
        verdict=verdict,
    )


def _times(graph: Snapshot, wanted: str) -> np.ndarray:
    """Each trusted link's time: its own, or that of its newer end."""
    links, nodes = graph.trusted_links, graph.nodes
    if column := find_column(links.columns, [wanted]):
        times = np.array([_moment(cell, column) for cell in links.columns[column]])
    elif column := find_column(nodes.columns, [wanted]):
        born = np.array([_moment(cell, column) for cell in nodes.columns[column]])
        times = np.fmax(born[links.sources], born[links.targets])
    else:
        raise InputError(
            f"No attribute is called {wanted!r}. There are: {', '.join([*links.columns, *nodes.columns]) or 'none'}."
        )
    if len(np.unique(times[np.isfinite(times)])) < 2:
        raise InputError(f"All links have the same {column}, or none, so they cannot be split by time.")
    return times


def _moment(cell: Any, column: str) -> float:
    try:
        if isinstance(cell, str) and re.match(r"\d{4}-", cell):
            cell = datetime.fromisoformat(f"{cell}-01" if len(cell) == len("2024-12") else cell)
        if isinstance(cell, date):
            moment = cell if isinstance(cell, datetime) else datetime(cell.year, cell.month, cell.day)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        return np.nan if cell is None else float(cell)
    except TypeError, ValueError:
        raise InputError(f"{column} holds {cell!r}, which is neither a number nor a date such as 2024-12-31.") from None
