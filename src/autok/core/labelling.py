"""Apply a method's partition to every row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from autok.core.numbering import cluster_numbers, numbered
from autok.core.problem import Partition, Problem
from autok.indices.cs import estimate_cs
from autok.indices.silhouette import silhouette_samples
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import cluster_means, cluster_sizes, distances_to_means
from autok.preprocess.sampling import distinct_rows, stratified_rows

_SAMPLE_ROWS = (1000, 3000)  # silhouettes take time quadratic in the rows
_SAMPLE_CELLS = 400_000  # and linear in the columns, so wide tables get fewer rows
_SAMPLED_FROM_EACH_CLUSTER = (5, 20)  # so that a small one has silhouettes too; fewer among hundreds


@dataclass(frozen=True)
class Labelling:
    """The usable rows with their clusters' indices: by falling size, or in a previous model's order."""

    problem: Problem
    partition: Partition
    points: Floats
    labels: Ints
    sizes: Ints

    @property
    def k(self) -> int:
        return len(self.sizes)

    @cached_property
    def numbers(self) -> list[int]:
        """The number that users see, for each cluster."""
        return cluster_numbers(self.k, self.partition.gone or [])

    @cached_property
    def input_labels(self) -> Ints:
        """The cluster's number for each row of the table: -1 for a row with no usable value."""
        usable = self.problem.features.usable
        labels = np.full(len(usable), -1, np.int32)
        labels[usable] = numbered(self.labels, self.numbers)
        return labels

    @cached_property
    def input_distances(self) -> Floats:
        """One for each row of the table: NaN for a row with no cluster."""
        distances = np.full(len(self.input_labels), np.nan)
        distances[self.problem.features.usable] = self.distances
        return distances

    @cached_property
    def means(self) -> Floats:
        """In the clustered space. A row with an extreme value would pull its own away from all the rest."""
        weights, is_extreme = self.problem.features.weights, self.problem.is_extreme
        if is_extreme.any():
            weights = np.where(is_extreme, 0.0, 1.0 if weights is None else weights)
        return cluster_means(self.points, self.labels, self.k, weights)

    @cached_property
    def is_weightless(self) -> Mask:
        """For each cluster."""
        stated = self.problem.features.weights
        return np.asarray((self.sizes if stated is None else cluster_sizes(self.labels, self.k, stated)) == 0)

    @cached_property
    def weights(self) -> Floats:
        """One for each row. As in `cluster_means`, the rows of a cluster of no weight count alike."""
        stated = self.problem.features.weights
        if stated is None:
            return np.ones(len(self.labels))
        return np.where(self.is_weightless[self.labels], 1.0, stated)

    @cached_property
    def cluster_weights(self) -> Floats:
        """The sum of `weights` in each cluster."""
        if self.problem.features.weights is None:
            return self.sizes.astype(float)
        return cluster_sizes(self.labels, self.k, self.weights)

    @cached_property
    def shares(self) -> Floats:
        """Each cluster's share of the clustered rows, or of their weight."""
        stated = self.problem.features.weights
        sizes = self.sizes if stated is None else cluster_sizes(self.labels, self.k, stated)
        return np.asarray(sizes / sizes.sum() if sizes.any() else self.sizes / self.sizes.sum())

    @cached_property
    def members(self) -> list[Ints]:
        """Each cluster's rows."""
        narrow = self.labels.astype(np.min_scalar_type(-self.k))  # up to 16 bits get a radix sort
        order = np.argsort(narrow, kind="stable")
        return np.split(order, len(order) - np.cumsum(self.sizes[::-1])[::-1])[1:]

    @cached_property
    def distances(self) -> Floats:
        return distances_to_means(self.points, self.labels, self.means)

    @cached_property
    def sample(self) -> Ints:
        """The rows that silhouettes and charts use: all clustered rows, or some of each cluster."""
        width = min(self.points.shape[1], self.problem.varying_width)
        size, labels = int(np.clip(_SAMPLE_CELLS // width, *_SAMPLE_ROWS)), self.labels
        if (is_extreme := self.problem.is_extreme).any():  # left out, unless a cluster has nothing else
            has_others = np.bincount(labels + 1, ~is_extreme)[labels + 1] > 0
            labels = np.where(is_extreme & has_others, -1, labels)
        if len(labels) <= size:
            return np.flatnonzero(labels >= 0)
        keys = self.problem.keys
        chosen = keys[distinct_rows(keys, size)]
        # Every copy of a chosen row, thinned evenly, so that repeated rows keep their share.
        copies = np.flatnonzero(keys <= chosen[-1])
        copies = copies[np.argsort(keys[copies])]
        rows = copies[np.arange(size) * len(copies) // size]
        each = int(np.clip(_SAMPLE_ROWS[1] // self.k, *_SAMPLED_FROM_EACH_CLUSTER))
        return stratified_rows(labels, keys, rows, each)

    @cached_property
    def cs(self) -> tuple[float | None, bool]:
        """The CS measure, and whether it is an estimate."""
        return estimate_cs(self.points, self.labels) if self.k > 1 else (None, False)

    @cached_property
    def silhouettes(self) -> list[Floats]:
        """Those of `sample`, as a rising array for each cluster; no arrays for a single cluster."""
        if self.k < 2:
            return []
        labels = self.labels[self.sample]
        scores = silhouette_samples(self.points[self.sample], labels)
        return np.split(scores[np.lexsort((scores, labels))], np.cumsum(np.bincount(labels))[:-1])


def label_rows(problem: Problem, partition: Partition) -> Labelling:
    """Assign every row, and renumber the partition to match. A cluster that wins no row is dropped."""
    assigner = partition.assigner
    points, labels = problem.assign(partition.space, assigner)
    counts = np.bincount(labels + 1, minlength=assigner.clusters.max() + 2)[1:]
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if partition.gone is not None:
        empty = np.array(cluster_numbers(len(counts), partition.gone))[counts == 0].tolist()
        order, partition = np.sort(order), replace(partition, gone=sorted(partition.gone + empty))
    labelling = reordered(Labelling(problem, partition, points, labels, counts), order)
    if len(order) == len(counts):
        return labelling
    partition = replace(labelling.partition, explanation=_explain_drop(problem, len(order)))
    if problem.features.incomplete is not None:  # a dropped centre may have filled some row's gaps
        return label_rows(problem, partition)
    return replace(labelling, partition=partition)


def reordered(labelling: Labelling, order: Ints) -> Labelling:
    """With the clusters in `order`, and without any that it leaves out."""
    partition, assigner = labelling.partition, labelling.partition.assigner
    number = np.full(labelling.k + 1, -1, np.int32)  # the last entry maps noise to itself
    number[order] = np.arange(len(order))
    kept = (assigner.clusters < 0) | (number[assigner.clusters] >= 0)
    parts = {name: value[kept] for name, value in assigner if isinstance(value, np.ndarray)}
    parts["clusters"] = number[parts["clusters"]]
    stability = None if partition.stability is None else partition.stability[order]
    partition = replace(partition, assigner=assigner.model_copy(update=parts), stability=stability)
    labels, sizes = number[labelling.labels], labelling.sizes[order]
    return replace(labelling, partition=partition, labels=labels, sizes=sizes)


def _explain_drop(problem: Problem, k: int) -> str:
    """The method's own explanation speaks of a K that no longer holds."""
    clusters = f"{k} cluster{'s' * (k != 1)}"
    return f"{problem.spec.method} gave {clusters}: it fitted more, but no row was assigned to the others."
