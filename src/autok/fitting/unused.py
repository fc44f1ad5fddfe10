"""Take the categories that a search had no use for out of the clustering, as if it had never seen them."""

from dataclasses import replace

import numpy as np

from autok.core.assigners import LatentClasses, Prototypes
from autok.core.features import Features
from autok.core.problem import Partition, Problem
from autok.methods.common.column_notes import column_notes
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.parallel import map_blocks
from autok.tables import Encoder, Table
from autok.tables.encode.explanation import explain, not_clustered
from autok.tables.infer.column import CATEGORICAL


def drop_unused_categories(
    table: Table, encoder: Encoder, problem: Problem, partition: Partition
) -> tuple[Encoder, Problem, Partition]:
    """They still describe the clusters, but new rows need not have them. Named columns always stay."""
    is_categorical = np.array([encoding.kind in CATEGORICAL for encoding in encoder.encodings.values()])
    if problem.spec.columns or not is_categorical.any():
        return encoder, problem, partition
    layout, is_whole = encoder.layout, not partition.assigner.clusters.any()
    weighed = np.bincount(layout.columns, partition.space.factor != 0) > 0
    undivided = is_whole and not is_categorical.all()
    kept = ~is_categorical if undivided else weighed | ~is_categorical
    # Where a search found one cluster, a row that has only categories belongs to it like any other.
    found_one = undivided and problem.k_range[1] > 1
    would_lose_rows = found_one and np.isnan(problem.features.values[:, kept]).all(axis=1).any()
    if kept.all() or not kept.any() or would_lose_rows:
        return encoder, problem, partition
    reason = "there are no groups for it to tell apart" if undivided else "it says little or nothing of them"
    narrow = encoder.without({p for p, stays in zip(encoder.positions, kept, strict=True) if not stays})
    problem = replace(problem, features=_features(table, encoder, narrow, problem.features, kept, reason))
    if undivided:
        origin = Prototypes.of_centres(np.zeros((1, problem.space.width)))
        partition = replace(partition, space=problem.space, assigner=origin)
    else:
        partition = _on_coordinates(partition, np.flatnonzero(kept[layout.columns]))
    fresh = {note.code: note for note in column_notes(partition.space, problem.features)}
    notes = [fresh.get(note.code) if note.code == "columns_ignored" else note for note in partition.notes]
    return narrow, problem, replace(partition, notes=[note for note in notes if note])


def _features(
    table: Table, wide: Encoder, narrow: Encoder, features: Features, kept: Mask, reason: str
) -> Features:
    values, usable, weights = _columns_of(features.values, kept), features.usable, features.weights
    incomplete = None
    if features.incomplete is not None:
        values, stated, incomplete = narrow.screen(table, {p: p for p in narrow.positions}, values)
        usable, weights = usable.copy(), None if weights is None else weights[stated]
        usable[features.usable] = stated
    roles = {table.names[p]: each.kind for p, each in wide.encodings.items() if p not in narrow.encodings}
    about_columns = [note for note in features.about_columns if note.column not in roles]
    about_columns += [not_clustered(name, role, reason) for name, role in roles.items()]
    return replace(
        features,
        values=values,
        layout=narrow.layout,
        names=narrow.feature_names,
        usable=usable,
        weights=weights,
        incomplete=incomplete,
        notes=explain(table, about_columns, usable),
        column_names=[table.names[position] for position in narrow.positions],
        scales=narrow.scales,
        about_columns=about_columns,
    )


def _columns_of(values: Floats, kept: Mask) -> Floats:
    narrow, columns = np.empty((len(values), np.count_nonzero(kept))), np.flatnonzero(kept)
    # In its default mode `take` would fill a buffer first.
    map_blocks(lambda rows: values[rows].take(columns, 1, narrow[rows], "clip"), *values.shape)
    return narrow


def _on_coordinates(partition: Partition, coordinates: Ints) -> Partition:
    """The same points and labels from fewer coordinates. The others must have no weight."""
    space, assigner = partition.space, partition.assigner
    projection = (np.eye(space.width) if space.projection is None else space.projection)[coordinates]
    space = space.select(coordinates)
    if not np.array_equal(projection, np.eye(len(coordinates))):
        space = space.model_copy(update={"projection": projection})
    if isinstance(assigner, LatentClasses):
        assigner = assigner.model_copy(update={"terms": assigner.terms.take(coordinates, axis=2)})
    return replace(partition, space=space, assigner=assigner)
