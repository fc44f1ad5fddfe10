"""Choose K among a method's candidates, and turn the choice into a partition."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from autok.arrays import Ints
from autok.assigners import Assigner
from autok.indices import INDICES
from autok.methods.sample import Sample
from autok.methods.scoring import Scorer, inertia, make_scorer
from autok.methods.sizes import cluster_sizes, default_floor, repair
from autok.methods.tracing import trace
from autok.notes import Note
from autok.problem import Partition, Problem
from autok.result import KScore
from autok.watch import Progress

_CRITERIA = {
    "silhouette": "the highest silhouette",
    "cs": "the lowest CS",
    "calinski_harabasz": "the highest Calinski-Harabasz index",
    "davies_bouldin": "the lowest Davies-Bouldin index",
    "elbow": "the sharpest bend in the inertia",
    "bic": "the lowest BIC",
    "eigengap": "the widest gap in the graph's spectrum",
}
_SIZE_MARGINS = (1.03, 1.1, 1.25, 1.6)


@dataclass(frozen=True)
class Candidate:
    """A method's labels for the sample at one K."""

    k: int
    labels: Ints
    assigner: Assigner | None = None  # without one, new rows follow the nearest labelled point
    score: float = np.nan  # for a criterion that the method works out itself


@dataclass(frozen=True)
class Choice:
    """The best candidate, the scores of all, and a clause that says why it won."""

    best: Candidate
    scores: list[KScore]
    reason: str


def choose(
    problem: Problem, sample: Sample, candidates: Iterable[Candidate], criterion: str, start: float = 0.5
) -> Choice:
    """Score `candidates` in rising K, reporting progress from the fraction `start`; the first always counts.

    One with a cluster of mere outliers wins only if all have one. If the search was interrupted before this
    call, the candidates are taken to be what it had finished, and all are scored.
    """
    (low, high), floor, watch = problem.k_range, default_floor(problem), problem.watch
    index = INDICES.get(criterion)
    scorer: Scorer | None = make_scorer(sample, criterion) if index else None
    sign = 1 if criterion == "bic" or (index and index.lower_is_better) else -1
    may_stop, scores = watch.interrupted_by is None, []
    ranked: list[tuple[tuple[bool, float], Candidate, KScore]] = []
    for proposed in candidates:
        candidate = conform(problem, sample, proposed)
        score = scorer(candidate.labels) if scorer else candidate.score
        scores.append(k_score(problem, sample, candidate, score))
        has_speck = cluster_sizes(candidate.labels, candidate.k, sample.support).min() < floor
        # A method's own score describes its own labels, not repaired ones.
        flawed = bool(has_speck and not problem.spec.min_cluster_size) or (
            not index and candidate is not proposed
        )
        rank = flawed, sign * score if np.isfinite(score) else np.inf
        ranked = [min([*ranked, (rank, candidate, scores[-1])], key=lambda entry: entry[0])]
        leader = ranked[0][2]
        done = start + (0.9 - start) * min(1, len(scores) / (high - low + 1))
        progress = Progress(
            stage="scoring", fraction=done, fe_count=len(scores), k=leader.k, score=leader.score
        )
        if watch.should_stop(progress) and may_stop:
            break
    _, best, leader = ranked[0]
    return Choice(best, scores, _reason(problem, criterion, leader, scores))


def conform(problem: Problem, sample: Sample, candidate: Candidate) -> Candidate:
    """`candidate` itself, unless a cluster of its K is empty or under the stated `min_cluster_size`."""
    least = problem.spec.min_cluster_size or 1
    if cluster_sizes(candidate.labels, candidate.k, sample.counts).min() >= least:
        return candidate
    return replace(candidate, labels=repair(sample, candidate.labels, candidate.k, least), assigner=None)


def k_score(problem: Problem, sample: Sample, candidate: Candidate, score: float) -> KScore:
    weights = problem.features.weights
    total = inertia(sample, candidate.labels) * (1 if weights is None else weights.mean())
    return KScore(k=candidate.k, score=score if np.isfinite(score) else None, inertia=total)


def conclude(problem: Problem, sample: Sample, choice: Choice, name: str) -> Partition:
    """The partition of the best candidate, with a stated `min_cluster_size` checked on every row."""
    assigner = choice.best.assigner or trace(sample.points, choice.best.labels)
    k, notes = choice.best.k, list(sample.notes)
    if problem.spec.min_cluster_size:
        assigner, k = _hold_sizes(problem, sample, choice.best, assigner)
    reason = choice.reason
    if k < choice.best.k:
        reason = f"the {choice.best.k} that it first chose could not all keep min_cluster_size"
        message = "Clusters under min_cluster_size were given to their neighbours."
        notes.append(Note(code="small_clusters_merged", message=message))
    explanation = f"{name} found {k} cluster{'s' * (k > 1)}: {reason}."
    return Partition(
        problem.space, assigner, explanation, len(choice.scores), scores=choice.scores, notes=notes
    )


def _reason(problem: Problem, criterion: str, leader: KScore, scores: list[KScore]) -> str:
    if problem.k_range[0] == problem.k_range[1]:
        return "the number asked for" if problem.spec.k == leader.k else "the only number possible"
    if len(scores) == 1 or leader.score is None:
        return "no other number could be scored"
    span = f"K from {scores[0].k} to {scores[-1].k}"
    return f"{_CRITERIA[criterion]} ({leader.score:.4g}) among the usable partitions with {span}"


def _hold_sizes(
    problem: Problem, sample: Sample, best: Candidate, assigner: Assigner
) -> tuple[Assigner, int]:
    """A sample only estimates sizes: aim higher until they hold, and failing that give up a cluster."""
    least, points = problem.min_cluster_size, problem.space.transform(problem.features.values)
    margins = list(_SIZE_MARGINS) if sample.is_partial else []
    labels, k = best.labels, best.k
    while (sizes := cluster_sizes(assigner.assign(points), k)).min() < least:
        if k == 1:
            return trace(sample.points, np.zeros(len(sample), np.int32)), 1
        if margins and k == problem.k_range[0]:
            labels = repair(sample, labels, k, min(least * margins.pop(0), sample.counts.sum() / k))
            assigner = trace(sample.points, labels)
        else:
            kept = labels != sizes.argmin()
            assigner = trace(sample.points[kept], labels[kept] - (labels[kept] > sizes.argmin()))
            labels, k = assigner.assign(sample.points), k - 1
    return assigner, k
