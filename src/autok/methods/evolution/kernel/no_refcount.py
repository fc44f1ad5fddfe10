"""Compile code that runs in about a microsecond, where counting references would cost more than the work.

Such code cannot allocate: it works in arrays and records that Python made and keeps alive.
"""

from typing import Any, cast

import numpy as np
from numba.extending import register_jitable

from autok.numeric.jit import Function
from autok.numeric.kernel_cache import cached_jit

Record = Any  # a NumPy record, which compiled code changes in place

_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def entry(function: Function) -> Function:
    """A kernel that Python calls. Like `autok.numeric.jit.kernel`, it is cached and releases the GIL."""
    return cast(Function, cached_jit(function, nogil=True, no_cfunc_wrapper=True, **_OPTIONS))


def routine(function: Function) -> Function:
    """A function that is compiled into the kernels that call it, and stays plain Python otherwise.

    It is always inlined: a call would copy every field of the evaluator, and take as long as the work.
    """
    return cast(Function, register_jitable(no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(function))


def record(**fields: Any) -> Record:
    """A record with these fields, each of the type of its value."""
    layout = np.dtype([(name, np.asarray(value).dtype) for name, value in fields.items()], align=True)
    return np.array([tuple(fields.values())], layout)[0]
