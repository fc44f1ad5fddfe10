"""Read NumPy's .npy format, without copying and without ever unpickling."""

import io
import math

import numpy as np

from autok.errors import InputError
from autok.limits import Limits
from autok.tables.read.memory import from_array
from autok.tables.table import Origin, Table


def read_npy(data: bytes, limits: Limits) -> Table:
    stream, npy = io.BytesIO(data), np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, by_column, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError("the .npy file holds pickled objects, which are never loaded", field="file")
    limits.check_shape(*(*shape, 1, 1)[:2])
    limits.check_bytes(math.prod(shape) * max(1, dtype.itemsize), "the array")
    array = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
    return from_array(array.reshape(shape, order="F" if by_column else "C"), limits, Origin())
