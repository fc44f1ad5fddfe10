"""Each feature's mean and spread within and between the clusters, in time linear in the table's cells."""

from dataclasses import dataclass, fields

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats
from autok.profile.columns import first_meridian, wrapped
from autok.profile.moments import ClusterMoments, level_shares, measure_moments, power_of_two, ratio

_DECIMALS = 4  # what is ranked is rounded first, so that the order of summing cannot reorder it


@dataclass(frozen=True)
class ColumnStatistics:
    """Of stated values, weighted, in the user's units, without noise. Matrices are clusters by features.

    A mean or a spread of no values is NaN, and then makes no difference and separates nothing.
    """

    coverage: Floats  # the share of the cluster that states the feature
    means: Floats
    spreads: Floats
    others_means: Floats
    differences: Floats  # from the other clusters' mean, in overall standard deviations
    overall_mean: Floats
    overall_spread: Floats
    separation: Floats


def measure_columns(labelling: Labelling) -> ColumnStatistics:
    features, labels, k = labelling.problem.features, labelling.labels, labelling.k
    values, layout, weights = features.values, features.layout, labelling.weights
    by_column = measure_moments(labelling, values)
    moments = ClusterMoments(*(part[:, layout.columns[: layout.starts[-1]]] for part in by_column))
    for column in np.flatnonzero(layout.levels).tolist():
        levels = slice(*layout.starts[column : column + 2])
        shares = level_shares(values[:, column], layout.levels[column], labels, k, weights)[:, :-1]
        moments.means[:, levels], moments.spreads[:, levels] = shares, np.sqrt(shares * (1 - shares))
    statistics = _compare(labelling, moments)
    for _, column in layout.sphere:
        circular = _measure_longitude(labelling, values[:, [column]])
        for field in fields(statistics):
            getattr(statistics, field.name)[..., [layout.starts[column]]] = getattr(circular, field.name)
    return statistics


def _compare(labelling: Labelling, moments: ClusterMoments) -> ColumnStatistics:
    coverage = moments.weights / labelling.cluster_weights[:, None]
    weights = coverage * labelling.shares[:, None]
    shares = ratio(weights, weights.sum(axis=0))
    unit = power_of_two(np.fmax.reduce(np.fmax(abs(moments.means), moments.spreads)))
    # About the heaviest cluster's mean, so that a constant column has exactly no spread.
    origin = np.take_along_axis(moments.means, weights.argmax(axis=0)[None], axis=0)[0] / unit
    means = moments.means / unit - origin
    overall = (shares * np.nan_to_num(means)).sum(axis=0)
    gaps = means - overall
    between = (shares * np.nan_to_num(gaps) ** 2).sum(axis=0)
    total = between + (shares * np.nan_to_num(moments.spreads / unit) ** 2).sum(axis=0)
    from_others = ratio(gaps, 1 - shares)
    return ColumnStatistics(
        coverage=coverage,
        means=moments.means,
        spreads=moments.spreads,
        others_means=(origin + means - from_others) * unit,
        differences=np.nan_to_num(ratio(from_others, np.sqrt(total))).round(_DECIMALS),
        overall_mean=(origin + overall) * unit,
        overall_spread=np.sqrt(total) * unit,
        separation=np.nan_to_num(ratio(between, total)).round(_DECIMALS),
    )


def _measure_longitude(labelling: Labelling, degrees: Floats) -> ColumnStatistics:
    """Means are circular, and a spread is the root mean square of the shorter way round to the mean."""
    start, radians = first_meridian(degrees), np.radians(degrees)
    circle = measure_moments(labelling, np.hstack([np.cos(radians), np.sin(radians)]))
    coverage = _compare(labelling, circle).coverage[:, :1]
    stated = coverage * labelling.shares[:, None]
    sums = stated * np.nan_to_num(circle.means)

    def direction(vectors: Floats) -> Floats:
        angles = np.degrees(np.arctan2(vectors[..., 1:], vectors[..., :1]))
        return wrapped(np.where(vectors.any(axis=-1, keepdims=True), angles, np.nan), start)

    def mean_squares(about: Floats) -> Floats:
        offsets = measure_moments(labelling, wrapped(degrees - about))
        return (offsets.means**2 + offsets.spreads**2).round(18)  # what is left of a round trip by sines

    means, overall = direction(circle.means), direction(sums.sum(axis=0))
    others, variances = direction(sums.sum(axis=0) - sums), mean_squares(means[labelling.labels])
    shares = ratio(stated, stated.sum(axis=0))
    total = (shares * np.nan_to_num(mean_squares(overall))).sum(axis=0)
    within = (shares * np.nan_to_num(variances)).sum(axis=0)
    return ColumnStatistics(
        coverage=coverage,
        means=means,
        spreads=np.sqrt(variances),
        others_means=others,
        differences=np.nan_to_num(ratio(wrapped(means - others), np.sqrt(total))).round(_DECIMALS),
        overall_mean=overall,
        overall_spread=np.sqrt(total),
        separation=np.nan_to_num(1 - ratio(within, total)).clip(0, 1).round(_DECIMALS),
    )
