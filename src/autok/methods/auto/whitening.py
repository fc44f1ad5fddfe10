"""One more view, in which the ways that near rows differ count less.

Size, lighting and the like vary within every group, and often more than the groups differ. Near rows are
mostly of one group, so their differences show those directions before any group is known.
"""

import numpy as np

from autok.methods.auto.candidate_set import CandidateSet
from autok.methods.auto.candidates.agreement import measure_agreement
from autok.methods.auto.candidates.candidate import Candidate, propose
from autok.methods.auto.candidates.proposals import Proposer
from autok.methods.auto.judge.features import FeatureExtractor
from autok.methods.auto.judge.latent import LatentFeatures
from autok.methods.auto.views.sample import NARROW
from autok.methods.auto.views.view import View, latent_rows
from autok.numeric.nearest.neighbours import nearest_neighbours
from autok.registry import METHODS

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
    view, required = _whitened(view), set(spec.k_range) - {*METHODS["auto"].k_range}
    found = propose(Proposer(view, favourite.proposer.k_max, spec.seed), required, monitor, only_latent=False)
    if not found:
        return None
    latent = latent_rows(sample, proposed.kept)
    added = FeatureExtractor(view, sample, LatentFeatures(latent.fitter) if latent else None).extract(found)
    added["outlier_share"] = np.full(len(found), proposed.features["outlier_share"][0])
    candidates = proposed.candidates + found
    return proposed._replace(
        candidates=candidates,
        features={name: np.append(values, added[name]) for name, values in proposed.features.items()},
        agreement=measure_agreement(np.array([candidate.labels for candidate in candidates])),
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
