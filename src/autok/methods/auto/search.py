"""The default method: natural groups if there are any, else steady segments, else one cluster."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from autok.core.problem import Partition, Problem, one_cluster
from autok.methods import kmeans
from autok.methods.auto.assigner import fit_assigner
from autok.methods.auto.decision import Decision
from autok.methods.auto.explanation import MOST_ALTERNATIVES, alternatives, explain, search_notes
from autok.methods.auto.recurrence import decide
from autok.methods.auto.segments import Segmenter
from autok.methods.auto.stability import stability
from autok.methods.auto.topics.search import find_topics
from autok.methods.auto.views.sample import draw_sample
from autok.methods.common.column_notes import column_notes
from autok.monitor import Progress
from autok.numeric.arrays import Ints, Mask
from autok.numeric.geometry import cluster_sizes

_ATTEMPTS = 8  # winners tried, in case one loses a cluster or breaks min_cluster_size on all rows
_HANDFUL = range(5, 20)  # of texts; too few to search for topics, or to tell groups from chance


def fit(problem: Problem) -> Partition:
    """Takes time linear in the rows, since the search sees only a sample."""
    return find_topics(problem) or _fit_table(problem)


def _fit_table(problem: Problem) -> Partition:
    sample = draw_sample(problem)
    segmenter = Segmenter(sample)
    decision = decide(sample, segmenter)
    count, reason = 0, "no column, and no pair of columns, divides the rows"
    if decision:
        count, k = len(decision.proposed.candidates), decision.proposed.candidates[decision.favourite].k
        reason = f"none of {count} candidate partitions stands out from what one group of rows would give"
        problem.monitor.should_stop(Progress(stage="judging", fraction=0.8, fe_count=count, k=k))
    groups = decision if decision and decision.is_natural(decision.favourite) else None
    needs_segments = not groups and (segmenter.is_continuum or problem.k_range[0] > 1)
    if problem.features.marked_as_vectors and (needs_segments or problem.n_rows in _HANDFUL):
        # Segments go by the ranks of columns, which mean nothing in an embedding.
        return kmeans.fit(replace(problem, spec=problem.spec.model_copy(update={"method": "kmeans"})))
    if groups:
        return _best_within_limits(groups, segmenter)
    if not needs_segments:
        partition = one_cluster(problem, f"{reason}. Set k to get segments anyway")
        return replace(partition, fe_count=count, alternatives=segmenter.alternatives())
    if segmenter.is_continuum:
        reason = "they form a continuum with no clear groups. Rows near a border are much alike"
    return segmenter.partition("weak" if segmenter.is_continuum else "none", reason, count)


def _best_within_limits(decision: Decision, segmenter: Segmenter) -> Partition:
    for winner in decision.ranking(*decision.problem.k_range)[:_ATTEMPTS]:
        if decision.is_usable(winner) and (partition := _adopt(decision, winner, segmenter)):
            return partition
    reason = "none of the groups that they form fits the limits that you set"
    return segmenter.partition("weak", reason, len(decision.proposed.candidates))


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
