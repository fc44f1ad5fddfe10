"""The likeliest Gaussian for a row with gaps, by the density of its stated cells.

There are too many patterns of gaps to write a formula for each. Instead the density is a product of
conditional ones, a column at a time: a stated cell adds its term and updates the means and covariances of the
later columns, and a gap changes nothing. This is Gaussian elimination, so d columns take d steps and about
d³/6 products, or one step if they are independent.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from sqlglot import exp

from autok.numeric.arrays import Floats, Ints
from autok.sql.expressions import Sql, case, coalesce, is_null, number, square, stated_total
from autok.sql.steps import Steps

_LEAST_COVARIANCE = 1e-30  # in place of any smaller, whose repeated products would underflow


def likeliest_by_stated(
    steps: Steps, cells: Sequence[Sql], means: Floats, precisions: Floats, offsets: Floats, clusters: Ints
) -> Sql:
    # Units in which every column has a variance near 1 change each component's cost alike.
    units = np.sqrt(np.diagonal(precisions, axis1=1, axis2=2).mean(axis=0))
    precisions = precisions / np.outer(units, units)
    covariances = np.linalg.inv(precisions)
    constants = np.linalg.slogdet(precisions)[1] - 2 * offsets
    independent = np.count_nonzero(precisions) == means.size
    columns = range(len(cells))
    pairs = [(at, at) for at in columns] if independent else list(combinations_with_replacement(columns, 2))
    entries = covariances[:, *np.transpose(pairs)]
    entries[abs(entries) < _LEAST_COVARIANCE] = _LEAST_COVARIANCE
    (cost,), (cluster,), centre, spread = steps.each(constants, clusters.astype(np.float64), means, entries)
    residuals: list[Sql] = [
        (x - mean) * number(unit) for x, mean, unit in zip(cells, centre, units, strict=True)
    ]
    if independent:
        return steps.least(cost + stated_total(map(_term, residuals, spread)), cluster)[1]
    while len(residuals) > 1:
        width = len(residuals)
        cost, cluster, *state = steps.derive([cost, cluster, *residuals, *spread])
        (first, *residuals), (variance, *spread) = state[:width], state[width:]
        with_first, rest = spread[: width - 1], spread[width - 1 :]
        cost = cost + coalesce(_term(first, variance), number(0))
        pull = coalesce(first / variance, number(0))
        residuals = [residual - shared * pull for residual, shared in zip(residuals, with_first, strict=True)]
        weight = case((is_null(first), number(0)), otherwise=number(1) / variance)
        products = combinations_with_replacement(with_first, 2)
        spread = [entry - one * other * weight for entry, (one, other) in zip(rest, products, strict=True)]
    return steps.least(cost + stated_total(map(_term, residuals, spread)), cluster)[1]


def _term(residual: Sql, variance: Sql) -> Sql:
    """Twice the negative log density, less a constant."""
    return square(residual) / variance + exp.Ln(this=variance)
