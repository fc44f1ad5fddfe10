"""What `kmeans` and `minibatch_kmeans` share: the sweep over K on a sample, and adopting better centres."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from autok.algorithms.kmeans.lloyd import KMeansFit
from autok.algorithms.kmeans.sweep import grow, sweep
from autok.core.assigners import Prototypes
from autok.core.problem import Problem
from autok.methods.common.choosing import Choice, Trial, choose, conform, k_score
from autok.methods.common.sample import Sample
from autok.monitor import Progress
from autok.numeric.arrays import Floats

_THOROUGH_CELLS = 30_000  # a sample this small can afford a second round of the sweep


def choose_centres(problem: Problem, sample: Sample, rng: np.random.Generator) -> Choice:
    """Fit every K in the problem's range to `sample`, and choose by the spec's objective."""
    (low, high), objective = problem.k_range, str(problem.spec.chosen_objective)
    points, weights = sample.single
    margin = int(objective == "elbow")  # a bend needs a neighbour on each side
    if low == high and not margin:
        fits = [grow(points, weights, low, rng)]
    else:
        effort = 2 if len(points) * problem.varying_width <= _THOROUGH_CELLS else 1
        stop = stop_check(problem, "searching", 0, 0.5)
        fits = sweep(points, high + margin, rng, weights, effort, max(1, low - margin), stop)
    trials = [
        Trial(len(fit.centres), fit.labels, Prototypes.of_centres(fit.centres), bend)
        for fit, bend in zip(fits, _bends(fits), strict=True)
        if low <= len(fit.centres) <= high
    ]
    # Rows that differ by less than float32 can tell leave the sweep short; `choose` divides them.
    return choose(problem, sample, trials or [Trial(low, fits[-1].labels)], objective)


def stop_check(
    problem: Problem, stage: str, start: float, end: float, fe_count: int = 0
) -> Callable[[float], bool]:
    """Reports a share of one stage as progress from `start` to `end`, and says whether to stop."""
    return lambda done: problem.monitor.should_stop(
        Progress(stage=stage, fraction=start + (end - start) * done, fe_count=fe_count)
    )


def adopt(
    problem: Problem, sample: Sample, choice: Choice, centres: Floats, total: float | None = None
) -> Choice:
    """`choice` with better centres, unless they break a size. `total` is their inertia on all rows."""
    assigner = Prototypes.of_centres(centres)
    better = Trial(len(centres), assigner.assign(sample.points), assigner)
    if conform(problem, sample, better) is not better:
        return choice
    scores = [score.model_copy() for score in choice.scores]
    own = next(score for score in scores if score.k == better.k)
    # Among several K the scores stay as they were compared, so that the chosen one is still the best.
    rescored = k_score(problem, sample, better, choice.scorer(better.labels) if choice.scorer else np.nan)
    if len(scores) == 1 and choice.scorer:
        own.score = rescored.score
    if not sample.is_partial:
        own.inertia = rescored.inertia
    elif total is not None and own.inertia:
        # A sample flatters the centres that were fitted to it, at every K much alike.
        correction = total / own.inertia
        for score in scores:
            score.inertia = correction * (score.inertia or 0)
    return replace(choice, best=better, scores=scores)


def _bends(fits: list[KMeansFit]) -> list[float]:
    """For each K, the inertia that its last cluster saved, over the most that any later one saves."""
    inertias = np.array([fit.inertia for fit in fits])
    savings = -np.diff(inertias, prepend=np.nan, append=0)
    # Past the last fit nothing is known, except that no more than the whole inertia can be saved.
    later = np.append(np.maximum.accumulate(savings[-2:0:-1])[::-1], savings[-1])
    return list(savings[:-1] / np.maximum(later, 1e-9 * inertias[0] + np.finfo(float).tiny))
