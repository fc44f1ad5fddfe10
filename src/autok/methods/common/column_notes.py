"""Say what a method's own space did to the columns."""

import numpy as np

from autok.core.features import Features
from autok.notes import Note
from autok.numeric.arrays import Ints
from autok.preprocess.scaling import Space

_NAMES_LISTED = 8


def column_notes(space: Space, features: Features) -> list[Note]:
    columns, used = features.layout.columns, space.factor != 0

    def listed(coordinates: Ints) -> str:
        names = [features.column_names[column] for column in np.unique(columns[coordinates])]
        more = len(names) - _NAMES_LISTED
        return ", ".join(names[:_NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")

    notes = []
    if len(logged := space.log_columns[used[space.log_columns]]):
        notes.append(Note(code="log_scale", message=f"Skewed, so compared by ratio: {listed(logged)}."))
    if len(ranked := np.array([each.column for each in space.ranks if used[each.column]])):
        notes.append(
            Note(
                code="rank_scale",
                message=f"Compared by rank, so that long tails do not rule: {listed(ranked)}.",
            )
        )
    if len(unused := np.flatnonzero(~np.isin(columns, columns[used]))):
        message = f"Given no weight, as they say little or nothing of the groups: {listed(unused)}."
        notes.append(Note(code="columns_ignored", message=message))
    if space.width < (count := len(np.unique(columns[used]))):
        message = f"Distances are measured along {space.width} principal components of the {count} columns."
        notes.append(Note(code="projected", message=message))
    return notes
