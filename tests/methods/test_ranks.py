"""The knots by which a column becomes its ranks."""

import numpy as np
import pytest

from autok.preprocess.skew import fit_ranks


def knots(column):
    return fit_ranks(column[:, None], np.array([True]))[0].knots


@pytest.mark.parametrize("n_rows", [12, 60, 2000])
def test_no_knot_is_one_rows_value(n_rows):
    amounts = np.random.default_rng(0).lognormal(sigma=3, size=n_rows)
    assert not np.isin(knots(amounts), amounts).any()


def test_values_that_many_rows_share_are_knots():
    assert knots(np.repeat([0.0, 1, 2, 30], 50)).tolist() == [0, 1, 2, 30]


def test_a_few_rows_stay_apart_from_a_value_that_all_others_have():
    assert knots(np.append(np.zeros(500), [5, 10, 15, 20, 25, 900])).tolist() == [0, 6]
