"""Say how a run's clusters differ from those of the model that it followed."""

import numpy as np

from autok.core.assignment import assign_rows
from autok.core.features import Features
from autok.core.labelling import Labelling
from autok.core.numbering import numbered
from autok.model import Model
from autok.numeric.arrays import Ints
from autok.profile.wording import percent
from autok.refit.columns import moved_encodings
from autok.result import Changes, Move, Result
from autok.tables import Encoder, Table
from autok.tables.table import listed


def describe_changes(
    result: Result, table: Table, encoder: Encoder, labelling: Labelling, previous: Model, numbers: list[int]
) -> None:
    """Give `result` its changes, its explanation and its clusters' names. `numbers` are the new model's."""
    before = _previous_labels(table, encoder, labelling.problem.features, previous)
    after, now, then = labelling.input_labels, set(numbers), set(previous.numbers)
    width = max(now) + 2
    pairs, counts = np.unique((before.astype(np.int64) + 1) * width + after + 1, return_counts=True)
    result.changes = Changes(
        kept_share=float(np.mean(before == after)),
        moves=[
            Move(previous=pairs[i] // width - 1, cluster=pairs[i] % width - 1, rows=counts[i])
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
