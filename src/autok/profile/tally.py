"""The counts and sums behind a result. Those of a table's parts add up to those of the whole."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from autok.core.features import Features
from autok.numeric.arrays import Floats, Ints
from autok.numeric.packing import Packed
from autok.profile import longitudes
from autok.profile.categories import LevelTallies, add_levels, tally_levels
from autok.profile.moments import ClusterMoments, feature_moments, measure_moments
from autok.profile.outliers.amounts import Amounts
from autok.profile.outliers.listing import Farthest
from autok.profile.outliers.scores import NONE_FAR, FarRows, Fences
from autok.rules import RuleColumns, count_rule_matches
from autok.tables import Encoder, Table, category_columns

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class LabelledRows:
    """A table, or a batch of its rows. `points` and `labels` are those of the usable rows."""

    features: Features
    points: Floats
    labels: Ints
    categories: Mapping[str, "pl.Series"]
    rule_columns: RuleColumns | None = None

    @classmethod
    def of(cls, table: Table, encoder: Encoder, features: Features, points: Floats, labels: Ints) -> Self:
        categories, columns = category_columns(table, encoder), RuleColumns(table, encoder, features)
        return cls(features, points, labels, categories, columns)


@dataclass(frozen=True)
class Tally:
    """Each of the first three has the noise first, and then every cluster."""

    counts: Packed  # of the usable rows
    totals: Packed  # of their weights, in units of the heaviest that was searched
    weights: Packed  # the same, where the rows of a cluster of no weight count alike
    n_rows: int  # usable or not
    matches: Packed  # of the rules; see `count_rule_matches`
    moments: ClusterMoments  # of the features, and then of each longitude's terms
    farthest: Farthest
    levels: LevelTallies

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.counts + other.counts,
            self.totals + other.totals,
            self.weights + other.weights,
            self.n_rows + other.n_rows,
            self.matches + other.matches,
            self.moments + other.moments,
            self.farthest + other.farthest,
            add_levels(self.levels, other.levels),
        )

    @property
    def sizes(self) -> Ints:
        return self.counts[1:]

    @cached_property
    def shares(self) -> Floats:
        """Each cluster's share of the clustered rows, or of their weight."""
        amounts = self.totals[1:] if self.totals[1:].any() else self.sizes
        return np.asarray(amounts / amounts.sum())


@dataclass(frozen=True)
class Tallier:
    """What was learned from the searched rows that every part must be measured by."""

    is_weightless: Packed  # for each cluster
    heaviest: float
    bearings: Packed
    amounts: Amounts
    fences: Fences | None
    rules: Packed | None
    common_levels: dict[str, list[str]] | None  # the only ones worth counting apart, if that is known

    def far_rows(self, rows: LabelledRows) -> FarRows:
        if self.fences is None:
            return NONE_FAR
        return self.fences.passed_by(self.amounts.points(rows.features.values, rows.points), rows.labels)

    def tally(self, rows: LabelledRows, far: FarRows) -> Tally:
        features, labels, k = rows.features, rows.labels, len(self.is_weightless)
        counts = np.bincount(labels + 1, minlength=k + 1)
        totals = counted = counts.astype(float)
        stated: Floats = np.ones(len(labels))
        weights = stated
        if features.weights is not None:
            stated = features.weights / self.heaviest
            weights = np.where(self.is_weightless[labels], 1.0, stated)
            totals, counted = (np.bincount(labels + 1, each, k + 1) for each in (stated, weights))
        matches: Floats = np.zeros((2, k))
        if self.rules is not None and rows.rule_columns:
            matches = count_rule_matches(rows.rule_columns, labels, stated, self.rules)
        return Tally(
            counts,
            totals,
            counted,
            len(features.usable),
            matches,
            self._moments(features, labels, weights),
            Farthest.of(far, features, labels),
            tally_levels(features, labels, rows.categories, self.common_levels),
        )

    def _moments(self, features: Features, labels: Ints, weights: Floats) -> ClusterMoments:
        k = len(self.is_weightless)
        if features.marked_as_vectors:  # the user never had these vectors
            return ClusterMoments(*np.empty((3, k, 0)))
        moments = [feature_moments(features.values, features.layout, labels, weights, k)]
        for bearings, (_, column) in zip(self.bearings, features.layout.sphere, strict=True):
            terms = longitudes.terms(features.values[:, column], labels, bearings)
            moments.append(measure_moments(terms, labels, weights, k))
        return ClusterMoments.side_by_side(moments)
