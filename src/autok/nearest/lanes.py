"""Vectors of 64 bytes for kernels: one lane for each of 16 float32 or 8 float64 rows.

The compiler's own vectoriser keeps running sums in memory. These stay in registers, which is several
times as fast, and every lane does the same arithmetic, so a row's result never depends on its neighbours.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANE_BYTES = 64


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.count = 8 * LANE_BYTES // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


register_model(_Lanes)(_LanesModel)


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


def _row_pointer(context: Any, builder: Any, tile_type: Any, tile: Any, row: Any) -> Any:
    vector = context.get_value_type(_Lanes(tile_type.dtype))
    start = context.make_array(tile_type)(context, builder, tile).data
    return builder.gep(builder.bitcast(start, vector.as_pointer()), [row])


@_instruction
def load(_: Any, tile: Any, row: Any) -> Any:
    """`tile[row]`, where `tile` is C-contiguous and as wide as the lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _row_pointer(context, builder, tile, *values)
        return builder.load(pointer, align=4, typ=context.get_value_type(signature.return_type))

    return _Lanes(tile.dtype)(tile, types.intp), emit


@_instruction
def store(_: Any, tile: Any, row: Any, lanes: Any) -> Any:
    """`tile[row] = lanes`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row_pointer(context, builder, tile, *values[:2]), align=4)

    return types.void(tile, types.intp, lanes), emit


@_instruction
def spread(_: Any, tile: Any, number: Any) -> Any:
    """`number` in every lane, in the precision of `tile`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        first = builder.insert_element(vector(None), values[1], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))

    return _Lanes(tile.dtype)(tile, tile.dtype), emit


@_instruction
def subtract(_: Any, a: Any, b: Any) -> Any:
    return a(a, b), lambda context, builder, signature, values: builder.fsub(*values)


@_instruction
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, name = values[0].type, f"llvm.fmuladd.v{a.count}f{a.dtype.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector] * 3), name)
        return builder.call(function, values)

    return a(a, b, c), emit


@_instruction
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `a < b`, and `otherwise` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *values[:2]), *values[2:])

    return then(a, b, then, otherwise), emit


@_instruction
def all_less(_: Any, a: Any, b: Any) -> Any:
    """Whether `a < b` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = ir.IntType(a.count)
        return builder.icmp_unsigned(
            "==", builder.bitcast(builder.fcmp_ordered("<", *values), bits), bits(-1)
        )

    return types.boolean(a, b), emit
