"""The default method: propose many partitions, judge them, and label every row by the best."""

from dataclasses import replace

import numpy as np

from autok.core.problem import Partition, Problem, one_cluster
from autok.methods.auto.assigner import fit_assigner
from autok.methods.auto.candidate_set import generate_candidates
from autok.methods.auto.candidates.proposals import Proposer
from autok.methods.auto.decision import Decision
from autok.methods.auto.explanation import explain, scaling_notes, search_notes
from autok.methods.auto.judge.network import judge
from autok.methods.auto.segments import segments
from autok.methods.auto.stability import stability
from autok.monitor import Progress
from autok.numeric.arrays import Ints, Mask

_ATTEMPTS = 8


def fit(problem: Problem) -> Partition:
    """Takes time linear in the rows: the search sees at most a few thousand."""
    proposed = generate_candidates(problem)
    if proposed is None:
        return _without_structure(problem, "no column, and no pair of columns, divides the rows", 0)
    decision = Decision(problem, proposed, judge(proposed.features, proposed.agreement))
    count = len(proposed.candidates)
    problem.monitor.should_stop(
        Progress(stage="judging", fraction=0.8, fe_count=count, k=proposed.candidates[decision.favourite].k)
    )
    if not decision.verdict.has_structure:
        reason = f"none of {count} candidate partitions stands out from what one group of rows would give"
        return _without_structure(problem, reason, count)
    for winner in decision.ranking(*problem.k_range)[:_ATTEMPTS]:
        if partition := _adopt(decision, winner):
            return partition
    partition = _without_structure(problem, "no clear partition fits the limits that you set", count)
    return replace(partition, structure="weak") if problem.k_range[0] > 1 else partition


def _without_structure(problem: Problem, reason: str, fe_count: int) -> Partition:
    if problem.k_range[0] > 1:
        return segments(problem, reason, fe_count)
    return replace(one_cluster(problem, f"{reason}. Set k to get segments anyway"), fe_count=fe_count)


def _adopt(decision: Decision, winner: int) -> Partition | None:
    """The winner as a partition of all rows, unless a cluster then comes out empty or too small."""
    problem, proposed = decision.problem, decision.proposed
    candidate, sampled = proposed.candidates[winner], proposed.sample.values[proposed.kept]
    scaling, fewest = candidate.proposer.view.scaling, problem.spec.min_cluster_size
    assigner = fit_assigner(problem, candidate, sampled, outliers=1 - proposed.kept.mean())
    labels = problem.assign(scaling.space, assigner, slice(None) if fewest else proposed.sample.rows)[1]
    if np.bincount(labels, minlength=candidate.k).min() < (fewest or 1):
        return None

    def refit(kept: Mask, seed: int) -> Ints:
        return Proposer(candidate.proposer.view.among(kept), candidate.k, seed).make(candidate.recipe)

    return Partition(
        scaling.space,
        assigner,
        explain(decision, winner),
        fe_count=len(proposed.candidates),
        structure=decision.structure(winner),
        stability=stability(problem, candidate.labels, candidate.k, refit),
        scores=decision.scores(winner),
        alternatives=decision.alternatives(winner),
        notes=[*scaling_notes(scaling, problem.features.names), *search_notes(decision, winner)],
    )
