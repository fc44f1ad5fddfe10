"""Scores for a partition."""

from collections.abc import Callable
from typing import NamedTuple

from autok.indices.cs import estimate_cs
from autok.indices.scatter import calinski_harabasz, davies_bouldin
from autok.indices.silhouette import silhouette_samples
from autok.numeric.arrays import Floats, Ints


class Index(NamedTuple):
    """`score(points, labels)` takes labels from 0, in two clusters or more; numbers may go unused."""

    score: Callable[[Floats, Ints], float]
    lower_is_better: bool


INDICES = {
    "cs": Index(lambda points, labels: estimate_cs(points, labels)[0], lower_is_better=True),
    "silhouette": Index(lambda *partition: float(silhouette_samples(*partition).mean()), False),
    "calinski_harabasz": Index(calinski_harabasz, lower_is_better=False),
    "davies_bouldin": Index(davies_bouldin, lower_is_better=True),
}
