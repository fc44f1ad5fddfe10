"""The principal axes agree with a full decomposition."""

import numpy as np
import pytest

from autok.numeric.pca import principal_axes


@pytest.mark.parametrize("shape", [(200, 1), (200, 6), (200, 90), (3, 90)])
def test_the_leading_axes_are_the_singular_vectors(shape):
    rows = np.random.default_rng(0).normal(size=shape) * 0.8 ** np.arange(shape[1])
    axes, lengths = principal_axes(rows, 4)
    _, expected, vectors = np.linalg.svd(rows, full_matrices=False)
    assert lengths == pytest.approx(expected[:4])
    assert np.abs(vectors[:4] @ axes) == pytest.approx(np.eye(len(lengths)), abs=1e-4)
