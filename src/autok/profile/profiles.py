"""Say what each cluster is like, which columns separate the clusters, and which rows fit none."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints
from autok.profile.categories import leading_categories
from autok.profile.column_statistics import ColumnStatistics, measure_columns
from autok.profile.columns import Columns
from autok.profile.descriptions.lines import describe_clusters
from autok.profile.outliers.listing import list_outliers
from autok.profile.profiler import Profiler
from autok.profile.tally import Tally
from autok.profile.typical_rows import typical_rows
from autok.result import ClusterProfile, Outliers, SeparatingColumn, SilhouetteAnalysis, Trait, TypicalRow

if TYPE_CHECKING:
    import polars as pl

_FEWEST_COLUMNS, _MOST_COLUMNS = 4, 50  # shown for each cluster, within `_PROFILE_CELLS`
_PROFILE_CELLS = 4000  # clusters times columns; keeps the result small
_FEWEST_LEVELS, _MOST_LEVELS = 3, 6  # of one category, before other columns have had their turn
_TRAITS = 5  # for each cluster: as many as a reader takes in
_FAINTEST_TRAIT = 0.2  # standard deviations; the usual bound of a small effect


class Profiles(NamedTuple):
    columns: list[str]
    source_columns: list[str]
    centers: list[list[float | None]]
    clusters: list[ClusterProfile]
    separating_columns: list[SeparatingColumn]
    outliers: Outliers


def profile_clusters(profiler: Profiler, tally: Tally) -> Profiles:
    """Linear in the cells. The size of the answer does not grow with the rows or the columns."""
    labelling, columns, features = profiler.labelling, profiler.columns, profiler.rows.features
    stats = measure_columns(profiler, tally)
    typical = typical_rows(profiler, stats)
    ranked = _separating_features(columns, stats)
    shown = np.sort(ranked)
    names = [features.names[feature] for feature in shown]

    def by_name(matrix: Floats) -> list[dict[str, float | None]]:
        return [dict(zip(names, row, strict=True)) for row in with_nulls(matrix[:, shown])]

    centers, spreads = by_name(stats.means), by_name(stats.spreads)
    examples = by_name(features.layout.features(features.values[typical]))
    numbers = features.positions_of(typical) + 1
    words = _words(columns, profiler.rows.categories, shown, typical)
    traits = _traits(columns, stats)
    descriptions = describe_clusters(columns, stats, numbers)
    leaders = leading_categories(tally.levels, labelling.k)
    clusters = [
        ClusterProfile(
            **cluster_basics(labelling, tally, cluster),
            description=descriptions[cluster],
            center=centers[cluster],
            spread=spreads[cluster],
            traits=traits[cluster],
            categories=leaders[cluster],
            typical_row=TypicalRow(row=numbers[cluster], values=examples[cluster], words=words[cluster]),
        )
        for cluster in range(labelling.k)
    ]
    separating = [
        SeparatingColumn(
            **_identify(columns, feature),
            separation=stats.separation[feature],
            mean=stats.overall_mean[feature],
            spread=stats.overall_spread[feature],
            scale=features.scales.get(feature),
            circular=any(feature == features.layout.starts[east] for _, east in features.layout.sphere),
        )
        for feature in ranked.tolist()
    ]
    return Profiles(
        features.names,
        columns.names,
        with_nulls(stats.means),
        clusters,
        separating,
        list_outliers(labelling, profiler.amounts, tally.farthest, typical),
    )


def cluster_basics(labelling: Labelling, tally: Tally, cluster: int) -> dict[str, Any]:
    """The fields of a `ClusterProfile` that say nothing of columns."""
    silhouettes, stability = labelling.silhouettes, labelling.partition.stability
    return {
        "cluster": labelling.numbers[cluster],
        "size": int(tally.sizes[cluster]),
        "share": tally.shares[cluster],
        "silhouette": silhouettes[cluster].mean() if silhouettes else None,
        "silhouette_analysis": _analyse(silhouettes[cluster]) if silhouettes else None,
        "stability": None if stability is None else stability[cluster],
    }


def with_nulls(matrix: Floats) -> list[list[float | None]]:
    gaps = np.isnan(matrix)
    rows: list[list[float | None]] = (
        np.where(gaps, np.array(None), matrix) if gaps.any() else matrix
    ).tolist()
    return rows


def _identify(columns: Columns, feature: int) -> dict[str, Any]:
    """The fields of a `Feature`."""
    name, column = columns.labelling.problem.features.names[feature], columns.layout.columns[feature]
    if not columns.is_category[column]:
        return {"column": name}
    category = columns.names[column]
    return {"column": name, "category": category, "level": name[len(category) + 1 :]}


def _separating_features(columns: Columns, stats: ColumnStatistics) -> Ints:
    """The strongest first. If not all fit, a category's lesser levels give way to other columns."""
    k, layout = columns.labelling.k, columns.layout
    width = min(max(_PROFILE_CELLS // k, _FEWEST_COLUMNS), _MOST_COLUMNS)
    # Among equals, as all are in a single cluster, the commoner level comes first.
    commonness = np.where(layout.groups[: layout.starts[-1]] < 0, 1, stats.overall_mean).round(6)
    ranked = np.lexsort((-commonness, -stats.separation))
    ranked = ranked[~np.isnan(stats.overall_mean[ranked])]
    owners = layout.columns[ranked]
    by_owner = np.argsort(owners, kind="stable")
    turns = np.empty(len(ranked), int)
    turns[by_owner] = np.arange(len(ranked)) - owners[by_owner].searchsorted(owners[by_owner])
    lesser = turns >= np.clip(k, _FEWEST_LEVELS, _MOST_LEVELS)
    return ranked[np.sort(np.argsort(lesser, kind="stable")[:width])]


def _words(
    columns: Columns, categories: Mapping[str, "pl.Series"], shown: Ints, rows: Ints
) -> list[dict[str, str]]:
    """For each of `rows`, its text in the categories and ordered answers among the `shown` features."""
    words: list[dict[str, str]] = [{} for _ in rows]
    features = columns.labelling.problem.features
    for column in np.unique(columns.layout.columns[shown]).tolist():
        name, values = columns.names[column], features.values[rows, column]
        if scale := columns.scale(column):
            texts = [dict(enumerate(scale, 1)).get(value) for value in values.tolist()]
        elif columns.is_category[column] and name in categories:
            # From the cells, since a rare level has no code of its own.
            texts = categories[name].gather(features.input_rows(rows)).to_list()
        else:
            continue
        for own, text in zip(words, texts, strict=True):
            if text is not None:
                own[name] = text
    return words


def _traits(columns: Columns, stats: ColumnStatistics) -> list[list[Trait]]:
    """Each cluster's few largest differences, one to a column. The earlier feature wins a tie."""
    owners, clusters = columns.layout.columns[: columns.layout.starts[-1]], np.arange(len(stats.means))
    # Of a category's two opposite levels, the one that the cluster has more of is the plainer to read.
    preferred = columns.is_category[owners] & (stats.differences > 0)
    strengths = np.abs(stats.differences) + preferred * 1e-9
    traits: list[list[Trait]] = [[] for _ in clusters]
    for _ in range(_TRAITS):
        strongest = strengths.argmax(axis=1)
        for cluster in np.flatnonzero(strengths[clusters, strongest] >= _FAINTEST_TRAIT).tolist():
            feature = int(strongest[cluster])
            trait = Trait(
                **_identify(columns, feature),
                mean=stats.means[cluster, feature],
                others_mean=stats.others_means[cluster, feature],
                difference=stats.differences[cluster, feature],
            )
            traits[cluster].append(trait)
            strengths[cluster, columns.features(owners[feature])] = 0
    return traits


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
