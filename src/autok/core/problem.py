"""What a method is given, and what it gives back."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from autok.core.assigners import Assigner, Prototypes
from autok.core.assignment import assign_rows
from autok.core.features import Features
from autok.errors import InputError
from autok.monitor import Monitor, StoppedBy
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints
from autok.preprocess.missing import hot_deck
from autok.preprocess.sampling import Keys, distinct_rows, proportional_rows, row_keys
from autok.preprocess.scaling import Space, fit_space
from autok.result import Alternative, Improvement, KScore, Structure
from autok.spec import Spec

_DONORS = 1500  # enough that few rows take the same value
_SCALING_ROWS, _SCALING_CELLS = 5000, 2**19  # enough to know a spread to about 1%, at a fixed cost


@dataclass(frozen=True)
class Problem:
    """The rows to cluster, and the spec's defaults worked out for them."""

    features: Features
    spec: Spec
    monitor: Monitor = field(default_factory=Monitor)

    @property
    def n_rows(self) -> int:
        return len(self.features.values)

    @cached_property
    def keys(self) -> Keys:
        values = self.features.values
        if self.unscaled.unit_length:  # rows of one direction are copies
            values = self.unscaled.straighten(self.features.layout.expand(values))
        return row_keys(values, self.spec.seed)

    def sample_rows(self, size: int) -> Ints:
        """Up to `size` rows in random order: all of them if they fit. Weighted rows come by their weight."""
        return proportional_rows(self.keys, self.features.weights, size)

    def cells(self, rows: Ints | slice) -> Floats:
        """The expanded values of `rows` in the user's units, with NaN for gaps."""
        return self.features.layout.expand(self.features.values[rows])

    def filled(self, rows: Ints | slice) -> Floats:
        """`cells`, with gaps filled from similar rows. That serves a search, and never a label."""
        incomplete = self.features.incomplete
        if incomplete is None or not incomplete[rows].any():
            return self.cells(rows)
        return hot_deck(self.cells(rows), self._donors)

    @cached_property
    def _donors(self) -> Floats:
        return self.cells(self.sample_rows(_DONORS))

    def points(self, rows: Ints | slice = slice(None)) -> Floats:
        """The `filled` rows in the default space."""
        return self.space.transform(self.filled(rows))

    def assign(
        self, space: Space, assigner: Assigner, rows: Ints | slice = slice(None)
    ) -> tuple[Floats, Ints]:
        """The points and labels that a model with these parts gives `rows`."""
        features = self.features
        incomplete = None if features.incomplete is None else features.incomplete[rows]
        return assign_rows(features.values[rows], incomplete, features.layout, space, assigner)

    @cached_property
    def unscaled(self) -> Space:
        """The space with the spec's metric and nothing else."""
        width = self.features.layout.width
        return Space(shift=np.zeros(width), factor=np.ones(width), unit_length=self.spec.metric == "cosine")

    @cached_property
    def space(self) -> Space:
        """The space that the spec asks for; `scale: auto` is standard, or none under the cosine metric."""
        scale = self.spec.scale
        if scale == "auto":
            scale = "none" if self.spec.metric == "cosine" else "standard"
        rows = self.sample_rows(max(_SCALING_ROWS, _SCALING_CELLS // self.features.layout.width))
        return fit_space(self.filled(rows), self.features.layout, scale, self.unscaled)

    @cached_property
    def k_range(self) -> tuple[int, int]:
        """The spec's range of K, cut to what the distinct rows and a stated `min_cluster_size` allow."""
        low, high = self.spec.k_range
        size = self.spec.min_cluster_size or 1
        distinct = len(distinct_rows(self.keys, high))
        most = max(1, min(high, distinct, self.n_rows // size))
        if low > max(1, self.n_rows // size) and (self.spec.k or self.spec.k_min or size > 1):
            field = "min_cluster_size" if size > 1 else "k" if self.spec.k else "k_min"
            each = f" of {size} rows each" if size > 1 else ""
            raise InputError(f"{field}: {self.n_rows} rows cannot form {low} clusters{each}", field=field)
        return min(low, most), most

    @cached_property
    def min_cluster_size(self) -> int:
        """The spec's, or one that grows with the rows yet leaves room for the fewest clusters asked for."""
        grown = max(2, round(np.sqrt(self.n_rows) / 2))
        return self.spec.min_cluster_size or max(1, min(grown, self.n_rows // (2 * self.k_range[0])))


@dataclass(frozen=True)
class Partition:
    """A method's answer. Rows are labelled by its space and assigner, nowhere else."""

    space: Space
    assigner: Assigner
    explanation: str
    fe_count: int
    stopped_by: StoppedBy = "completed"
    fe_to_target: int | None = None
    structure: Structure | None = None  # judged from the silhouette when a method does not say
    stability: Floats | None = None  # indexed by the assigner's clusters
    scores: list[KScore] = field(default_factory=list)
    history: list[Improvement] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def one_cluster(problem: Problem, reason: str) -> Partition:
    origin = Prototypes.of_centres(np.zeros((1, problem.space.width)))
    return Partition(problem.space, origin, f"All rows form one cluster: {reason}.", fe_count=0)
