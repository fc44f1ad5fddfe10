"""A sample's rows under a previous model's clusters, as new ones are added and gone ones taken away."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from autok.core.assigners import Prototypes
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import cluster_sizes, distances_to_means


@dataclass(frozen=True)
class Grouping:
    """Clusters go by their indices in the previous model. New ones follow, and gone ones have no anchor.

    An anchor says where a cluster was: its mean, or each of its prototypes if it has a shape of its own.
    """

    points: Floats
    labels: Ints
    anchors: Floats
    owners: Ints  # each anchor's cluster
    n_indices: int
    has_shapes: bool

    @cached_property
    def clusters(self) -> Ints:
        return np.unique(self.owners)

    @cached_property
    def sizes(self) -> Floats:
        """By index."""
        return cluster_sizes(self.labels, self.n_indices)

    @cached_property
    def homes(self) -> Ints:
        """Each row's anchor. A row of noise has the nearest."""
        nearest = Prototypes.of_centres(self.anchors).assign(self.points)
        if self.has_shapes:
            return nearest
        return np.where(self.labels < 0, nearest, self.owners.searchsorted(self.labels))

    @cached_property
    def distances(self) -> Floats:
        """From each row to its anchor."""
        return distances_to_means(self.points, self.homes, self.anchors)

    def nearest_other(self, cluster: int, points: Floats) -> Ints:
        """For each of `points`, the nearest anchor of another cluster."""
        others = np.flatnonzero(self.owners != cluster)
        return others[Prototypes.of_centres(self.anchors[others]).assign(points)]

    def by_means(self, means: Floats) -> Self:
        """The same clusters with one anchor each: the previous `means`, then those of new clusters."""
        old = self.clusters[self.clusters < len(means)]
        anchors = np.vstack([means[old], self.anchors[self.owners >= len(means)]])
        return replace(self, anchors=anchors, owners=self.clusters, has_shapes=False)

    def at(self, points: Floats, anchors: Floats) -> Self:
        """The same rows and anchors in another space."""
        return replace(self, points=points, anchors=anchors)

    def with_new(self, members: Mask) -> Self:
        return replace(
            self,
            labels=np.where(members, self.n_indices, self.labels),
            anchors=np.vstack([self.anchors, self.points[members].mean(axis=0)]),
            owners=np.append(self.owners, self.n_indices),
            n_indices=self.n_indices + 1,
        )

    def without(self, cluster: int) -> Self:
        """Any rows that it still has join their nearest clusters."""
        labels, kept = self.labels.copy(), self.owners != cluster
        if (left := labels == cluster).any():
            labels[left] = self.owners[self.nearest_other(cluster, self.points[left])]
        return replace(self, labels=labels, anchors=self.anchors[kept], owners=self.owners[kept])


def positions(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """Where each point lies along the line from its start, at -1, to its end, at 1."""
    ways = np.broadcast_to(ends - starts, points.shape)
    lengths = np.einsum("ij,ij->i", ways, ways).clip(np.finfo(float).tiny)
    return np.asarray(2 * np.einsum("ij,ij->i", points - starts, ways) / lengths - 1)
