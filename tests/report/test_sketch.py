"""The rows and the plane that the scatter shows."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from autok.report.sketch import make_sketch
from tests.report.labellings import around, labelled


def test_two_columns_are_shown_as_they_are():
    values, labels = around([[0, 100], [9, 300]])
    sketch = make_sketch(labelled(values, labels, names=["a", "b"], usable=np.arange(81) > 0))
    rows = np.array(sketch.rows) - 2
    assert (sketch.x.columns, sketch.y.columns, sorted(rows)) == (["a"], ["b"], list(range(80)))
    assert np.array_equal(np.column_stack([sketch.x.values, sketch.y.values]), values[rows])
    assert sketch.labels == labels[rows].tolist()


def test_a_projection_keeps_the_clusters_apart_among_useless_columns():
    centers = np.zeros((3, 60))
    centers[1, :2], centers[2, 2:4] = 12, 12
    labelling = labelled(*around(centers, each=200))
    sketch = make_sketch(labelling)
    flat, labels = np.column_stack([sketch.x.values, sketch.y.values]), np.array(sketch.labels)
    means = [flat[labels == cluster].mean(axis=0) for cluster in range(3)]
    assert pdist(means) == pytest.approx(pdist(labelling.means), rel=0.05)
    assert {*sketch.x.columns, *sketch.y.columns} <= {"x0", "x1", "x2", "x3"}


def test_a_sample_keeps_small_clusters_and_some_noise():
    labels = np.repeat([0, 1, -1], [50_000, 3, 1000])
    sketch = make_sketch(labelled(np.random.default_rng(0).normal(size=(len(labels), 3)), labels))
    assert len(sketch.rows) < 2000
    assert (set(sketch.labels), sketch.n_noise) == ({-1, 0, 1}, 1000)
    assert sketch.labels == labels[np.array(sketch.rows) - 1].tolist()
