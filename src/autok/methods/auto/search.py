"""The default method: natural groups if there are any, else steady segments, else one cluster."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from autok.core.problem import Partition, Problem, one_cluster
from autok.methods import kmeans
from autok.methods.auto.assigner import fit_assigner
from autok.methods.auto.continuum import is_continuum
from autok.methods.auto.decision import Decision
from autok.methods.auto.explanation import MOST_ALTERNATIVES, alternatives, explain, search_notes
from autok.methods.auto.recurrence import decide
from autok.methods.auto.segments import Segmenter
from autok.methods.auto.stability import stability
from autok.methods.auto.topics.search import find_topics
from autok.methods.auto.views.sample import Sample, draw_sample
from autok.methods.common.column_notes import column_notes
from autok.monitor import Progress
from autok.numeric.arrays import Ints, Mask
from autok.numeric.geometry import cluster_sizes

_ATTEMPTS = 8  # winners tried, in case one loses a cluster or breaks min_cluster_size on all rows
_HANDFUL = range(5, 20)  # of texts; too few to search for topics, or to tell groups from chance


def fit(problem: Problem) -> Partition:
    """Takes time linear in the rows, since the search sees only a sample."""
    if problem.features.marked_as_vectors and problem.n_rows in _HANDFUL:
        return _by_silhouette(problem)
    return find_topics(problem) or _fit_table(problem)


def _fit_table(problem: Problem) -> Partition:
    sample = draw_sample(problem)
    segmenter = Segmenter(sample)
    decision = decide(sample, segmenter)
    if decision is None:
        return _without_groups(sample, segmenter, "no column, and no pair of columns, divides the rows", 0)
    proposed, count = decision.proposed, len(decision.proposed.candidates)
    favourite = proposed.candidates[decision.favourite]
    problem.monitor.should_stop(Progress(stage="judging", fraction=0.8, fe_count=count, k=favourite.k))
    if not decision.is_natural(decision.favourite):
        reason = f"none of {count} candidate partitions stands out from what one group of rows would give"
        return _without_groups(sample, segmenter, reason, count)
    for winner in decision.ranking(*problem.k_range)[:_ATTEMPTS]:
        if decision.is_usable(winner) and (partition := _adopt(decision, winner, segmenter)):
            return partition
    return segmenter.partition(
        "weak", "none of the groups that they form fits the limits that you set", count
    )


def _without_groups(sample: Sample, segmenter: Segmenter, reason: str, fe_count: int) -> Partition:
    problem, is_worth_dividing = sample.problem, is_continuum(sample)
    if problem.features.marked_as_vectors and (problem.k_range[0] > 1 or is_worth_dividing):
        return _by_silhouette(problem)
    if is_worth_dividing:
        reason = "they form a continuum with no clear groups. Rows near a border are much alike"
        return segmenter.partition("weak", reason, fe_count)
    if problem.k_range[0] > 1:
        return segmenter.partition("none", reason, fe_count)
    partition = one_cluster(problem, f"{reason}. Set k to get segments anyway")
    return replace(partition, fe_count=fe_count, alternatives=segmenter.alternatives())


def _by_silhouette(problem: Problem) -> Partition:
    """In place of segments, which go by the ranks of columns. Those mean nothing in an embedding."""
    return kmeans.fit(replace(problem, spec=problem.spec.model_copy(update={"method": "kmeans"})))


def _adopt(decision: Decision, winner: int, segmenter: Segmenter) -> Partition | None:
    """The winner as a partition of all rows, unless a cluster then comes out empty or too small."""
    proposed, problem = decision.proposed, decision.problem
    candidate, fewest = proposed.candidates[winner], problem.spec.min_cluster_size
    space, assigner = fit_assigner(proposed, candidate)
    labels = problem.assign(space, assigner, slice(None) if fewest else proposed.sample.rows)[1]
    if np.count_nonzero(cluster_sizes(labels, assigner.clusters.max() + 1) >= (fewest or 1)) != candidate.k:
        return None

    def refit(kept: Mask, seed: int) -> Iterator[Ints]:
        proposer = candidate.proposer.among(kept, candidate.k + 1, seed)
        yield from (proposer.make(recipe) for recipe in candidate.recipes)
        # A cut at a fixed K may spend one on a stray handful, where a real refit would go one further.
        yield proposer.make(candidate.recipe._replace(k=candidate.k + 1))

    offers = alternatives(decision, winner)
    if decision.divides_a_continuum:
        segments = segmenter.alternatives()
        offers += [offer for offer in segments if offer.k != candidate.k][: MOST_ALTERNATIVES - len(offers)]
    return Partition(
        space,
        assigner,
        explain(decision, winner),
        fe_count=len(proposed.candidates),
        structure=decision.structure(winner),
        stability=stability(problem, candidate.labels, candidate.k, refit),
        scores=decision.scores(winner),
        alternatives=offers,
        notes=[*search_notes(decision, winner), *column_notes(space, problem.features)],
    )
