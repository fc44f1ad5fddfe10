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
from autok.numeric.arrays import Floats, Ints, Mask
from autok.preprocess.missing import HotDeck, donor_directions, fill_directions
from autok.preprocess.sampling import (
    Keys,
    distinct_rows,
    pick,
    proportional_rows,
    row_keys,
    spaced_rows,
    varying_columns,
)
from autok.preprocess.scaling import Space, fit_space
from autok.preprocess.vectors import FEWEST_COLUMNS, are_directions, is_all_numbers
from autok.preprocess.wild import Bulk, WildCells, find_bulk
from autok.registry import METHODS, MOST_CLUSTERS
from autok.result import Alternative, Improvement, KScore, Structure
from autok.spec import Spec

_DONOR_SAMPLE = 1500  # enough to tell which columns are related
_DONORS = (128, 3000)  # enough to hold every large cluster, and enough that few rows take the same value
_DONOR_WORK = 2**29  # donors x cells: the more there is to fill, the fewer donors are searched
_SCALING_ROWS, _SCALING_CELLS = 5000, 2**19  # enough to know a spread to about 1%, at a fixed cost
_CENTRING_ROWS = 1000  # embeddings need only a mean, and this many give it to 3% of a row's length
_MUCH_REPEATED = 0.05  # of the rows; from a middle that one row pulls to itself, all others lie the same way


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
    def holds_vectors(self) -> bool:
        """Whether each row is one vector, whose columns mean nothing one by one: marked so, or recognised."""
        features = self.features
        if features.marked_as_vectors or features.layout.width < FEWEST_COLUMNS:
            return features.marked_as_vectors
        by_angle = self.spec.metric == "cosine"
        return is_all_numbers(features.layout) and (by_angle or are_directions(features.values))

    @property
    def takes_directions(self) -> bool:
        """Whether it `holds_vectors`, and its method is one that takes only their directions, unasked."""
        return METHODS[self.spec.method].by_angle and self.holds_vectors

    @cached_property
    def keys(self) -> Keys:
        values = self.features.values
        if self.spec.metric == "cosine":  # rows of one direction are copies
            return row_keys(self.unscaled.straighten(self.features.layout.expand(values)), self.spec.seed)
        return row_keys(values, self.spec.seed, self.varying)

    @cached_property
    def by_key(self) -> Ints:
        """The rows in the order of their keys."""
        return np.argsort(self.keys)

    @cached_property
    def varying(self) -> Mask:
        """The columns that tell rows apart. Under the cosine metric a constant does so too."""
        return varying_columns(self.features.values) | self.unscaled.unit_length

    @property
    def varying_width(self) -> int:
        """The number of coordinates that vary, which is what sample sizes follow."""
        return max(1, int(self.varying[self.features.layout.columns].sum()))

    def sample_rows(self, size: int) -> Ints:
        """Up to `size` rows in random order: all of them if they fit. Weighted rows come by their weight."""
        weights = self.features.weights
        return (
            spaced_rows(self.by_key, size) if weights is None else proportional_rows(self.keys, weights, size)
        )

    def cells(self, rows: Ints | slice) -> Floats:
        """The expanded values of `rows` in the user's units, with NaN for gaps."""
        return self.features.layout.expand(self.features.values[rows])

    def filled(self, rows: Ints | slice) -> Floats:
        """`cells`, with gaps filled from similar rows. That serves a search, and never a label."""
        incomplete = self.features.incomplete
        if incomplete is None or not incomplete[rows].any():
            return self.cells(rows)
        values, donors = self.features.values, self._donors(rows)
        if self.unscaled.unit_length:
            directions = donor_directions(self.unscaled.straighten(self.cells(donors)), self.keys[donors])
            return fill_directions(self.cells(rows), directions)
        filled = self._deck.fill(values[rows], self.keys[rows], values[donors])
        return self.features.layout.expand(filled)

    def _donors(self, rows: Ints | slice) -> Ints:
        """Listed rows also give to each other, since they may hold a rare group. Slices all get the same."""
        if isinstance(rows, slice):
            pool, count = self._donor_sample, self.n_rows
        else:
            pool, count = np.concatenate([self._donor_sample, rows[~self.is_extreme[rows]]]), len(rows)
        size = int(np.clip(_DONOR_WORK // (count * self.varying_width), *_DONORS))
        return pool[proportional_rows(self.keys[pool], None, size)]

    @cached_property
    def _donor_sample(self) -> Ints:
        rows = self.sample_rows(_DONOR_SAMPLE)
        return rows[~self.is_extreme[rows]]

    @cached_property
    def _deck(self) -> HotDeck:
        return HotDeck.fit(
            self.features.values[self._donor_sample], np.array(self.features.layout.levels) > 0
        )

    def points(self, rows: Ints | slice = slice(None)) -> Floats:
        """The `filled` rows in the default space."""
        return self.space.transform(self.filled(rows))

    def points_beside(self, space: Space, centres: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """The points of `rows`, with gaps taken from the nearest of `centres`. It needs no donors."""
        if self.features.incomplete is None:
            return space.transform(self.cells(rows))
        return self.assign(space, Prototypes.of_centres(centres), rows)[0]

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
        width, by_angle = self.features.layout.width, self.spec.metric == "cosine" or self.takes_directions
        return Space(shift=np.zeros(width), factor=np.ones(width), unit_length=by_angle)

    @cached_property
    def space(self) -> Space:
        """The space that the spec asks for; `scale: auto` is standard, or none for directions."""
        scale = self.spec.scale
        if scale == "auto":
            scale = "none" if self.unscaled.unit_length or self.features.marked_as_vectors else "standard"
        rows, weights = self._scaling_rows, self.features.weights
        if weights is not None and self.takes_directions:  # a heavy row is a much repeated one
            weights = np.sign(weights)
        if weights is not None:  # drawn in proportion, one heavy row could leave no other
            rows = np.lexsort((weights, self.keys))
            rows = rows[weights[rows] > 0]
            chosen, chances = pick(weights[rows], self._scaling_size)
            rows, weights = rows[chosen], weights[rows[chosen]] / chances
        values, layout = self.features.values[rows], self.features.layout
        wild = self._wild_cells(values)
        values[wild.rows, wild.columns] = np.nan
        cells = self.filled(rows) if self.unscaled.unit_length else layout.expand(values)
        return fit_space(cells, layout, scale, self.unscaled, weights)

    @property
    def _scaling_size(self) -> int:
        fewest = _CENTRING_ROWS if self.takes_directions else _SCALING_ROWS
        return max(fewest, _SCALING_CELLS // self.varying_width)

    @cached_property
    def _scaling_rows(self) -> Ints:
        rows = self.sample_rows(self._scaling_size)
        if self.takes_directions:
            copies = np.unique(self.keys[rows], return_counts=True)[1]
            if copies.max() > max(1, _MUCH_REPEATED * len(rows)):
                return distinct_rows(self.keys, self._scaling_size)
        return rows

    @cached_property
    def _bulk(self) -> Bulk:
        """No code is wild, nor a place."""
        layout, bulk = self.features.layout, find_bulk(self.features.values[self._scaling_rows])
        is_free = np.array(layout.levels) > 0
        is_free[layout.columns[layout.on_sphere]] = True
        return Bulk(np.where(is_free, -np.inf, bulk.low), np.where(is_free, np.inf, bulk.high))

    def _wild_cells(self, values: Floats) -> WildCells:
        """A vector has none, since its length does not count."""
        if self.unscaled.unit_length or self.features.marked_as_vectors:
            return WildCells(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0), np.empty(0, np.bool_))
        return self._bulk.wild_cells(values)

    @cached_property
    def _wild(self) -> WildCells:
        return self._wild_cells(self.features.values)

    @cached_property
    def is_extreme(self) -> Mask:
        """The rows that no search should see: their value is extreme, and too rare to make a cluster."""
        is_extreme = np.zeros(self.n_rows, np.bool_)
        is_extreme[self._wild.extreme_rows(self._grown_size)] = True
        # They stay if the spec asks for more clusters than the other rows can form.
        fewest = self.spec.k_range[0]
        if is_extreme.any() and len(distinct_rows(self.keys[~is_extreme], fewest)) < fewest:
            is_extreme[:] = False
        return is_extreme

    @property
    def notes(self) -> list[Note]:
        """One for each column that has wild values."""
        return self._wild.notes([self.features.names[start] for start in self.features.layout.starts[:-1]])

    @cached_property
    def k_bounds(self) -> tuple[int, int]:
        """The spec's range of K. Embeddings often hold hundreds of topics, so their default is higher."""
        low, high = self.spec.k_range
        return low, MOST_CLUSTERS if self.takes_directions and not (self.spec.k or self.spec.k_max) else high

    @cached_property
    def k_range(self) -> tuple[int, int]:
        """`k_bounds`, cut to what the distinct rows and a stated `min_cluster_size` allow."""
        low, high = self.k_bounds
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
        return self.spec.min_cluster_size or max(
            1, min(self._grown_size, self.n_rows // (2 * self.k_range[0]))
        )

    @property
    def _grown_size(self) -> int:
        """Half the root of the whole table's rows, or a sample's share of that."""
        return max(2, round((self.n_rows * self.features.sampled_share) ** 0.5 / 2))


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
    k_max: int | None = None  # the bound that the search kept to, if it is not the spec's
    gone: list[int] | None = None  # if set, clusters keep their order, and their numbers skip these


def one_cluster(problem: Problem, reason: str) -> Partition:
    origin = Prototypes.of_centres(np.zeros((1, problem.space.width)))
    return Partition(problem.space, origin, f"All rows form one cluster: {reason}.", fe_count=0)
