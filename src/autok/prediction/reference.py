"""What a model remembers of its training rows: counts between averages, and nobody's own value."""

from itertools import pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, model_validator

from autok.core.assigners import Assigner
from autok.core.assignment import Completion
from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats
from autok.prediction.confidence import PlacedRows, Scorer
from autok.preprocess.layout import Layout
from autok.preprocess.sampling import spaced_rows
from autok.preprocess.scaling import Space

_SAMPLE_ROWS = (2000, 10_000)  # the larger knows a share to 1%, well inside the least change that is drift
_SAMPLE_CELLS = 2**18  # so wide tables get the smaller
_CALIBRATING_ROWS = 2000  # a temperature needs only two quantiles of each cluster
_GROUPS = 16  # of a column's sorted values; the edges lie between their means
_FEWEST_ROWS = 5  # that a mean stands for, and the most that are trimmed from each end first
_FAR = 2.0  # times the span of the means: the outermost edges, which only wrong units or a wild value pass
_SELECTION_BIAS = 2.0  # standard errors by which luck has raised the count of a level that made the cut
# With no training rows to go by, at most this share lies this many scale units beyond the outermost centre.
# That holds for a standard deviation, a range and an interquartile range alike.
_ASSUMED_SHARE, _ASSUMED_REACH, _ASSUMED_ROWS = 0.25, 3.0, 1000

Count = Annotated[int, Field(ge=0, lt=2**53)]
Share = Annotated[float, Field(ge=0, le=1)]


class Histogram(BaseModel, frozen=True):
    """One column's training values. A value on an edge counts below it. A category's bins are its codes."""

    edges: list[FiniteFloat]
    counts: list[Count]
    missing: Count = 0
    leeway: Share = 0.0  # how much larger the outer bins, or a category's last, may truly be

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.counts) != len(self.edges) + 1 or self.edges != sorted(self.edges):
            raise ValueError("the edges must rise, with a count on either side of each")
        return self

    @property
    def missing_share(self) -> float:
        return self.missing / max(1, self.missing + sum(self.counts))


