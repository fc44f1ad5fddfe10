"""How likely each cluster is for a row, whatever kind of assigner gave it its label.

Every assigner gives a row to the component with the highest score. A cluster's score is that of its best
component, and the probabilities are the softmax of the scores over a temperature.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.core.assigners import Gaussians, LatentClasses
from autok.core.assignment import Completion
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import kernel
from autok.numeric.parallel import map_blocks
from autok.preprocess.layout import Layout

# The log odds of a cluster's typical row, at most. No row was seen between clusters that lie further apart,
# so nothing supports a sharper border there.
_SUREST = 20.0
_ASSUMED = 8.0  # the same when no rows are at hand: that of clusters four standard deviations apart
_LEAST_LEAD = 1e-9  # in log odds, so that a row's own cluster is its likeliest even on a tie
_QUANTILES = np.array([0.16, 0.5])  # of a normal distribution, they lie one deviation apart
_COLDEST = 1e-100  # a temperature, which is divided by
_CACHED_SHARE = 8  # blocks this much smaller than usual stay in the cache between their steps


@dataclass(slots=True)
class PlacedRows:
    """Usable rows, with the points and the clusters' indices that `assign_rows` gave them."""

    values: Floats
    incomplete: Mask | None
    points: Floats
    labels: Ints


@dataclass(frozen=True)
class Scorer:
    """Scores are log densities, or half of minus the squared distance. A row's gaps count for nothing."""

    layout: Layout
    completion: Completion
    k: int

    @cached_property
    def cells_a_row(self) -> int:
        """The size of the largest array that scoring a row needs."""
        assigner = self.completion.assigner
        each = assigner.whiteners.shape[2] if isinstance(assigner, Gaussians) else 1
        return max(self.layout.width, len(assigner.clusters) * each) * _CACHED_SHARE

    def probabilities(self, rows: PlacedRows, temperatures: Floats) -> tuple[Floats, Floats]:
        """Of every cluster, and of each row's own. A row that is noise has zeros, and NaN."""
        scores = self._by_cluster(rows)
        return scores, _soften(scores, rows.labels, temperatures)

    def fit_temperatures(self, rows: PlacedRows, weights: Floats) -> Floats:
        """For each cluster, the temperature that turns its rows' lead over the runner-up into log odds."""
        return self._temperatures(self._by_cluster(rows), rows.labels, weights, _SUREST)

    def assume_temperatures(self) -> Floats:
        """For a model that did not store them: its components stand in for its rows."""
        assigner = self.completion.assigner
        if isinstance(assigner, LatentClasses):
            return np.ones(self.k)
        some = slice(None, None, 1 + len(assigner.clusters) // 1000)
        rows = PlacedRows(assigner.centres[some], None, assigner.centres[some], assigner.clusters[some])
        return self._temperatures(self._by_cluster(rows), rows.labels, np.ones(len(rows.labels)), _ASSUMED)

    @np.errstate(all="ignore")
    def _temperatures(self, scores: Floats, labels: Ints, weights: Floats, surest: float) -> Floats:
        """True log odds between two normal clusters have twice their mean for a variance. That is the scale.

        The spread is taken on the side that faces the border, so that a long tail behind does not count.
        """
        temperatures = np.full(self.k, np.nan)
        everyone, others = np.arange(len(labels)), scores.copy()
        others[everyone, labels] = -np.inf
        leads = scores[everyone, labels] - others.max(axis=1)
        order = np.argsort(leads)
        for cluster in range(self.k):
            rows = order[labels[order] == cluster]
            if not len(rows) or not (passed := weights[rows].cumsum())[-1]:
                continue
            low, typical = leads[rows[passed.searchsorted(_QUANTILES * passed[-1], "right")]]
            if 0 < typical < np.inf:
                calibrated = 1.0 if self._has_densities else (typical - low) ** 2 / (2 * typical)
                temperatures[cluster] = max(calibrated, typical / surest, _COLDEST)
        known = np.isfinite(temperatures)
        return np.where(known, temperatures, temperatures[known].mean() if known.any() else 1.0)

    @cached_property
    def _has_densities(self) -> bool:
        """Gaussians whose whiteners only turn the axes are centres with moved borders."""
        assigner = self.completion.assigner
        if not isinstance(assigner, Gaussians):
            return isinstance(assigner, LatentClasses)
        with np.errstate(all="ignore"):
            turns = assigner.whiteners.transpose(0, 2, 1) @ assigner.whiteners
        return not np.allclose(turns, np.eye(turns.shape[1]))

    def _by_cluster(self, rows: PlacedRows) -> Floats:
        clusters, scores = self.completion.assigner.clusters, np.empty((len(rows.labels), self.k))

        def fill(block: slice) -> None:
            with np.errstate(all="ignore"):  # a score that overflows has lost
                _best_of_each(self._by_component(rows, block), clusters, scores[block])

        map_blocks(fill, len(scores), self.cells_a_row)
        return scores

    def _by_component(self, rows: PlacedRows, block: slice) -> Floats:
        if (classes := self.completion.classes) is not None:
            return classes.priors + _sum_over_stated(self._cells(rows.values[block]), *classes[1:])
        slopes, intercepts = self._linear_terms
        scores: Floats = rows.points[block] @ slopes
        scores += intercepts
        if isinstance(assigner := self.completion.assigner, Gaussians):
            whitened = scores.reshape(len(scores), len(assigner.means), -1)
            scores = assigner.offsets - np.einsum("ijk,ijk->ij", whitened, whitened) / 2
        if rows.incomplete is not None and (gapped := rows.incomplete[block]).any():
            scores[gapped] = self._with_gaps(self._cells(rows.values[block][gapped]))
        return scores

    @cached_property
    def _linear_terms(self) -> tuple[Floats, Floats]:
        """They whiten a point for every Gaussian, or score it for every prototype but for a constant."""
        assigner = self.completion.assigner
        if isinstance(assigner, Gaussians):
            origins = np.einsum("ij,ijk->ik", assigner.means, assigner.whiteners)
            return np.hstack(list(assigner.whiteners)), -origins.ravel()
        return assigner.centres.T.copy(), np.einsum("ij,ij->i", assigner.centres, assigner.centres) / -2

    def _cells(self, values: Floats) -> Floats:
        return self.completion.space.rescale(self.layout.expand(values))

    def _with_gaps(self, cells: Floats) -> Floats:
        """The row's point would overstate the case, since its gaps were filled from the cluster that won."""
        assigner, space, centres = self.completion.assigner, self.completion.space, self.completion.centres
        if not isinstance(assigner, Gaussians):
            return _sum_over_stated(cells, None, centres.T, self._centre_intercepts)
        gaps, scores = np.isnan(cells), np.empty((len(cells), len(centres)))
        for component, whitener in enumerate(assigner.whiteners):
            centred = np.where(gaps, 0, cells - centres[component])
            whitened = (centred if space.projection is None else centred @ space.projection) @ whitener
            scores[:, component] = assigner.offsets[component] - np.einsum("ij,ij->i", whitened, whitened) / 2
            if self.completion.gaussians is not None:
                columns, _, precisions, _ = self.completion.gaussians
                scores[:, component] += _integrate(
                    centred[:, columns], gaps[:, columns], precisions[component]
                )
        return scores

    @cached_property
    def _centre_intercepts(self) -> Floats:
        return self.completion.centres.T**2 / -2


def _sum_over_stated(cells: Floats, squares: Floats | None, slopes: Floats, intercepts: Floats) -> Floats:
    """For each component, the sum of `square * x² + slope * x + intercept` over a row's stated cells x."""
    stated = ~np.isnan(cells)
    cells = np.where(stated, cells, 0)
    sums: Floats = cells @ slopes + stated.astype(np.float64) @ intercepts
    return sums if squares is None else sums + (cells * cells) @ squares


def _integrate(centred: Floats, gaps: Mask, precision: Floats) -> Floats:
    """What a Gaussian's log density gains if it is integrated over the gaps, not read at its mean there."""
    gains, pulls, counts = np.zeros(len(gaps)), centred @ precision, gaps.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for rows in np.array_split(alike, min(len(alike), 1 + count * count // len(precision))):
            where = np.nonzero(gaps[rows])[1].reshape(-1, count)
            strengths, axes = np.linalg.eigh(precision[where[:, :, None], where[:, None, :]])
            strengths = strengths.clip(_COLDEST)
            along = np.einsum("ij,ijk->ik", pulls[rows[:, None], where], axes)
            gains[rows] = (along / strengths * along - np.log(strengths)).sum(axis=1) / 2
    return gains


@kernel
def _best_of_each(scores: Floats, clusters: Ints, best: Floats) -> None:
    for row in range(len(scores)):
        for cluster in range(best.shape[1]):
            best[row, cluster] = -np.inf
        for component in range(len(clusters)):
            cluster = clusters[component]
            if cluster >= 0 and scores[row, component] > best[row, cluster]:
                best[row, cluster] = scores[row, component]


@kernel
def _soften(scores: Floats, labels: Ints, temperatures: Floats) -> Floats:
    """Turn `scores` into probabilities, and return those of `labels`. No cluster passes a row's own."""
    own = np.empty(len(scores))
    for row in range(len(scores)):
        label = max(labels[row], 0)
        top, total = scores[row, label], 0.0
        for cluster in range(scores.shape[1]):
            lead = (top - scores[row, cluster]) / temperatures[label]
            odds = 1.0 if cluster == label else np.exp(-(lead if lead > _LEAST_LEAD else _LEAST_LEAD))
            scores[row, cluster] = odds
            total += odds
        for cluster in range(scores.shape[1]):
            scores[row, cluster] = scores[row, cluster] / total if labels[row] >= 0 else 0.0
        own[row] = 1 / total if labels[row] >= 0 else np.nan
    return own
