"""List the outliers, each with the column in which it is farthest out."""

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints
from autok.profile.amounts import Amounts
from autok.profile.columns import wrapped
from autok.profile.outliers.scores import OutlierScores
from autok.result import Outlier, Outliers

_LISTED = 100  # keeps the result small; the count covers them all
_HIGHEST_SCORE = 1e6  # a cluster of identical rows has no spread, so any other row's score is unbounded


def list_outliers(amounts: Amounts, scored: OutlierScores, typical: Ints, numbers: Ints) -> Outliers:
    """`numbers` holds the user's number for each usable row."""
    if not len(scored.outliers):
        return Outliers(count=0, rows=[])
    labelling = amounts.columns.labelling
    scores = np.minimum(scored.scores, _HIGHEST_SCORE).round(3)
    listed = np.lexsort((labelling.problem.keys[scored.outliers], -scores))[:_LISTED]
    rows, clusters = scored.outliers[listed], scored.clusters[listed]
    usual = {cluster: _usual_values(labelling, cluster, typical[cluster]) for cluster in set(clusters)}
    values, expected = labelling.problem.features.values[rows], np.array([usual[c] for c in clusters])
    columns = _farthest_columns(amounts, values, expected)
    return Outliers(
        count=len(scores),
        rows=[
            Outlier(
                row=numbers[row],
                cluster=labelling.input_labels[numbers[row] - 1],
                score=scores[listed[place]],
                column=amounts.columns.names[column],
                value=values[place, column],
                expected=expected[place, column],
            )
            for place, (row, column) in enumerate(zip(rows, columns, strict=True))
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
    for place in amounts.columns.layout.sphere:
        north, east = abs(wrapped(values[:, place] - expected[:, place])).T
        farther = np.where(north >= east * np.cos(np.radians(expected[:, place[0]])), *place)
        columns = np.where(np.isin(columns, place), farther, columns)
    return columns
