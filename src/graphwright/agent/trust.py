"""How much a model's verdict is worth on this graph, measured on links that were hidden."""

import math
from functools import partial

import numpy as np

from graphwright.agent.review import TEMPLATE, Reviewer, Verdict
from graphwright.array_cache import Arrays
from graphwright.errors import ReplyError
from graphwright.files import fingerprint
from graphwright.learning.links.predictor import Predictor
from graphwright.models import remote
from graphwright.operations.base import Result
from graphwright.progress import note, progress
from graphwright.prompts.render import source_of

PAIRS = 32  # each is a hidden link and a false one that the ranker rates alike
FEWEST_PAIRS = 12
_SOURCES = 1500
_DEPTH = 200, 1000  # of the ranker's list, from which the pairs are drawn
_ONE_SIDED_95 = 1.645


class Trust(Result):
    measured: bool
    reviews: int = 0
    auc: float | None = None  # how often a hidden link got a better verdict than a false one; 0.5 is chance
    weight: float = 0.0  # log-odds of confidence for each unit of the verdict's log-odds; 0 is no say
    neutral: float = 0.0  # the verdict that changes nothing

    def shift(self, log_odds: float) -> float:
        """What a verdict adds to the ranker's log-odds: never more than this many reviews could have shown."""
        most = math.log(self.reviews / 2 + 1)
        return max(-most, min(most, self.weight * (log_odds - self.neutral)))


def earned(true: np.ndarray, false: np.ndarray) -> Trust:
    """A linear discriminant, with only as much of the gap between true and false as chance cannot explain."""
    if len(true) < FEWEST_PAIRS:
        return Trust(measured=False)
    auc = float(np.sign(true[:, None] - false).mean() + 1) / 2
    variance = float(true.var(ddof=1) + false.var(ddof=1)) / 2
    gap = float(true.mean() - false.mean()) - _ONE_SIDED_95 * math.sqrt(2 * variance / len(true))
    weight = gap / max(variance, 1e-6) if gap > 1e-6 else 0.0
    neutral = float(true.mean() + false.mean()) / 2
    return Trust(measured=True, reviews=2 * len(true), auc=round(auc, 3), weight=weight, neutral=neutral)


def measure_trust(reviewer: Reviewer, predictor: Predictor) -> Trust:
    if not predictor.ranker.learned:
        return Trust(measured=False)
    asker, trial = reviewer.asker, partial(_trial, reviewer, predictor)
    settings = asker.model._identifying_params
    if not settings:  # nothing tells this model from the next of its class
        return earned(**trial())
    model = fingerprint(asker.name, remote.address_of(asker.model), repr(sorted(settings.items())), source_of(TEMPLATE))
    return earned(**predictor.ranker.lineage.remember("verdicts", model, trial))


def _trial(reviewer: Reviewer, predictor: Predictor) -> Arrays:
    """Pairs are matched by rank, so the model gets credit only for what the ranker does not know."""
    ranker = predictor.ranker
    ranked, fold = ranker.rehearse(int(np.clip(ranker.link_count // 10, *_DEPTH)), _SOURCES)
    hidden = fold.holds(ranked.rows, ranked.targets)
    true_places, false_places = np.flatnonzero(hidden), np.flatnonzero(~hidden).tolist()
    count = min(PAIRS, len(true_places), len(false_places))
    if count < FEWEST_PAIRS:
        return {"true": np.empty(0), "false": np.empty(0)}
    witness = predictor.witness_of(fold.shown)
    candidates = list(predictor.candidates(ranked))

    def verdict(place: int) -> Verdict | ReplyError:
        return reviewer.review(candidates[place], witness.facts(*candidates[place][:3]))

    true, false = [], []
    with progress("Testing the model on hidden links", 2 * count, "reviews") as bar:
        for place in true_places[np.linspace(0, len(true_places) - 1, count).round().astype(int)]:
            of_true = verdict(place)
            of_false = verdict(false_places.pop(int(np.abs(np.array(false_places) - place).argmin())))
            if isinstance(of_true, Verdict) and isinstance(of_false, Verdict):
                true.append(of_true.log_odds)
                false.append(of_false.log_odds)
            bar.update(2)
    if len(true) < count:
        note(f"The test leaves out {count - len(true)} of its {count} pairs of links, for want of a usable review.")
    return {"true": np.array(true), "false": np.array(false)}
