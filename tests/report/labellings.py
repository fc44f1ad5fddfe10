"""Labellings whose clusters are known in advance, so that profiles are tested apart from any search."""

import numpy as np

from autok.core.assigners import Prototypes
from autok.core.features import Features
from autok.core.labelling import Labelling
from autok.core.problem import Partition, Problem
from autok.preprocess.layout import Layout
from autok.profile.chart_data import make_chart_data
from autok.profile.profiler import Profiler
from autok.profile.profiles import profile_clusters
from autok.profile.tally import LabelledRows
from autok.spec import Spec

PLACE = Layout((0, 0), ((0, 1),))


def labelled(values, labels, *, names=None, weights=None, usable=None, layout=None, scales=None):
    """NaN is a gap. A gap's point is its cluster's mean, as a model would place it."""
    values = np.ascontiguousarray(values, float).reshape(len(labels), -1)
    labels = np.asarray(labels, np.int32)
    layout = layout or Layout((0,) * values.shape[1])
    incomplete = np.isnan(values).any(axis=1)
    names = names or [f"x{column}" for column in range(layout.starts[-1])]
    firsts = [names[start] for start in layout.starts[:-1]]
    features = Features(
        values=values,
        layout=layout,
        names=names,
        column_names=[
            n.rpartition("=")[0] if levels else n for n, levels in zip(firsts, layout.levels, strict=True)
        ],
        usable=np.ones(len(values), bool) if usable is None else usable,
        weights=None if weights is None else np.asarray(weights, float),
        scales=scales or {},
        incomplete=incomplete if incomplete.any() else None,
    )
    problem = Problem(features, Spec())
    points = problem.space.rescale(layout.expand(values))
    for label in np.unique(labels[incomplete]):
        own = np.ma.masked_invalid(points[labels == label])
        points[labels == label] = np.where(own.mask, own.mean(axis=0).filled(0), own.data)
    unused = Prototypes(points=np.zeros((1, layout.width)), clusters=[0])
    partition = Partition(problem.space, unused, "The clusters were given.", fe_count=0)
    return Labelling(problem, partition, points, labels, np.bincount(labels[labels >= 0]))


def _tallied(labelling, categories=None):
    features = labelling.problem.features
    rows = LabelledRows(features, labelling.points, labelling.labels, categories or {})
    profiler = Profiler(labelling, rows, len(features.usable))
    return profiler, profiler.own_tally()


def profiles_of(labelling, categories=None):
    return profile_clusters(*_tallied(labelling, categories))


def chart_data_of(labelling):
    return make_chart_data(*_tallied(labelling))


def profiled(values, labels, categories=None, **features):
    return profiles_of(labelled(values, labels, **features), categories)


def across_the_date_line():
    """Latitudes and longitudes about 180° and 150° east, and their labels."""
    values, labels = around([[-18, 180], [-18, 150]], each=200)
    values[:, 1] = (values[:, 1] + 180) % 360 - 180
    return values, labels


def around(centers, each=40, spread=1.0, seed=0):
    """`each` normal rows about each centre, and their labels."""
    centers = np.asarray(centers, float)
    labels = np.repeat(np.arange(len(centers)), each)
    noise = np.random.default_rng(seed).normal(size=(len(labels), centers.shape[1]))
    return centers[labels] + spread * noise, labels
