"""How much a model's opinion is worth on this graph, measured on links that were hidden."""

import math
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import optimize, special

from graphwright.array_cache import Arrays
from graphwright.completion.reviewer import Opinion, Reviewer
from graphwright.files import fingerprint
from graphwright.learning.links.evidence import Fact
from graphwright.learning.links.network import LABELLED
from graphwright.learning.links.predictor import Predictor
from graphwright.learning.matrices import Dense, Mask
from graphwright.models.chosen import Models
from graphwright.operations.base import Result
from graphwright.progress import progress
from graphwright.prompts.render import source_of

FEWEST_HIDDEN = 12
FEWEST_LINKS = 20
_SIGNIFICANT = 2.0  # standard errors
_HOPE_A_LINK, _MOST_HOPE = 1 / 24, 1.5  # the gain, in standard errors, below which a test is given up
_RIDGE = 0.5  # keeps the weight finite for a model that is never wrong
_BOUNDS = -10, 10  # log-odds
_RIVALS = 10


class _SpoiltError(Exception):
    """Too many reviews failed. That may pass, so the test is not cached."""


class Trust(Result):
    measured: bool
    reviews: int = 0
    hidden: int = 0  # of the links that were reviewed
    auc: float | None = None  # how often a hidden link scored above a false one that the ranker rates alike
    weight: float = 0.0  # log-odds of confidence for each unit of the model's score; 0 is no say
    neutral: float = 0.0  # the score that changes nothing

    def shift(self, score: float) -> float:
        """What an opinion adds to the ranker's log-odds: never more than this many false links could have shown."""
        most = math.log(self.reviews - self.hidden + 1)
        return max(-most, min(most, self.weight * (score - self.neutral)))


def measure_trust(reviewer: Reviewer, predictor: Predictor, models: Models) -> Trust:
    ranker = predictor.ranker
    if ranker.link_count < FEWEST_LINKS:
        return Trust(measured=False)
    try:
        if not (models.model is None or isinstance(models.model, str) or models.model._identifying_params):
            # Nothing tells this model from the next of its class, so its test cannot be cached.
            return earned(**_trial(reviewer, predictor))
        key = fingerprint(models.chat_name, source_of(reviewer.template))
        return earned(**ranker.lineage.remember("trials", key, lambda: _trial(reviewer, predictor)))
    except _SpoiltError:
        return Trust(measured=False)


def earned(logits: Dense, scores: Dense, hidden: Mask) -> Trust:
    """The model's weight beside the ranker's log-odds, shrunk by as much as chance could explain."""
    if not _is_enough(hidden):
        return Trust(measured=False)
    weight, neutral, gain = _regression(logits, scores, hidden)
    return Trust(
        measured=True,
        reviews=len(hidden),
        hidden=int(hidden.sum()),
        auc=round(_matched_auc(logits, scores, hidden), 3),
        weight=weight * (1 - 1 / gain**2) if gain > _SIGNIFICANT else 0.0,
        neutral=neutral if gain > _SIGNIFICANT else 0.0,
    )


def _trial(reviewer: Reviewer, predictor: Predictor) -> Arrays:
    ranked, hidden, fold_of, folds = predictor.ranker.rehearse()
    witness_of = cache(lambda fold: predictor.witness_of(folds[fold].shown))
    candidates = list(predictor.candidates(ranked))
    opinions: dict[int, Opinion] = {}

    def evidence(place: int) -> list[Fact]:
        return witness_of(int(fold_of[place])).facts(*candidates[place][:3])

    def so_far() -> Arrays:
        places = np.array(list(opinions), dtype=np.int64)
        scores = np.array([each.score for each in opinions.values()], dtype=np.float32)
        return {"logits": ranked.logits[places], "scores": scores, "hidden": hidden[places]}

    batches = list(reviewer.test_batches(candidates, hidden))
    if not _is_enough(hidden[[place for batch in batches for place in batch]]):
        return so_far()
    with progress("Testing the model on hidden links", len(batches), "rounds") as bar:
        for batch in batches:
            opinions |= reviewer.review(candidates, batch, evidence)
            bar.update()
            if _is_hopeless(**so_far()):
                break
    if not _is_enough(so_far()["hidden"]):
        raise _SpoiltError
    return so_far()


def _is_enough(hidden: Mask) -> bool:
    return bool(min(hidden.sum(), (~hidden).sum()) >= FEWEST_HIDDEN)


def _is_hopeless(logits: Dense, scores: Dense, hidden: Mask) -> bool:
    least_gain = min(_HOPE_A_LINK * int(hidden.sum()), _MOST_HOPE)
    return _is_enough(hidden) and _regression(logits, scores, hidden)[2] < least_gain


def _regression(logits: Dense, scores: Dense, hidden: Mask) -> tuple[float, float, float]:
    """The scores' weight, the neutral score, and the gain in standard errors, by a likelihood-ratio test.

    It is a logistic regression with the ranker's log-odds as an offset, so the model gets credit only for what the
    ranker does not know. Like the ranker's own loss, it allows for real links that were missing before any was hidden.
    """
    centred = scores.astype(float) - scores.mean()

    def loss(sampling: float, intercept: float = 0, weight: float = 0) -> float:
        real = special.expit((logits + intercept + weight * centred).clip(-30, 30))
        odds = sampling + special.logit(LABELLED * real)
        return float(_RIDGE * weight**2 / 2 - special.log_expit(np.where(hidden, odds, -odds)).sum())

    # A reviewer may ask about hidden links more often than they occur.
    sampling = optimize.minimize_scalar(loss, bounds=_BOUNDS, method="bounded").x
    alone = optimize.minimize_scalar(partial(loss, sampling), bounds=_BOUNDS, method="bounded")

    def joint_loss(parameters: Any) -> float:
        return loss(sampling, *parameters)

    together = optimize.minimize(joint_loss, np.array([alone.x, 0], dtype=np.float64), method="L-BFGS-B")
    if (weight := float(together.x[1])) <= 0:
        return 0.0, 0.0, 0.0
    neutral = float(scores.mean() - (together.x[0] - alone.x) / weight)
    return weight, neutral, math.sqrt(2 * max(alone.fun - together.fun, 0))


def _matched_auc(logits: Dense, scores: Dense, hidden: Mask) -> float:
    gaps = np.abs(logits[hidden, None] - logits[~hidden])
    is_rival = gaps <= np.sort(gaps, axis=1)[:, [_RIVALS - 1]]  # with all that tie
    return float(np.sign(scores[hidden, None] - scores[~hidden]).mean(axis=1, where=is_rival).mean() + 1) / 2
