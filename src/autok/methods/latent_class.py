"""`latent_class`: a mixture over numbers, categories and ordered answers, with K chosen by BIC."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from autok.algorithms.em import MixtureFit
from autok.algorithms.kmeans.lloyd import as_float32, lloyd
from autok.algorithms.kmeans.sweep import grow
from autok.algorithms.latent_class import Classes
from autok.core.problem import Partition, Problem, one_cluster
from autok.methods.common.centroids import stop_check
from autok.methods.common.choosing import Trial, choose
from autok.methods.common.column_notes import column_notes
from autok.methods.common.conclusion import conclude
from autok.methods.common.latent import LatentRows, log_space, mixed_space
from autok.methods.common.outliers import without_outliers
from autok.methods.common.sample import draw_sample, draw_unweighted_rows
from autok.numeric.geometry import cluster_sizes

_MOST_ROWS = 5000  # every step of EM, for each K and start, visits them all
_RANDOM_STARTS = 2  # beside that of k-means, since EM ends at a local optimum near its start
_MOST_STEPS = 60
_PATIENCE = 4  # values of K without a better BIC


def fit(problem: Problem) -> Partition:
    """Scores are BIC less that of a single class."""
    sample = without_outliers(problem, draw_sample(problem, _MOST_ROWS))
    filled, layout = problem.filled(sample.rows), problem.features.layout
    # BIC counts the rows in the sample, not all those that they stand for.
    weights = sample.weights * sample.copies.sum() / sample.weights.sum()
    space = log_space(problem, problem.filled(draw_unweighted_rows(problem, _MOST_ROWS)), layout.groups >= 0)
    latent = LatentRows(problem, space, problem.varying[layout.columns], sample.rows, filled, weights)
    fits = dict(_search(latent))
    trials = {k: Trial(k, fit.posterior.labels, score=latent.fitter.bic(fit)) for k, fit in fits.items()}
    if problem.k_range[0] == 1 and min(trial.score for trial in trials.values()) >= 0:
        partition = one_cluster(problem, "no latent class model has a lower BIC than a single class")
        return replace(partition, fe_count=len(trials), notes=list(sample.notes))
    choice = choose(problem, sample, trials.values(), "bic")
    k, least = choice.best.k, problem.spec.min_cluster_size or 1
    if choice.best is trials.get(k):
        space, assigner = latent.model(fits[k])
        labels = problem.assign(space, assigner, slice(None) if least > 1 else sample.rows)[1]
        if cluster_sizes(labels, k).min() >= least:
            explanation = f"A latent class model found {k} clusters: {choice.reason}."
            notes = [*sample.notes, *column_notes(space, problem.features)]
            return Partition(
                space, assigner, explanation, len(choice.scores), scores=choice.scores, notes=notes
            )
    # The spec asks for classes that the model leaves too small, so its labels were mended.
    return conclude(problem, sample, choice, "A latent class model")


def _search(latent: LatentRows) -> Iterator[tuple[int, MixtureFit[Classes]]]:
    """The model of least BIC for each K, until more classes stop helping."""
    problem, fitter = latent.problem, latent.fitter
    low, high = max(2, problem.k_range[0]), problem.k_range[1]
    view = mixed_space(problem, latent.space, latent.filled, latent.columns)
    points, rng = as_float32(view.transform(latent.filled)), np.random.default_rng(problem.spec.seed)
    best, stop = (np.inf, low), stop_check(problem, "searching", 0, 0.5)
    for k in range(low, high + 1):
        seeds = (rng.choice(points, k, replace=len(points) < k) for _ in range(_RANDOM_STARTS))
        starts = [
            grow(points, fitter.weights, k, rng),
            *(lloyd(points, s, fitter.weights, 10) for s in seeds),
        ]
        found = min((fitter.fit(start.labels, k, _MOST_STEPS) for start in starts), key=fitter.bic)
        yield k, found
        best = min(best, (fitter.bic(found), k))
        if stop((k - low + 1) / (high - low + 1)) or k - best[1] >= _PATIENCE:
            return
