"""Each row's likeliest component by its stated cells alone. A gap is NaN, and a tie goes to the first."""

from typing import Any, NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel
from autok.numeric.nearest.scan import fill_tile, new_tile
from autok.numeric.simd import if_less, larger, load_row, multiply_add, spread, store_row


class Marginals(NamedTuple):
    """A component's score is its prior plus `square * x² + slope * x + intercept` for each stated cell x."""

    priors: Floats
    squares: Floats  # columns x components, as are the next two
    slopes: Floats
    intercepts: Floats

    def likeliest(self, cells: Floats) -> Ints:
        return _likeliest(cells, *self)


@kernel
def _likeliest(cells: Floats, priors: Floats, squares: Floats, slopes: Floats, intercepts: Floats) -> Ints:
    """Rows go a tile at a time, one to a lane. A gap is 0 in both `tile` and `stated`, so it adds nothing."""
    (n_rows, width), last = cells.shape, len(priors) - 1
    winners, rows = np.empty(n_rows, np.int32), np.arange(n_rows).astype(np.int32)
    tile, stated, found = new_tile(cells, width), new_tile(cells, width), new_tile(cells, np.intp(1))
    zero, one, infinity = spread(tile, 0.0), spread(tile, 1.0), spread(tile, np.inf)

    def with_cell(score: Any, column: int, component: np.uintp) -> Any:
        x, square, slope = load_row(tile, column), squares[column, component], slopes[column, component]
        term = multiply_add(
            multiply_add(spread(tile, square), x, spread(tile, slope)),
            x,
            spread(tile, intercepts[column, component]),
        )
        return multiply_add(term, load_row(stated, column), score)

    for start in range(0, n_rows, tile.shape[1]):
        count = fill_tile(tile, cells, rows, start)
        for column in range(width):
            x = load_row(tile, column)
            store_row(stated, column, if_less(x, infinity, one, zero))
            store_row(tile, column, if_less(x, infinity, x, zero))
        best, winner = spread(tile, -np.inf), zero
        for first in range(0, len(priors), 3):
            a, b, c = np.uintp(first), np.uintp(min(first + 1, last)), np.uintp(min(first + 2, last))
            of_a, of_b, of_c = spread(tile, priors[a]), spread(tile, priors[b]), spread(tile, priors[c])
            for column in range(width):
                of_a, of_b, of_c = (
                    with_cell(of_a, column, a),
                    with_cell(of_b, column, b),
                    with_cell(of_c, column, c),
                )
            for offset, score in enumerate((of_a, of_b, of_c)):  # a repeat of the last ties, and loses
                winner, best = if_less(best, score, spread(tile, first + offset), winner), larger(score, best)
        store_row(found, 0, winner)
        for lane in range(count):
            winners[start + lane] = found[0, lane]
    return winners


def complete_from_nearest(cells: Floats, centres: Floats) -> Floats:
    """`cells`, with each row's gaps taken from the centre that is nearest in its stated cells."""
    return _complete(np.array(cells, order="C"), np.array(centres.T, order="C"), False)


def complete_directions(cells: Floats, directions: Floats) -> Floats:
    """The same by the least angle, with the direction brought to the length of the row."""
    return _complete(np.array(cells, order="C"), np.array(directions.T, order="C"), True)


@kernel
def _complete(cells: Floats, centres: Floats, by_angle: bool) -> Floats:
    width, count = centres.shape
    costs, squares = np.empty(count), np.empty(count)
    for row in range(len(cells)):
        own, stated = 0.0, 0
        for centre in range(count):
            costs[centre] = squares[centre] = 0.0
        for column in range(width):
            x = cells[row, column]
            if np.isnan(x):
                continue
            own, stated = own + x * x, stated + 1
            if by_angle:
                for centre in range(count):
                    costs[centre] -= x * centres[column, centre]
                    squares[centre] += centres[column, centre] ** 2
            else:
                for centre in range(count):
                    costs[centre] += (x - centres[column, centre]) ** 2
        if stated == width:
            continue
        if by_angle:
            for centre in range(count):
                costs[centre] = costs[centre] / np.sqrt(squares[centre]) if squares[centre] else 0.0
        best = costs.argmin()
        stretch = np.sqrt(own / squares[best]) if squares[best] else 1.0
        for column in range(width):
            if np.isnan(cells[row, column]):
                cells[row, column] = stretch * centres[column, best]
    return cells


@kernel
def complete_from_likeliest(cells: Floats, means: Floats, precisions: Floats, offsets: Floats) -> Ints:
    """The Gaussian with the highest marginal density. Its conditional means are written into the gaps.

    With P the precision, g the gaps and r = P (x - mean) where x is the mean in the gaps, integrating over
    the gaps takes r_g' P_gg^-1 r_g from the squared distance and adds log det P_gg. Both come from the
    Cholesky factor of P_gg.
    """
    width = cells.shape[1]
    winners, gaps = np.zeros(len(cells), np.int32), np.empty(width, np.intp)
    centred, pull, solved = np.empty(width), np.empty(width), np.empty(width)
    factor = np.empty((width, width))
    for row in range(len(cells)):
        n_gaps, least = 0, np.inf
        for column in range(width):
            if np.isnan(cells[row, column]):
                gaps[n_gaps], cells[row, column] = column, means[0, column]
                n_gaps += 1
        for component in range(len(means)):
            for column in range(width):
                centred[column] = cells[row, column] - means[component, column]
            for gap in range(n_gaps):
                centred[gaps[gap]] = 0.0
            cost = -2 * offsets[component]
            for column in range(width):
                total = 0.0
                for other in range(width):
                    total += precisions[component, column, other] * centred[other]
                pull[column] = total
                cost += total * centred[column]
            for gap in range(n_gaps):
                for earlier in range(gap + 1):
                    total = precisions[component, gaps[gap], gaps[earlier]]
                    for term in range(earlier):
                        total -= factor[gap, term] * factor[earlier, term]
                    factor[gap, earlier] = (
                        np.sqrt(total) if earlier == gap else total / factor[earlier, earlier]
                    )
                total = pull[gaps[gap]]
                for term in range(gap):
                    total -= factor[gap, term] * solved[term]
                solved[gap] = total / factor[gap, gap]
                cost += 2 * np.log(factor[gap, gap]) - solved[gap] ** 2
            if cost < least:
                least, winners[row] = cost, component
                for gap in range(n_gaps - 1, -1, -1):
                    for term in range(gap + 1, n_gaps):
                        solved[gap] -= factor[term, gap] * solved[term]
                    solved[gap] /= factor[gap, gap]
                    cells[row, gaps[gap]] = means[component, gaps[gap]] - solved[gap]
    return winners
