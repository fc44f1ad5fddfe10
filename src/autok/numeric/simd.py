"""Vectors for compiled code, which LLVM maps onto the processor's registers. Nothing checks bounds.

The compiler's own vectoriser keeps running sums in memory and cannot turn comparisons into bits. Every
lane does the same arithmetic, so a row's result never depends on its neighbours. `benchmarks/simd.py`
times the result beside a plain loop.

There are two widths. A tile's row is `TILE_BYTES` of float32 or float64, so that four sums fit in the
registers at once. A block is `LANES` float32 values, so that a comparison gives a word of bits.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from autok.numeric.arrays import Floats

TILE_BYTES = 64
LANES = 32

_CACHE_LINE = 64
_INDEX = ir.IntType(32)

Operation = Callable[..., Any]


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        self.vector = ir.VectorType(ir.FloatType() if dtype == types.float32 else ir.DoubleType(), count)
        super().__init__(f"Vector({dtype}, {count})")


register_model(_Vector)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, lanes.vector))
_BLOCK, _int = _Vector(types.float32, LANES), types.int64


def padded(n_rows: int, width: int) -> Floats:
    """A float32 matrix of zeros whose rows are whole blocks long and start on cache lines."""
    cells = n_rows * (width + -width % LANES)
    memory = np.zeros(cells + _CACHE_LINE, np.float32)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + cells].reshape(n_rows, -1)


def _operation(signature_for: Callable[..., Any]) -> Callable[[Operation], Operation]:
    """Make `emit(builder, *values)`, which writes LLVM instructions, callable from compiled code."""

    def define(emit: Operation) -> Operation:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            opened = [
                context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return emit(builder, *opened) or context.get_dummy_value()

        @wraps(emit)  # numba reads the parameters, less the first, from here
        def typed(_: Any, *kinds: Any) -> Any:
            return signature_for(*kinds), generate

        return cast(Operation, intrinsic(typed))

    return define


_lane_by_lane = _operation(lambda *kinds: kinds[0](*kinds))


def _row_of(tile: Any) -> _Vector:
    return _Vector(tile.dtype, 8 * TILE_BYTES // tile.dtype.bitwidth)


def _tile_count(element: Any) -> int:
    return TILE_BYTES // (4 if element == ir.FloatType() else 8)


def _row_address(builder: Any, tile: Any, row: Any) -> Any:
    element = tile.data.type.pointee
    vector = ir.VectorType(element, _tile_count(element))
    return builder.gep(builder.bitcast(tile.data, vector.as_pointer()), [row])


def _address(builder: Any, matrix: Any, row: Any, column: Any, count: int) -> Any:
    """That of `count` cells as one vector."""
    cell = builder.add(builder.mul(row, builder.extract_value(matrix.shape, 1)), column)
    vector = ir.VectorType(matrix.data.type.pointee, count)
    return builder.bitcast(builder.gep(matrix.data, [cell]), vector.as_pointer())


def _fill(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, count)(None))


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    name = f"llvm.fmuladd.v{a.type.count}{a.type.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(a.type, [a.type] * 3), name)
    return builder.call(function, [a, b, c])


def _if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


def _less_bits(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(a.type.count))


def _fold(builder: Any, lanes: Any, combine: Operation) -> Any:
    count = half = lanes.type.count
    while half := half // 2:
        upper = ir.VectorType(_INDEX, count)([(lane + half) % count for lane in range(count)])
        lanes = combine(lanes, builder.shuffle_vector(lanes, lanes, upper))
    return builder.extract_element(lanes, _INDEX(0))


@_operation(lambda tile, _: _row_of(tile)(tile, _int))
def load_row(builder: Any, tile: Any, row: Any) -> Any:
    """`tile[row]`, where `tile` is C-contiguous and `TILE_BYTES` wide."""
    return builder.load(_row_address(builder, tile, row), align=4)


@_operation(lambda tile, _, lanes: types.none(tile, _int, lanes))
def store_row(builder: Any, tile: Any, row: Any, lanes: Any) -> None:
    builder.store(lanes, _row_address(builder, tile, row), align=4)


@_operation(lambda matrix, *_: _row_of(matrix)(matrix, _int, _int))
def load_span(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    """A tile's row from `matrix[row, column:]`, where `matrix` is C-contiguous."""
    count = _tile_count(matrix.data.type.pointee)
    return builder.load(_address(builder, matrix, row, column, count), align=4)


