"""Turn a method's choice into a partition, with a stated `min_cluster_size` checked on every row."""

import numpy as np

from autok.core.assigners import Assigner, Prototypes
from autok.core.problem import Partition, Problem
from autok.methods.common.assigning import assigner_for
from autok.methods.common.choosing import Choice
from autok.methods.common.sample import Sample
from autok.methods.common.sizes import hold_size
from autok.notes import Note


def conclude(problem: Problem, sample: Sample, choice: Choice, name: str) -> Partition:
    """`name` is the subject of the explanation's sentence."""
    assigner: Assigner = choice.best.assigner or assigner_for(sample.points, choice.best.labels)
    k, notes, reason, scores = choice.best.k, list(sample.notes), choice.reason, choice.scores
    if problem.spec.min_cluster_size:
        assigner, moved = hold_size(problem, sample, choice.best.labels, k, assigner)
        k, notes = int(assigner.clusters.max()) + 1, notes + moved
    if k < choice.best.k:
        reason = "it first chose more, which could not all keep min_cluster_size"
        message = "Clusters under min_cluster_size were given to their neighbours."
        notes.append(Note(code="small_clusters_merged", message=message))
    if _holds_rows(sample, assigner):
        message = (
            f"The model holds {len(sample):,} of your rows, scaled, since no centres give the same clusters."
            " Share it only with those who may see the data."
        )
        notes.append(Note(code="model_holds_rows", message=message))
    explanation = f"{name} found {k} cluster{'s' * (k > 1)}: {reason}."
    return Partition(problem.space, assigner, explanation, len(scores), scores=scores, notes=notes)


def _holds_rows(sample: Sample, assigner: Assigner) -> bool:
    return isinstance(assigner, Prototypes) and np.array_equal(assigner.points, sample.points)
