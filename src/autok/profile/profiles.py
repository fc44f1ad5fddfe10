"""Say what each cluster is like, which columns separate the clusters, and which rows fit none."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints
from autok.profile.categories import leading_categories
from autok.profile.column_statistics import ColumnStatistics, measure_columns
from autok.profile.descriptions import describe_clusters
from autok.profile.outlier_scores import score_outliers
from autok.profile.outliers import list_outliers
from autok.result import ClusterProfile, Outliers, SeparatingColumn, SilhouetteAnalysis, Trait, TypicalRow

if TYPE_CHECKING:
    import polars as pl

_FEWEST_COLUMNS, _MOST_COLUMNS = 4, 50  # shown for each cluster, within `_PROFILE_CELLS`
_PROFILE_CELLS = 4000  # clusters times columns; keeps the result small
_TRAITS = 5  # for each cluster: as many as a reader takes in
_FAINTEST_TRAIT = 0.2  # standard deviations; the usual bound of a small effect


class Profiles(NamedTuple):
    clusters: list[ClusterProfile]
    separating_columns: list[SeparatingColumn]
    outliers: Outliers


def profile_clusters(labelling: Labelling, categories: Mapping[str, "pl.Series"]) -> Profiles:
    """Linear in the cells. The size of the answer does not grow with the rows or the columns."""
    features, stability = labelling.problem.features, labelling.partition.stability
    scored = score_outliers(labelling)
    stats = measure_columns(labelling, scored.typical)
    width = min(max(_PROFILE_CELLS // labelling.k, _FEWEST_COLUMNS), _MOST_COLUMNS)
    ranked = np.argsort(-stats.separation, kind="stable")[:width]
    shown = np.sort(ranked)
    names = [features.names[column] for column in shown]

    def by_name(matrix: Floats) -> list[dict[str, float]]:
        return [dict(zip(names, row, strict=True)) for row in matrix[:, shown].tolist()]

    centers, spreads = by_name(labelling.centers), by_name(stats.spreads)
    examples = by_name(labelling.cells[scored.typical])
    numbers = np.flatnonzero(features.usable) + 1
    traits = _strongest_columns(stats.differences)
    descriptions = describe_clusters(labelling, stats, traits, ranked)
    leaders = leading_categories(labelling, categories)
    silhouettes = labelling.silhouettes
    clusters = [
        ClusterProfile(
            cluster=cluster,
            description=descriptions[cluster],
            size=size,
            share=stats.shares[cluster],
            center=centers[cluster],
            spread=spreads[cluster],
            traits=_traits(labelling, stats, cluster, traits[cluster]),
            categories=leaders[cluster],
            typical_row=TypicalRow(row=numbers[scored.typical[cluster]], values=examples[cluster]),
            silhouette=silhouettes[cluster].mean() if silhouettes else None,
            silhouette_analysis=_analyse(silhouettes[cluster]) if silhouettes else None,
            stability=None if stability is None else stability[cluster],
        )
        for cluster, size in enumerate(labelling.sizes.tolist())
    ]
    separating = [
        SeparatingColumn(
            column=features.names[column],
            separation=stats.separation[column],
            mean=stats.overall_mean[column],
            spread=stats.overall_spread[column],
        )
        for column in ranked
    ]
    return Profiles(clusters, separating, list_outliers(labelling, scored, numbers))


def _strongest_columns(differences: Floats) -> Ints:
    """For each cluster, its few largest differences; the earlier column wins a tie."""
    strengths = np.abs(differences)
    strongest = np.empty((len(strengths), min(_TRAITS, strengths.shape[1])), int)
    for place in strongest.T:
        place[:] = strengths.argmax(axis=1)
        strengths[np.arange(len(strengths)), place] = -1
    return strongest


def _traits(labelling: Labelling, stats: ColumnStatistics, cluster: int, columns: Ints) -> list[Trait]:
    return [
        Trait(
            column=labelling.problem.features.names[column],
            mean=labelling.centers[cluster, column],
            others_mean=stats.others_means[cluster, column],
            difference=difference,
        )
        for column, difference in zip(columns, stats.differences[cluster, columns].tolist(), strict=True)
        if abs(difference) >= _FAINTEST_TRAIT
    ]


def _analyse(rising: Floats) -> SilhouetteAnalysis:
    places = np.arange(len(rising))
    minimum, lower, median, upper, maximum = np.interp(np.arange(5) / 4 * places[-1], places, rising).round(4)
    return SilhouetteAnalysis(
        minimum=minimum,
        lower_quartile=lower,
        median=median,
        upper_quartile=upper,
        maximum=maximum,
        negative_share=round(int(rising.searchsorted(0)) / len(rising), 4),
    )
