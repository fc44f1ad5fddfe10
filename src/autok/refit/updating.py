"""Fit an assigner of the previous model's kind to a grouping of the new rows."""

from typing import Literal

import numpy as np

from autok.algorithms.covariances import shrunk_covariances
from autok.algorithms.em import hard_shares
from autok.algorithms.gaussian_mixture import Shape, fit_gaussians
from autok.algorithms.kmeans.lloyd import as_float32, lloyd
from autok.core.assigners import Assigner, Gaussians, LatentClasses, Prototypes
from autok.core.problem import Problem
from autok.methods.auto.assigner import small_centres
from autok.methods.common.latent import LatentRows
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import cluster_means, distances_to_means
from autok.preprocess.scaling import Space
from autok.refit.grouping import Grouping

Kind = Literal["centres", "shapes", "Gaussians", "latent classes"]

_NEAR_ENOUGH = 1.01  # times the inertia at convergence; the last percent moves many rows for nothing
_LLOYD_STEPS, _EM_STEPS = 50, 8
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


def update(previous: Assigner, grouping: Grouping, problem: Problem, space: Space, rows: Ints) -> Assigner:
    """`grouping` is of the problem's `rows`. The assigner's clusters are its indices."""
    points, clusters, kind = grouping.points, grouping.clusters, kind_of(previous)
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
            n_new = np.count_nonzero(clusters > previous.clusters.max())
            fitted = _gaussians(previous, points[inner], labels[inner], int(n_new))
        else:
            fitted = _centres(points[inner], grouping.anchors)
    if isinstance(previous, Prototypes) and (previous.reach is not None or previous.clusters.min() < 0):
        fitted = _with_noise(fitted.centres, fitted.clusters, points, labels < 0)
    return fitted.model_copy(update={"clusters": clusters[fitted.clusters].astype(np.int32)})


def _inner_rows(points: Floats, labels: Ints, k: int) -> Mask:
    """All but noise and outliers, which would drag a cluster after them."""
    distances = distances_to_means(points, labels, cluster_means(points, labels, k))
    bounds = np.array([np.quantile(distances[labels == cluster], 0.95) for cluster in range(k)])
    return np.asarray(distances <= _OUTLYING * bounds[labels])


def _centres(points: Floats, centres: Floats) -> Prototypes:
    """The fewest k-means steps that come near to the best fit that such steps reach."""
    best = lloyd(as_float32(points), as_float32(centres), None, _LLOYD_STEPS, 1e-5).inertia
    for _ in range(_LLOYD_STEPS):
        labels = Prototypes.of_centres(centres).assign(points)
        if np.sum(distances_to_means(points, labels, centres) ** 2) <= _NEAR_ENOUGH * best:
            break
        has_rows = np.bincount(labels, minlength=len(centres))[:, None] > 0
        centres = np.where(has_rows, cluster_means(points, labels, len(centres)), centres)
    return Prototypes.of_centres(centres)


def _gaussians(previous: Gaussians, points: Floats, labels: Ints, n_new: int) -> Gaussians:
    """The last `n_new` clusters are new."""
    middle, k = points.mean(axis=0), int(labels.max()) + 1
    axes = _modelled_axes(previous, cluster_means(points, labels, k)[k - n_new :] - middle)
    shape = _shape(axes[:, : previous.whiteners.shape[2]].T @ previous.whiteners)
    along = (points - middle) @ axes
    unit, weights = float(along.std(axis=0).max()) or 1.0, np.ones(len(points), np.float32)
    shares = hard_shares(labels, k, weights)
    fit = fit_gaussians(as_float32(along / unit), weights, shares, shape, shrunk_covariances, _EM_STEPS)
    means, whiteners, offsets = fit.parameters
    return Gaussians.of_components(middle + means * unit @ axes.T, axes @ whiteners / unit, offsets)


def _modelled_axes(previous: Gaussians, new_ways: Floats) -> Floats:
    """A mixture of wide data models only some directions. Those that lead to new clusters join them."""
    width, modelled = previous.whiteners.shape[1:]
    if modelled == width:
        return np.eye(width)
    return np.asarray(np.linalg.qr(np.column_stack([previous.whiteners[0], new_ways.T]))[0])


def _shape(whiteners: Floats) -> Shape:
    diagonals = np.abs(np.diagonal(whiteners, axis1=1, axis2=2))
    if np.allclose(np.abs(whiteners).sum(axis=2), diagonals, atol=0):
        return "spherical" if np.allclose(diagonals, diagonals[:, :1], atol=0) else "diagonal"
    return "tied" if np.allclose(whiteners, whiteners[0], atol=0) else "full"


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
