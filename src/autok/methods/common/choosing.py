"""Choose K among a method's trials."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from autok.core.assigners import Geometric
from autok.core.problem import Problem
from autok.indices import INDICES
from autok.methods.common.repair import repair
from autok.methods.common.sample import Sample
from autok.methods.common.scoring import Scorer, inertia, make_scorer
from autok.methods.common.sizes import absorb, default_floor
from autok.monitor import Progress
from autok.numeric.arrays import Ints
from autok.numeric.geometry import cluster_sizes
from autok.result import KScore

_CRITERIA = {
    "silhouette": "the highest silhouette",
    "cs": "the lowest CS",
    "calinski_harabasz": "the highest Calinski-Harabasz index",
    "davies_bouldin": "the lowest Davies-Bouldin index",
    "elbow": "the sharpest bend in the inertia",
    "bic": "the lowest BIC",
    "eigengap": "the widest gap in the graph's spectrum",
}
_LOPSIDED = 0.97  # with this share of the weight in one cluster, a partition only cuts off a few rows
_CLEAR_SILHOUETTE = 0.6  # a single group, however it is cut, stays below this


@dataclass(frozen=True)
class Trial:
    """A method's labels for the sample at one K."""

    k: int
    labels: Ints
    assigner: Geometric | None = None  # without one, new rows follow the nearest labelled point
    score: float = np.nan  # for a criterion that the method works out itself


@dataclass(frozen=True)
class Choice:
    """The best trial, the scores of all, and a clause that says why it won."""

    best: Trial
    scores: list[KScore]
    reason: str
    scorer: Scorer | None = None


class _Entry(NamedTuple):
    flawed: bool
    loss: float
    trial: Trial
    score: KScore


def choose(
    problem: Problem, sample: Sample, trials: Iterable[Trial], criterion: str, start: float = 0.5
) -> Choice:
    """Score `trials` in rising K, reporting progress from the fraction `start`; the first always counts.

    A trial with a cluster under the default size wins only if every trial has one. If the search was
    interrupted before this call, the trials are taken to be what it had finished, and all are scored.
    """
    (low, high), monitor, index = problem.k_range, problem.monitor, INDICES.get(criterion)
    floor = 0 if problem.spec.min_cluster_size else default_floor(problem)
    scorer = make_scorer(sample, criterion) if index else None
    sign = 1 if criterion == "bic" or (index and index.lower_is_better) else -1
    may_stop, scores = monitor.interrupted_by is None, []
    leaders: dict[bool, _Entry] = {}  # by whether one cluster holds nearly every row
    for proposed in trials:
        # A score that the method worked out still describes its clusters if small ones are only absorbed.
        offered = proposed if scorer else _absorb_small(problem, sample, proposed)
        trial = conform(problem, sample, offered)
        score = scorer(trial.labels) if scorer else trial.score
        scores.append(k_score(problem, sample, trial if offered is proposed else proposed, score))
        has_tiny_cluster = cluster_sizes(trial.labels, trial.k, sample.support).min() < floor
        flawed = bool(has_tiny_cluster) or (not index and trial is not offered)
        entry = _Entry(flawed, sign * score if np.isfinite(score) else np.inf, trial, scores[-1])
        weights = cluster_sizes(trial.labels, trial.k, sample.weights)
        lopsided = bool(weights.max() > _LOPSIDED * weights.sum())
        leaders[lopsided] = _better(leaders.get(lopsided, entry), entry)
        best = _better(*leaders.values())
        done = start + (0.9 - start) * min(1, len(scores) / (high - low + 1))
        k, top = best.score.k, best.score.score
        progress = Progress(stage="scoring", fraction=done, fe_count=len(scores), k=k, score=top)
        if monitor.should_stop(progress) and may_stop:
            break
    # Every index favours cutting off a few far rows, even when the rest falls into clear clusters.
    rival = leaders.get(False, best)
    if rival is not best and not rival.flawed and _is_clear(sample, rival.trial):
        passed_over = ", leaving aside a partition that only cuts off a few far rows"
        return Choice(rival.trial, scores, _reason(problem, criterion, rival, scores) + passed_over, scorer)
    return Choice(best.trial, scores, _reason(problem, criterion, best, scores), scorer)


def _better(*entries: _Entry) -> _Entry:
    return min(entries, key=lambda entry: (entry.flawed, entry.loss, entry.score.k))


def _is_clear(sample: Sample, trial: Trial) -> bool:
    return make_scorer(sample, "silhouette")(trial.labels) > _CLEAR_SILHOUETTE


def conform(problem: Problem, sample: Sample, trial: Trial) -> Trial:
    """`trial` itself, unless a cluster of its K is empty or under the stated `min_cluster_size`."""
    least = problem.spec.min_cluster_size or 1
    if cluster_sizes(trial.labels, trial.k, sample.counts).min() >= least:
        return trial
    return replace(trial, labels=repair(sample, trial.labels, trial.k, least), assigner=None)


def _absorb_small(problem: Problem, sample: Sample, trial: Trial) -> Trial:
    """`trial` less its clusters under the stated `min_cluster_size`, if that leaves enough of them."""
    large = cluster_sizes(trial.labels, trial.k, sample.counts) >= (problem.spec.min_cluster_size or 0)
    if not problem.k_range[0] <= large.sum() < trial.k:
        return trial
    return Trial(int(large.sum()), absorb(sample.points, trial.labels, large), score=trial.score)


def k_score(problem: Problem, sample: Sample, trial: Trial, score: float) -> KScore:
    weights = problem.features.weights
    total = inertia(sample, trial.labels) * (1 if weights is None else weights.mean())
    return KScore(k=trial.k, score=score if np.isfinite(score) else None, inertia=total)


def _reason(problem: Problem, criterion: str, entry: _Entry, scores: list[KScore]) -> str:
    leader = entry.score
    if problem.k_range[0] == problem.k_range[1]:
        return "the number asked for" if problem.spec.k == leader.k else "the only number possible"
    if len(scores) == 1 or leader.score is None:
        return "no other number could be scored"
    span = f"a usable K from {scores[0].k} to {scores[-1].k}"
    absorbed = ", after merging away clusters under min_cluster_size" * (entry.trial.k < leader.k)
    return f"{_CRITERIA[criterion]} ({round(leader.score, 3):g}) for {span}{absorbed}"
