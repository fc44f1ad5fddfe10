"""Say how a run's clusters differ from those of the model that it followed."""

import numpy as np

from autok.core.assignment import assign_rows
from autok.core.features import Features
from autok.core.numbering import numbered
from autok.model import Model
from autok.numeric.arrays import Ints
from autok.profile.wording import percent
from autok.refit.columns import moved_encodings
from autok.result import Changes, Move, Result
from autok.tables import Encoder, Table
from autok.tables.table import listed


def count_moves(table: Table, encoder: Encoder, features: Features, after: Ints, previous: Model) -> Ints:
    """A line for each pair of a label by `previous` and one `after`, with its rows. Batches' lines stack."""
    before = _previous_labels(table, encoder, features, previous).astype(np.int64)
    width = int(after.max()) + 2
    pairs, counts = np.unique((before + 1) * width + after + 1, return_counts=True)
    return np.column_stack([pairs // width - 1, pairs % width - 1, counts])


def describe_changes(result: Result, moves: Ints, previous: Model, numbers: list[int]) -> None:
    """Give `result` its changes, its explanation and its clusters' names. `numbers` are the new model's."""
    now, then = set(numbers), set(previous.numbers)
    pairs, which = np.unique(moves[:, :2], axis=0, return_inverse=True)
    counts = np.bincount(which, moves[:, 2])
    result.changes = Changes(
        kept_share=counts[pairs[:, 0] == pairs[:, 1]].sum() / counts.sum(),
        moves=[
            Move(previous=pairs[i, 0], cluster=pairs[i, 1], rows=counts[i])
            for i in np.argsort(-counts, kind="stable")
        ],
        new=sorted(now - then),
        gone=sorted(then - now),
    )
    result.explanation, result.objective = _explain(result.changes, previous), None
    for cluster in result.clusters:
        cluster.name = previous.cluster_names.get(cluster.cluster)


def _previous_labels(table: Table, encoder: Encoder, features: Features, previous: Model) -> Ints:
    """What `previous` predicts for each row. Encoding can be slow, so it is repeated only if it differs."""
    values, usable, incomplete = features.values, features.usable, features.incomplete
    if previous.encoder.fills or encoder.columns != moved_encodings(table, previous.encoder)[1]:
        values, usable, incomplete = previous.encoder.encode(table)
    labels = np.full(len(usable), -1, np.int32)
    if len(values):
        indices = assign_rows(values, incomplete, encoder.layout, previous.space, previous.assigner)[1]
        labels[usable] = numbered(indices, previous.numbers)
    return labels


def _explain(changes: Changes, previous: Model) -> str:
    def named(number: int) -> str:
        name = previous.cluster_names.get(number)
        return f"{number} ({name})" if name else str(number)

    sentences = [
        "The run started from the previous model's columns, scaling and clusters.",
        f"{percent(changes.kept_share)} of the rows have the number that it gives them.",
    ]
    for numbers, state in ((changes.new, "new"), (changes.gone, "gone")):
        if numbers:
            noun, verb = ("Clusters", "are") if len(numbers) > 1 else ("Cluster", "is")
            sentences.append(f"{noun} {listed(numbers, show=named)} {verb} {state}.")
    return " ".join(sentences + ["No cluster is new or gone."] * (not changes.new and not changes.gone))
