"""Means and covariances of weighted rows, and Mahalanobis distances, in the precision of the points."""

import numpy as np
from numpy.typing import NDArray

from autok.numeric.arrays import Floats
from autok.numeric.jit import kernel, short_kernel
from autok.numeric.nearest.scan import new_tile
from autok.numeric.simd import (
    LANES,
    add_squared_gap,
    below,
    load,
    load_row,
    load_span,
    lowest_bit,
    multiply_add,
    repeat,
    spread,
    store,
    store_row,
)

_RIDGE = 1e-3  # of each pooled variance; keeps covariances invertible when columns are collinear
_MANY = 0.4  # of the rows; from here, adding zeros for the rest is quicker than picking rows out


@kernel
def weighted_scatters(
    columns: Floats, shares: Floats, correlated: bool | np.bool_
) -> tuple[Floats, Floats, Floats]:
    """Each component's weight, mean and scatter matrix, which is diagonal unless `correlated`.

    `columns` is the data transposed, so that each sum below is vectorised.
    """
    (k, n_rows), width, number = shares.shape, len(columns), columns.dtype.type
    weights, means, scatters = np.zeros(k), np.zeros((k, width)), np.zeros((k, width, width))
    rows, roots = np.empty(n_rows, np.uint32), np.empty(n_rows, columns.dtype)
    centred = np.empty((width, n_rows), columns.dtype)
    for component in range(k):
        own = shares[component]
        count, weight = _list_rows(own, rows), 0.0
        for place in range(count):
            roots[place] = np.sqrt(own[rows[place]] if count < n_rows else own[place])
            weight += roots[place] * roots[place]
        weights[component] = weight
        for i in range(width):
            column, values, moment = centred[i], columns[i], 0.0
            if count < n_rows:
                for place in range(count):
                    column[place] = values[rows[place]]
            else:
                for place in range(count):
                    column[place] = values[place]
            for place in range(count):
                moment += roots[place] * roots[place] * column[place]
            means[component, i] = mean = moment / max(weight, 1e-30)
            for place in range(count):
                column[place] = roots[place] * (column[place] - number(mean))
            for j in range(0 if correlated else i, i + 1, 4):
                one, two, three = centred[min(j + 1, i)], centred[min(j + 2, i)], centred[min(j + 3, i)]
                a = b = c = d = number(0)
                for place in range(count):
                    a += column[place] * centred[j, place]
                    b += column[place] * one[place]
                    c += column[place] * two[place]
                    d += column[place] * three[place]
                totals = a, b, c, d
                for other in range(j, min(j + 4, i + 1)):
                    scatters[component, i, other] = scatters[component, other, i] = totals[other - j]
    return weights, means, scatters


@kernel
def _list_rows(shares: Floats, rows: NDArray[np.uint32]) -> int:
    """Put the rows that have a share in `rows`, and count them. If they are many, all rows are to be used."""
    count = 0
    for row in range(len(shares)):
        count += shares[row] > 0
    if count > _MANY * len(shares):
        return len(shares)
    count, line = 0, shares[None]
    for start in range(0, len(shares), LANES):
        if start + LANES <= len(shares):
            bits = below(repeat(0.0), load(line, 0, start))
        else:
            bits = (1 << (len(shares) - start)) - 1
        while bits:
            rows[count], bits = start + lowest_bit(bits), bits & (bits - 1)
            count += shares[rows[count]] > 0
    return count


@short_kernel
def shrunk_covariances(weights: Floats, scatters: Floats) -> Floats:
    """The pooled covariance, then each component's as if it had a few more rows of that shape."""
    k, width = scatters.shape[:2]
    covariances, total, trace = np.zeros((k + 1, width, width)), 0.0, 0.0
    pooled = covariances[0]
    for weight in weights:
        total += weight
    for component in range(k):
        for i in range(width):
            trace += scatters[component, i, i] / total
            for j in range(width):
                pooled[i, j] += scatters[component, i, j] / total
    for i in range(width):
        pooled[i, i] += _RIDGE * pooled[i, i] + 1e-6 * trace / width + 1e-9
    for component in range(k):
        own_trace = 0.0
        for i in range(width):
            own_trace += scatters[component, i, i]
        # The added rows take the component's own scale, so that a tight cluster stays tight.
        prior = (width + 1) * (own_trace / (trace + 1e-9) + 1) / (weights[component] + 1)
        for i in range(width):
            for j in range(width):
                padded = scatters[component, i, j] + prior * pooled[i, j]
                covariances[component + 1, i, j] = padded / (weights[component] + width + 1)
    return covariances


def variance_floors(points: Floats) -> Floats:
    """No component may be thinner than the rounding of a column, or it would fit the rounding itself."""
    steps = np.diff(np.sort(points, axis=0), axis=0)
    finest = np.where(steps > 1e-9 * steps.max(axis=0), steps, np.inf).min(axis=0)
    return np.asarray(np.maximum(finest**2 / 12, 1e-8 * points.var(axis=0)))


