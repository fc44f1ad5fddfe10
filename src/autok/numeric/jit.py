"""The one way that functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

from autok.numeric.kernel_cache import cached_jit

Array = TypeVar("Array", bound=NDArray[Any])
Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums is what lets loops vectorise; infinities and NaNs keep their meaning.
_VECTOR_MATH = {"reassoc", "contract", "nsz", "arcp"}
# No kernel is passed to C, so that entry point need not be compiled.
_OPTIONS = {"fastmath": _VECTOR_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. The GIL is released, so heartbeats and threads run."""
    return cast(Function, cached_jit(function, nogil=True, **_OPTIONS))


def short_kernel(function: Function) -> Function:
    """A `kernel` of microseconds. It keeps the GIL, since handing that to another thread takes longer."""
    return cast(Function, cached_jit(function, **_OPTIONS))


def read_only(array: Array) -> Array:
    """A view that cannot be written to. numba would compile a kernel again for each kind that it is given."""
    view = array.view()
    view.flags.writeable = False
    return view
