"""Labellings whose clusters are known in advance, so that profiles are tested apart from any search."""

import numpy as np

from autok.core.assigners import Prototypes
from autok.core.features import Features
from autok.core.labelling import Labelling
from autok.core.problem import Partition, Problem
from autok.profile.profiles import profile_clusters
from autok.spec import Spec


def labelled(values, labels, *, names=None, weights=None, usable=None, groups=None, imputed=None, fill=0.0):
    values = np.ascontiguousarray(values, float).reshape(len(labels), -1)
    labels = np.asarray(labels, np.int32)
    width = values.shape[1]
    features = Features(
        values=values,
        names=names or [f"x{column}" for column in range(width)],
        groups=np.full(width, -1) if groups is None else np.array(groups),
        usable=np.ones(len(values), bool) if usable is None else usable,
        imputed=imputed,
        fills=np.array(fill),
        weights=None if weights is None else np.asarray(weights, float),
    )
    problem = Problem(features, Spec())
    unused = Prototypes(points=np.zeros((1, width)), clusters=[0])
    partition = Partition(problem.space, unused, "The clusters were given.", fe_count=0)
    sizes = np.bincount(labels[labels >= 0])
    return Labelling(problem, partition, problem.space.transform(values), labels, sizes)


def profiled(values, labels, categories=None, **features):
    return profile_clusters(labelled(values, labels, **features), categories or {})


def around(centers, each=40, spread=1.0, seed=0):
    """`each` normal rows about each centre, and their labels."""
    centers = np.asarray(centers, float)
    labels = np.repeat(np.arange(len(centers)), each)
    noise = np.random.default_rng(seed).normal(size=(len(labels), centers.shape[1]))
    return centers[labels] + spread * noise, labels
