"""Fit an assigner of the previous model's kind to a grouping of the new rows."""

from typing import Literal

import numpy as np

from autok.core.assigners import Assigner, Gaussians, LatentClasses, Prototypes
from autok.core.problem import Problem
from autok.methods.auto.assigner import small_centres
from autok.methods.common.latent import LatentRows
from autok.model import Model
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import cluster_means, distances_to_means
from autok.preprocess.scaling import Space
from autok.refit.centres import update_centres
from autok.refit.gaussians import update_gaussians
from autok.refit.groups.grouping import Grouping

Kind = Literal["centres", "shapes", "Gaussians", "latent classes"]

_EM_STEPS = 8
_OUTLYING = 3  # times the distance from a cluster's mean within which 19 of its rows in 20 lie
_ROWS_A_PROTOTYPE, _MOST_PROTOTYPES = 6, 1000
_PAST_THE_FARTHEST = 1.5  # where no row is noise, the reach leaves room beyond the sample's farthest row


def kind_of(assigner: Assigner) -> Kind:
    if isinstance(assigner, LatentClasses):
        return "latent classes"
    is_one_each = np.array_equal(np.sort(assigner.clusters), np.arange(len(assigner.clusters)))
    if not is_one_each:
        return "shapes"
    if isinstance(assigner, Prototypes):
        return "centres"
    # Whiteners that only turn the axes are centres with moved borders.
    precisions = assigner.whiteners @ assigner.whiteners.transpose(0, 2, 1)
    return "centres" if np.allclose(precisions, np.eye(precisions.shape[1])) else "Gaussians"


def in_own_metric(grouping: Grouping, assigner: Assigner) -> Grouping:
    """Gaussians are compared where their average one is round, so that long groups side by side lie apart."""
    if not isinstance(assigner, Gaussians) or kind_of(assigner) != "Gaussians":
        return grouping
    whitener = assigner.whiteners.mean(axis=0)
    return grouping.at(grouping.points @ whitener, grouping.anchors @ whitener)


def update(model: Model, grouping: Grouping, problem: Problem, space: Space, rows: Ints) -> Assigner:
    """`grouping` is of the problem's `rows`. The assigner's clusters are its indices."""
    previous, points, clusters = model.assigner, grouping.points, grouping.clusters
    kind = kind_of(previous)
    if problem.spec.method == "latent_class" and len(previous.clusters) == 1:  # one class is kept as a centre
        kind = "latent classes"
    labels = np.where(grouping.labels < 0, -1, clusters.searchsorted(grouping.labels)).astype(np.int32)
    fitted: Assigner
    if kind == "shapes":
        once = np.sort(np.unique(problem.keys[rows], return_index=True)[1])  # a repeated row is one person's
        fitted = _shapes(points[once], labels[once], len(clusters))
    elif kind == "latent classes":
        fitted = _latent_classes(problem, space, rows, points, labels)
    else:
        inner = _inner_rows(points, labels, len(clusters))
        if kind == "Gaussians" and isinstance(previous, Gaussians):
            fitted = update_gaussians(previous, points[inner], labels[inner], clusters)
        else:
            offsets = np.zeros((grouping.n_indices, space.width))
            offsets[previous.clusters] = previous.centres - model.means[previous.clusters]
            fitted = update_centres(points[inner], labels[inner], grouping.anchors, offsets[clusters])
    if isinstance(previous, Prototypes) and (previous.reach is not None or previous.clusters.min() < 0):
        fitted = _with_noise(fitted.centres, fitted.clusters, points, labels < 0)
    return fitted.model_copy(update={"clusters": clusters[fitted.clusters].astype(np.int32)})


def _inner_rows(points: Floats, labels: Ints, k: int) -> Mask:
    """All but noise and outliers, which would drag a cluster after them."""
    distances = distances_to_means(points, labels, cluster_means(points, labels, k))
    bounds = np.array([np.quantile(distances[labels == cluster], 0.95) for cluster in range(k)])
    return np.asarray(distances <= _OUTLYING * bounds[labels])


def _latent_classes(
    problem: Problem, space: Space, rows: Ints, points: Floats, labels: Ints
) -> LatentClasses:
    k, columns = int(labels.max()) + 1, space.factor != 0
    latent = LatentRows(problem, space, columns, rows, problem.cells(rows), np.ones(len(rows)))
    fit = latent.fitter.fit(labels, k, _EM_STEPS)
    priors, terms = latent.parameters(fit)
    centres = cluster_means(points, fit.posterior.labels, k)
    return LatentClasses(centres=centres, priors=priors, terms=terms, clusters=np.arange(k))


def _shapes(points: Floats, labels: Ints, k: int) -> Prototypes:
    """Means of a few rows each, so that the model holds no row, whatever the previous one held."""
    size = max(_ROWS_A_PROTOTYPE, len(points) // _MOST_PROTOTYPES)
    return small_centres(points[labels >= 0], labels[labels >= 0], cluster_means(points, labels, k), size)


def _with_noise(centres: Floats, clusters: Ints, points: Floats, is_noise: Mask) -> Prototypes:
    """Prototypes with the reach that leaves as many rows in noise."""
    distances = distances_to_means(points, Prototypes.of_centres(centres).assign(points), centres)
    reach = np.quantile(distances, 1 - is_noise.mean()) * (1 if is_noise.any() else _PAST_THE_FARTHEST)
    return Prototypes(points=centres, clusters=clusters, reach=float(reach))
