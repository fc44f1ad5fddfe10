"""List the outliers, each with the column in which it is farthest out."""

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Ints
from autok.profile.outlier_scores import OutlierScores
from autok.result import Outlier, Outliers

_LISTED = 100  # keeps the result small; the count covers them all
_HIGHEST_SCORE = 1e6  # a cluster of identical rows has no spread, so any other row's score is unbounded


def list_outliers(labelling: Labelling, scored: OutlierScores, numbers: Ints) -> Outliers:
    """`numbers` holds the user's number for each usable row."""
    features = labelling.problem.features
    scores = np.minimum(scored.scores, _HIGHEST_SCORE).round(3)
    listed = np.lexsort((labelling.problem.keys[scored.outliers], -scores))[:_LISTED]
    rows, clusters = scored.outliers[listed], scored.clusters[listed]
    typical = scored.typical[clusters]
    values, expected = labelling.cells[rows], labelling.cells[typical]
    # An outlier inflates its own column's spread, so the clustered space is the better measure.
    space = labelling.partition.space
    gaps = np.abs(space.straighten(values) - space.straighten(expected)) * space.factor
    columns = gaps.argmax(axis=1)
    return Outliers(
        count=len(scores),
        rows=[
            Outlier(
                row=numbers[row],
                cluster=labelling.labels[row],
                score=scores[listed[place]],
                column=features.names[column],
                value=values[place, column],
                expected=expected[place, column],
            )
            for place, (row, column) in enumerate(zip(rows, columns, strict=True))
        ],
    )