@_operation(lambda tile, _: _row_of(tile)(tile, tile.dtype))
def spread(builder: Any, tile: Any, value: Any) -> Any:
    """`value` in every lane of a row of `tile`."""
    return _fill(builder, value, _tile_count(value.type))


@_operation(lambda matrix, *_: _BLOCK(matrix, _int, _int))
def load(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`, where `matrix` is C-contiguous float32."""
    return builder.load(_address(builder, matrix, row, column, LANES), align=4)


@_operation(lambda matrix, _row, _column, lanes: types.none(matrix, _int, _int, lanes))
def store(builder: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> None:
    """A block or a tile's row, into `matrix[row, column:]`."""
    builder.store(lanes, _address(builder, matrix, row, column, lanes.type.count), align=4)


@_operation(lambda _: _BLOCK(types.float32))
def repeat(builder: Any, value: Any) -> Any:
    """`value` in every lane of a block."""
    return _fill(builder, value, LANES)


@_operation(lambda values, _: _BLOCK(values, _int))
def repeat_item(builder: Any, values: Any, index: Any) -> Any:
    """`repeat(values[index])`, without the cost of allowing for a negative index."""
    return _fill(builder, builder.load(builder.gep(values.data, [index])), LANES)


@_lane_by_lane
def add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


@_lane_by_lane
def subtract(builder: Any, a: Any, b: Any) -> Any:
    return builder.fsub(a, b)


@_lane_by_lane
def divide(builder: Any, a: Any, b: Any) -> Any:
    return builder.fdiv(a, b)


@_lane_by_lane
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`."""
    return _multiply_add(builder, a, b, c)


@_lane_by_lane
def add_squared_gap(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """`total + (a - b) ** 2`."""
    gap = builder.fsub(a, b)
    return _multiply_add(builder, gap, gap, total)


@_lane_by_lane
def if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `a < b`, and `otherwise` in the rest."""
    return _if_less(builder, a, b, then, otherwise)


@_lane_by_lane
def larger(builder: Any, a: Any, b: Any) -> Any:
    return _if_less(builder, b, a, a, b)


@_lane_by_lane
def smaller(builder: Any, a: Any, b: Any) -> Any:
    return _if_less(builder, a, b, a, b)


@_operation(types.boolean)
def all_less(builder: Any, a: Any, b: Any) -> Any:
    """Whether `a < b` in every lane."""
    bits = _less_bits(builder, a, b)
    return builder.icmp_unsigned("==", bits, bits.type(-1))


@_operation(_int)
def below(builder: Any, a: Any, b: Any) -> Any:
    """A bit for each lane, set where `a < b`."""
    return builder.zext(_less_bits(builder, a, b), ir.IntType(_int.bitwidth))


@_operation(lambda _, a, b: a(_int, a, b))
def choose(builder: Any, bits: Any, where_set: Any, elsewhere: Any) -> Any:
    count = where_set.type.count
    flags = builder.bitcast(builder.trunc(bits, ir.IntType(count)), ir.VectorType(ir.IntType(1), count))
    return builder.select(flags, where_set, elsewhere)


@_operation(lambda lanes: lanes.dtype(lanes))
def total(builder: Any, lanes: Any) -> Any:
    return _fold(builder, lanes, builder.fadd)


@_operation(lambda lanes: lanes.dtype(lanes))
def largest(builder: Any, lanes: Any) -> Any:
    return _fold(builder, lanes, lambda a, b: _if_less(builder, b, a, a, b))


@_operation(lambda _: _int(_int))
def count_bits(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@_operation(lambda _: _int(_int))
def lowest_bit(builder: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set; one must be."""
    return builder.cttz(bits, cgutils.true_bit)
