"""Each row's likeliest Gaussian component, giving up on a component as soon as it cannot win."""

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel
from autok.numeric.nearest.scan import INDEX, fill_tile, nearest_two, new_tile
from autok.numeric.parallel import map_blocks
from autok.numeric.simd import all_less, if_less, load_row, multiply_add, spread, store_row, subtract

_CACHED_SHARE = 8  # small blocks stay in the cache while their rows are visited out of order


def likeliest(points: Floats, means: Floats, whiteners: Floats, offsets: Floats) -> Ints:
    """The component that maximises `offset - |(x - mean) @ whitener|² / 2`; the first on a tie."""
    components, spans = np.empty(len(points), np.int32), _nonzero_spans(whiteners)

    def fill(rows: slice) -> None:
        block = np.require(points[rows], np.float64, ["C", "W"])
        order = np.arange(len(block), dtype=np.int32)
        # Sorted by nearest mean, the rows of a tile mostly share a winner, which is tried first.
        guesses = nearest_two(block, order, means)[INDEX].astype(np.uint16)
        order = order[np.argsort(guesses, kind="stable")]
        _compete(block, order, guesses, means, whiteners, offsets, spans, components[rows])

    map_blocks(fill, len(points), min(points.shape[1] * _CACHED_SHARE, 512))
    return components


@kernel
def _nonzero_spans(whiteners: Floats) -> Ints:
    """For every four columns of each whitener, its rows that are not zero: few, if triangular or diagonal."""
    count, height, width = whiteners.shape
    spans = np.zeros((count, (width + 3) // 4, 2), np.intp)
    for component in range(count):
        for row in range(height):
            for column in range(width):
                if whiteners[component, row, column] != 0:
                    if spans[component, column // 4, 1] == 0:
                        spans[component, column // 4, 0] = row
                    spans[component, column // 4, 1] = row + 1
    return spans


@kernel
def _compete(
    points: Floats,
    order: Ints,
    guesses: Ints,
    means: Floats,
    whiteners: Floats,
    offsets: Floats,
    spans: Ints,
    winners: Ints,
) -> None:
    tile, found, width = new_tile(points, points.shape[1]), new_tile(points, np.intp(1)), whiteners.shape[2]
    zero, infinity = spread(tile, 0.0), spread(tile, np.inf)
    for start in range(0, len(order), tile.shape[1]):
        count = fill_tile(tile, points, order, start)
        guess = np.intp(guesses[order[start]])
        least, winner = infinity, zero
        for turn in range(len(means)):
            component = np.uintp(guess if turn == 0 else turn - (turn <= guess))
            cost = spread(tile, -2 * offsets[component])
            for first in range(0, width, 4):
                a, b = np.uintp(first), np.uintp(min(first + 1, width - 1))
                c, d = np.uintp(min(first + 2, width - 1)), np.uintp(min(first + 3, width - 1))
                on_a = on_b = on_c = on_d = zero
                low, high = spans[component, a >> np.uintp(2), 0], spans[component, a >> np.uintp(2), 1]
                for column in range(np.uintp(low), np.uintp(high)):
                    gap = subtract(load_row(tile, column), spread(tile, means[component, column]))
                    on_a = multiply_add(gap, spread(tile, whiteners[component, column, a]), on_a)
                    on_b = multiply_add(gap, spread(tile, whiteners[component, column, b]), on_b)
                    on_c = multiply_add(gap, spread(tile, whiteners[component, column, c]), on_c)
                    on_d = multiply_add(gap, spread(tile, whiteners[component, column, d]), on_d)
                four = on_a, on_b, on_c, on_d
                for offset in range(4):
                    if first + offset < width:
                        cost = multiply_add(four[offset], four[offset], cost)
                if all_less(least, cost):
                    break
            else:
                cost = if_less(cost, infinity, cost, infinity)  # an overflow may have made a NaN
                index = spread(tile, component)
                on_tie = if_less(index, winner, index, winner)
                winner = if_less(cost, least, index, if_less(least, cost, winner, on_tie))
                least = if_less(cost, least, cost, least)
        store_row(found, 0, winner)
        for lane in range(count):
            winners[order[start + lane]] = found[0, lane]
