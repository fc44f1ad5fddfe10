"""One more view, in which the ways that near rows differ count less.

Size, lighting and the like vary within every group, and often more than the groups differ. Near rows are
mostly of one group, so their differences show those directions before any group is known.
"""

import numpy as np

from autok.methods.auto.candidate_set import CandidateSet, examine, gather
from autok.methods.auto.candidates.candidate import Candidate
from autok.methods.auto.candidates.proposals import Proposer
from autok.methods.auto.judge.latent import LatentFeatures
from autok.methods.auto.views.sample import NARROW
from autok.methods.auto.views.view import View, latent_rows
from autok.numeric.nearest.neighbours import nearest_neighbours

_NEAR = 3  # neighbours; farther ones are more often of another group
_SHRINKAGE = 0.3  # of the mean variance, added to each, so that no idle direction is blown up


def with_whitened_view(proposed: CandidateSet, favourite: Candidate) -> CandidateSet | None:
    """`proposed` and the candidates of the favourite's view, whitened. None where that would not serve."""
    sample, view = proposed.sample, favourite.proposer.view
    spec, monitor = sample.problem.spec, sample.problem.monitor
    is_free = spec.scale == "auto" and spec.metric != "cosine"
    # Near rows share their categories, whose gaps would only be widened.
    has_categories = (sample.allowed & ~sample.numbers).any()
    if not is_free or has_categories or view.points.shape[1] <= NARROW or monitor.is_over():
        return None
    proposer, latent = (
        Proposer(_whitened(view), favourite.proposer.k_max, spec.seed),
        latent_rows(sample, proposed.kept),
    )
    added = examine(proposer, sample, proposed.kept, LatentFeatures(latent.fitter) if latent else None)
    return (
        gather(sample, proposed.kept, [(proposed.candidates, proposed.features), added]) if added[0] else None
    )


def _whitened(view: View) -> View:
    points, space = view.points, view.scaling.space
    steps = (points[:, None] - points[view.neighbours.indices[:, :_NEAR]]).reshape(-1, points.shape[1])
    variances, axes = np.linalg.eigh((steps.T @ steps).astype(np.float64))
    whitener = axes / np.sqrt(variances + _SHRINKAGE * variances.mean() + 1e-12)
    whitener /= np.quantile(np.abs(points @ whitener).max(axis=1), 0.75) or 1.0
    points = (points @ whitener).astype(np.float32)
    projection = whitener if space.projection is None else space.projection @ whitener
    scaling = view.scaling._replace(space=space.model_copy(update={"projection": projection}), whitened=True)
    return View(scaling, view.unit, points, nearest_neighbours(points, view.neighbours.indices.shape[1]))
