"""List the outliers, each with the column in which it is farthest out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from autok.core.features import Features
from autok.core.labelling import Labelling
from autok.core.numbering import numbered
from autok.numeric.arrays import Floats, Ints
from autok.numeric.packing import Packed
from autok.preprocess.sampling import row_keys
from autok.profile.columns import wrapped
from autok.profile.outliers.amounts import Amounts
from autok.profile.outliers.scores import FarRows
from autok.result import Outlier, Outliers

_LISTED = 100  # keeps the result small; the count covers them all
_HIGHEST_SCORE = 1e6  # a cluster of identical rows has no spread, so any other row's score is unbounded


@dataclass(frozen=True)
class Farthest:
    """How many outliers some rows have, and those that would be listed, in order."""

    count: int
    scores: Packed
    values: Packed
    positions: Packed  # in the whole table
    labels: Packed
    clusters: Packed  # that they were measured against

    @classmethod
    def of(cls, far: FarRows, features: Features, labels: Ints) -> Self:
        scores = np.minimum(far.scores, _HIGHEST_SCORE).round(3)
        values, positions = features.values[far.rows], features.positions_of(far.rows)
        return cls._listed(len(scores), scores, values, positions, labels[far.rows], far.clusters)

    def __add__(self, other: Self) -> Self:
        (count, *own), (more, *others) = vars(self).values(), vars(other).values()
        return self._listed(count + more, *map(np.concatenate, zip(own, others, strict=True)))

    @classmethod
    def _listed(cls, count: int, scores: Floats, values: Floats, *rest: Ints) -> Self:
        """Ties go by the rows' content, not their order."""
        first = np.lexsort((row_keys(values, 0), -scores))[:_LISTED] if count else slice(0)
        return cls(count, *(each[first] for each in (scores, values, *rest)))


def list_outliers(labelling: Labelling, amounts: Amounts, farthest: Farthest, typical: Ints) -> Outliers:
    if not farthest.count:
        return Outliers(count=0, rows=[])
    clusters, values = farthest.clusters, farthest.values
    usual = {cluster: _usual_values(labelling, cluster, typical[cluster]) for cluster in set(clusters)}
    expected, numbers = np.array([usual[c] for c in clusters]), numbered(farthest.labels, labelling.numbers)
    return Outliers(
        count=farthest.count,
        rows=[
            Outlier(
                row=farthest.positions[place] + 1,
                cluster=numbers[place],
                score=farthest.scores[place],
                column=labelling.problem.features.column_names[column],
                value=values[place, column],
                expected=expected[place, column],
            )
            for place, column in enumerate(_farthest_columns(amounts, values, expected))
        ],
    )


def _usual_values(labelling: Labelling, cluster: int, typical: int) -> Floats:
    """The typical row's, with the cluster's middle value for any that it lacks."""
    values = labelling.problem.features.values
    usual: Floats = values[typical].copy()
    for column in np.flatnonzero(np.isnan(usual)):
        rising = np.sort(values[labelling.members[cluster], column])
        usual[column] = rising[np.count_nonzero(~np.isnan(rising)) // 2]
    return usual


def _farthest_columns(amounts: Amounts, values: Floats, expected: Floats) -> Ints:
    """An outlier inflates its own column's spread, so the clustered space is the better measure."""
    gaps = np.abs(amounts.coordinates(values) - amounts.coordinates(expected))
    columns: Ints = amounts.sources[np.nan_to_num(gaps, nan=-1).argmax(axis=1)]
    for place in amounts.layout.sphere:
        north, east = abs(wrapped(values[:, place] - expected[:, place])).T
        farther = np.where(north >= east * np.cos(np.radians(expected[:, place[0]])), *place)
        columns = np.where(np.isin(columns, place), farther, columns)
    return columns