class Reference(BaseModel, frozen=True):
    """In the counts every row is one, whatever its weight, as those of a new batch are."""

    histograms: list[Histogram]  # one for each column of the values
    sizes: list[Count]  # the rows in no cluster, then those of each
    temperatures: list[Annotated[FiniteFloat, Field(gt=0)]]  # for each cluster; see `confidence`
    of_vectors: bool = False  # the columns are one embedding, and drift together

    @classmethod
    def of(cls, labelling: Labelling, sizes: list[int], n_rows: int) -> Self:
        """`sizes` and `n_rows` are those of the whole table, of which `labelling` may be a sample."""
        problem, partition = labelling.problem, labelling.partition
        features = problem.features
        size = int(np.clip(_SAMPLE_CELLS // features.values.shape[1], *_SAMPLE_ROWS))
        rows = spaced_rows(problem.by_key, size)
        if problem.holds_vectors:
            histograms = _halves(features.values[rows], by_sign=features.marked_as_vectors)
        else:
            columns = np.sort(features.values[rows].T.copy(), axis=1)
            histograms = list(map(_histogram, columns, features.layout.levels))
        rows = rows[:_CALIBRATING_ROWS]
        incomplete = None if features.incomplete is None else features.incomplete[rows]
        placed = PlacedRows(features.values[rows], incomplete, labelling.points[rows], labelling.labels[rows])
        scorer = Scorer(features.layout, Completion(partition.space, partition.assigner), labelling.k)
        return cls(
            histograms=histograms,
            of_vectors=problem.holds_vectors,
            sizes=[n_rows - sum(sizes), *sizes],
            temperatures=scorer.fit_temperatures(placed, labelling.weights[rows]).tolist(),
        )


def _halves(vectors: Floats, *, by_sign: bool) -> list[Histogram]:
    """Each coordinate has one edge: zero, or its mean, since the user's own vectors may have no signs.

    A change of subject shows in the signs. The magnitudes would mislead: axes that were fitted to the
    training rows give those rows larger coordinates than they give any others.
    """
    is_stated = ~np.isnan(vectors)
    stated = is_stated.sum(axis=0)
    edges = np.zeros(len(stated)) if by_sign else vectors.sum(axis=0, where=is_stated) / stated.clip(1)
    columns = zip(edges.tolist(), (vectors <= edges).sum(axis=0).tolist(), stated.tolist(), strict=True)
    return [
        Histogram(edges=[edge], counts=[below, count - below], missing=len(vectors) - count)
        if by_sign or count >= _FEWEST_ROWS
        else Histogram(edges=[], counts=[count], missing=len(vectors) - count)
        for edge, below, count in columns
    ]


def _histogram(ordered: Floats, levels: int) -> Histogram:
    """`ordered` is sorted, with its gaps last."""
    stated = ordered[: ordered.searchsorted(np.nan)]
    edges = np.arange(levels) + 0.5 if levels else _edges(stated)
    ends = [0, *stated.searchsorted(edges, "right").tolist(), len(stated)]
    counts = [stop - start for start, stop in pairwise(ends)]
    leeway = _unseen_share(counts) if levels else 0.0
    return Histogram(edges=edges.tolist(), counts=counts, missing=len(ordered) - len(stated), leeway=leeway)


def _edges(ordered: Floats) -> Floats:
    """Halfway between the means of groups of values, so that no edge lies on a value that many rows share."""
    trimmed = min(_FEWEST_ROWS, 1 + len(ordered) // 10)
    inner = ordered[trimmed:-trimmed]
    if not (groups := min(_GROUPS, len(inner) // _FEWEST_ROWS)):
        return np.empty(0)
    bounds = np.arange(groups + 1) * len(inner) // groups
    with np.errstate(over="ignore", invalid="ignore"):
        means = np.add.reduceat(inner, bounds[:-1]) / (bounds[1:] - bounds[:-1])
        # Clipped, since rounding would tell apart the means of groups that hold one and the same value.
        means = np.unique(means.clip(inner[bounds[:-1]], inner[bounds[1:] - 1]))
        low, high = means[0], means[-1]
        below, above = (means[1] - low, high - means[-2]) if len(means) > 1 else (abs(low) or 1.0,) * 2
        far = _FAR * (high - low or below)
        middles = means[:-1] / 2 + means[1:] / 2
        edges = np.concatenate([[low - far, low - below / 2], middles, [high + above / 2, high + far]])
    return np.compress(np.isfinite(edges), edges)


def _unseen_share(counts: list[int]) -> float:
    """New rows fall outside a category's levels more often than the rows from which these were chosen.

    If all were kept, the share of levels seen once says by how much (Good and Turing).
    """
    *kept, others = counts
    lucky = sum(min(count, _SELECTION_BIAS * count**0.5) for count in kept) if others else kept.count(1)
    return float(lucky / max(1, sum(counts)))


def assumed_histograms(layout: Layout, space: Space, assigner: Assigner) -> list[Histogram]:
    """The little that the scaling and the centres tell, for a model that was saved without a reference."""
    centres = Completion(space, assigner).centres
    reach = np.array([centres.min(axis=0).clip(max=0), centres.max(axis=0).clip(0)])
    with np.errstate(all="ignore"):
        edges = (reach + np.array([[-_ASSUMED_REACH], [_ASSUMED_REACH]])) / space.factor + space.shift
        edges[:, space.log_columns] = np.sinh(edges[:, space.log_columns]) * space.log_knees
    # Columns that were not scaled one by one say nothing of their spread.
    is_scaled = len(set(space.factor)) > 1 or (len(space.factor) == 1 and space.factor[0] != 1)
    known = np.isfinite(edges).all(axis=0) & (space.factor > 0) & (layout.groups < 0)
    known &= is_scaled and not (space.unit_length or space.ranks or layout.sphere)
    return [
        Histogram(edges=edges[:, start].tolist(), counts=[0, _ASSUMED_ROWS, 0], leeway=_ASSUMED_SHARE)
        if known[start]
        else Histogram(edges=[], counts=[0])
        for start in layout.starts[:-1]
    ]
