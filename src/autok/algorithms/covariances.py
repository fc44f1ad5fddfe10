"""Means and covariances of weighted rows, and Mahalanobis distances, in the precision of the points."""

import numpy as np

from autok.numeric.arrays import Floats
from autok.numeric.jit import kernel

_RIDGE = 1e-3  # of each pooled variance; keeps covariances invertible when columns are collinear
_BLOCK_CELLS = 2**18  # of whitened coordinates at a time, so that they stay in the cache


@kernel
def weighted_scatters(points: Floats, shares: Floats, correlated: bool) -> tuple[Floats, Floats, Floats]:
    """Each component's weight, mean and scatter matrix, which is diagonal unless `correlated`."""
    (k, n_rows), width = shares.shape, points.shape[1]
    weights, means, scatters = np.zeros(k), np.zeros((k, width)), np.zeros((k, width, width))
    rows, roots = np.empty(n_rows, np.uint32), np.empty(n_rows, points.dtype)
    centred, zero = np.empty((width, n_rows), points.dtype), points.dtype.type(0)
    for component in range(k):
        # Most shares are zero. With the other rows packed by column, each sum below is vectorised.
        own, count = shares[component], np.uintp(0)
        for row in range(n_rows):
            rows[count] = row
            count += np.uintp(own[row] > 0)
        weight = 0.0
        for place in range(count):
            roots[place] = np.sqrt(own[rows[place]])
            weight += roots[place] * roots[place]
        weights[component] = weight
        for i in range(width):
            column, moment = centred[i], 0.0
            for place in range(count):
                column[place] = points[rows[place], i]
                moment += roots[place] * roots[place] * column[place]
            means[component, i] = mean = moment / max(weight, 1e-30)
            for place in range(count):
                column[place] = roots[place] * (column[place] - points.dtype.type(mean))
            for j in range(0 if correlated else i, i + 1):
                total = zero
                for place in range(count):
                    total += column[place] * centred[j, place]
                scatters[component, i, j] = scatters[component, j, i] = total
    return weights, means, scatters


@kernel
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


def whitened_gaps(columns: Floats, means: Floats, whiteners: Floats) -> Floats:
    """Squared Mahalanobis distances, components by rows. One whitener may serve all components."""
    stacked = whiteners.transpose(0, 2, 1).reshape(-1, len(columns)).astype(columns.dtype)
    centres, step = (means[:, None] @ whiteners)[:, 0].astype(columns.dtype), 1 + _BLOCK_CELLS // len(stacked)
    starts = range(0, columns.shape[1], step)
    blocks = [squared_gaps(stacked @ columns[:, start : start + step], centres) for start in starts]
    return blocks[0] if len(blocks) == 1 else np.hstack(blocks)


@kernel
def squared_gaps(columns: Floats, centres: Floats, scales: Floats | None = None) -> Floats:
    """Squared distances, centres by rows. `columns` is the data transposed, once or once for each centre."""
    k, width = centres.shape
    gaps = np.zeros((k, columns.shape[1]), np.float32)
    for centre in range(k):
        totals = gaps[centre]
        for column in range(width):
            values, target = columns[(centre * width + column) % len(columns)], centres[centre, column]
            scale = np.float32(1) if scales is None else scales[centre, column]
            for row in range(len(totals)):
                gap = np.float32((values[row] - target) * scale)
                totals[row] += gap * gap
    return gaps
