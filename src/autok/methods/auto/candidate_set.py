"""Every candidate with its features, ready for the judge."""

from typing import NamedTuple

import numpy as np

from autok.methods.auto.candidates.agreement import Agreement, measure_agreement
from autok.methods.auto.candidates.candidate import Candidate, propose
from autok.methods.auto.candidates.proposals import Proposer
from autok.methods.auto.judge.features import FeatureExtractor
from autok.methods.auto.judge.latent import LatentFeatures
from autok.methods.auto.views.sample import Sample
from autok.methods.auto.views.scalings import propose_scalings
from autok.methods.auto.views.view import View, build_views, latent_rows
from autok.monitor import Progress
from autok.numeric.arrays import Floats, Mask
from autok.numeric.parallel import parallel_map
from autok.registry import METHODS

_FEWEST_ROWS = 4  # for two clusters of two

Examined = tuple[list[Candidate], dict[str, Floats]]  # one view's candidates, and their features


class CandidateSet(NamedTuple):
    sample: Sample
    kept: Mask  # the sampled rows that candidates label; the rest are outliers
    candidates: list[Candidate]
    features: dict[str, Floats]
    agreement: Agreement


def generate_candidates(sample: Sample, progress: tuple[float, float] = (0, 1)) -> CandidateSet | None:
    """None if nothing could form clusters. Candidates go past the spec's K range, to give context.

    `progress` is the share of the run that is done before this, and after it.
    """
    problem = sample.problem
    seed, monitor = problem.spec.seed, problem.monitor
    scalings = propose_scalings(sample, seed) if len(sample.rows) >= _FEWEST_ROWS else []
    if not scalings:
        return None
    _, scaled, viewed, _ = np.linspace(*progress, 4).round(2)
    hurried = monitor.should_stop(Progress(stage="searching", fraction=scaled))
    views, kept = build_views(sample, scalings[:1] if hurried else scalings, seed)
    k_max = min(max(problem.k_range[1], METHODS["auto"].k_range[1]), int(kept.sum()) // 2)
    hurried = monitor.should_stop(Progress(stage="searching", fraction=viewed))
    views = views[:1] if hurried else views
    latent = latent_rows(sample, kept)
    latent_features = LatentFeatures(latent.fitter) if latent else None
    # Latent classes start from the view that is most like their own columns.
    host = max(views, key=lambda v: (v.scaling.name == "mixed", v.scaling.name == "log", v.scaling.selective))

    def examine_view(view: View) -> Examined:
        # A view that leaves out named columns only starts and measures latent classes, which use them all.
        is_partial = bool(problem.spec.columns) and views[0].scaling.name == "mixed" and view is not views[0]
        proposer = Proposer(view, k_max, seed, latent if view is host or is_partial else None)
        return examine(proposer, sample, kept, latent_features, only_latent=is_partial)

    return gather(sample, kept, parallel_map(examine_view, views))


def examine(
    proposer: Proposer,
    sample: Sample,
    kept: Mask,
    latent: LatentFeatures | None,
    *,
    only_latent: bool = False,
) -> Examined:
    required = set(sample.problem.spec.k_range) - {*METHODS["auto"].k_range}
    if not (found := propose(proposer, required, sample.problem.monitor, only_latent=only_latent)):
        return [], {}
    features = FeatureExtractor(proposer.view, sample, latent).extract(found)
    return found, features | {"outlier_share": np.full(len(found), np.sqrt(1 - kept.mean()))}


def gather(sample: Sample, kept: Mask, examined: list[Examined]) -> CandidateSet | None:
    candidates = [candidate for found, _ in examined for candidate in found]
    if not candidates:
        return None
    by_view = [features for _, features in examined if features]
    features = {name: np.concatenate([each[name] for each in by_view]) for name in by_view[0]}
    agreement = measure_agreement(np.array([candidate.labels for candidate in candidates]))
    return CandidateSet(sample, kept, candidates, features, agreement)
