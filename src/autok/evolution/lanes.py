"""A value of 32 float32 lanes for compiled code, which LLVM maps onto the processor's vector registers.

Plain loops vectorise too, but they keep running sums in memory and cannot turn comparisons into bits.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from autok.arrays import Floats

LANES = 32

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FLAGS = ir.VectorType(ir.IntType(1), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)
_CACHE_LINE = 64


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes, _float, _int, _array = _LanesType("Lanes"), types.float32, types.int64, types.float32[:, ::1]
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def padded(n_rows: int, width: int) -> Floats:
    """A float32 matrix of zeros whose rows are whole lanes long and start on cache lines."""
    cells = n_rows * (width + -width % LANES)
    memory = np.zeros(cells + _CACHE_LINE, np.float32)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + cells].reshape(n_rows, -1)


def _operation(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make `emit(builder, *values)`, which writes LLVM instructions, callable from compiled code."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            opened = [
                context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
                for kind, value in zip(arguments, values, strict=True)
            ]
            return emit(builder, *opened) or context.get_dummy_value()

        typed = result(*arguments), generate
        by_arity = (
            lambda _, a: typed,
            lambda _, a, b: typed,
            lambda _, a, b, c: typed,
            lambda _, a, b, c, d: typed,
        )
        return cast(Callable[..., Any], intrinsic(by_arity[len(arguments) - 1]))

    return define


def _address(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    cell = builder.add(builder.mul(row, builder.extract_value(matrix.shape, 1)), column)
    return builder.bitcast(builder.gep(matrix.data, [cell]), _VECTOR.as_pointer())


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INDICES([0] * LANES))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _fold(builder: Any, lanes: Any, combine: Callable[[Any, Any, Any], Any]) -> Any:
    half = LANES // 2
    while half:
        upper = _INDICES([(lane + half) % LANES for lane in range(LANES)])
        lanes, half = combine(builder, lanes, builder.shuffle_vector(lanes, lanes, upper)), half // 2
    return builder.extract_element(lanes, ir.IntType(32)(0))


@_operation(_lanes, _array, _int, _int)
def load(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`, unchecked."""
    return builder.load(_address(builder, matrix, row, column), align=4, typ=_VECTOR)


@_operation(types.none, _array, _int, _int, _lanes)
def store(builder: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> None:
    builder.store(lanes, _address(builder, matrix, row, column), align=4)


@_operation(_lanes, _float)
def repeat(builder: Any, value: Any) -> Any:
    """`value` in every lane."""
    return _repeat(builder, value)


@_operation(_lanes, types.float32[::1], _int)
def repeat_item(builder: Any, values: Any, index: Any) -> Any:
    """`values[index]` in every lane, without the cost of allowing for a negative index."""
    return _repeat(builder, builder.load(builder.gep(values.data, [index])))


@_operation(_lanes, _lanes, _lanes)
def add(builder: Any, left: Any, right: Any) -> Any:
    return builder.fadd(left, right)


@_operation(_lanes, _lanes, _lanes)
def subtract(builder: Any, left: Any, right: Any) -> Any:
    return builder.fsub(left, right)


@_operation(_lanes, _lanes, _lanes)
def divide(builder: Any, left: Any, right: Any) -> Any:
    return builder.fdiv(left, right)


@_operation(_lanes, _lanes, _lanes, _lanes)
def add_squared_gap(builder: Any, total: Any, left: Any, right: Any) -> Any:
    """`total + (left - right) ** 2`."""
    gap = builder.fsub(left, right)
    return builder.fadd(total, builder.fmul(gap, gap, flags=["contract"]), flags=["contract"])


@_operation(_lanes, _lanes, _lanes)
def larger(builder: Any, left: Any, right: Any) -> Any:
    return _larger(builder, left, right)


@_operation(_lanes, _lanes, _lanes)
def smaller(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@_operation(_int, _lanes, _lanes)
def below(builder: Any, left: Any, right: Any) -> Any:
    """A bit for each lane, set where `left < right`."""
    bits = builder.bitcast(builder.fcmp_ordered("<", left, right), ir.IntType(LANES))
    return builder.zext(bits, cgutils.intp_t)


@_operation(_lanes, _int, _lanes, _lanes)
def choose(builder: Any, bits: Any, where_set: Any, elsewhere: Any) -> Any:
    flags = builder.bitcast(builder.trunc(bits, ir.IntType(LANES)), _FLAGS)
    return builder.select(flags, where_set, elsewhere)


@_operation(_float, _lanes)
def total(builder: Any, lanes: Any) -> Any:
    return _fold(builder, lanes, ir.IRBuilder.fadd)


@_operation(_float, _lanes)
def largest(builder: Any, lanes: Any) -> Any:
    return _fold(builder, lanes, _larger)


@_operation(_int, _int)
def count_bits(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@_operation(_int, _int)
def lowest_bit(builder: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set; one must be."""
    return builder.cttz(bits, cgutils.true_bit)
