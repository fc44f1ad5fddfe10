"""Steady, compact segments, for rows that have no natural groups.

Market research tells natural clusters from reproducible ones and arbitrary ones (Dolnicar and Leisch 2010).
These are of the middle kind: k-means on ranks, at a K whose segments recur when rows are left out.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from autok.algorithms.kmeans.improve import improve
from autok.algorithms.kmeans.lloyd import KMeansFit, as_float32, lloyd
from autok.algorithms.kmeans.sweep import grow
from autok.core.assigners import Assigner, Prototypes
from autok.core.problem import Partition
from autok.methods.auto.continuum import is_continuum
from autok.methods.auto.explanation import MOST_ALTERNATIVES, alternative
from autok.methods.auto.factors import on_common_factors
from autok.methods.auto.stability import overlaps, stability
from autok.methods.auto.views.sample import Sample
from autok.methods.auto.views.scalings import MOST_COLUMNS_TO_WEIGH
from autok.methods.common.column_notes import column_notes
from autok.methods.common.sample import draw_unweighted_rows
from autok.methods.common.sizes import hold_size_by_centres
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import cluster_sizes
from autok.numeric.parallel import parallel_map
from autok.preprocess.projection import narrowed, only
from autok.preprocess.scaling import Space, fit_space, winsorize
from autok.preprocess.skew import fit_ranks
from autok.result import Alternative, KScore, Structure

_ROWS, _CELLS = (2500, 20_000), 2**21  # borders in a continuum settle only with many rows
_SCOUTING_ROWS = 2500  # restarts run on these, and only the best go on to all rows
_RESTARTS, _FINALISTS = 9, 3
_COST_OF_UNEVEN = 0.05  # in inertia, for a share of the sizes' entropy; it decides between near-equal optima
_SAME_OPTIMUM = 0.7  # in overlap; finalists more alike than this would end at the same place
_RELATED = (0.9, 1.9)  # times what chance gives
_PREFERRED, _USUAL = 3, range(2, 7)  # enough to say more than "high" and "low", and few enough to act on
_STEADY = 0.95  # of the least stable segment; more earns nothing, so that chance cannot swap two steady K
# In score. Stability is an estimate, and a change of K upsets more than a moved border does, so another K
# wins only where the preferred one recurs with an overlap under 0.75, Hennig's bound for a stable cluster.
_COST_OF_ANOTHER, _COST_OF_EACH = 0.18, 0.03
_LARGEST_SHARE, _SMALLEST_SHARE = 0.8, 0.1  # of all rows, and of an even share; beyond them it is lopsided
_COST_OF_LOPSIDED = 0.3


class Segmentation(NamedTuple):
    fit: KMeansFit
    stability: Floats | None
    score: float

    @property
    def k(self) -> int:
        return len(self.fit.centres)


class Segmenter:
    """Divides a problem's rows at any K. The same K always gives the same segments."""

    def __init__(self, sample: Sample) -> None:
        self._problem, self._searched = sample.problem, sample
        self._found: dict[int, Segmentation] = {}

    @cached_property
    def is_continuum(self) -> bool:
        return is_continuum(self._searched)

    @cached_property
    def _sample(self) -> Sample:
        problem = self._problem
        rows = draw_unweighted_rows(problem, int(np.clip(_CELLS // problem.varying_width, *_ROWS)))
        values = problem.filled(rows)
        return Sample(problem, rows, values, values, self._searched.coded)

    @cached_property
    def _space(self) -> Space:
        problem, values, weights = self._problem, self._sample.values, self._column_weights()
        spec, layout = problem.spec, problem.features.layout
        if (
            spec.scale != "auto"
            or spec.metric == "cosine"
            or self._sample.numbers.sum() > MOST_COLUMNS_TO_WEIGH
        ):
            return narrowed(only(problem.space, self._sample.numbers | (weights > 0)), values, spec.seed)
        measured = self._sample.numbers & (weights > 0) & ~np.isin(np.arange(layout.width), layout.on_sphere)
        ranked = problem.unscaled.model_copy(update={"ranks": fit_ranks(values, measured)})
        space = fit_space(values, layout, "standard", ranked)
        space = space.with_scaling(space.shift, space.factor * weights)
        if layout.sphere:  # stretching would distort the map
            return narrowed(space, values, spec.seed)
        return on_common_factors(space, values, layout.columns, spec.seed)

    def _column_weights(self) -> Floats:
        """A code or category counts as far as it is related to another: k-means would gladly split on any."""
        sample, weights = self._sample, self._sample.varying.astype(np.float64)
        if self._problem.spec.columns or not sample.allowed.any() or (sample.varying <= ~sample.coded).all():
            return weights
        # By degrees, so that a column near the line cannot flip the segments from one run to the next.
        return np.where(sample.coded, weights * np.interp(sample.relatedness, _RELATED, (0, 1)), weights)

    @cached_property
    def _points(self) -> Floats:
        return as_float32(winsorize(self._space.transform(self._sample.values)))

    def alternatives(self) -> list[Alternative]:
        """The steadiest few segments, to offer beside a single cluster."""
        counts = [k for k in (_PREFERRED, _PREFERRED + 1) if k <= self._problem.k_range[1]] or [2]
        return [self._offer(each) for each in self._ranked(counts)[:1]]

    def label(self, rows: Ints) -> Ints:
        """Their segments, at the preferred number."""
        centres = Prototypes.of_centres(self._ranked([_PREFERRED])[0].fit.centres)
        return self._problem.assign(self._space, centres, rows)[1]

    def partition(self, structure: Structure, reason: str, fe_count: int) -> Partition:
        """The best segmentation within the spec's range of K."""
        problem, (low, high) = self._problem, self._problem.k_range
        low, least = max(low, 2), problem.spec.min_cluster_size or 1
        ranked = self._ranked([low] if problem.monitor.is_over() else self._counts_to_try(low, high))
        within = [each for each in ranked if low <= each.k <= high] or self._ranked([low])
        roomy = [each for each in within if self._sizes(each.fit).min() * problem.n_rows >= least]
        best = (roomy or within)[0]
        assigner: Assigner = Prototypes.of_centres(best.fit.centres)
        notes: list[Note] = []
        if least > 1:
            assigner, notes = hold_size_by_centres(problem, assigner.centres, least, self._space)
        k, scale = len(assigner.clusters), problem.n_rows / len(self._points)
        scores = [KScore(k=e.k, score=round(e.score, 3), inertia=e.fit.inertia * scale) for e in roomy]
        offers = [self._offer(each) for each in ranked if each.k != k][:MOST_ALTERNATIVES]
        return Partition(
            self._space,
            assigner,
            f"The rows were divided into {k} compact segments by k-means, since {reason}.",
            fe_count + len(ranked),
            structure=structure,
            stability=best.stability if k == best.k else None,
            scores=sorted(scores, key=lambda each: each.k) if k == best.k else [],
            alternatives=offers,
            notes=[*column_notes(self._space, problem.features), *notes],
        )

    def _counts_to_try(self, low: int, high: int) -> list[int]:
        """Where no other K could beat the preferred one, only its neighbours are fitted, as alternatives."""
        if low not in _USUAL:
            return [low - 1, low, low + 1]
        is_allowed = low <= _PREFERRED <= high and not self._problem.spec.min_cluster_size
        if is_allowed and self._ranked([_PREFERRED])[0].score >= 1 - _COST_OF_ANOTHER - _COST_OF_EACH:
            return [_PREFERRED - 1, _PREFERRED, _PREFERRED + 1]
        return list(_USUAL)

    def _offer(self, segmentation: Segmentation) -> Alternative:
        description = f"The rows divided into {segmentation.k} compact segments, with no gaps between them."
        return alternative(self._problem.spec, segmentation.k, segmentation.score, description)

    def _ranked(self, counts: list[int]) -> list[Segmentation]:
        """Best first. Where the rows are too alike to give a K, it is left out unless it is the only one."""
        _ = self._points  # made once, before the threads need it
        new = [k for k in counts if k not in self._found]
        self._found |= zip(new, parallel_map(self._segment, new), strict=True)
        found = [self._found[k] for k in counts]
        whole = [each for each, k in zip(found, counts, strict=True) if each.k == k]
        return sorted(whole or found[:1], key=lambda each: -each.score)

    def _segment(self, k: int) -> Segmentation:
        points, rng = self._points, np.random.default_rng([self._problem.spec.seed, k])
        fit = _best_kmeans(points, k, rng, 0 if self._problem.monitor.is_over() else _RESTARTS)

        refits: dict[int, KMeansFit] = {}

        def refit(kept: Mask, seed: int) -> list[Ints]:
            if seed not in refits:
                refits[seed] = _best_kmeans(points[kept], k, np.random.default_rng(seed), _RESTARTS)
            return [refits[seed].labels]

        recurrence = stability(self._problem, fit.labels, len(fit.centres), refit)
        if recurrence is not None and recurrence.min() < _STEADY:  # a resample may have met a better optimum
            fit = _descend(points, [fit, *(refits[seed] for seed in sorted(refits))])
            recurrence = stability(self._problem, fit.labels, len(fit.centres), refit)
        sizes = self._sizes(fit)
        score = 1.0 if recurrence is None else min(1.0, float(recurrence.min()) / _STEADY)
        score -= _COST_OF_ANOTHER * (k != _PREFERRED) + _COST_OF_EACH * min(abs(k - _PREFERRED), len(_USUAL))
        score -= _COST_OF_LOPSIDED * (sizes.max() > _LARGEST_SHARE or sizes.min() * k < _SMALLEST_SHARE)
        return Segmentation(fit, recurrence, max(score, 0.0))

    def _sizes(self, fit: KMeansFit) -> Floats:
        return cluster_sizes(fit.labels, len(fit.centres)) / len(fit.labels)


def _best_kmeans(points: Floats, k: int, rng: np.random.Generator, restarts: int) -> KMeansFit:
    """The least cost that restarts reach."""
    scouts = points[: max(_SCOUTING_ROWS, 4 * k)]
    fits = [grow(scouts, np.ones(len(scouts), np.float32), k, rng)]
    if len(fits[0].centres) < k and len(scouts) < len(points):  # the rows that differ are rare
        fits, restarts = [grow(points, np.ones(len(points), np.float32), k, rng)], 0
    if restarts:
        fits = improve(scouts, np.ones(len(scouts), np.float32), fits[0], rng, restarts, lambda _: False)
    finalists: list[KMeansFit] = []
    for fit in sorted(fits, key=_cost):
        if all(
            overlaps(fit.labels, len(fit.centres), each.labels).min() < _SAME_OPTIMUM for each in finalists
        ):
            finalists.append(fit)
    return _descend(points, finalists[:_FINALISTS])


def _descend(points: Floats, starts: list[KMeansFit]) -> KMeansFit:
    return min((lloyd(points, start.centres, None, 100, 1e-6) for start in starts), key=_cost)


def _cost(fit: KMeansFit) -> float:
    """Of two segmentations that fit alike, the more even one is of more use."""
    evenness = entr(np.bincount(fit.labels) / len(fit.labels)).sum() / np.log(max(2, len(fit.centres)))
    return float(fit.inertia * (1 + _COST_OF_UNEVEN * (1 - evenness)))
