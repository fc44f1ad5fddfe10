"""Each feature's mean and spread within and between the clusters, in time linear in the table's cells."""

from dataclasses import dataclass, fields

import numpy as np

from autok.numeric.arrays import Floats
from autok.profile.columns import first_meridian, wrapped
from autok.profile.longitudes import N_TERMS, direction, mean_squares
from autok.profile.moments import ClusterMoments, power_of_two, ratio
from autok.profile.profiler import Profiler
from autok.profile.tally import Tally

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


def measure_columns(profiler: Profiler, tally: Tally) -> ColumnStatistics:
    values, layout = profiler.rows.features.values, profiler.columns.layout
    statistics = _compare(tally, tally.moments[: layout.starts[-1]])
    for place, (_, column) in enumerate(layout.sphere):
        terms = tally.moments[layout.starts[-1] + place * N_TERMS + np.arange(N_TERMS)]
        bearings, start = profiler.tallier.bearings[place], first_meridian(values[:, column])
        circular = _measure_longitude(tally, terms, bearings, start)
        for field in fields(statistics):
            getattr(statistics, field.name)[..., [layout.starts[column]]] = getattr(circular, field.name)
    return statistics


def _compare(tally: Tally, moments: ClusterMoments) -> ColumnStatistics:
    coverage = moments.weights / tally.weights[1:, None]
    weights = coverage * tally.shares[:, None]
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
        means=moments.means.copy(),
        spreads=moments.spreads.copy(),
        others_means=(origin + means - from_others) * unit,
        differences=np.nan_to_num(ratio(from_others, np.sqrt(total))).round(_DECIMALS),
        overall_mean=(origin + overall) * unit,
        overall_spread=np.sqrt(total) * unit,
        separation=np.nan_to_num(ratio(between, total)).round(_DECIMALS),
    )


def _measure_longitude(
    tally: Tally, terms: ClusterMoments, bearings: Floats, start: float
) -> ColumnStatistics:
    """Means are circular, and a spread is the root mean square of the shorter way round to the mean."""
    coverage, vectors = terms.weights[:, :1] / tally.weights[1:, None], terms.means[:, :2]
    stated = coverage * tally.shares[:, None]
    sums = stated * np.nan_to_num(vectors)
    means, overall = direction(vectors, start), direction(sums.sum(axis=0), start)
    others = direction(sums.sum(axis=0) - sums, start)
    variances = mean_squares(terms[2:3], bearings[:-1, None], means)
    shares = ratio(stated, stated.sum(axis=0))
    total = (shares * np.nan_to_num(mean_squares(terms[3:], bearings[-1], overall))).sum(axis=0)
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
