"""How well links can be predicted on this graph, by the ranker and by the usual methods."""

from typing import TYPE_CHECKING

import numpy as np

from graphwright.errors import InputError
from graphwright.graph.selection import select
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import Arguments, Result
from graphwright.operations.findings import counted
from graphwright.operations.limits import RANKING
from graphwright.operations.link_times import link_times
from graphwright.operations.links import TwoKinds
from graphwright.operations.registry import operation
from graphwright.operations.workspace import Workspace

if TYPE_CHECKING:
    from graphwright.learning.links.evaluation import Trial
    from graphwright.learning.links.projection import Projection
    from graphwright.learning.matrices import Mask

FEWEST_LINKS = 30
_FEWEST_QUESTIONS = 6  # with fewer, no lead can be significant in a permutation test


class EvaluateArguments(Arguments):
    date: str | None = None
    between: TwoKinds | None = None


class Score(Result):
    method: str
    mrr: float
    low: float
    high: float
    hits10: float | None
    beats_popularity: bool


class RelationScore(Result):
    """Without figures if none of the relation's hidden links was among the questions."""

    relation: str | None
    hidden: int
    mrr: float | None
    best_usual: str | None
    best_usual_mrr: float | None


class Evaluation(Result):
    methods: list[Score]  # best first
    hidden: int
    questions: int
    split: str
    ranker: str
    verdict: str
    relations: list[RelationScore]  # the most hidden first
    note: str | None


@operation("evaluate", "Hide a tenth of the links, and see how well each method finds them.")
def evaluate(workspace: Workspace, arguments: EvaluateArguments) -> Evaluation:
    from graphwright.learning.links import evaluation
    from graphwright.learning.links.evaluation import CHANCE, POPULARITY, RANKER, interval, is_ahead

    whole = workspace.graph.snapshot()
    RANKING.check(whole)
    projection, tested = _between(whole, *arguments.between) if arguments.between else (None, None)
    graph = projection.graph if projection else whole
    if (count := len(graph.trusted_links) if tested is None else np.count_nonzero(tested)) < FEWEST_LINKS:
        kinds = " between {} and {}".format(*arguments.between) if arguments.between else ""
        raise InputError(f"It takes {FEWEST_LINKS} links to test on a tenth of them, and the graph has {count}{kinds}.")
    times = None if arguments.date is None else link_times(whole, arguments.date, projection, tested)
    hide, shown = evaluation.split(graph, times, np.random.default_rng(workspace.seed), tested)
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
    if (questions := int(trial.questions.max()) + 1) < _FEWEST_QUESTIONS:
        verdict = f"With hidden links at only {counted(questions, 'node')}, the methods cannot be told apart."
    elif all(score.low <= by_name[CHANCE].mrr for score in scores):
        verdict = "Nothing beats popularity, or even chance: these links cannot be predicted from this graph."
    elif not any(score.beats_popularity for score in scores):
        verdict = "Nothing beats popularity: suggesting the most linked nodes does as well as any method."
    else:
        standing = "beats" if ahead else "does worse than" if behind else "cannot be told apart from"
        verdict = f"The ranker {standing} the best usual method, {rival.method}."
    return Evaluation(
        methods=scores,
        hidden=trial.hidden,
        questions=questions,
        split="random" if arguments.date is None else f"latest by {arguments.date}",
        ranker="learned" if trial.learned else "prior",
        verdict=verdict,
        relations=_relation_scores(trial),
        note=projection.note if projection else None,
    )


def _between(graph: Snapshot, first: str, second: str) -> tuple[Projection | None, Mask | None]:
    """The graph that records make of two kinds, or else which of this graph's own links join them."""
    from graphwright.learning.links.projection import links_between, project

    sources, targets = select(graph, first, {}), select(graph, second, {})
    assert sources is not None and targets is not None
    if projection := project(graph, sources, targets):
        return projection, None
    if not (tested := links_between(graph.trusted_links, sources, targets)).any():
        raise InputError(f"Neither links nor records join {first} with {second}, so there is nothing to hide.")
    return None, tested


def _relation_scores(trial: Trial) -> list[RelationScore]:
    from graphwright.learning.links.evaluation import CHANCE, RANKER

    scores = []
    for relation, (hidden, asked) in trial.relations.items():
        means = {name: round(float(each[asked].mean()), 4) for name, each in trial.reciprocals.items() if asked.any()}
        rival = max((name for name in means if name not in (RANKER, CHANCE)), key=means.__getitem__, default=None)
        scores.append(
            RelationScore(
                relation=relation,
                hidden=hidden,
                mrr=means.get(RANKER),
                best_usual=rival,
                best_usual_mrr=means[rival] if rival else None,
            )
        )
    return sorted(scores, key=lambda score: -score.hidden)
