"""Turn a method's choice into a partition, with a stated `min_cluster_size` checked on every row."""

from autok.core.assigners import Assigner, Prototypes
from autok.core.problem import Partition, Problem
from autok.methods.common.choosing import Candidate, Choice
from autok.methods.common.sample import Sample
from autok.methods.common.sizes import cluster_sizes
from autok.methods.common.tracing import attach, trace
from autok.notes import Note


def conclude(problem: Problem, sample: Sample, choice: Choice, name: str) -> Partition:
    """`name` is the subject of the explanation's sentence."""
    assigner = choice.best.assigner or trace(sample.points, choice.best.labels)
    k, notes, reason = choice.best.k, list(sample.notes), choice.reason
    if problem.spec.min_cluster_size:
        assigner, k = _hold_sizes(problem, sample, choice.best, assigner)
    if k < choice.best.k:
        reason = f"the {choice.best.k} that it first chose could not all keep min_cluster_size"
        message = "Clusters under min_cluster_size were given to their neighbours."
        notes.append(Note(code="small_clusters_merged", message=message))
    explanation = f"{name} found {k} cluster{'s' * (k > 1)}: {reason}."
    return Partition(
        problem.space, assigner, explanation, len(choice.scores), scores=choice.scores, notes=notes
    )


def _hold_sizes(
    problem: Problem, sample: Sample, best: Candidate, assigner: Assigner
) -> tuple[Assigner, int]:
    """Failing the method's own assigner, the sample's points serve: their counts are exact."""
    least, labels, k = problem.min_cluster_size, best.labels, best.k
    if cluster_sizes(assigner.assign(problem.space.transform(problem.features.values)), k).min() >= least:
        return assigner, k
    while k > 1 and (sizes := cluster_sizes(labels, k, sample.counts)).min() < least:
        smallest = sizes.argmin()
        labels = labels - (labels > smallest) - (smallest + 1) * (labels == smallest)
        labels, k = attach(sample.points, labels), k - 1
    return Prototypes(points=sample.points, clusters=labels), k
