"""Turn a method's choice into a partition, with a stated `min_cluster_size` checked on every row."""

from autok.core.assigners import Assigner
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
        assigner, k = hold_size(problem, sample, choice.best.labels, k, assigner)
    if k < choice.best.k:
        reason = "it first chose more, which could not all keep min_cluster_size"
        message = "Clusters under min_cluster_size were given to their neighbours."
        notes.append(Note(code="small_clusters_merged", message=message))
    explanation = f"{name} found {k} cluster{'s' * (k > 1)}: {reason}."
    return Partition(problem.space, assigner, explanation, len(scores), scores=scores, notes=notes)
