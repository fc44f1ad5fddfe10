"""Where the judge is unsure, search in one more view, or else on other samples and take what recurs."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from autok.core.assigners import Prototypes
from autok.core.problem import Problem
from autok.methods.auto.candidate_set import CandidateSet, generate_candidates
from autok.methods.auto.candidates.agreement import measure_agreement
from autok.methods.auto.candidates.candidate import Candidate
from autok.methods.auto.decision import Decision
from autok.methods.auto.judge.network import STRONG, judge
from autok.methods.auto.segments import Segmenter
from autok.methods.auto.views.sample import Sample, draw_sample
from autok.methods.auto.whitening import with_whitened_view
from autok.numeric.arrays import Floats, Ints, Mask

_SEARCHES = 3  # the fewest that give a majority
_SHARE_OF_PROGRESS = 0.25  # for each search
_RECURS = 0.85  # adjusted Rand index; after two such answers, a third could not outvote them
_COMPARED_ROWS = 500
_RARE_GROUP_LEAD = 2  # in preference; enough to settle a near tie


def decide(sample: Sample, segmenter: Segmenter) -> Decision | None:
    """The first search's decision or, if that is unsure, a wider search's or the one most like the others."""
    first = _search(sample, segmenter, 0)
    if first is None or not first.is_unsure:
        return first
    if wider := with_whitened_view(first.proposed, first.proposed.candidates[first.favourite]):
        return _judged(wider, segmenter)
    problem, rows = sample.problem, sample.values[first.proposed.kept][:_COMPARED_ROWS]
    decisions, answers = [first], [_answer(first, rows)]
    for turn in range(1, _SEARCHES):
        if problem.monitor.is_over() or (turn > 1 and _likeness(answers[0], answers[-1]) >= _RECURS):
            break
        again = _search(_resample(problem, turn), segmenter, turn)
        if again is not None and not problem.monitor.is_over():  # a hurried search sees too little to vote
            decisions.append(again)
            answers.append(_answer(again, rows))
    support = np.zeros(len(answers))
    for one, other in combinations(range(len(answers)), 2):
        support[[one, other]] += _likeness(answers[one], answers[other])
    return decisions[int(support.argmax())]


def _search(sample: Sample, segmenter: Segmenter, turn: int) -> Decision | None:
    proposed = generate_candidates(sample, (turn * _SHARE_OF_PROGRESS, (turn + 1) * _SHARE_OF_PROGRESS))
    return proposed and _judged(proposed, segmenter)


def _judged(proposed: CandidateSet, segmenter: Segmenter) -> Decision:
    """A rare group hardly moves a candidate's accuracy, so the judge alone would keep it or not by chance."""
    verdict, rare = judge(proposed.features, proposed.agreement), proposed.sample.rare
    if rare is not None and (is_rare := np.isin(proposed.sample.rows[proposed.kept], rare)).any():
        apart = np.array([_share_apart(candidate, is_rare) for candidate in proposed.candidates])
        lead = _RARE_GROUP_LEAD * apart * (verdict.accuracy >= STRONG)
        verdict = verdict._replace(preference=verdict.preference + lead)
    return Decision(proposed, verdict, segmenter)


def _share_apart(candidate: Candidate, is_rare: Mask) -> float:
    """Of the rare rows, those in clusters that are mostly such rows."""
    counts = np.bincount(candidate.labels, is_rare)
    return float(counts[2 * counts > candidate.sizes].sum() / counts.sum())


def _resample(problem: Problem, turn: int) -> Sample:
    seed = int(np.random.default_rng([problem.spec.seed, turn]).integers(2**32))
    reseeded = Problem(problem.features, problem.spec.model_copy(update={"seed": seed}), problem.monitor)
    return replace(draw_sample(reseeded), problem=problem)


def _answer(decision: Decision, rows: Floats) -> Ints | None:
    """The favourite's labels for `rows`, by their nearest sampled row. None without natural groups."""
    if not decision.is_natural(decision.favourite):
        return None
    favourite = decision.proposed.candidates[decision.favourite]
    view = favourite.proposer.view
    nearest = Prototypes(points=view.points.astype(np.float64) * view.unit, clusters=favourite.labels)
    return nearest.assign(view.scaling.space.transform(rows))


def _likeness(one: Ints | None, other: Ints | None) -> float:
    if one is None or other is None:
        return float(one is other)
    return float(measure_agreement(np.array([one, other])).rand[0, 1])
