"""Each cluster's leading value in the category columns."""

from collections.abc import Mapping
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from autok.labelling import Labelling
from autok.result import LeadingCategory

if TYPE_CHECKING:
    import polars as pl

_COLUMNS_READ = 50
_LEVELS_READ = 2000
_LISTED = 5


def leading_categories(
    labelling: Labelling, columns: Mapping[str, "pl.Series"]
) -> list[list[LeadingCategory]]:
    """For each cluster, the columns whose commonest value is most over-represented in it."""
    found: list[list[LeadingCategory]] = [[] for _ in range(labelling.k)]
    for name, cells in islice(columns.items(), _COLUMNS_READ):
        for cluster, leader in _leaders(labelling, name, cells).items():
            found[cluster].append(leader)
    return [sorted(each, key=lambda c: c.overall_share - c.share)[:_LISTED] for each in found]


def _leaders(labelling: Labelling, name: str, cells: "pl.Series") -> dict[int, LeadingCategory]:
    import polars as pl  # here, so that clustering an array does not pay for it

    features = labelling.problem.features
    levels = cells.unique().drop_nulls().sort()  # sorted, so that ties do not depend on row order
    if len(levels) > _LEVELS_READ:
        counts = cells.rename("level").drop_nulls().value_counts()
        levels = counts.sort("count", "level", descending=[True, False])["level"].head(_LEVELS_READ)
    if levels.is_empty():
        return {}
    width = len(levels) + 1  # the last place counts missing cells and the rarest levels
    codes = (
        cells.cast(pl.Enum(levels), strict=False)
        .to_physical()
        .cast(pl.Int32)
        .fill_null(len(levels))
        .to_numpy()
    )
    places = (labelling.labels + 1) * width + codes[features.usable]
    mass = np.bincount(places, features.weights, (labelling.k + 1) * width).reshape(-1, width)[1:]
    totals = mass.sum(axis=1)
    shares = (mass[:, :-1] / np.where(totals > 0, totals, 1)[:, None]).round(6)
    overall = (mass.sum(axis=0) / (totals.sum() or 1)).round(6)
    values = levels.to_list()
    return {
        cluster: LeadingCategory(
            column=name, value=values[level], share=shares[cluster, level], overall_share=overall[level]
        )
        for cluster, level in enumerate(shares.argmax(axis=1))
        if shares[cluster, level] > 0
    }
