"""Every candidate with its features, ready for the judge."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from autok.core.problem import Problem
from autok.methods.auto.candidates.agreement import Agreement, measure_agreement
from autok.methods.auto.candidates.candidate import Candidate, propose
from autok.methods.auto.candidates.proposals import Proposer
from autok.methods.auto.judge.features import FeatureExtractor
from autok.methods.auto.views.sample import Sample, draw_sample
from autok.methods.auto.views.scalings import propose_scalings
from autok.methods.auto.views.view import View, build_views
from autok.monitor import Progress
from autok.numeric.arrays import Floats, Mask
from autok.numeric.parallel import parallel_map
from autok.registry import METHODS

_FEWEST_ROWS = 4


class CandidateSet(NamedTuple):
    sample: Sample
    kept: Mask  # the sampled rows that candidates label; the rest are outliers
    candidates: list[Candidate]
    features: dict[str, Floats]
    agreement: Agreement


def generate_candidates(problem: Problem) -> CandidateSet | None:
    """None if nothing could form clusters. Candidates go past the spec's K range, to give context."""
    seed, monitor = problem.spec.seed, problem.monitor
    sample = draw_sample(problem, np.random.default_rng(seed))
    scalings = propose_scalings(problem, sample) if len(sample.rows) >= _FEWEST_ROWS else []
    if not scalings:
        return None
    hurried = monitor.should_stop(Progress(stage="searching", fraction=0.1))
    views, kept = build_views(sample, scalings[:1] if hurried else scalings, seed)
    k_max = min(max(problem.k_range[1], METHODS["auto"].k_range[1]), int(kept.sum()) // 2)
    required: Collection[int] = set(problem.spec.k_range) - {*METHODS["auto"].k_range}

    def examine(view: View) -> tuple[list[Candidate], dict[str, Floats]]:
        candidates = propose(Proposer(view, k_max, seed), required, monitor)
        return candidates, FeatureExtractor(view, sample.coded).extract(candidates) if candidates else {}

    hurried = monitor.should_stop(Progress(stage="searching", fraction=0.3))
    examined = parallel_map(examine, views[:1] if hurried else views)
    candidates = [candidate for found, _ in examined for candidate in found]
    if not candidates:
        return None
    by_view = [features for _, features in examined if features]
    features = {name: np.concatenate([each[name] for each in by_view]) for name in by_view[0]}
    features["outlier_share"] = np.full(len(candidates), np.sqrt(1 - kept.mean()))
    agreement = measure_agreement(np.array([candidate.labels for candidate in candidates]))
    return CandidateSet(sample, kept, candidates, features, agreement)