def floored_covariances(floors: Floats, weights: Floats, scatters: Floats) -> Floats:
    """The pooled covariance, then each component's: the likeliest, with `floors` added to the variances."""
    pooled = scatters.sum(axis=0) / weights.sum()
    # Up to a row's worth of the pooled spread stops a small component from collapsing onto its rows.
    enough = 2 * len(floors) + 2
    # A block of identical rows gets none: it would gain likelihood whenever another cluster was split.
    is_block = (weights >= enough) & (np.einsum("kii->ki", scatters) <= weights[:, None] * floors).all(axis=1)
    priors = (~is_block / (1 + (weights / enough) ** 2))[:, None, None]
    own = (scatters + priors * np.diag(pooled.diagonal())) / (weights[:, None, None] + priors)
    return np.asarray(np.concatenate([pooled[None], own]) + np.diag(floors))


@kernel
def whiten(covariances: Floats) -> tuple[Floats, Floats]:
    """For each covariance, the triangular W with `x @ W` of unit covariance, and the log determinant."""
    count, width = covariances.shape[:2]
    whiteners, log_determinants = np.zeros((count, width, width)), np.zeros(count)
    lower = np.zeros((width, width))
    for matrix in range(count):
        inverse = whiteners[matrix]
        for i in range(width):
            floor = 1e-12 * covariances[matrix, i, i]
            for j in range(i + 1):
                rest = covariances[matrix, i, j]
                for m in range(j):
                    rest -= lower[i, m] * lower[j, m]
                lower[i, j] = np.sqrt(max(rest, floor)) if i == j else rest / lower[j, j]
            log_determinants[matrix] += 2 * np.log(lower[i, i])
            for j in range(i + 1):
                rest = 1.0 if i == j else 0.0
                for m in range(i):
                    rest -= lower[i, m] * inverse[j, m]
                inverse[j, i] = rest / lower[i, i]
    return whiteners, log_determinants


@kernel
def whitened_gaps(columns: Floats, means: Floats, whiteners: Floats) -> Floats:
    """Squared Mahalanobis distances in float32, components by rows. One whitener may serve all components.

    A tile of rows is whitened four axes at a time, skipping the zeros of a triangular whitener.
    """
    (count, width, axes), k, n_rows = whiteners.shape, len(means), columns.shape[1]
    padded = axes + -axes % 4
    weights, centres = np.zeros((count, width, padded), columns.dtype), np.zeros((k, axes), columns.dtype)
    depths = np.zeros((count, padded // 4), np.intp)
    for component in range(k):
        own = min(component, count - 1)
        for axis in range(axes):
            centre = 0.0
            for column in range(width):
                weights[own, column, axis] = weight = whiteners[own, column, axis]
                centre += weight * means[component, column]
                depths[own, axis // 4] = max(depths[own, axis // 4], column + 1 if weight else 0)
            centres[component, axis] = centre
    white = new_tile(columns, padded)
    columns = _with_rows(columns, white.shape[1])
    gaps = np.empty((k, columns.shape[1]), columns.dtype)
    for tile in range(0, n_rows, white.shape[1]):
        start = min(tile, columns.shape[1] - white.shape[1])  # the last tile overlaps the one before
        for component in range(k):
            for group in range(padded // 4 if component < count else 0):
                a = b = c = d = spread(white, 0.0)
                for column in range(depths[component, group]):
                    cells, first = load_span(columns, column, start), 4 * group
                    a = multiply_add(cells, spread(white, weights[component, column, first]), a)
                    b = multiply_add(cells, spread(white, weights[component, column, first + 1]), b)
                    c = multiply_add(cells, spread(white, weights[component, column, first + 2]), c)
                    d = multiply_add(cells, spread(white, weights[component, column, first + 3]), d)
                for offset, whitened in enumerate((a, b, c, d)):
                    store_row(white, 4 * group + offset, whitened)
            total = spread(white, 0.0)
            for axis in range(axes):
                total = add_squared_gap(total, load_row(white, axis), spread(white, centres[component, axis]))
            store(gaps, component, start, total)
    return np.asarray(np.ascontiguousarray(gaps[:, :n_rows]), np.float32)


@kernel
def _with_rows(columns: Floats, fewest: int) -> Floats:
    """`columns`, with rows of zeros added if it has too few."""
    if columns.shape[1] >= fewest:
        return columns
    longer = np.zeros((len(columns), fewest), columns.dtype)
    for column in range(len(columns)):
        for row in range(columns.shape[1]):
            longer[column, row] = columns[column, row]
    return longer


@kernel
def squared_gaps(columns: Floats, centres: Floats, scales: Floats | None = None) -> Floats:
    """Squared distances, centres by rows. `columns` is the data transposed."""
    k, width = centres.shape
    gaps = np.zeros((k, columns.shape[1]), np.float32)
    for centre in range(k):
        totals = gaps[centre]
        for column in range(width):
            values, target = columns[column], centres[centre, column]
            scale = np.float32(1) if scales is None else scales[centre, column]
            for row in range(len(totals)):
                gap = np.float32((values[row] - target) * scale)
                totals[row] += gap * gap
    return gaps
